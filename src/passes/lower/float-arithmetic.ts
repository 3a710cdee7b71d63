/** Float operations whose expansions are exact: signs, classes, minima, rounding to integers, and the remainder. */
import { Flag, FloatPredicate, IntPredicate, Op } from "../../ir/ops.ts";
import { F32, F64, I32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { frexpExponent, frexpMantissa } from "../../support/float.ts";
import { floatOf, formatOf, signMask } from "../fold/float-constants.ts";
import { multiplyAddFor } from "../fold/simplify.ts";
import type { Expander, Operation } from "./expander.ts";
import { Floats } from "./floats.ts";
import { withTopWord } from "./multiword.ts";
import { softFrexp } from "./soft-float.ts";

export function changeSignBit(b: Expander, { op, type, args: [x] }: Operation): Value {
  const top = b.high(x);
  return withTopWord(b, x, op === Op.FNeg ? b.xor(top, signMask(type)) : b.and(top, signMask(type) - 1));
}

export function copySign(b: Expander, { type, args: [magnitude, sign] }: Operation): Value {
  const bare = (magnitude.op === Op.FAbs || magnitude.op === Op.FNeg) && magnitude.type === type;
  const source = bare ? magnitude.args[0] : magnitude;
  return withTopWord(b, source, b.bfi(b.i32(signMask(type) - 1), b.high(source), b.high(sign)));
}

/** The classes of magnitudes, in the order of their bits, each with its `IsFpClass` bit when positive and negative. */
const CLASS_BITS = [
  [6, 5], // zero
  [7, 4], // denormal
  [8, 3], // normal
  [9, 2], // infinite
  [0, 0], // signalling NaN
  [1, 1], // quiet NaN
] as const;

/** Each run of classes is a range of the magnitude's bits. A double's low word counts as one bit of the high one. */
export function classifyBits(b: Expander, { from, imm: mask, args: [x] }: Operation): Value {
  const sign = signMask(from);
  const normal = 1 << (formatOf(from).precision - 1);
  const infinity = ((sign >>> 0) - normal) | 0;
  const starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
  const top = b.and(b.high(x), sign - 1);
  const magnitude = from === F64 ? b.or(top, b.integer(Op.UMin, b.low(x), 1)) : top;
  const inClasses = (wanted: (positive: boolean, negative: boolean) => boolean): Value => {
    const has = CLASS_BITS.map(([plus, minus]) => wanted(((mask >> plus) & 1) !== 0, ((mask >> minus) & 1) !== 0));
    let found = b.fn.bool(false);
    for (let first = has.indexOf(true), end = first; first >= 0; first = end = has.indexOf(true, end)) {
      while (has[end]) end++;
      const [low, high] = [starts[first], starts[end]];
      if (end === has.length) found = b.or(found, b.icmp(IntPredicate.Uge, magnitude, low));
      else if (high - low === 1) found = b.or(found, b.eq(magnitude, low));
      else found = b.or(found, b.icmp(IntPredicate.Ult, b.sub(magnitude, low), high - low));
    }
    return found;
  };
  const positiveOnly = inClasses((positive, negative) => positive && !negative);
  const negativeOnly = inClasses((positive, negative) => negative && !positive);
  const either = inClasses((positive, negative) => positive && negative);
  return b.or(either, b.select(b.ne(b.and(b.high(x), sign), 0), negativeOnly, positiveOnly));
}

export function multiplyAdd(b: Expander, { type, flags, args }: Operation): Value {
  const op = multiplyAddFor(b, type, true);
  if (op !== null) return b.emit(op, type, args, flags);
  const f = new Floats(b, type);
  return f.add(f.mul(args[0], args[1]), args[2]);
}

export function minOrMaxFloat(b: Expander, { op, type, flags, args }: Operation): Value {
  const x = args[0];
  const y = args[1];
  const f = new Floats(b, type);
  const native = op === Op.MinNum || op === Op.Minimum || op === Op.MinimumNum ? Op.FMin : Op.FMax;
  if ((flags & Flag.NoNaNs) !== 0) return f.binary(native, x, y, flags);
  if (op === Op.Minimum || op === Op.Maximum) {
    return f.select(f.compare(FloatPredicate.Uno, x, y), NaN, f.binary(native, x, y));
  }
  // In IEEE mode a signalling NaN would win.
  if (!b.mode.ieee) return f.binary(native, x, y, flags);
  return f.binary(native, f.unary(Op.Canonicalize, x), f.unary(Op.Canonicalize, y), flags);
}

export function roundHalfAway(b: Expander, { type, args: [x] }: Operation): Value {
  const f = new Floats(b, type);
  const whole = f.unary(Op.FTrunc, x);
  const step = f.select(f.compare(FloatPredicate.Oge, f.abs(f.sub(x, whole)), 0.5), 1, 0);
  return f.add(whole, f.copySign(step, x));
}

/** Adding 2^52 leaves no room for a fraction. The other directions correct that result by one. */
export function roundDouble(b: Expander, { op, args: [x] }: Operation): Value {
  const f = new Floats(b, F64);
  const magnitude = f.abs(x);
  const nearest = f.select(f.less(magnitude, 2 ** 52), f.sub(f.add(magnitude, 2 ** 52), 2 ** 52), magnitude);
  if (op === Op.Rint) return f.copySign(nearest, x);
  if (op === Op.FTrunc) return f.copySign(f.add(nearest, f.select(f.greater(nearest, magnitude), -1, 0)), x);
  const signed = f.copySign(nearest, x);
  const step = op === Op.Floor ? f.select(f.greater(signed, x), -1, 0) : f.select(f.less(signed, x), 1, 0);
  return f.copySign(f.add(signed, step), x);
}

/** For a chip that lacks the approximation. */
export function approximateExactly(b: Expander, { op, type, args: [x] }: Operation): Value {
  const f = new Floats(b, type);
  if (op === Op.Fract) return f.binary(Op.Minimum, f.sub(x, f.unary(Op.Floor, x)), 1 - 2 ** -f.format.precision);
  const root = op === Op.Rcp ? x : f.unary(Op.Sqrt, x);
  return op === Op.SqrtApprox ? root : f.binary(Op.FDiv, 1, root);
}

export interface Decomposed {
  /** From 1/2 up to 1 in magnitude, or the operand itself if that is zero. */
  readonly mantissa: Value;
  readonly exponent: Value;
}

/** `frexp` of a float or a double. Some chips give nonsense for infinities and NaNs. */
export function decomposeFinite(f: Floats, x: Value): Decomposed {
  const b = f.b;
  const constant = floatOf(x, f.type);
  if (Math.abs(constant) >= f.format.minNormal && Number.isFinite(constant)) {
    return { mantissa: f.value(frexpMantissa(constant)), exponent: b.i32(frexpExponent(constant)) };
  }
  if (!b.features.hasFloatHelpers) return softFrexp(f, x);
  return {
    mantissa: b.intrinsic("amdgcn.frexp.mant", f.type, [x]),
    exponent: b.intrinsic("amdgcn.frexp.exp", I32, [x]),
  };
}

/** `frexp` in any format. An infinity or a NaN is its own mantissa, with an exponent of 0. */
export function decompose(f: Floats, x: Value): Decomposed {
  const b = f.b;
  if (f.type.bits === 16) {
    const { mantissa, exponent } = decompose(new Floats(b, F32), b.cast(Op.FpExt, x, f.type, F32));
    return { mantissa: b.cast(Op.FpTrunc, mantissa, F32, f.type), exponent };
  }
  const parts = decomposeFinite(f, x);
  if (!b.features.frexpBug) return parts;
  const finite = f.isFinite(x);
  return { mantissa: b.select(finite, parts.mantissa, x), exponent: b.select(finite, parts.exponent, 0) };
}

/**
 * With both significands as integers, the remainder is `x * 2^gap mod y`, where `gap` is the difference of the
 * exponents. The power comes from repeated squaring modulo `y`, so there is no loop. Residues stay within about half of
 * `y` either side of zero, which keeps every intermediate an integer that the format holds exactly.
 */
export function remainder(b: Expander, { type, flags, args: [x, y] }: Operation): Value {
  const f = new Floats(b, type);
  if ((flags & Flag.Approximate) !== 0) return f.residual(x, f.unary(Op.FTrunc, f.binary(Op.FDiv, x, y, flags)), y);
  const precision = f.format.precision;
  const dividend = decomposeFinite(f, f.abs(x));
  const divisor = decomposeFinite(f, f.abs(y));
  const modulus = f.mul(divisor.mantissa, 2 ** precision);
  const inverse = f.binary(Op.FDiv, 1, modulus);
  const reduce = (n: Value): Value => f.residual(n, f.unary(Op.Rint, f.mul(n, inverse)), modulus);
  const multiply = (p: Value, q: Value): Value => {
    const product = f.mul(p, q);
    return f.add(reduce(reduce(product)), f.fma(p, q, f.neg(product)));
  };
  const gap = b.sub(dividend.exponent, divisor.exponent);
  // The gap's upper bits give a power that is small enough to reduce directly.
  const squarings = type === F32 ? 3 : 5;
  let power = reduce(reduce(f.ldexp(1, b.lshr(gap, squarings))));
  for (let bit = squarings - 1; bit >= 0; bit--) {
    power = reduce(f.ldexp(multiply(power, power), b.and(b.lshr(gap, bit), 1)));
  }
  const residue = reduce(multiply(reduce(f.mul(dividend.mantissa, 2 ** precision)), power));
  const positive = f.add(residue, f.select(f.less(residue, 0), modulus, 0));
  const result = f.copySign(f.ldexp(positive, b.sub(divisor.exponent, precision)), x);
  const defined = b.and(f.isFinite(x), f.compare(FloatPredicate.One, y, 0));
  const itself = b.keepsDenormals(type) ? x : f.unary(Op.Canonicalize, x);
  return f.select(defined, f.select(f.less(f.abs(x), f.abs(y)), itself, result), NaN);
}
