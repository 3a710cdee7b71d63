/**
 * Float division and square root, from the hardware's approximations. They are correctly rounded unless a flag allows
 * an error, and then take the shortest form that stays within it. `Rcp`, `Rsq` and `SqrtApprox` flush single-precision
 * denormals, so operands that may be denormal, or give one, are scaled first.
 */
import { Flag, FloatPredicate, IntPredicate, Op } from "../../ir/ops.ts";
import { F32, F64, I1 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { frexpMantissa } from "../../support/float.ts";
import { floatOf } from "../fold/float-constants.ts";
import type { Expander, Operation } from "./expander.ts";
import { decomposeFinite } from "./float-arithmetic.ts";
import { Floats } from "./floats.ts";

const FINITE = Flag.NoNaNs | Flag.NoInfinities;

/** The forms that constants and flags allow on any chip; null if there is none. */
export function divideQuickly(b: Expander, { type, flags, args }: Operation): Value | null {
  const x = args[0];
  const y = args[1];
  const f = new Floats(b, type);
  if (x.op === Op.Undef || y.op === Op.Undef) return x;
  return byConstant(f, x, y, flags) ?? (type === F32 ? divideInexactly(f, x, y, flags) : null);
}

export function divideFloats(b: Expander, operation: Operation): Value {
  const quick = divideQuickly(b, operation);
  if (quick !== null) return quick;
  const f = new Floats(b, operation.type);
  const x = operation.args[0];
  const y = operation.args[1];
  if (f.type === F64 && (operation.flags & Flag.Approximate) !== 0) return refineQuotient(f, x, y);
  return b.keepsDenormals(f.type) ? divideScaled(f, x, y) : divideMantissas(f, x, y);
}

/** Multiplying by a rounded inverse is off by 1.5 units at most, and by nothing for a power of two. */
function byConstant(f: Floats, x: Value, y: Value, flags: number): Value | null {
  const isNormal = (number: number): boolean =>
    Math.abs(number) >= f.format.minNormal && Math.abs(number) <= f.format.max;
  const divisor = floatOf(y, f.type);
  if (!isNormal(divisor)) return null;
  const dividend = floatOf(x, f.type);
  if (isNormal(dividend) && isNormal(dividend / divisor)) return f.value(dividend / divisor);
  const mayRound = (flags & (Flag.AllowReciprocal | Flag.Approximate | Flag.Within2Ulp)) !== 0;
  if (!isNormal(1 / divisor) || !(mayRound || Math.abs(frexpMantissa(divisor)) === 0.5)) return null;
  return f.binary(Op.FMul, x, 1 / divisor, flags & Flag.FastMath);
}

function divideInexactly(f: Floats, x: Value, y: Value, flags: number): Value | null {
  const b = f.b;
  const dividend = floatOf(x, F32);
  const times = (inverse: Value): Value =>
    dividend === 1 ? inverse : dividend === -1 ? f.neg(inverse) : f.mul(x, inverse);
  if ((flags & Flag.Approximate) !== 0) {
    const isLooseRoot = y.op === Op.SqrtApprox && y.type === F32 && (y.flags & Flag.FastMath) !== 0;
    return times(isLooseRoot ? f.unary(Op.Rsq, y.args[0]) : f.unary(Op.Rcp, y));
  }
  const byInverse =
    (flags & Flag.Within1Ulp) !== 0 && (Math.abs(dividend) === 1 || (flags & Flag.AllowReciprocal) !== 0);
  if (!byInverse && (flags & Flag.Within2AndHalfUlp) === 0) return null;
  if (b.flushesDenormals(F32)) {
    if (byInverse) return times(f.unary(Op.Rcp, y));
    // The inverse of a huge divisor would be flushed.
    const scale = f.select(f.greater(f.abs(y), 2 ** 96), 2 ** -32, 1);
    return f.mul(scale, f.mul(x, f.unary(Op.Rcp, f.mul(y, scale))));
  }
  if (b.features.frexpBug && (flags & FINITE) !== FINITE) return null;
  const divisor = decomposeFinite(f, y);
  const inverse = f.unary(Op.Rcp, divisor.mantissa);
  if (byInverse) return times(f.ldexp(inverse, b.negate(divisor.exponent)));
  const { mantissa, exponent } = decomposeFinite(f, x);
  return f.ldexp(f.mul(mantissa, inverse), b.sub(exponent, divisor.exponent));
}

/**
 * An inverse good to about the last place, and a quotient within one place. The inverse of a divisor whose digits are
 * all ones, or nearly, is all but a tie. There the iteration relies on what `Rcp` gives, as LLVM's sequence does.
 */
function estimate(f: Floats, x: Value, y: Value): { inverse: Value; quotient: Value } {
  let inverse = f.unary(Op.Rcp, y);
  for (let step = f.type === F64 ? 2 : 1; step > 0; step--)
    inverse = f.fma(f.residual(1, y, inverse), inverse, inverse);
  const quotient = f.mul(x, inverse);
  return { inverse, quotient: f.type === F64 ? quotient : f.fma(f.residual(x, y, quotient), inverse, quotient) };
}

/** Markstein's correction by the exact remainder, which rounds correctly if nothing leaves the normal range. */
function refineQuotient(f: Floats, x: Value, y: Value): Value {
  const { inverse, quotient } = estimate(f, x, y);
  return f.fma(f.residual(x, y, quotient), inverse, quotient);
}

/** The same, between the instructions that scale extreme operands and undo that within the last rounding. */
function divideScaled(f: Floats, x: Value, y: Value): Value {
  const b = f.b;
  const scaledType = b.fn.types.struct([f.type, I1]);
  const scaledX = b.intrinsic("amdgcn.div.scale", scaledType, [x, y, b.fn.bool(true)]);
  const dividend = b.extractValue(scaledX, 0);
  const divisor = b.extractValue(b.intrinsic("amdgcn.div.scale", scaledType, [x, y, b.fn.bool(false)]), 0);
  // The quotient needs scaling back if just one of the operands was scaled.
  const rescale =
    f.type === F64 && b.features.divScaleConditionBug
      ? b.xor(b.eq(b.high(x), b.high(dividend)), b.eq(b.high(y), b.high(divisor)))
      : b.extractValue(scaledX, 1);
  const { inverse, quotient } = estimate(f, dividend, divisor);
  const rest = f.residual(dividend, divisor, quotient);
  const rounded = b.intrinsic("amdgcn.div.fmas", f.type, [rest, inverse, quotient, rescale]);
  return b.intrinsic("amdgcn.div.fixup", f.type, [rounded, y, x]);
}

/** The scaled sequence has denormal intermediates. Mantissas have none, and a flushed result is rounded only once. */
function divideMantissas(f: Floats, x: Value, y: Value): Value {
  const dividend = decomposeFinite(f, x);
  const divisor = decomposeFinite(f, y);
  const quotient = refineQuotient(f, dividend.mantissa, divisor.mantissa);
  const scaled = f.ldexp(quotient, f.b.sub(dividend.exponent, divisor.exponent));
  return f.b.intrinsic("amdgcn.div.fixup", f.type, [scaled, y, x]);
}

/**
 * For a chip that has `Fma` and flushes single-precision denormals, but has no instruction to take a float apart. The
 * exponents are subtracted as integers. The nearer of two neighbours has the smaller remainder, whatever `Rcp` gave.
 */
export function divideFlushed(b: Expander, { args: [x, y] }: Operation): Value {
  const [FRACTION, EXPONENT, LEAST_NORMAL, ONE] = [0x7fffff, 0x7f800000, 0x800000, 0x3f800000];
  const f = new Floats(b, F32);
  const [dividend, divisor] = [x, y].map((operand) => b.bfi(b.i32(FRACTION), operand, b.i32(ONE)));
  const inverse = f.unary(Op.Rcp, divisor);
  const rough = f.mul(dividend, inverse);
  const near = f.fma(f.residual(dividend, divisor, rough), inverse, rough);
  const rest = f.residual(dividend, divisor, near);
  const neighbour = b.add(near, b.select(f.less(rest, 0), -1, 1));
  const quotient = f.select(f.greater(f.abs(rest), f.abs(f.residual(dividend, divisor, neighbour))), neighbour, near);

  const [xExponent, yExponent] = [b.and(x, EXPONENT), b.and(y, EXPONENT)];
  const shift = b.sub(xExponent, yExponent);
  const scaled = b.integer(Op.UMin, b.integer(Op.UMax, b.add(quotient, shift), LEAST_NORMAL), EXPONENT);
  // An exact quotient one step below the least normal is a tie among denormals, and rounds up to it.
  const least = b.add(b.select(f.equal(rest, 0), -1, 0), LEAST_NORMAL);
  const regular = b.select(b.icmp(IntPredicate.Slt, shift, b.sub(least, quotient)), 0, scaled);

  // `Rsq` exchanges zero and infinity as `Rcp` does, but keeps every normal number normal.
  const special = f.mul(x, f.unary(Op.Rsq, f.abs(y)));
  const farthest = b.integer(Op.UMax, b.add(xExponent, -1), b.add(yExponent, -1));
  return b.bfi(
    b.i32(0x7fffffff),
    b.select(b.icmp(IntPredicate.Ult, farthest, EXPONENT - 1), regular, special),
    b.xor(x, y),
  );
}

/** The bare approximation, where the flags and the mode allow it. */
export function quickSquareRoot(b: Expander, { type, flags, args }: Operation): Value | null {
  const allowing = b.flushesDenormals(F32) ? Flag.Approximate | Flag.Within1Ulp : Flag.Approximate;
  return type === F32 && (flags & allowing) !== 0 ? b.emit(Op.SqrtApprox, F32, args, Flag.Approximate) : null;
}

export function squareRootSingle(b: Expander, operation: Operation): Value {
  const quick = quickSquareRoot(b, operation);
  if (quick !== null) return quick;
  const f = new Floats(b, F32);
  const x = operation.args[0];
  const inexact = (operation.flags & Flag.Within1Ulp) !== 0;
  // From 2^-64 up, and after scaling, neither the operand nor a residual is denormal.
  const tiny = f.less(x, 2 ** -64);
  const scaled = f.ldexp(x, b.select(tiny, 64, 0));
  const near = f.unary(Op.SqrtApprox, scaled);
  return f.ldexp(inexact ? near : roundRoot(f, scaled, near), b.select(tiny, -32, 0));
}

/**
 * The product of two neighbouring floats is just under the square of their midpoint, with no float between, so it
 * tells on which side the root lies. For zeros, infinities and NaNs both tests fail.
 */
function roundRoot(f: Floats, x: Value, near: Value): Value {
  const below = f.b.add(near, -1);
  const above = f.b.add(near, 1);
  const lower = f.select(f.compare(FloatPredicate.Ole, f.residual(x, below, near), 0), below, near);
  return f.select(f.greater(f.residual(x, above, near), 0), above, lower);
}

/** Goldschmidt's iteration on the root and half its inverse, then two corrections by the exact residual. */
export function squareRootDouble(b: Expander, { args: [x] }: Operation): Value {
  const f = new Floats(b, F64);
  const tiny = f.less(x, 2 ** -767);
  const scaled = f.ldexp(x, b.select(tiny, 256, 0));
  const inverse = f.unary(Op.Rsq, scaled);
  let root = f.mul(scaled, inverse);
  let halfInverse = f.mul(inverse, 0.5);
  const error = f.residual(0.5, halfInverse, root);
  root = f.fma(root, error, root);
  halfInverse = f.fma(halfInverse, error, halfInverse);
  for (let step = 0; step < 2; step++) root = f.fma(f.residual(scaled, root, root), halfInverse, root);
  const isOwnRoot = b.or(f.equal(scaled, 0), f.equal(scaled, Infinity));
  return f.select(isOwnRoot, scaled, f.ldexp(root, b.select(tiny, -128, 0)));
}
