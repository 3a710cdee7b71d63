/**
 * GCN's three helpers for a correctly rounded division: `div.scale` moves the operands away from the ends of the range,
 * `div.fmas` is the last step of the iteration and undoes that, and `div.fixup` deals with zeros, infinities and NaNs.
 */
import { fmaRounded } from "../support/float-exact.ts";
import { copySign, DOUBLE, type FloatFormat, frexpExponent, isNegative, Rounding } from "../support/float.ts";

function scaleOf(format: FloatFormat): number {
  return format === DOUBLE ? 128 : 64;
}

/** The exponent field, without its bias. */
function exponentOf(format: FloatFormat, value: number): number {
  if (!Number.isFinite(value)) return 2 - format.minExponent;
  return Math.max(frexpExponent(value) - 1, format.minExponent - 1);
}

/** The powers of two for the two operands. When they differ, the quotient must be scaled back. */
export function divisionScales(format: FloatFormat, numerator: number, denominator: number): [number, number] {
  const scale = scaleOf(format);
  const isDenormal = (value: number): boolean => Math.abs(value) < format.minNormal;
  const gap = exponentOf(format, numerator) - exponentOf(format, denominator);
  if (gap >= (format === DOUBLE ? 768 : 96)) return [0, scale];
  if (isDenormal(denominator)) return [scale, scale];
  if (isDenormal(1 / denominator)) return isDenormal(numerator / denominator) ? [0, -scale] : [-scale, -scale];
  if (isDenormal(numerator / denominator)) return [scale, 0];
  const tinyExponent = format.minExponent - 1 + (format === DOUBLE ? 53 : 23);
  return exponentOf(format, numerator) <= tinyExponent ? [scale, scale] : [0, 0];
}

/** The addend is the quotient so far, so its size tells which way it was scaled. */
export function divisionStep(format: FloatFormat, a: number, b: number, quotient: number, scaled: boolean): number {
  const scale = scaled ? (Math.abs(quotient) >= 2 ? scaleOf(format) : -scaleOf(format)) : 0;
  return fmaRounded(format, a, b, quotient, Rounding.NearestEven, scale);
}

export function divisionFixup(format: FloatFormat, quotient: number, denominator: number, numerator: number): number {
  const isOrdinary = (value: number): boolean => value !== 0 && Number.isFinite(value);
  if (!isOrdinary(numerator) || !isOrdinary(denominator)) return numerator / denominator;
  const sign = isNegative(numerator) === isNegative(denominator) ? 1 : -1;
  const gap = exponentOf(format, numerator) - exponentOf(format, denominator);
  if (gap < format.minExponent - format.precision) return copySign(0, sign);
  return sign * (Number.isNaN(quotient) ? Infinity : Math.abs(quotient));
}
