/** Integer operations in terms of simpler ones. Unless a comment says otherwise, they serve any number of words. */
import { filledList } from "../../ir/lists.ts";
import { IntPredicate, Op } from "../../ir/ops.ts";
import { I32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Expander, Operation } from "./expander.ts";
import { bigConstant } from "./multiword.ts";

export function isNegative(b: Expander, x: Value): Value {
  return b.icmp(IntPredicate.Slt, b.high(x), 0);
}

/** All ones if `x` is negative, and zero otherwise. */
export function signFill(b: Expander, x: Value): Value {
  return b.join(filledList(x.type.bits >> 5, b.signOf(b.high(x))));
}

/** `-x` where `sign` is all ones, and `x` where it is zero. */
export function applySign(b: Expander, x: Value, sign: Value): Value {
  return b.sub(b.xor(x, sign), sign);
}

export function absolute(b: Expander, { type, args: [x] }: Operation): Value {
  return type === I32 ? b.integer(Op.SMax, x, b.negate(x)) : applySign(b, x, signFill(b, x));
}

export function minOrMax(b: Expander, { op, args: [x, y] }: Operation): Value {
  const less = b.icmp(op === Op.SMin || op === Op.SMax ? IntPredicate.Slt : IntPredicate.Ult, x, y);
  return op === Op.SMin || op === Op.UMin ? b.select(less, x, y) : b.select(less, y, x);
}

export function saturateUnsigned(b: Expander, { op, type, args: [x, y] }: Operation): Value {
  if (type === I32)
    return op === Op.UAddSat ? b.add(b.integer(Op.UMin, x, b.not(y)), y) : b.sub(b.integer(Op.UMax, x, y), y);
  if (op === Op.USubSat) return b.select(b.icmp(IntPredicate.Ult, x, y), 0, b.sub(x, y));
  const sum = b.add(x, y);
  return b.select(b.icmp(IntPredicate.Ult, sum, x), -1, sum);
}

/** Adding a negative number must give less, and adding any other must not; subtracting is the other way round. */
export function overflowsSigned(b: Expander, op: Op, x: Value, y: Value, result: Value): Value {
  const shouldShrink = b.icmp(op === Op.Add ? IntPredicate.Slt : IntPredicate.Sgt, y, 0);
  return b.xor(shouldShrink, b.icmp(IntPredicate.Slt, result, x));
}

export function saturateSigned(b: Expander, { op, type, args: [x, y] }: Operation): Value {
  const plain = op === Op.SAddSat ? Op.Add : Op.Sub;
  const result = b.integer(plain, x, y);
  // A result that overflowed has the wrong sign.
  const limit = b.xor(signFill(b, result), bigConstant(b, 1n << BigInt(type.bits - 1), type.bits >> 5));
  return b.select(overflowsSigned(b, plain, x, y, result), limit, result);
}

// The rest are for one word.

export function swapBytes(b: Expander, { args: [x] }: Operation): Value {
  return b.bfi(b.i32(0x00ff00ff), b.funnel(x, x, 24), b.funnel(x, x, 8));
}

export function extractField(b: Expander, { op, args: [x, offset, width] }: Operation): Value {
  const shift = op === Op.BfeS ? Op.AShr : Op.LShr;
  const spare = b.negate(width);
  return b.select(b.eq(b.and(width, 31), 0), 0, b.shift(shift, b.shl(b.shift(shift, x, offset), spare), spare));
}

export function insertBits(b: Expander, { args: [mask, x, y] }: Operation): Value {
  return b.or(b.and(x, mask), b.and(y, b.not(mask)));
}

export function funnelRight(b: Expander, { args: [high, low, amount] }: Operation): Value {
  return b.or(b.shl(b.shl(high, 1), b.not(amount)), b.lshr(low, amount));
}

/** Sums neighbouring fields of one bit, then of two, and so on. */
export function countOnesInWord(b: Expander, { args: [x] }: Operation): Value {
  const pairs = b.sub(x, b.and(b.lshr(x, 1), 0x55555555));
  const nibbles = b.add(b.and(pairs, 0x33333333), b.and(b.lshr(pairs, 2), 0x33333333));
  return b.lshr(b.mul(b.and(b.add(nibbles, b.lshr(nibbles, 4)), 0x0f0f0f0f), 0x01010101), 24);
}

export function reverseBits(b: Expander, { args: [x] }: Operation): Value {
  const exchange = (word: Value, mask: number, i: number): Value =>
    b.bfi(b.i32(mask), b.lshr(word, 1 << i), b.shl(word, 1 << i));
  return [0x55555555, 0x33333333, 0x0f0f0f0f].reduce(exchange, b.unary(Op.ByteSwap, x));
}

/** Makes ones of just the zeros that are to be counted. */
export function findBit(b: Expander, { op, args: [x] }: Operation): Value {
  const smear = (word: Value, distance: number): Value => b.or(word, b.lshr(word, distance));
  const zeros = b.not(op === Op.FindHighBit ? [1, 2, 4, 8, 16].reduce(smear, x) : b.or(x, b.negate(x)));
  return b.select(b.eq(x, 0), -1, b.unary(Op.Ctpop, zeros));
}

export function multiply24(b: Expander, { op, args }: Operation): Value {
  const signed = op === Op.MulS24 || op === Op.MulHiS24;
  const [x, y] = args.map((arg) => b.field(arg, 0, 24, signed));
  return b.integer(op === Op.MulU24 || op === Op.MulS24 ? Op.Mul : signed ? Op.MulHiS : Op.MulHiU, x, y);
}
