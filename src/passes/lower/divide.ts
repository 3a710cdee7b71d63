/**
 * Division and remainder of 32- and 64-bit integers.
 *
 * A constant divisor becomes a multiplication (Granlund and Montgomery, "Division by Invariant Integers using
 * Multiplication"). Any other is inverted in floating point and refined in integers (Rodeheffer, "Software Integer
 * Division"). The estimates leave room for `Rcp` to be off by more than its documented one unit in the last place.
 */
import { Flag, IntPredicate, Op } from "../../ir/ops.ts";
import { F32, I32, I64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { isNonNegative, leadingZeros } from "../fold/known-bits.ts";
import { bitsOfConstant, isSignExtended, isZeroExtended } from "../fold/pair-rules.ts";
import type { Expander, Operation } from "./expander.ts";
import { Floats } from "./floats.ts";
import { applySign, signFill } from "./integer.ts";
import { bigConstant } from "./multiword.ts";

/** Dividends of this many bits are divided in floating point alone. */
const SHORT_BITS = 20;

export function divide(b: Expander, { op, type, flags, args: [x, y] }: Operation): Value {
  const remainder = op === Op.URem || op === Op.SRem;
  const signed = (op === Op.SDiv || op === Op.SRem) && !(isNonNegative(b.high(x)) && isNonNegative(b.high(y)));
  if (type === I64) {
    if (isZeroExtended(x) && isZeroExtended(y)) {
      return b.unsignedPair(b.integer(remainder ? Op.URem : Op.UDiv, b.low(x), b.low(y), flags));
    }
    // The least word divided by -1 does not fit a word, so the dividend needs a bit to spare.
    if (signed && isSignExtended(b, x) && isSignExtended(b, y) && b.low(x).signBits > 1) {
      return b.signedPair(b.integer(op, b.low(x), b.low(y), flags));
    }
  }
  const divisor = bitsOfConstant(y);
  if (divisor === 0n) return b.fn.undef(type);
  if (divisor !== null && !signed && remainder && isPowerOfTwo(divisor))
    return b.and(x, constantLike(b, x, divisor - 1n));
  let quotient: Value;
  if (divisor !== null)
    quotient = byConstant(b, x, signed ? BigInt.asIntN(type.bits, divisor) : divisor, signed, flags);
  else if (type === I32 && (signed ? x.signBits : leadingZeros(x)) >= 32 - SHORT_BITS)
    quotient = divideShort(b, x, y, signed);
  else return signed ? divideSigned(b, x, y, remainder) : divideUnsigned(b, x, y, remainder);
  return remainder ? b.sub(x, b.mul(quotient, y)) : quotient;
}

/** (x + 1/2) / y is further from any integer than the error, under 2^-21, can carry it. */
function divideShort(b: Expander, x: Value, y: Value, signed: boolean): Value {
  const f = new Floats(b, F32);
  const dividend = f.fromInt(x, signed);
  const biased = f.add(dividend, signed ? f.copySign(0.5, dividend) : 0.5);
  return f.toInt(f.mul(biased, f.unary(Op.Rcp, f.fromInt(y, signed))), signed);
}

function divideSigned(b: Expander, x: Value, y: Value, remainder: boolean): Value {
  const magnitude = divideUnsigned(b, b.unary(Op.Abs, x), b.unary(Op.Abs, y), remainder);
  return applySign(b, magnitude, remainder ? signFill(b, x) : b.xor(signFill(b, x), signFill(b, y)));
}

function divideUnsigned(b: Expander, x: Value, y: Value, remainder: boolean): Value {
  // The inverse is less than 2 below 2^width / y, so the quotient is at most 2 too small.
  let quotient = b.integer(Op.MulHiU, x, invert(b, y));
  let rest = b.sub(x, b.mul(quotient, y));
  for (let step = 0; step < 2; step++) {
    const tooSmall = b.icmp(IntPredicate.Uge, rest, y);
    quotient = b.add(
      quotient,
      y.type.bits === 32 ? b.select(tooSmall, 1, 0) : b.unsignedPair(b.select(tooSmall, 1, 0)),
    );
    // A difference that wraps is the greater.
    rest = y.type.bits === 32 ? b.integer(Op.UMin, rest, b.sub(rest, y)) : b.select(tooSmall, b.sub(rest, y), rest);
  }
  return remainder ? rest : quotient;
}

/** Newton's iteration for 2^width / y, which stays below it if it starts there, and doubles the correct bits. */
function invert(b: Expander, y: Value): Value {
  const f = new Floats(b, F32);
  const words = y.type.bits >> 5;
  const low = f.fromInt(b.low(y), false);
  const divisor = words === 1 ? low : f.add(f.mul(f.fromInt(b.high(y), false), 2 ** 32), low);
  const estimate = f.mul(f.unary(Op.Rcp, divisor), 2 ** y.type.bits * (1 - 2 ** -20));
  let inverse = b.cast(Op.FpToUI, estimate, F32, b.wordsType(words));
  const negated = b.negate(y);
  for (let step = 0; step < words; step++)
    inverse = b.add(inverse, b.integer(Op.MulHiU, inverse, b.mul(negated, inverse)));
  return inverse;
}

function isPowerOfTwo(number: bigint): boolean {
  return (number & (number - 1n)) === 0n;
}

function bitLength(number: bigint): number {
  return number.toString(2).length;
}

function constantLike(b: Expander, model: Value, bits: bigint): Value {
  return bigConstant(b, bits, model.type.bits >> 5);
}

function byConstant(b: Expander, x: Value, divisor: bigint, signed: boolean, flags: number): Value {
  if ((flags & Flag.Exact) !== 0) return divideExactly(b, x, divisor, signed);
  if (!signed) return unsignedByConstant(b, x, divisor);
  const quotient = signedByConstant(b, x, divisor < 0n ? -divisor : divisor);
  return divisor < 0n ? b.negate(quotient) : quotient;
}

/** With no remainder, dividing by an odd number is multiplying by its inverse modulo 2^width. */
function divideExactly(b: Expander, x: Value, divisor: bigint, signed: boolean): Value {
  const twos = bitLength(divisor & -divisor) - 1;
  const odd = divisor >> BigInt(twos);
  let inverse = odd;
  for (let bits = 3; bits < x.type.bits; bits *= 2) inverse = BigInt.asUintN(64, inverse * (2n - odd * inverse));
  return b.mul(signed ? b.ashr(x, twos) : b.lshr(x, twos), constantLike(b, x, inverse));
}

interface Magic {
  readonly multiplier: bigint;
  readonly shift: number;
}

/** The least shift, from `leastShift` on, with which x * multiplier >> shift is x / divisor for all x up to `limit`. */
function findMagic(divisor: bigint, limit: bigint, leastShift: number): Magic {
  for (let shift = leastShift; ; shift++) {
    const power = 1n << BigInt(shift);
    const multiplier = power / divisor + 1n;
    if ((multiplier * divisor - power) * limit < power) return { multiplier, shift };
  }
}

function unsignedByConstant(b: Expander, x: Value, divisor: bigint): Value {
  if (isPowerOfTwo(divisor)) return b.lshr(x, bitLength(divisor) - 1);
  const width = x.type.bits;
  const limit = (1n << BigInt(width - leadingZeros(b.high(x)))) - 1n;
  if (divisor > limit) return b.like(x, 0);
  const short = findMagic(divisor, limit, 0);
  if (short.shift < width && bitLength(short.multiplier * limit) <= width) {
    return b.lshr(b.mul(x, constantLike(b, x, short.multiplier)), short.shift);
  }
  const { multiplier, shift } = findMagic(divisor, limit, width);
  const fits = bitLength(multiplier) <= width;
  if (!fits && (divisor & 1n) === 0n) return unsignedByConstant(b, b.lshr(x, 1), divisor >> 1n);
  const product = b.integer(Op.MulHiU, x, constantLike(b, x, multiplier));
  if (fits) return b.lshr(product, shift - width);
  // The multiplier's top bit adds x to the product; halving first keeps the sum from overflowing.
  return b.lshr(b.add(b.lshr(b.sub(x, product), 1), product), shift - width - 1);
}

/** For a positive divisor. */
function signedByConstant(b: Expander, x: Value, divisor: bigint): Value {
  const width = x.type.bits;
  if (divisor === 1n) return x;
  if (isPowerOfTwo(divisor)) {
    const twos = bitLength(divisor) - 1;
    return b.ashr(b.add(x, b.lshr(signFill(b, x), width - twos)), twos);
  }
  const { multiplier, shift } = findMagic(divisor, 1n << BigInt(width - b.high(x).signBits), width);
  const product = b.integer(Op.MulHiS, x, constantLike(b, x, multiplier));
  // A multiplier with its top bit set was taken as negative. The shift rounds down, which is one too low below zero.
  return b.sub(b.ashr(bitLength(multiplier) === width ? b.add(product, x) : product, shift - width), signFill(b, x));
}
