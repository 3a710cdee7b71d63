/** Selection of integer arithmetic, for the scalar unit or the vector unit. */
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { isConstant, leadingZeros } from "../../../passes/fold/known-bits.ts";
import type { Ref } from "../machine.ts";
import { selectFused } from "./fuse.ts";
import type { Selector } from "./selector.ts";

/** The operations that are one instruction with the IR's own operands: the scalar name, then the vector name. */
function plainNames(op: Op): readonly [string, string] | null {
  // prettier-ignore
  switch (op) {
    case Op.Mul:         return ["s_mul_i32", "v_mul_lo_u32"];
    case Op.MulHiU:      return ["s_mul_hi_u32", "v_mul_hi_u32"];
    case Op.MulHiS:      return ["s_mul_hi_i32", "v_mul_hi_i32"];
    case Op.MulU24:      return ["s_mul_i32", "v_mul_u32_u24"];
    case Op.MulS24:      return ["s_mul_i32", "v_mul_i32_i24"];
    case Op.MulHiU24:    return ["s_mul_hi_u32", "v_mul_hi_u32_u24"];
    case Op.MulHiS24:    return ["s_mul_hi_i32", "v_mul_hi_i32_i24"];
    case Op.Add:         return ["s_add_i32", "v_add_u32"];
    case Op.Sub:         return ["s_sub_i32", "v_sub_u32"];
    case Op.And:         return ["s_and_b32", "v_and_b32"];
    case Op.Or:          return ["s_or_b32", "v_or_b32"];
    case Op.Xor:         return ["s_xor_b32", "v_xor_b32"];
    case Op.SMin:        return ["s_min_i32", "v_min_i32"];
    case Op.SMax:        return ["s_max_i32", "v_max_i32"];
    case Op.UMin:        return ["s_min_u32", "v_min_u32"];
    case Op.UMax:        return ["s_max_u32", "v_max_u32"];
    case Op.BitReverse:  return ["s_brev_b32", "v_bfrev_b32"];
    case Op.FindHighBit: return ["s_flbit_i32_b32", "v_ffbh_u32"];
    case Op.FindLowBit:  return ["s_ff1_i32_b32", "v_ffbl_b32"];
    default:             return null;
  }
}

function shiftNames(op: Op): readonly string[] {
  if (op === Op.Shl) return ["s_lshl_b32", "v_lshlrev_b32", "s_lshl_b64", "v_lshlrev_b64", "v_lshl_b64"];
  if (op === Op.LShr) return ["s_lshr_b32", "v_lshrrev_b32", "s_lshr_b64", "v_lshrrev_b64", "v_lshr_b64"];
  return ["s_ashr_i32", "v_ashrrev_i32", "s_ashr_i64", "v_ashrrev_i64", "v_ashr_i64"];
}

export function selectInteger(s: Selector, value: Value): Ref {
  if (value.type.bits === 64) return selectWide(s, value);
  return s.isScalar(value) ? selectScalar(s, value) : (selectFused(s, value) ?? selectVector(s, value));
}

function operand(s: Selector, value: Value, index: number): Ref {
  return index < value.args.length ? s.ref(value.args[index]) : Operand.None;
}

function isNot(s: Selector, value: Value): boolean {
  return s.is(Op.Xor, value) && isConstant(value.args[1], -1);
}

