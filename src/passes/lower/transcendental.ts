/**
 * Exponentials, logarithms, powers, sines and cosines in single precision, from the hardware's base-2 and whole-turn
 * approximations. Changes of base carry extra precision unless `afn` waives it.
 */
import { Flag, FloatPredicate, Op } from "../../ir/ops.ts";
import { F32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { f32FromBits, f32ToBits } from "../../support/float.ts";
import type { Expander, Operation } from "./expander.ts";
import { Floats } from "./floats.ts";

/** A float's upper 12 significant bits: the product of two such is exact. */
const UPPER_HALF = ~0xfff;

/** `x * constant` as a sum of two floats, to some 35 bits at least. */
function preciseProduct(f: Floats, x: Value, constant: number): { head: Value; tail: Value } {
  if (f.b.features.hasFma32) {
    const head = f.mul(x, constant);
    return { head, tail: f.fma(x, constant - Math.fround(constant), f.fma(x, constant, f.neg(head))) };
  }
  const upperConstant = f32FromBits(f32ToBits(constant) & UPPER_HALF);
  const upper = f.b.and(x, UPPER_HALF);
  const tail = f.add(f.mul(upper, constant - upperConstant), f.mul(f.sub(x, upper), constant));
  return { head: f.mul(upper, upperConstant), tail };
}

export function exp2(b: Expander, { args: [x] }: Operation): Value {
  const f = new Floats(b, F32);
  if (b.flushesDenormals(F32)) return f.unary(Op.Exp2Approx, x);
  const tiny = f.less(x, -126);
  return f.ldexp(f.unary(Op.Exp2Approx, f.add(x, f.select(tiny, 64, 0))), b.select(tiny, -64, 0));
}

export function exponential(b: Expander, { op, flags, args: [x] }: Operation): Value {
  const f = new Floats(b, F32);
  const log2OfBase = op === Op.Exp ? Math.LOG2E : Math.log2(10);
  if ((flags & Flag.Approximate) !== 0) return f.unary(Op.Exp2, f.mul(x, log2OfBase));
  const { head, tail } = preciseProduct(f, x, log2OfBase);
  const whole = f.unary(Op.Rint, head);
  const power = f.ldexp(f.unary(Op.Exp2Approx, f.add(f.sub(head, whole), tail)), f.toInt(whole, true));
  // Far outside the range of results, the product's tail is no longer small.
  return f.select(f.greater(x, 200), Infinity, f.select(f.less(x, -200), 0, power));
}

export function log2(b: Expander, { args: [x] }: Operation): Value {
  const f = new Floats(b, F32);
  if (b.flushesDenormals(F32)) return f.unary(Op.Log2Approx, x);
  const tiny = f.less(x, f.format.minNormal);
  return f.sub(f.unary(Op.Log2Approx, f.ldexp(x, b.select(tiny, 32, 0))), f.select(tiny, 32, 0));
}

export function logarithm(b: Expander, { op, flags, args: [x] }: Operation): Value {
  const f = new Floats(b, F32);
  const logOfTwo = op === Op.Log ? Math.LN2 : Math.log10(2);
  const binary = f.unary(Op.Log2, x);
  if ((flags & Flag.Approximate) !== 0) return f.mul(binary, logOfTwo);
  const { head, tail } = preciseProduct(f, binary, logOfTwo);
  return f.select(f.isFinite(binary), f.add(head, tail), binary);
}

/** 2^(y log2 x), with C's rules for negative bases and for results of 1. */
export function power(b: Expander, { flags, args: [x, y] }: Operation): Value {
  const f = new Floats(b, F32);
  const base = f.abs(x);
  const magnitude = f.unary(Op.Exp2, f.mul(y, f.unary(Op.Log2, base)));
  const isWhole = (number: Value): Value => f.equal(f.unary(Op.FTrunc, number), number);
  const whole = isWhole(y);
  const odd = b.and(whole, b.not(isWhole(f.mul(y, 0.5))));
  const unit = b.or(f.equal(y, 0), b.and(f.equal(base, 1), b.or(whole, f.greater(x, 0))));
  const signed = f.copySign(f.select(unit, 1, magnitude), b.select(odd, x, 0));
  if ((flags & Flag.NoNaNs) !== 0) return signed;
  const negative = b.and(f.less(x, 0), f.compare(FloatPredicate.One, x, -Infinity));
  return f.select(b.and(negative, b.not(whole)), NaN, signed);
}

export function sineOrCosine(b: Expander, { op, flags, args: [x] }: Operation): Value {
  const f = new Floats(b, F32);
  const isRough = (flags & Flag.Approximate) !== 0;
  let turns = f.mul(x, 0.5 / Math.PI);
  if (!b.features.hasFullRangeTrig) {
    const whole = f.unary(Op.Rint, turns);
    // Taking -0 from -0 would give +0.
    const keepsSign = op === Op.Sin && isRough && (flags & Flag.NoSignedZeros) === 0;
    turns = f.sub(turns, keepsSign ? f.add(whole, 0) : whole);
  }
  if (op === Op.Cos) return f.unary(Op.CosTurns, turns);
  const sine = f.unary(Op.SinTurns, turns);
  // A small angle is its own sine, and as turns it might be flushed.
  return isRough ? sine : f.select(f.less(f.abs(x), 2 ** -12), x, sine);
}
