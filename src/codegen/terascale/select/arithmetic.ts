/** Integer and float operations, and conversions. */
import { opName } from "../../../ir/op-names.ts";
import { Op } from "../../../ir/ops.ts";
import { F16, F64 } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { SourceBit } from "../../../isa/terascale/source.ts";
import { Generation } from "../../../target/chips.ts";
import { Trait } from "../machine.ts";
import { NO_OPERAND, type Operand, toggled } from "../operand.ts";
import { selectDouble } from "./doubles.ts";
import { isConstant, type Selector } from "./selector.ts";

const SIGN = 1 << 31;
const ONE = 0x3f800000;
const TWO = 0x40000000;
const TWO_PI = 0x40c90fdb;

/** The instruction that takes the operation's operands as they are. */
// prettier-ignore
function integerOp(op: Op): AluOp | null {
  switch (op) {
    case Op.Add: return AluOp.ADD_INT;
    case Op.Sub: return AluOp.SUB_INT;
    case Op.Mul: return AluOp.MULLO_INT;
    case Op.MulHiU: return AluOp.MULHI_UINT;
    case Op.MulHiS: return AluOp.MULHI_INT;
    case Op.MulU24: return AluOp.MUL_UINT24;
    case Op.MulS24: return AluOp.MUL_INT24;
    case Op.And: return AluOp.AND_INT;
    case Op.Or: return AluOp.OR_INT;
    case Op.Xor: return AluOp.XOR_INT;
    case Op.Shl: return AluOp.LSHL_INT;
    case Op.LShr: return AluOp.LSHR_INT;
    case Op.AShr: return AluOp.ASHR_INT;
    case Op.SMin: return AluOp.MIN_INT;
    case Op.SMax: return AluOp.MAX_INT;
    case Op.UMin: return AluOp.MIN_UINT;
    case Op.UMax: return AluOp.MAX_UINT;
    case Op.FShr: return AluOp.BIT_ALIGN_INT;
    case Op.Ctpop: return AluOp.BCNT_INT;
    case Op.BitReverse: return AluOp.BFREV_INT;
    case Op.FindHighBit: return AluOp.FFBH_UINT;
    case Op.FindLowBit: return AluOp.FFBL_INT;
    case Op.BfeU: return AluOp.BFE_UINT;
    case Op.BfeS: return AluOp.BFE_INT;
    case Op.Bfi: return AluOp.BFI_INT;
    case Op.SIToFp: return AluOp.INT_TO_FLT;
    case Op.UIToFp: return AluOp.UINT_TO_FLT;
    default: return null;
  }
}

/** The same, with sign operations folded into the operands. */
// prettier-ignore
function floatOp(op: Op): AluOp | null {
  switch (op) {
    case Op.FAdd: return AluOp.ADD;
    case Op.FMul: return AluOp.MUL_IEEE;
    case Op.FMad: return AluOp.MULADD_IEEE;
    case Op.Fma: return AluOp.FMA;
    case Op.FMin: return AluOp.MIN_DX10;
    case Op.FMax: return AluOp.MAX_DX10;
    case Op.Floor: return AluOp.FLOOR;
    case Op.Ceil: return AluOp.CEIL;
    case Op.FTrunc: return AluOp.TRUNC;
    case Op.Rint: return AluOp.RNDNE;
    case Op.Fract: return AluOp.FRACT;
    case Op.Rcp: return AluOp.RECIP_IEEE;
    case Op.Rsq: return AluOp.RECIPSQRT_IEEE;
    case Op.SqrtApprox: return AluOp.SQRT_IEEE;
    case Op.Exp2Approx: return AluOp.EXP_IEEE;
    case Op.Log2Approx: return AluOp.LOG_IEEE;
    case Op.FpTrunc: return AluOp.FLT32_TO_FLT16;
    default: return null;
  }
}

export function selectArithmetic(s: Selector, value: Value): void {
  if (value.type === F64 || value.data === F64) selectDouble(s, value);
  else s.define(value, selectSpecial(s, value) ?? selectPlain(s, value));
}

function selectPlain(s: Selector, value: Value): Operand {
  const args = value.args;
  let op = integerOp(value.op);
  if (op !== null) {
    if (args.length === 2) return s.alu2(op, s.use(args[0]), s.use(args[1]));
    return args.length === 1 ? s.alu1(op, s.use(args[0])) : s.alu3(op, s.use(args[0]), s.use(args[1]), s.use(args[2]));
  }
  op = floatOp(value.op);
  if (op === null) throw s.refuse(opName(value.op), value);
  if (args.length === 3) return s.alu3(op, s.float(args[0], false), s.float(args[1], false), s.float(args[2], false));
  return args.length === 1 ? s.alu1(op, s.float(args[0])) : s.alu2(op, s.float(args[0]), s.float(args[1]));
}