function selectScalar(s: Selector, value: Value): Ref {
  const a = operand(s, value, 0);
  const b = operand(s, value, 1);
  switch (value.op) {
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return s.salu(shiftNames(value.op)[0], a, b);
    case Op.Add:
      return selectScaledAdd(s, value) ?? s.salu("s_add_i32", a, b);
    case Op.MulU24:
    case Op.MulS24:
    case Op.MulHiU24:
    case Op.MulHiS24:
      return s.salu(namesOf(s, value)[0], scalarFactor(s, value, 0), scalarFactor(s, value, 1));
    case Op.Abs:
      return s.salu("s_abs_i32", a);
    case Op.Ctpop:
      return s.salu("s_bcnt1_i32_b32", a);
    case Op.BfeU:
    case Op.BfeS: {
      const offset = value.args[1].imm & 31;
      const width = value.args[2].imm & 31;
      if (value.op === Op.BfeS && offset === 0 && (width === 8 || width === 16))
        return s.salu(`s_sext_i32_i${width}`, a);
      if (offset + width >= 32)
        return s.salu(value.op === Op.BfeS ? "s_ashr_i32" : "s_lshr_b32", a, s.constant(offset));
      return s.salu(value.op === Op.BfeS ? "s_bfe_i32" : "s_bfe_u32", a, s.constant(offset | (width << 16)));
    }
    case Op.Bfi:
      return s.salu("s_or_b32", s.salu("s_and_b32", a, b), s.salu("s_andn2_b32", operand(s, value, 2), a));
    case Op.FShr: {
      const amount = operand(s, value, 2);
      const known = s.constantOf(amount);
      const reduced = known === null ? s.salu("s_and_b32", amount, s.constant(31)) : s.constant(known & 31);
      return s.fn.part(s.salu("s_lshr_b64", s.pair(b, a), reduced), 0);
    }
    case Op.And:
    case Op.Or: {
      const name = value.op === Op.And ? "s_andn2_b32" : "s_orn2_b32";
      if (isNot(s, value.args[1])) return s.salu(name, a, s.ref(value.args[1].args[0]));
      if (isNot(s, value.args[0])) return s.salu(name, b, s.ref(value.args[0].args[0]));
    }
  }
  return s.salu(namesOf(s, value)[0], a, b);
}

/** The scalar unit has only whole multiplies, so it extends the 24 bits of a factor first. */
function scalarFactor(s: Selector, { op, args }: Value, index: number): Ref {
  const factor = args[index];
  const signed = op === Op.MulS24 || op === Op.MulHiS24;
  if (signed ? factor.signBits > 8 : leadingZeros(factor) >= 8) return s.ref(factor);
  return s.salu(signed ? "s_bfe_i32" : "s_bfe_u32", s.ref(factor), s.constant(24 << 16));
}

const SCALED_ADDS = ["s_lshl1_add_u32", "s_lshl2_add_u32", "s_lshl3_add_u32", "s_lshl4_add_u32"];

function selectScaledAdd(s: Selector, { args }: Value): Ref | null {
  for (let side = 0; side < 2; side++) {
    const shift = args[side];
    if (!s.absorbs(Op.Shl, shift) || shift.args[1].op !== Op.Const) continue;
    const name = SCALED_ADDS[shift.args[1].imm - 1] as string | undefined;
    if (name !== undefined && s.fn.set.find(name) !== undefined)
      return s.salu(name, s.ref(shift.args[0]), s.ref(args[1 - side]));
  }
  return null;
}

function namesOf(s: Selector, value: Value): readonly [string, string] {
  const names = plainNames(value.op);
  if (names === null)
    throw new Error(`operation ${value.op} on ${value.type.toString()} was not lowered for ${s.fn.target.chip.name}`);
  return names;
}

/** A 32-bit add or subtract whose carry is not wanted. */
export function vectorAdd(s: Selector, a: Ref, b: Ref, subtract = false): Ref {
  if (s.features.hasAddWithoutCarry) return s.valu(subtract ? "v_sub_u32" : "v_add_u32", a, b);
  return s.vector(subtract ? "v_sub_co_u32" : "v_add_co_u32", a, b, Operand.None, true).dst;
}

