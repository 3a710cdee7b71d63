/** Selection of float arithmetic and conversions, with negation and absolute values folded into source modifiers. */
import { Op } from "../../../ir/ops.ts";
import { F16, F32, F64, type Type } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand, SdwaSelect } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { floatModeOf } from "../../../passes/float-mode.ts";
import { floatOf } from "../../../passes/fold/float-constants.ts";
import { Bank, type Ref, sizeOf } from "../machine.ts";
import { fitConstantBus } from "./fuse.ts";
import type { Selector } from "./selector.ts";
import { partOf } from "./sub-words.ts";

/** An opcode's name for half, float and double. */
type Names = readonly [string, string, string];

function floatNames(op: Op): Names | null {
  // prettier-ignore
  switch (op) {
    case Op.FAdd:       return ["v_add_f16", "v_add_f32", "v_add_f64"];
    case Op.FSub:       return ["v_sub_f16", "v_sub_f32", "v_add_f64"];
    case Op.FMul:       return ["v_mul_f16", "v_mul_f32", "v_mul_f64"];
    case Op.Fma:        return ["v_fma_f16", "v_fma_f32", "v_fma_f64"];
    case Op.FMad:       return ["v_mad_f16", "v_mad_f32", ""];
    case Op.FMin:       return ["v_min_f16", "v_min_f32", "v_min_f64"];
    case Op.FMax:       return ["v_max_f16", "v_max_f32", "v_max_f64"];
    case Op.Floor:      return ["v_floor_f16", "v_floor_f32", "v_floor_f64"];
    case Op.Ceil:       return ["v_ceil_f16", "v_ceil_f32", "v_ceil_f64"];
    case Op.FTrunc:     return ["v_trunc_f16", "v_trunc_f32", "v_trunc_f64"];
    case Op.Rint:       return ["v_rndne_f16", "v_rndne_f32", "v_rndne_f64"];
    case Op.Fract:      return ["v_fract_f16", "v_fract_f32", "v_fract_f64"];
    case Op.Ldexp:      return ["v_ldexp_f16", "v_ldexp_f32", "v_ldexp_f64"];
    case Op.Rcp:        return ["v_rcp_f16", "v_rcp_f32", "v_rcp_f64"];
    case Op.Rsq:        return ["v_rsq_f16", "v_rsq_f32", "v_rsq_f64"];
    case Op.SqrtApprox: return ["v_sqrt_f16", "v_sqrt_f32", "v_sqrt_f64"];
    case Op.Exp2Approx: return ["v_exp_f16", "v_exp_f32", ""];
    case Op.Log2Approx: return ["v_log_f16", "v_log_f32", ""];
    case Op.SinTurns:   return ["v_sin_f16", "v_sin_f32", ""];
    case Op.CosTurns:   return ["v_cos_f16", "v_cos_f32", ""];
    default:            return null;
  }
}

export function formatIndex(type: Type): number {
  return type === F16 ? 0 : type === F32 ? 1 : 2;
}

/** gfx8's three-operand half instructions clear the other half of their register, and live on under other names. */
export function availableName(s: Selector, name: string): string {
  return s.fn.set.find(name) === undefined ? name.replace(/_f16$/, "_legacy_f16") : name;
}

/** Source `index` of the next instruction, with its modifiers left in the emitter. */
export function floatSource(s: Selector, value: Value, type: Type, index: number): Ref {
  let inner = value;
  let absolute = false;
  while (inner.type === type && (s.is(Op.FNeg, inner) || s.is(Op.FAbs, inner))) {
    if (inner.op === Op.FAbs) absolute = true;
    else if (!absolute) s.neg ^= 1 << index;
    inner = inner.args[0];
  }
  if (absolute) s.abs |= 1 << index;
  return s.ref(inner);
}

