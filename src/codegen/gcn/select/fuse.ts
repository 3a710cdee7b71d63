/** Vector integer instructions that do the work of two operations, where the inner one has no other use. */
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { hasConstant, isConstant } from "../../../passes/fold/known-bits.ts";
import type { Ref } from "../machine.ts";
import type { Selector } from "./selector.ts";
import { selectPermutation } from "./sub-words.ts";

/** The instruction that computes `outer(inner(a, b), c)`. */
function fusedName(outer: Op, inner: Op): string | null {
  switch (outer) {
    case Op.Add:
      if (inner === Op.MulU24) return "v_mad_u32_u24";
      if (inner === Op.MulS24) return "v_mad_i32_i24";
      if (inner === Op.Xor) return "v_xad_u32";
      return inner === Op.Add ? "v_add3_u32" : inner === Op.Shl ? "v_lshl_add_u32" : null;
    case Op.Or:
      if (inner === Op.And) return "v_and_or_b32";
      return inner === Op.Or ? "v_or3_b32" : inner === Op.Shl ? "v_lshl_or_b32" : null;
    case Op.Xor:
      return inner === outer ? "v_xor3_b32" : null;
    case Op.Shl:
      return inner === Op.Add ? "v_add_lshl_u32" : null;
    case Op.SMin:
      return inner === outer ? "v_min3_i32" : inner === Op.SMax ? "v_maxmin_i32" : null;
    case Op.SMax:
      return inner === outer ? "v_max3_i32" : inner === Op.SMin ? "v_minmax_i32" : null;
    case Op.UMin:
      return inner === outer ? "v_min3_u32" : inner === Op.UMax ? "v_maxmin_u32" : null;
    case Op.UMax:
      return inner === outer ? "v_max3_u32" : inner === Op.UMin ? "v_minmax_u32" : null;
    default:
      return null;
  }
}

/** What an operand counts for in `fitConstantBus`: a literal also takes a place on the bus. */
const enum BusUse {
  None = 0,
  Register = 1,
  Literal = 5,
}

function busUse(s: Selector, type: OperandType, ref: Ref): BusUse {
  if (s.isVector(ref) || s.inline(ref, type) !== Operand.None) return BusUse.None;
  return s.constantOf(ref) === null ? BusUse.Register : BusUse.Literal;
}

/** Three operands fit one instruction without a copy. */
export function fitConstantBus(s: Selector, type: OperandType, a: Ref, b: Ref, c: Ref): boolean {
  const total = busUse(s, type, a) + busUse(s, type, b) + busUse(s, type, c);
  return (total & 3) <= (s.features.hasWideConstantBus ? 2 : 1) && total >> 2 <= 1;
}

function isBoolean({ op, args }: Value): boolean {
  return op === Op.Select && isConstant(args[1], 1) && isConstant(args[2], 0);
}

/** Several operations as fewer instructions, or null. */
export function selectFused(s: Selector, value: Value): Ref | null {
  if (value.args.length !== 2) return null;
  const permuted = value.op === Op.Or ? selectPermutation(s, value) : null;
  if (permuted !== null) return permuted;
  for (let side = 0; side < (value.op === Op.Shl ? 1 : 2); side++) {
    const inner = value.args[side];
    if (!s.absorbs(inner.op, inner) || s.wasFused(inner)) continue;
    const fused = fuse(s, value, inner, value.args[1 - side]);
    if (fused === null) continue;
    s.markFused(value);
    return fused;
  }
  return null;
}

function fuse(s: Selector, outer: Value, inner: Value, other: Value): Ref | null {
  if (s.isScalar(inner)) return null;
  if (outer.op === Op.Add && isBoolean(inner))
    return s.valu("v_addc_co_u32", s.constant(0), s.ref(other), s.ref(inner.args[0]));
  const name = medianName(outer, inner, other) ?? fusedName(outer.op, inner.op);
  if (name === null || s.fn.set.find(name) === undefined) return null;
  const a = s.ref(inner.args[0]);
  const b = s.ref(inner.args[1]);
  const c = s.ref(other);
  return fitConstantBus(s, OperandType.B32, a, b, c) ? s.valu(name, a, b, c) : null;
}

/** A minimum of a maximum, or the reverse, is the median of the three when its bounds are in order. */
function medianName(outer: Value, inner: Value, bound: Value): string | null {
  if (outer.op < Op.SMin || outer.op > Op.UMax || bound.op !== Op.Const) return null;
  const signed = outer.op <= Op.SMax;
  const [min, max] = signed ? [Op.SMin, Op.SMax] : [Op.UMin, Op.UMax];
  if (!hasConstant(inner, outer.op === min ? max : min)) return null;
  const [low, high] = outer.op === min ? [inner.args[1].imm, bound.imm] : [bound.imm, inner.args[1].imm];
  if (signed) return low <= high ? "v_med3_i32" : null;
  return low >>> 0 <= high >>> 0 ? "v_med3_u32" : null;
}
