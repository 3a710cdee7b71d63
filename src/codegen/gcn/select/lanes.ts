/** Selection of the intrinsics that move values between lanes. Wide values go a word at a time. */
import type { Value } from "../../../ir/value.ts";
import { Encoding, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { hasDppControl } from "../../../isa/gcn/syntax/dpp.ts";
import { Generation } from "../../../target/chips.ts";
import { NOBODY_WAITS } from "../divergence.ts";
import { Bank, LaneMode, type MachineInstruction, type Ref } from "../machine.ts";
import type { Selector } from "./selector.ts";

function inlineOrScalar(s: Selector, ref: Ref): Ref {
  const inline = s.inline(ref, OperandType.B32);
  return inline === Operand.None ? s.sgpr(ref) : inline;
}

/** Its legal operands are the caller's to give. */
function laneInstruction(
  s: Selector,
  value: Value,
  name: string,
  bank: Bank,
  a: Ref,
  b: Ref = Operand.None,
): MachineInstruction {
  s.require(name, value);
  return s.append(s.fn.instruction(name, s.fn.newRegister(bank, 1), a, b));
}

/** Null when it is no such intrinsic. */
export function selectLaneIntrinsic(s: Selector, value: Value): Ref | null {
  const { fn } = s;
  const { args } = value;
  const { name } = value.intrinsic;
  switch (name) {
    case "amdgcn.readfirstlane":
      return eachWord(s, value, 0, (word) => (s.isVector(word) ? s.copy(Bank.Scalar, word) : word));
    case "amdgcn.readlane": {
      const lane = inlineOrScalar(s, s.ref(args[1]));
      return eachWord(s, value, 0, (word) =>
        s.isVector(word) ? laneInstruction(s, value, "v_readlane_b32", Bank.Scalar, word, lane).dst : word,
      );
    }
    case "amdgcn.writelane":
      return writeLane(s, value);
    case "amdgcn.ballot": {
      const mask = s.maskOp("s_and_b64", s.ref(args[0]), Operand.Exec);
      return value.type.bits === 32 ? fn.part(mask, 0) : fn.maskSize === 2 ? mask : s.pair(mask, s.constant(0));
    }
    case "amdgcn.inverse.ballot":
      if (args[0].type.bits < 32 * fn.maskSize) throw s.unsupported("in waves of 64 lanes, a mask of 32 bits", value);
      return s.sgpr(fn.join(s.wordsOf(args[0]).slice(0, fn.maskSize)));
    case "amdgcn.ds.permute":
    case "amdgcn.ds.bpermute": {
      const opcode = name === "amdgcn.ds.permute" ? "ds_permute_b32" : "ds_bpermute_b32";
      return laneInstruction(s, value, opcode, Bank.Vector, s.vgpr(s.ref(args[0])), s.vgpr(s.ref(args[1]))).dst;
    }
    case "amdgcn.ds.swizzle": {
      const swizzle = laneInstruction(s, value, "ds_swizzle_b32", Bank.Vector, s.vgpr(s.ref(args[0])));
      swizzle.immediate = s.bitField(value, 1, 16);
      return swizzle.dst;
    }
    case "amdgcn.mov.dpp":
    case "amdgcn.update.dpp":
      return moveDpp(s, value, name === "amdgcn.update.dpp" ? 1 : 0);
    case "amdgcn.mov.dpp8":
      if (fn.target.generation < Generation.Gfx10) throw s.unsupported(`llvm.${name}`, value);
      return eachWord(s, value, 0, (word) => {
        const move = laneInstruction(s, value, "v_mov_b32", Bank.Vector, s.vgpr(word));
        move.encoding = Encoding.Dpp8;
        move.dppControl = s.bitField(value, 1, 24);
        return move.dst;
      });
    case "amdgcn.permlane64":
      return eachWord(
        s,
        value,
        0,
        (word) => laneInstruction(s, value, "v_permlane64_b32", Bank.Vector, s.vgpr(word)).dst,
      );
    case "amdgcn.permlane16":
    case "amdgcn.permlanex16":
    case "amdgcn.permlane16.var":
    case "amdgcn.permlanex16.var":
      return permuteRows(s, value);
    default:
      return null;
  }
}

/** A condition goes as a number. */
function wordsOfOperand(s: Selector, operand: Value): Ref[] {
  return operand.type.bits === 1
    ? [s.valu("v_cndmask_b32", s.constant(0), s.constant(1), s.ref(operand))]
    : s.wordsOf(operand);
}

function eachWord(s: Selector, value: Value, operand: number, move: (word: Ref, index: number) => Ref): Ref {
  const words = wordsOfOperand(s, value.args[operand]).map(move);
  return value.type.bits === 1 ? s.valu("v_cmp_ne_u32", s.constant(0), words[0]) : s.carry(value, words);
}

/** The value and the lane cannot both come over the constant bus, unless the lane is in M0. */
function writeLane(s: Selector, value: Value): Ref {
  const olds = wordsOfOperand(s, value.args[2]);
  // The instruction ignores EXEC, and a lane that waits elsewhere may keep something else in the same VGPR.
  const othersWait = s.fn.isCallable || s.divergence.nextWaiting[s.current.index] !== NOBODY_WAITS;
  if (othersWait && s.mode === LaneMode.Active) {
    const mask = s.maskOp("s_bfm_b64", s.constant(1), s.ref(value.args[1]));
    return eachWord(s, value, 0, (word, i) => s.valu("v_cndmask_b32", olds[i], word, mask));
  }
  let lane = s.inline(s.ref(value.args[1]), OperandType.B32);
  if (lane === Operand.None) lane = s.saluInto(Operand.M0, "s_mov_b32", s.ref(value.args[1])).dst;
  const result = eachWord(s, value, 0, (word, i) => {
    const old = s.vgpr(olds[i]);
    const write = laneInstruction(s, value, "v_writelane_b32", Bank.Vector, inlineOrScalar(s, word), lane);
    write.src2 = old;
    write.tied = 2;
    return write.dst;
  });
  if (lane === Operand.M0) s.resetM0();
  return result;
}

/** (old, source, one selector for each lane or two words for all, fetch inactive, bound control) */
function permuteRows(s: Selector, value: Value): Ref {
  const { args } = value;
  const name = `v_${value.intrinsic.name.slice("amdgcn.".length).replace(".", "_")}_b32`;
  const perLane = args.length === 5;
  const olds = wordsOfOperand(s, args[0]);
  const low = perLane ? s.vgpr(s.ref(args[2])) : inlineOrScalar(s, s.ref(args[2]));
  const high = perLane ? Operand.None : inlineOrScalar(s, s.ref(args[3]));
  return eachWord(s, value, 1, (word, i) => {
    const old = s.vgpr(olds[i]);
    const permute = laneInstruction(s, value, name, Bank.Vector, s.vgpr(word), low);
    permute.src2 = high;
    permute.src3 = old;
    permute.tied = 3;
    permute.opSel = s.immediate(value, args.length - 2) | (s.immediate(value, args.length - 1) << 1);
    return permute.dst;
  });
}

/** Lanes that the masks leave out keep the old value, which for `mov.dpp` is the source itself. */
function moveDpp(s: Selector, value: Value, source: number): Ref {
  if (!s.features.hasDpp) throw s.unsupported(`llvm.${value.intrinsic.name}`, value);
  const control = s.bitField(value, source + 1, 9);
  if (!hasDppControl(s.fn.target.generation, control))
    throw s.unsupported(`the DPP control 0x${control.toString(16)}`, value);
  const olds = wordsOfOperand(s, value.args[0]);
  return eachWord(s, value, source, (word, i) => {
    const old = s.vgpr(olds[i]);
    const move = laneInstruction(s, value, "v_mov_b32", Bank.Vector, s.vgpr(word));
    move.encoding = Encoding.Dpp;
    move.src2 = old;
    move.tied = 2;
    move.dppControl = control;
    move.rowMask = s.immediate(value, source + 2) & 15;
    move.bankMask = s.immediate(value, source + 3) & 15;
    if (s.immediate(value, source + 4) !== 0) move.modifiers = Modifier.BoundControl;
    return move.dst;
  });
}