export function selectFloat(s: Selector, value: Value): Ref {
  const { op, type, args } = value;
  if (op === Op.FNeg || op === Op.FAbs) return selectSign(s, value);
  if (op === Op.Canonicalize) return selectCanonicalize(s, value);
  const fused = op === Op.FMin || op === Op.FMax ? (selectClamp(s, value) ?? selectMinMax3(s, value)) : null;
  if (fused !== null) return fused;
  const name = floatNames(op)?.[formatIndex(type)];
  if (!name) throw new Error(`operation ${op} on ${type.toString()} was not lowered`);
  // The IR can ask for this one by name, also on the chips that have dropped it.
  if (op === Op.FMad && s.fn.set.find(availableName(s, name)) === undefined)
    throw s.unsupported("llvm.amdgcn.fmad.ftz", value);

  const exponent = op === Op.Ldexp ? exponentOf(s, value) : Operand.None;
  const a = floatSource(s, args[0], type, 0);
  const b = op === Op.Ldexp || args.length < 2 ? exponent : floatSource(s, args[1], type, 1);
  const c = args.length < 3 ? Operand.None : floatSource(s, args[2], type, 2);
  if (op === Op.FSub && type === F64) s.neg ^= 2;
  return (
    (c !== Operand.None && type === F32 ? selectMadWithLiteral(s, op === Op.Fma, a, b, c) : null) ??
    s.valu(availableName(s, name), a, b, c)
  );
}

/** The scalar unit has no source modifiers, and its multiply-add overwrites the addend. */
export function selectScalarFloat(s: Selector, { args }: Value, name: string): Ref {
  const addend = args.length > 2 ? s.sgpr(s.ref(args[2])) : Operand.None;
  const dst = s.fn.newRegister(Bank.Scalar, 1);
  const instruction = s.saluInto(dst, name, s.ref(args[0]), args.length > 1 ? s.ref(args[1]) : Operand.None);
  instruction.src2 = addend;
  if (addend !== Operand.None) instruction.tied = 2;
  return dst;
}

/** `v_ldexp_f16` reads only sixteen bits of its exponent. */
function exponentOf(s: Selector, ldexp: Value): Ref {
  const exponent = ldexp.args[1];
  if (ldexp.type !== F16 || exponent.signBits > 16) return s.ref(exponent);
  return s.valu("v_med3_i32", s.ref(exponent), s.constant(-0x8000), s.constant(0x7fff));
}

function selectSign(s: Selector, value: Value): Ref {
  const scalar = s.isScalar(value);
  const operand = s.ref(value.args[0]);
  const top = s.fn.part(operand, sizeOf(operand) - 1);
  const sign = value.type === F16 ? 0x8000 : 1 << 31;
  const bits = s.constant(value.op === Op.FNeg ? sign : ~sign);
  const changed = scalar
    ? s.salu(value.op === Op.FNeg ? "s_xor_b32" : "s_and_b32", top, bits)
    : s.valu(value.op === Op.FNeg ? "v_xor_b32" : "v_and_b32", top, bits);
  return value.type === F64 ? s.pair(s.fn.part(operand, 0), changed) : changed;
}

/** Multiplying by one quiets a NaN and flushes as the mode says, on every chip. */
function selectCanonicalize(s: Selector, value: Value): Ref {
  const { type } = value;
  const one =
    type === F64 ? s.pair(s.constant(0), s.constant(0x3ff00000)) : s.constant(type === F32 ? 0x3f800000 : 0x3c00);
  return s.valu((floatNames(Op.FMul) as Names)[formatIndex(type)], one, floatSource(s, value.args[0], type, 1));
}

/**
 * min(max(x, low), high) gives `low` for a NaN. So does a median, and so does the clamp to [0, 1] that arithmetic can
 * apply to its result, in the usual mode. The other order, which gives `high`, is left alone.
 */
function selectClamp(s: Selector, min: Value): Ref | null {
  const { type } = min;
  const max = min.args[0];
  if (min.op !== Op.FMin || !s.absorbs(Op.FMax, max) || max.type !== type) return null;
  if (min.args[1].op !== Op.Const || max.args[1].op !== Op.Const) return null;
  const x = max.args[0];
  const low = floatOf(max.args[1], type);
  const high = floatOf(min.args[1], type);
  if (Object.is(low, 0) && high === 1 && x.type === type && takesClamp(s, x)) {
    s.markFused(min);
    s.modifiers = Modifier.Clamp;
    return selectFloat(s, x);
  }
  // A median cannot tell -0 from an upper bound of 0.
  if (type !== F32 || !(low < high) || high === 0) return null;
  const bounds = [s.ref(max.args[1]), s.ref(min.args[1])];
  if (!fitConstantBus(s, OperandType.F32, s.ref(x), bounds[0], bounds[1])) return null;
  s.markFused(min);
  return s.valu("v_med3_f32", floatSource(s, x, F32, 0), bounds[0], bounds[1]);
}