/** Null where the plain instruction is right and nothing is better. */
function selectSpecial(s: Selector, value: Value): Operand | null {
  const a = value.args[0];
  const b = value.args[value.args.length - 1];
  switch (value.op) {
    case Op.Add:
      return fuseProduct(s, value, a, b) ?? fuseProduct(s, value, b, a);
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return b.knownZero >> 5 === -1 ? null : s.alu2(integerOp(value.op)!, s.use(a), s.shiftCount(s.use(b)));
    case Op.Xor:
      if (value.type.bits !== 1 || !isConstant(b, 1)) return null;
      s.inverses[value.id] = s.use(a);
      return s.inverses[a.id] === NO_OPERAND ? null : s.inverses[a.id];
    // As integers, since a float operation may flush a denormal or quieten a NaN.
    case Op.FNeg:
      return s.withImmediate(AluOp.XOR_INT, s.use(a), value.type === F16 ? 0x8000 : SIGN);
    case Op.FAbs:
      return s.withImmediate(AluOp.AND_INT, s.use(a), value.type === F16 ? 0x7fff : ~SIGN);
    case Op.FSub:
      return s.alu2(AluOp.ADD, s.float(a), negated(s.float(b)));
    case Op.FMul:
      return isConstant(b, TWO) ? s.alu2(AluOp.ADD, s.float(a), s.float(a)) : null;
    case Op.FMin:
      return isConstant(b, ONE) ? clamp(s, a, Op.FMax, 0) : null;
    case Op.FMax:
      return isConstant(b, 0) ? clamp(s, a, Op.FMin, ONE) : null;
    case Op.FpExt:
      return s.alu1(AluOp.FLT16_TO_FLT32, s.use(a));
    case Op.FpToSI:
      return s.alu1(AluOp.FLT_TO_INT, truncated(s, a));
    case Op.FpToUI:
      return s.alu1(AluOp.FLT_TO_UINT, truncated(s, a));
    case Op.UIToFp:
      return convertByte(s, a);
    case Op.SinTurns:
      return s.alu1(AluOp.SIN, angle(s, a));
    case Op.CosTurns:
      return s.alu1(AluOp.COS, angle(s, a));
    default:
      return null;
  }
}

export function negated(operand: Operand): Operand {
  return toggled(operand, SourceBit.Negate);
}

function fuseProduct(s: Selector, sum: Value, product: Value, addend: Value): Operand | null {
  if (product.op !== Op.MulU24 && product.op !== Op.MulS24) return null;
  if (s.usesOf(product) > 1 || product.block !== sum.block) return null;
  const op = product.op === Op.MulU24 ? AluOp.MULADD_UINT24 : AluOp.MULADD_INT24;
  return s.alu3(op, s.use(product.args[0]), s.use(product.args[1]), s.use(addend));
}

/** `inner` bounds one side of 0 to 1, and leaves no NaN. Its output clamp can bound the other. */
function clamp(s: Selector, inner: Value, op: Op, bound: number): Operand | null {
  if (inner.op !== op || !isConstant(inner.args[1], bound) || s.usesOf(inner) > 1) return null;
  const result = selectPlain(s, inner);
  s.block.last!.traits |= Trait.Clamp;
  return result;
}

/** The conversions to integers round to nearest in some slots. */
function truncated(s: Selector, value: Value): Operand {
  const isWhole = value.op === Op.Floor || value.op === Op.Ceil || value.op === Op.FTrunc || value.op === Op.Rint;
  return isWhole ? s.use(value) : s.alu1(AluOp.TRUNC, s.float(value));
}

function convertByte(s: Selector, value: Value): Operand | null {
  if (s.fn.isa.alu[AluOp.UBYTE0_FLT] === null || value.knownZero >> 8 !== -1) return null;
  const [whole, second, third] = value.args;
  if (value.op === Op.And && isConstant(second, 255)) return s.alu1(AluOp.UBYTE0_FLT, s.use(whole));
  if (value.op === Op.LShr && isConstant(second, 24)) return s.alu1(AluOp.UBYTE3_FLT, s.use(whole));
  if (value.op === Op.BfeU && isConstant(third, 8)) {
    if (isConstant(second, 8)) return s.alu1(AluOp.UBYTE1_FLT, s.use(whole));
    if (isConstant(second, 16)) return s.alu1(AluOp.UBYTE2_FLT, s.use(whole));
  }
  return s.alu1(AluOp.UBYTE0_FLT, s.use(value));
}

/** R600 takes radians, from -π to π. R700's manual repeats that, but Mesa and AMD's own compiler give it turns. */
function angle(s: Selector, turns: Value): Operand {
  if (s.fn.target.generation !== Generation.R600) return s.float(turns);
  return s.alu2(AluOp.MUL_IEEE, s.float(turns), s.immediate(TWO_PI));
}
