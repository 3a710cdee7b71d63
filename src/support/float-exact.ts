/**
 * Float arithmetic with a single rounding: fused multiply-add, the directed modes, and wide integers to floats.
 *
 * Rounding to nearest needs only doubles. A sum is rounded to odd, which keeps enough of what was lost for a later
 * rounding to be right (Boldo and Melquiond, "Emulation of FMA and correctly rounded sums", 2008). Other modes, and
 * doubles near the ends of their range, go through exact integers, about fifty times more slowly.
 */
import {
  DOUBLE,
  f64FromWords,
  f64High,
  f64Low,
  type FloatFormat,
  frexpExponent,
  frexpMantissa,
  HALF,
  isNegative,
  ldexp,
  limitRange,
  Rounding,
  roundTo,
} from "./float.ts";

/** What rounding took from `sum`, which is a + b. */
function sumError(a: number, b: number, sum: number): number {
  const partOfB = sum - a;
  return a - (sum - partOfB) + (b - partOfB);
}

/** a + b when that is exact; otherwise the neighbouring double whose last bit is set. */
function addToOdd(a: number, b: number): number {
  const sum = a + b;
  const error = sumError(a, b, sum);
  if (error === 0 || !Number.isFinite(sum)) return sum;
  const low = f64Low(sum);
  if ((low & 1) !== 0) return sum;
  if (error > 0 === sum > 0) return f64FromWords(low | 1, f64High(sum));
  return f64FromWords(low - 1, f64High(sum) - (low === 0 ? 1 : 0));
}

/** For operands that are halves. */
export function fma16(a: number, b: number, c: number): number {
  return roundTo(HALF, addToOdd(a * b, c));
}

/** For operands that are floats. */
export function fma32(a: number, b: number, c: number): number {
  return Math.fround(addToOdd(a * b, c));
}

/** Multiplying by this splits a double into two halves whose products are exact. */
const SPLITTER = 134217729;

function isModerate(value: number): boolean {
  const magnitude = Math.abs(value);
  return magnitude > 1e-135 && magnitude < 1e135;
}

export function fma64(a: number, b: number, c: number): number {
  if (!isModerate(a) || !isModerate(b) || !(Math.abs(c) < 1e290)) {
    return fmaOfIntegers(DOUBLE, a, b, c, Rounding.NearestEven, 0);
  }
  const product = a * b;
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  const productError = aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
  const sum = product + c;
  return sum + addToOdd(sumError(product, c, sum), productError);
}

/** (a * b + c) * 2^`scale`, rounded once. The operands are values of `format`. */
export function fmaRounded(
  format: FloatFormat,
  a: number,
  b: number,
  c: number,
  mode: Rounding = Rounding.NearestEven,
  scale = 0,
): number {
  if (mode !== Rounding.NearestEven || scale !== 0) return fmaOfIntegers(format, a, b, c, mode, scale);
  return format === DOUBLE ? fma64(a, b, c) : roundTo(format, addToOdd(a * b, c));
}

export function addRounded(format: FloatFormat, a: number, b: number, mode: Rounding): number {
  return fmaRounded(format, a, 1, b, mode);
}

export function multiplyRounded(format: FloatFormat, a: number, b: number, mode: Rounding): number {
  // The zero that leaves the sign of a zero product alone.
  return fmaRounded(format, a, b, mode === Rounding.Down ? 0 : -0, mode);
}

/** A finite double is this integer times two to the `frexpExponent` less 53. */
function significand(value: number): bigint {
  return BigInt(frexpMantissa(value) * 2 ** 53);
}

function fmaOfIntegers(format: FloatFormat, a: number, b: number, c: number, mode: Rounding, scale: number): number {
  if (!Number.isFinite(a) || !Number.isFinite(b)) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const productExponent = frexpExponent(a) + frexpExponent(b) - 106;
  const addendExponent = frexpExponent(c) - 53;
  const exponent = Math.min(productExponent, addendExponent);
  const sum =
    ((significand(a) * significand(b)) << BigInt(productExponent - exponent)) +
    (significand(c) << BigInt(addendExponent - exponent));
  if (sum !== 0n) return roundScaledInteger(format, sum, exponent + scale, mode);
  const productIsNegative = isNegative(a) !== isNegative(b);
  const negative = productIsNegative === isNegative(c) ? productIsNegative : mode === Rounding.Down;
  return negative ? -0 : 0;
}

/** `integer` times two to the `exponent`, rounded once. */
export function roundScaledInteger(
  format: FloatFormat,
  integer: bigint,
  exponent = 0,
  mode: Rounding = Rounding.NearestEven,
): number {
  const negative = integer < 0n;
  const magnitude = negative ? -integer : integer;
  const leadingExponent = magnitude.toString(2).length - 1 + exponent;
  const dropped = Math.max(0, Math.max(leadingExponent, format.minExponent) - format.precision + 1 - exponent);
  let kept = magnitude >> BigInt(dropped);
  const rest = magnitude - (kept << BigInt(dropped));
  if (rest !== 0n) {
    const half = 1n << BigInt(dropped - 1);
    const outward =
      mode === Rounding.NearestEven
        ? rest > half || (rest === half && (kept & 1n) === 1n)
        : mode === (negative ? Rounding.Down : Rounding.Up);
    if (outward) kept++;
  }
  const rounded = ldexp(Number(kept), exponent + dropped);
  return limitRange(format, negative ? -rounded : rounded, mode);
}