function takesClamp(s: Selector, value: Value): boolean {
  const { op } = value;
  const isArithmetic = op === Op.FAdd || op === Op.FSub || op === Op.FMul || op === Op.Fma || op === Op.FMad;
  return isArithmetic && s.absorbsVector(value) && floatModeOf(s.source, s.fn.target).dx10Clamp;
}

/** `v_min3` is two minimums in a row only when no operand is a signalling NaN, which lowering has seen to. */
function selectMinMax3(s: Selector, value: Value): Ref | null {
  const inner = value.args[0];
  if (value.type !== F32 || inner.type !== F32 || !s.absorbs(value.op, inner) || s.wasFused(inner)) return null;
  if (!fitConstantBus(s, OperandType.F32, s.ref(inner.args[0]), s.ref(inner.args[1]), s.ref(value.args[1])))
    return null;
  s.markFused(value);
  const a = floatSource(s, inner.args[0], F32, 0);
  const b = floatSource(s, inner.args[1], F32, 1);
  return s.valu(value.op === Op.FMin ? "v_min3_f32" : "v_max3_f32", a, b, floatSource(s, value.args[1], F32, 2));
}

/** These short multiply-adds carry their constant with them. */
function selectMadWithLiteral(s: Selector, fused: boolean, a: Ref, b: Ref, c: Ref): Ref | null {
  if ((s.neg | s.abs | s.modifiers) !== 0 || !s.isVector(a)) return null;
  const constant = s.isVector(b) ? c : s.isVector(c) ? b : a;
  const literal = s.constantOf(constant);
  if (literal === null || s.inline(constant, OperandType.F32) !== Operand.None) return null;
  const addend = constant === c;
  const name = fused ? (addend ? "v_fmaak_f32" : "v_fmamk_f32") : addend ? "v_madak_f32" : "v_madmk_f32";
  if (s.fn.set.find(name) === undefined) return null;
  const instruction = s.append(
    s.fn.instruction(name, s.fn.newRegister(Bank.Vector, 1), a, addend ? b : Operand.Literal),
  );
  instruction.src2 = addend ? Operand.Literal : c;
  instruction.literal = literal;
  return instruction.dst;
}

export function selectConversion(s: Selector, value: Value): Ref {
  const operand = value.args[0];
  const from = value.operandType;
  const wide = value.type === F64;
  switch (value.op) {
    case Op.SIToFp:
      return s.valu(wide ? "v_cvt_f64_i32" : "v_cvt_f32_i32", s.ref(operand));
    case Op.UIToFp:
      return wide ? s.valu("v_cvt_f64_u32", s.ref(operand)) : selectUnsignedToFloat(s, operand);
    case Op.FpToSI:
    case Op.FpToSISat:
      return s.valu(from === F64 ? "v_cvt_i32_f64" : "v_cvt_i32_f32", floatSource(s, operand, from, 0));
    case Op.FpToUI:
    case Op.FpToUISat: {
      const integer = s.valu(from === F64 ? "v_cvt_u32_f64" : "v_cvt_u32_f32", floatSource(s, operand, from, 0));
      return s.isScalar(value) ? s.sgpr(integer) : integer;
    }
    case Op.FpExt:
      if (wide) return s.valu("v_cvt_f64_f32", floatSource(s, operand, from, 0));
      return s.valu("v_cvt_f32_f16", floatSource(s, operand, from, 0));
    default:
      return s.valu(from === F64 ? "v_cvt_f32_f64" : "v_cvt_f16_f32", floatSource(s, operand, from, 0));
  }
}

/** One byte of a word converts without being extracted. */
function selectUnsignedToFloat(s: Selector, value: Value): Ref {
  const part = s.is(value.op, value) ? partOf(value) : SdwaSelect.Dword;
  const isByte = part <= SdwaSelect.Byte3 && value.op !== Op.AShr && value.op !== Op.BfeS;
  return isByte ? s.valu(`v_cvt_f32_ubyte${part}`, s.ref(value.args[0])) : s.valu("v_cvt_f32_u32", s.ref(value));
}