function selectVector(s: Selector, value: Value): Ref {
  const a = operand(s, value, 0);
  const b = operand(s, value, 1);
  const c = operand(s, value, 2);
  switch (value.op) {
    case Op.Add:
    case Op.Sub:
      return vectorAdd(s, a, b, value.op === Op.Sub);
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return s.valu(shiftNames(value.op)[1], b, a);
    case Op.Abs:
      return s.valu("v_max_i32", a, vectorAdd(s, s.constant(0), a, true));
    case Op.Ctpop:
      return s.valu("v_bcnt_u32_b32", a, s.constant(0));
    case Op.BfeU:
      return s.valu("v_bfe_u32", a, b, c);
    case Op.BfeS:
      return s.valu("v_bfe_i32", a, b, c);
    case Op.Bfi:
      return s.valu("v_bfi_b32", a, b, c);
    case Op.FShr:
      return s.valu("v_alignbit_b32", a, b, c);
    case Op.ByteSwap: {
      if (s.fn.set.find("v_perm_b32") !== undefined)
        return s.valu("v_perm_b32", s.constant(0), a, s.constant(0x00010203));
      const odd = s.valu("v_alignbit_b32", a, a, s.constant(8));
      return s.valu("v_bfi_b32", s.constant(0x00ff00ff), s.valu("v_alignbit_b32", a, a, s.constant(24)), odd);
    }
    case Op.UAddSat:
    case Op.USubSat:
      s.modifiers = Modifier.Clamp;
      return vectorAdd(s, a, b, value.op === Op.USubSat);
    case Op.SAddSat:
    case Op.SSubSat:
      s.modifiers = Modifier.Clamp;
      return s.valu(value.op === Op.SAddSat ? "v_add_i32" : "v_sub_i32", a, b);
    default:
      return s.valu(namesOf(s, value)[1], a, b);
  }
}

function selectWide(s: Selector, value: Value): Ref {
  const [a, b] = value.args;
  const scalar = s.isScalar(value);
  switch (value.op) {
    case Op.Add:
    case Op.Sub:
      return addWide(s, s.ref(a), s.ref(b), scalar, value.op === Op.Sub);
    case Op.Shl:
    case Op.LShr:
    case Op.AShr: {
      const names = shiftNames(value.op);
      if (scalar) return s.salu(names[2], s.ref(a), s.ref(b));
      return s.fn.set.find(names[3]) === undefined
        ? s.valu(names[4], s.ref(a), s.ref(b))
        : s.valu(names[3], s.ref(b), s.ref(a));
    }
    case Op.MadWideU:
    case Op.MadWideS: {
      const name = value.op === Op.MadWideS ? "v_mad_i64_i32" : "v_mad_u64_u32";
      const addend = value.args[2];
      if (!scalar) return s.valu(name, s.ref(a), s.ref(b), s.ref(addend));
      const product = scalarProduct(s, value);
      return addend.op === Op.Const && (addend.imm | addend.imm2) === 0
        ? product
        : addWide(s, product, s.ref(addend), true);
    }
    default:
      throw new Error(`operation ${value.op} on i64 was not lowered`);
  }
}

/** The product in a wide multiply-add whose factors are in SGPRs. */
export function scalarProduct(s: Selector, { op, args }: Value): Ref {
  const a = s.ref(args[0]);
  const b = s.ref(args[1]);
  return s.pair(s.salu("s_mul_i32", a, b), s.salu(op === Op.MadWideS ? "s_mul_hi_i32" : "s_mul_hi_u32", a, b));
}

export function addWide(s: Selector, a: Ref, b: Ref, scalar: boolean, subtract = false): Ref {
  const { fn } = s;
  if (scalar) {
    const low = s.salu(subtract ? "s_sub_u32" : "s_add_u32", fn.part(a, 0), fn.part(b, 0));
    return s.pair(low, s.salu(subtract ? "s_subb_u32" : "s_addc_u32", fn.part(a, 1), fn.part(b, 1)));
  }
  // Any copy comes first, so that the carry is used at once and can have VCC.
  const swaps = !subtract && s.constantOf(fn.part(b, 1)) !== null;
  const first = besideCarry(s, fn.part(swaps ? b : a, 1));
  const second = besideCarry(s, fn.part(swaps ? a : b, 1));
  const low = s.vector(subtract ? "v_sub_co_u32" : "v_add_co_u32", fn.part(a, 0), fn.part(b, 0));
  return s.pair(low.dst, s.valu(subtract ? "v_subb_co_u32" : "v_addc_co_u32", first, second, low.dst2));
}

/** A carry that is read takes the constant bus, unless that is wide. */
function besideCarry(s: Selector, word: Ref): Ref {
  return s.features.hasWideConstantBus || s.inline(word, OperandType.B32) !== Operand.None ? word : s.vgpr(word);
}
