/**
 * Algebra on 32-bit integers. A rule returns a value that stands for the operation, or null. The builder has already
 * folded operations on constants alone, and put a constant operand second. No rule makes more instructions than it
 * replaces, so none needs to know how often an operand is used.
 */
import { Flag, Op } from "../../ir/ops.ts";
import { I32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { foldAnd, foldBfi, foldField, foldFunnel, foldOr, foldShift, foldXor, isNot, lowBitsOf } from "./bit-rules.ts";
import type { FoldingBuilder } from "./builder.ts";
import { evaluateWord } from "./evaluate.ts";
import {
  countTrailingZeros,
  hasConstant,
  isConstant,
  isNonNegative,
  isPowerOfTwo,
  leadingZeros,
  maximum,
} from "./known-bits.ts";

export function foldWordOperation(b: FoldingBuilder, op: Op, args: Value[], flags: number): Value | null {
  const x = args[0];
  const y = args.length > 1 ? args[1] : x;
  const z = args.length > 2 ? args[2] : y;
  if (y.op === Op.Const && z.op === Op.Const) {
    if (x.op === Op.Const) {
      const result = evaluateWord(op, x.imm, y.imm, z.imm);
      return result === null ? null : b.i32(result);
    }
    const chosen = x.op === Op.Select ? foldIntoSelect(b, op, x, y.imm, z.imm) : null;
    if (chosen !== null) return chosen;
  }
  switch (op) {
    case Op.Add:
      return y.op === Op.Const ? foldAddConstant(b, x, y.imm, flags) : foldAdd(b, x, y);
    case Op.Sub:
      return foldSub(b, x, y, flags);
    case Op.Mul:
      return foldMul(b, x, y, flags);
    case Op.MulU24:
    case Op.MulS24:
    case Op.MulHiU24:
    case Op.MulHiS24:
      return foldMul24(b, op, x, y);
    case Op.MulHiU:
    case Op.MulHiS:
      return foldMulHigh(b, op, x, y);
    case Op.And:
      return foldAnd(b, x, y);
    case Op.Or:
      return foldOr(b, x, y);
    case Op.Xor:
      return foldXor(b, x, y);
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return foldShift(b, op, x, y);
    case Op.FShr:
      return foldFunnel(b, x, y, z);
    case Op.BfeU:
    case Op.BfeS:
      if (y.op !== Op.Const || z.op !== Op.Const) return null;
      if (((y.imm | z.imm) & ~31) !== 0) return b.emit(op, I32, [x, b.i32(y.imm & 31), b.i32(z.imm & 31)]);
      return foldField(b, op, x, y.imm, z.imm);
    case Op.Bfi:
      return foldBfi(b, x, y, z);
    case Op.SMin:
    case Op.SMax:
    case Op.UMin:
    case Op.UMax:
      return foldMinMax(op, x, y);
    case Op.Abs:
      return isNonNegative(x) ? x : null;
    case Op.ByteSwap:
    case Op.BitReverse:
      return x.op === op ? x.args[0] : null;
    default:
      return null;
  }
}

/** An operation on a choice of two constants is a choice of two others. Large ones would each cost a move. */
function foldIntoSelect(b: FoldingBuilder, op: Op, select: Value, y: number, z: number): Value | null {
  const first = select.args[1];
  const second = select.args[2];
  if (first.op !== Op.Const || second.op !== Op.Const) return null;
  const whenTrue = evaluateWord(op, first.imm, y, z);
  const whenFalse = evaluateWord(op, second.imm, y, z);
  if (whenTrue === null || whenFalse === null || !isSmall(whenTrue | 0) || !isSmall(whenFalse | 0)) return null;
  return b.select(select.args[0], whenTrue, whenFalse);
}

function isSmall(word: number): boolean {
  return word >= -16 && word <= 64;
}

function isNegation(value: Value): boolean {
  return value.op === Op.Sub && isConstant(value.args[0], 0);
}

/** No frame is this large. */
const FRAME_LIMIT = 1 << 30;

function foldAddConstant(b: FoldingBuilder, x: Value, constant: number, flags: number): Value | null {
  if (constant === 0) return x;
  if (hasConstant(x, Op.Add)) {
    const sum = x.args[1].imm + constant;
    return b.add(x.args[0], sum, flags & x.flags & (sum === (sum | 0) ? -1 : ~Flag.NoSignedWrap));
  }
  if (x.op === Op.Sub && x.args[0].op === Op.Const) return b.sub(b.i32(x.args[0].imm + constant), x.args[1]);
  if (isNot(x)) return b.sub(b.i32(constant - 1), x.args[0]);
  if (x.op === Op.FrameAddress && (x.imm + constant) >>> 0 < FRAME_LIMIT) return b.frameAddress(x.imm + constant);
  return null;
}

function foldAdd(b: FoldingBuilder, x: Value, y: Value): Value | null {
  if (isNegation(y)) return b.sub(x, y.args[1]);
  if (isNegation(x)) return b.sub(y, x.args[1]);
  if (x.op === Op.Sub && x.args[1] === y) return x.args[0];
  if (y.op === Op.Sub && y.args[1] === x) return y.args[0];
  return null;
}

function foldSub(b: FoldingBuilder, x: Value, y: Value, flags: number): Value | null {
  if (y.op === Op.Const) return b.add(x, -y.imm, y.imm === 1 << 31 ? 0 : flags & Flag.NoSignedWrap);
  if (x === y) return b.i32(0);
  if (isNegation(y)) return b.add(x, y.args[1]);
  if (x.op === Op.Add && x.args[1] === y) return x.args[0];
  if (x.op === Op.Add && x.args[0] === y) return x.args[1];
  if (y.op === Op.Sub && y.args[0] === x) return y.args[1];
  if (x.op === Op.Const && hasConstant(y, Op.Add)) return b.sub(b.i32(x.imm - y.args[1].imm), y.args[0]);
  return null;
}

function foldMul(b: FoldingBuilder, x: Value, y: Value, flags: number): Value | null {
  if (y.op === Op.Const) {
    if (y.imm === 0) return y;
    if (y.imm === -1) return b.negate(x);
    if (isPowerOfTwo(y.imm)) return b.shl(x, countTrailingZeros(y.imm), y.imm > 0 ? flags : 0);
    if (hasConstant(x, Op.Mul)) return b.mul(x.args[0], Math.imul(x.args[1].imm, y.imm));
  }
  // The 24-bit multiplies run at four times the rate.
  if (b.features.hasMulU24 && leadingZeros(x) >= 8 && leadingZeros(y) >= 8) return b.emit(Op.MulU24, I32, [x, y]);
  if (b.features.hasMulS24 && x.signBits > 8 && y.signBits > 8) return b.emit(Op.MulS24, I32, [x, y]);
  return null;
}

function foldMul24(b: FoldingBuilder, op: Op, x: Value, y: Value): Value | null {
  if (isConstant(y, 0)) return y;
  if (op === Op.MulHiU24 && leadingZeros(x) + leadingZeros(y) >= 32) return b.i32(0);
  const bareX = lowBitsOf(x, 24);
  const bareY = lowBitsOf(y, 24);
  return bareX === x && bareY === y ? null : b.emit(op, I32, [bareX, bareY]);
}

function foldMulHigh(b: FoldingBuilder, op: Op, x: Value, y: Value): Value | null {
  if (isConstant(y, 0)) return y;
  if (op === Op.MulHiS) {
    if (x.signBits + y.signBits >= 34) return b.signOf(b.mul(x, y));
    return b.features.hasMulHi24 && x.signBits > 8 && y.signBits > 8 ? b.emit(Op.MulHiS24, I32, [x, y]) : null;
  }
  if (maximum(x) * maximum(y) <= 0xffffffff) return b.i32(0);
  if (y.op === Op.Const && isPowerOfTwo(y.imm)) return b.lshr(x, 32 - countTrailingZeros(y.imm));
  const narrow = b.features.hasMulHi24 && leadingZeros(x) >= 8 && leadingZeros(y) >= 8;
  return narrow ? b.emit(Op.MulHiU24, I32, [x, y]) : null;
}

/** The bounds of a word as a signed number. */
export function signedMaximum(value: Value): number {
  return isNonNegative(value) ? maximum(value) : 0x7fffffff >> (value.signBits - 1);
}

export function signedMinimum(value: Value): number {
  return isNonNegative(value) ? 0 : -0x80000000 >> (value.signBits - 1);
}

function foldMinMax(op: Op, x: Value, y: Value): Value | null {
  if (x === y) return x;
  if (y.op !== Op.Const) return null;
  const signed = op === Op.SMin || op === Op.SMax;
  const limit = signed ? y.imm : y.imm >>> 0;
  const wantsLeast = op === Op.SMin || op === Op.UMin;
  if ((signed ? signedMaximum(x) : maximum(x)) <= limit) return wantsLeast ? x : y;
  if ((signed ? signedMinimum(x) : 0) >= limit) return wantsLeast ? y : x;
  return null;
}
