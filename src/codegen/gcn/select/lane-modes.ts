/**
 * Selection of the intrinsics that `../quad-mode.ts` and `../whole-wave.ts` leave. The live mask is one more register
 * that is written more than once, so all that touches it keeps its order.
 */
import type { Value } from "../../../ir/value.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Bank, LaneMode, type Ref } from "../machine.ts";
import { LIVE_MASK } from "../shader-entry.ts";
import type { Selector } from "./selector.ts";
import { exportNothing } from "./shader-io.ts";

function liveMask(s: Selector): Ref {
  return s.input(LIVE_MASK, Bank.Scalar, s.fn.maskSize);
}

function orderedMaskOp(s: Selector, name: string, a: Ref, b: Ref = Operand.None, dst: Ref = s.newMask()): Ref {
  s.saluInto(dst, s.fn.maskOpcode(name), a, b).ordered = true;
  return dst;
}

/** Null when it is none of these. */
export function selectLaneMode(s: Selector, value: Value): Ref | null {
  const { fn } = s;
  const [first, second] = value.args;
  switch (value.intrinsic.name) {
    case "amdgcn.ps.live":
    case "amdgcn.live.mask":
      return fn.shader === null ? s.constantMask(true) : orderedMaskOp(s, "s_mov_b64", liveMask(s));
    case "skerry.live.quads":
      return orderedMaskOp(s, "s_wqm_b64", liveMask(s));
    case "skerry.retire": {
      const dying = s.maskOp("s_andn2_b64", Operand.Exec, s.ref(first));
      return orderedMaskOp(s, "s_andn2_b64", liveMask(s), dying, liveMask(s));
    }
    case "skerry.keep":
      s.maskOp("s_and_b64", Operand.Exec, s.ref(first), Operand.Exec);
      return Operand.None;
    case "skerry.abandon":
      if (fn.shader?.stage === "ps") exportNothing(s);
      s.effect("s_endpgm");
      return Operand.None;
    case "skerry.any.lane":
      return s.ref(first);
    case "skerry.first.lane":
      return s.salu(fn.maskOpcode("s_ff1_i32_b64"), s.maskOp("s_and_b64", s.ref(first), Operand.Exec));
    case "amdgcn.wqm.vote":
      return s.maskOp("s_wqm_b64", s.maskOp("s_and_b64", s.ref(first), Operand.Exec));
    case "amdgcn.wqm":
    case "amdgcn.softwqm":
    case "amdgcn.wwm":
    case "amdgcn.strict.wwm":
    case "amdgcn.strict.wqm":
    case "amdgcn.set.inactive":
      return value.type.bits === 1 ? s.ref(first) : s.carry(value, s.wordsOf(first));
    case "skerry.widen":
      return widen(s, value, first, second);
    case "skerry.narrow":
      return s.carry(
        value,
        s.wordsOf(first).map((word) => (s.isVector(word) ? s.copy(Bank.Vector, word) : word)),
      );
    default:
      return null;
  }
}

/** Fills all lanes of a new register with one operand, if there is one, and then the active lanes with the other. */
function widen(s: Selector, value: Value, active: Value, inactive: Value | undefined): Ref {
  const { fn } = s;
  const mode = s.mode;
  const olds = inactive === undefined ? [] : s.wordsOf(inactive).map((word) => s.copy(Bank.Vector, word));
  s.setMode(LaneMode.Active);
  const words = s.wordsOf(active).map((word, i) => {
    const copy = s.copy(Bank.Vector, word);
    const move = s.block.body[s.block.body.length - 1];
    move.mode = LaneMode.ActiveOfWhole;
    move.src2 = olds.at(i) ?? Operand.None;
    move.tied = i < olds.length ? 2 : -1;
    fn.constants[fn.word(copy, 0)] = null;
    return copy;
  });
  s.setMode(mode);
  return s.carry(value, words);
}
