/**
 * The four float formats, held in JavaScript numbers: their bits, and rounding to each.
 *
 * A number holds every value of every format exactly, but not a NaN's payload or its quiet bit. Code that cares about
 * those tests the bits before it converts them.
 */

export interface FloatFormat {
  readonly bits: number;
  /** Bits of the significand, the hidden one included. */
  readonly precision: number;
  /** The exponent of the least normal value. */
  readonly minExponent: number;
  readonly minNormal: number;
  readonly max: number;
}

export const HALF: FloatFormat = { bits: 16, precision: 11, minExponent: -14, minNormal: 2 ** -14, max: 65504 };
export const BFLOAT: FloatFormat = {
  bits: 16,
  precision: 8,
  minExponent: -126,
  minNormal: 1.1754943508222875e-38,
  max: 3.3895313892515355e38,
};
export const SINGLE: FloatFormat = {
  bits: 32,
  precision: 24,
  minExponent: -126,
  minNormal: 1.1754943508222875e-38,
  max: 3.4028234663852886e38,
};
export const DOUBLE: FloatFormat = {
  bits: 64,
  precision: 53,
  minExponent: -1022,
  minNormal: 2.2250738585072014e-308,
  max: Number.MAX_VALUE,
};

/** Numbered as in GCN's MODE register. */
export const enum Rounding {
  NearestEven,
  Up,
  Down,
  TowardZero,
}

const asDouble = new Float64Array(1);
const asSingle = new Float32Array(asDouble.buffer);
const asWords = new Int32Array(asDouble.buffer);
const asBig = new BigUint64Array(asDouble.buffer);

export function f32FromBits(bits: number): number {
  asWords[0] = bits;
  return asSingle[0];
}

/** Rounds to nearest. The result is a signed word, and every NaN gives 0x7fc00000. */
export function f32ToBits(value: number): number {
  if (Number.isNaN(value)) return 0x7fc00000;
  asSingle[0] = value;
  return asWords[0];
}

export function f64FromWords(low: number, high: number): number {
  asWords[0] = low;
  asWords[1] = high;
  return asDouble[0];
}

/** A signed word. With `f64High`, every NaN gives 0x7ff80000_00000000. */
export function f64Low(value: number): number {
  if (Number.isNaN(value)) return 0;
  asDouble[0] = value;
  return asWords[0];
}

export function f64High(value: number): number {
  if (Number.isNaN(value)) return 0x7ff80000;
  asDouble[0] = value;
  return asWords[1];
}

export function f64FromBits(bits: bigint): number {
  asBig[0] = bits;
  return asDouble[0];
}

export function f64ToBits(value: number): bigint {
  if (Number.isNaN(value)) return 0x7ff8000000000000n;
  asDouble[0] = value;
  return asBig[0];
}

/** Reads the low 16 bits. */
export function f16FromBits(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 0x3ff;
  let magnitude: number;
  if (exponent === 0) magnitude = fraction / 0x1000000;
  else if (exponent === 31) magnitude = fraction === 0 ? Infinity : NaN;
  else magnitude = f32FromBits(((exponent + 112) << 23) | (fraction << 13));
  return bits & 0x8000 ? -magnitude : magnitude;
}

/** Rounds once, straight from the double. Every NaN gives 0x7e00. */
export function f16ToBits(value: number, mode: Rounding = Rounding.NearestEven): number {
  if (Number.isNaN(value)) return 0x7e00;
  const rounded = roundTo(HALF, value, mode);
  const single = f32ToBits(rounded);
  const sign = (single >>> 16) & 0x8000;
  const magnitude = Math.abs(rounded);
  if (magnitude === Infinity) return sign | 0x7c00;
  if (magnitude < HALF.minNormal) return sign | (magnitude * 0x1000000);
  return sign | (((single & 0x7fffffff) >> 13) - (112 << 10));
}

export function bf16FromBits(bits: number): number {
  return f32FromBits(bits << 16);
}

export function bf16ToBits(value: number, mode: Rounding = Rounding.NearestEven): number {
  return f32ToBits(roundTo(BFLOAT, value, mode)) >>> 16;
}

/** True for -0 as well. */
export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

export function copySign(magnitude: number, sign: number): number {
  return isNegative(sign) ? -Math.abs(magnitude) : Math.abs(magnitude);
}

/** To the nearest integer, ties to even. */
export function roundEven(value: number): number {
  const up = Math.round(value);
  return up - value === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

export function roundToInteger(value: number, mode: Rounding): number {
  if (mode === Rounding.NearestEven) return roundEven(value);
  if (mode === Rounding.TowardZero) return Math.trunc(value);
  return mode === Rounding.Up ? Math.ceil(value) : Math.floor(value);
}

/** The value of `format` that `mode` picks for this double. */
export function roundTo(format: FloatFormat, value: number, mode: Rounding = Rounding.NearestEven): number {
  if (format === SINGLE && mode === Rounding.NearestEven) return Math.fround(value);
  if (format === DOUBLE || value === 0 || !Number.isFinite(value)) return value;
  const exponent = Math.max(((f64High(value) >> 20) & 0x7ff) - 1023, format.minExponent);
  const step = powerOfTwo(exponent - format.precision + 1);
  // Dividing a tiny value by a step below one cannot underflow, so the quotient is exact.
  return limitRange(format, roundToInteger(value / step, mode) * step, mode);
}

/** What a rounded value becomes when it lies beyond the format's greatest. */
export function limitRange(format: FloatFormat, value: number, mode: Rounding): number {
  if (Math.abs(value) <= format.max) return value;
  const outward = mode === Rounding.NearestEven || mode === (value > 0 ? Rounding.Up : Rounding.Down);
  return copySign(outward ? Infinity : format.max, value);
}

/** For exponents from -1022 to 1023. */
function powerOfTwo(exponent: number): number {
  return f64FromWords(0, (exponent + 1023) << 20);
}

/** `value` times two to the `exponent`, rounded once, to a double. */
export function ldexp(value: number, exponent: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  if (exponent >= -1022 && exponent <= 1023) return value * powerOfTwo(exponent);
  const total = Math.max(-1100, Math.min(frexpExponent(value) + exponent, 1100));
  // The first product is exact, so only the second can round.
  return frexpMantissa(value) * powerOfTwo(total >> 1) * powerOfTwo(total - (total >> 1));
}

/** The e of `value` = m * 2^e with 0.5 <= |m| < 1; zero for zeros, infinities and NaNs. */
export function frexpExponent(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return 0;
  const field = (f64High(value) >> 20) & 0x7ff;
  return field === 0 ? frexpExponent(value * powerOfTwo(64)) - 64 : field - 1022;
}

/** The m that goes with `frexpExponent`; zeros, infinities and NaNs stay as they are. */
export function frexpMantissa(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  const normal = Math.abs(value) < DOUBLE.minNormal ? value * powerOfTwo(64) : value;
  return f64FromWords(f64Low(normal), (f64High(normal) & 0x800fffff) | (1022 << 20));
}

/** A denormal becomes the zero of its sign. */
export function flushDenormal(format: FloatFormat, value: number): number {
  return Math.abs(value) < format.minNormal ? copySign(0, value) : value;
}

export function flushF32Bits(bits: number): number {
  return (bits & 0x7f800000) === 0 ? bits & 0x80000000 : bits;
}

export function flushF16Bits(bits: number): number {
  return (bits & 0x7c00) === 0 ? bits & 0x8000 : bits;
}
