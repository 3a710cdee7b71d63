/**
 * The instructions that hardware only approximates, and those that help to build exact results from them.
 *
 * Without a seed an approximate instruction gives the correctly rounded result. With one, it errs up or down by as much
 * as the Vega manual allows. The direction is a hash of the seed and the result, so that, as on a real chip, equal
 * operands give equal results. Results that a float holds exactly, such as 1 / 2, never move: the manual lists those.
 */
import { fmaRounded } from "../../../support/float-exact.ts";
import {
  copySign,
  DOUBLE,
  f64High,
  f64Low,
  type FloatFormat,
  frexpExponent,
  frexpMantissa,
  HALF,
  isNegative,
  ldexp,
  SINGLE,
} from "../../../support/float.ts";
import { scramble } from "../../../support/random.ts";
import type { Target } from "../../../target/target.ts";
import { clamp } from "./bits.ts";
import { roundingOf } from "./float.ts";
import { carrying, type Lane, type LaneOp, type LaneOps, op, ternary, unary } from "./lane-op.ts";

type RealFunction = (x: number) => number;

export function approximateOps(target: Target): LaneOps {
  const turnLimit = target.features.hasFullRangeTrig ? Infinity : 256;
  const inRange = (turns: number): number => (Math.abs(turns) > turnLimit ? turns - turns : turns);
  const sin: RealFunction = (x) => sineOfTurns(inRange(x));
  const cos: RealFunction = (x) => sineOfTurns(0.25 - Math.abs(inRange(x) % 1));
  const rsq: RealFunction = (x) => 1 / Math.sqrt(x);
  const exp: RealFunction = (x) => 2 ** x;

  const half = (exact: RealFunction): LaneOp => unary("f16", approximate(HALF, 0.51, exact));
  const single = (exact: RealFunction): LaneOp => unary("f32 flushed", approximate(SINGLE, 1, exact));
  const double = (exact: RealFunction): LaneOp => unary("f64", approximate(DOUBLE, 2 ** 29, exact));
  const infinityAs = (substitute: number, plain: LaneOp): LaneOp => ({
    ...plain,
    lane: (a, b, c, wave, lane) => {
      const value = plain.lane(a, b, c, wave, lane);
      return Math.abs(value) === Infinity ? copySign(substitute, value) : value;
    },
  });
  const fixHalf = ternary("f16", fixQuotient(HALF));
  return {
    v_rcp_f16: half(rcp),
    v_rsq_f16: half(rsq),
    v_sqrt_f16: half(Math.sqrt),
    v_exp_f16: half(exp),
    v_log_f16: half(Math.log2),
    v_sin_f16: half(sin),
    v_cos_f16: half(cos),

    v_rcp_f32: single(rcp),
    v_rcp_iflag_f32: single(rcp),
    v_rsq_f32: single(rsq),
    v_sqrt_f32: single(Math.sqrt),
    v_exp_f32: single(exp),
    v_exp_legacy_f32: single(exp),
    v_log_f32: single(Math.log2),
    v_log_legacy_f32: single(Math.log2),
    v_sin_f32: unary("f32", approximate(SINGLE, 1, sin)),
    v_cos_f32: unary("f32", approximate(SINGLE, 1, cos)),

    v_rcp_f64: double(rcp),
    v_rsq_f64: double(rsq),
    v_sqrt_f64: double(Math.sqrt),

    v_rcp_clamp_f32: infinityAs(SINGLE.max, single(rcp)),
    v_rsq_clamp_f32: infinityAs(SINGLE.max, single(rsq)),
    v_log_clamp_f32: infinityAs(SINGLE.max, single(Math.log2)),
    v_rcp_clamp_f64: infinityAs(DOUBLE.max, double(rcp)),
    v_rsq_clamp_f64: infinityAs(DOUBLE.max, double(rsq)),
    v_rcp_legacy_f32: infinityAs(0, single(rcp)),
    v_rsq_legacy_f32: infinityAs(0, single(rsq)),

    v_div_scale_f32: carrying(ternary("f32", scaleOperand(SINGLE, false))),
    v_div_scale_f64: carrying(ternary("f64", scaleOperand(DOUBLE, target.features.divScaleConditionBug))),
    v_div_fmas_f32: op("f32", ["f32 kept", "f32 kept", "f32 kept"], fuseAndScale(SINGLE)),
    v_div_fmas_f64: op("f64", ["f64 kept", "f64 kept", "f64 kept"], fuseAndScale(DOUBLE)),
    v_div_fixup_f16: fixHalf,
    v_div_fixup_legacy_f16: fixHalf,
    v_div_fixup_f32: ternary("f32", fixQuotient(SINGLE)),
    v_div_fixup_f64: ternary("f64", fixQuotient(DOUBLE)),
    v_trig_preop_f64: op("f64", ["f64", "i32"], segmentOfTwoOverPi),
  };
}

function rcp(x: number): number {
  return 1 / x;
}

/**
 * `ulps` is the whole error, of which the final rounding may take a half. The manual promises that Newton's method takes
 * a reciprocal to the correctly rounded one; for a significand of all ones it can only if it starts there.
 */
function approximate(format: FloatFormat, ulps: number, exact: RealFunction): Lane {
  return (a, _b, _c, wave) => {
    const value = exact(a);
    const { seed } = wave.machine;
    if (seed === null || !Number.isFinite(value) || Math.fround(value) === value) return value;
    if (exact === rcp && Math.abs(frexpMantissa(a)) === 1 - 2 ** -format.precision) return value;
    const ulp = Math.max(frexpExponent(value) - 1, format.minExponent) - format.precision + 1;
    const error = ldexp(ulps - 0.5, ulp);
    if (error >= Math.abs(value)) return value;
    return scramble(f64Low(value) ^ scramble(f64High(value) ^ scramble(seed))) < 0 ? value - error : value + error;
  };
}

/** Reduces to a quarter turn first, so that the zeros are exact. */
function sineOfTurns(turns: number): number {
  if (turns === 0) return turns;
  const near = turns - Math.round(turns);
  const folded = Math.abs(near) > 0.25 ? Math.sign(near) * 0.5 - near : near;
  return Math.sin(2 * Math.PI * folded);
}

/** The exponent field: 0 for a denormal, and all ones for an infinity or a NaN. */
function exponentField(format: FloatFormat, value: number): number {
  const bias = 1 - format.minExponent;
  if (!Number.isFinite(value)) return 2 * bias + 1;
  return Math.abs(value) < format.minNormal ? 0 : frexpExponent(value) - 1 + bias;
}

/** By how many bits `v_div_scale` moves an operand, and `v_div_fmas` the quotient. */
function scaleBits(format: FloatFormat): number {
  return format === SINGLE ? 64 : 128;
}

/**
 * `v_div_scale`: keeps the steps of a division clear of overflow and of denormals. The flag says that only one operand
 * was scaled. For a huge denominator with a tiny quotient the manual scales the denominator up, which would overflow;
 * down is the direction that makes the quotient normal.
 */
function scaleOperand(format: FloatFormat, flagIsUnusable: boolean): Lane {
  const factor = 2 ** scaleBits(format);
  const widestGap = format === SINGLE ? 96 : 768;
  const tinyExponent = format === SINGLE ? 23 : 53;
  return (operand, denominator, numerator, wave) => {
    const hugeDenominator = Math.abs(denominator) > 1 / format.minNormal;
    const tinyQuotient = Math.abs(numerator / denominator) < format.minNormal;
    let ofNumerator = 1;
    let ofDenominator = 1;
    if (numerator === 0 || denominator === 0) operand = NaN;
    else if (exponentField(format, numerator) - exponentField(format, denominator) >= widestGap) ofDenominator = factor;
    else if (Math.abs(denominator) < format.minNormal) ofNumerator = ofDenominator = factor;
    else if (hugeDenominator && tinyQuotient) ofDenominator = 1 / factor;
    else if (hugeDenominator) ofNumerator = ofDenominator = 1 / factor;
    else if (tinyQuotient) ofNumerator = factor;
    else if (exponentField(format, numerator) <= tinyExponent) ofNumerator = ofDenominator = factor;
    wave.carry = Number((ofNumerator !== ofDenominator) !== flagIsUnusable);
    return operand * (operand === denominator ? ofDenominator : ofNumerator);
  };
}

/** `v_div_fmas`. The manual names one direction, but undoing `v_div_scale` takes both: up for a large quotient. */
function fuseAndScale(format: FloatFormat): Lane {
  return (a, b, c, wave, lane) => {
    const bits = wave.vccBit(lane) ? (Math.abs(c) >= 1 ? scaleBits(format) : -scaleBits(format)) : 0;
    return fmaRounded(format, a, b, c, roundingOf(format, wave), bits);
  };
}

/** `v_div_fixup`: the special cases of division. */
function fixQuotient(format: FloatFormat): Lane {
  const underflowGap = format.minExponent - format.precision;
  return (quotient, denominator, numerator) => {
    if (numerator === 0 || denominator === 0 || !Number.isFinite(numerator) || !Number.isFinite(denominator)) {
      return numerator / denominator;
    }
    const sign = isNegative(numerator) === isNegative(denominator) ? 1 : -1;
    if (exponentField(format, numerator) - exponentField(format, denominator) < underflowGap) return copySign(0, sign);
    // A quotient that overflowed in the steps before has become a NaN.
    return Number.isFinite(quotient) ? sign * Math.abs(quotient) : sign * Infinity;
  };
}

const TWO_OVER_PI_BITS = 1201;
let twoOverPi: bigint | undefined;

/** The bits after the point, by Machin's formula. */
function computeTwoOverPi(): bigint {
  const one = 1n << BigInt(TWO_OVER_PI_BITS + 64);
  const arccot = (x: bigint): bigint => {
    let sum = 0n;
    for (let power = one / x, n = 1n; power !== 0n; power /= -x * x, n += 2n) sum += power / n;
    return sum;
  };
  return (one << BigInt(TWO_OVER_PI_BITS + 1)) / (16n * arccot(5n) - 4n * arccot(239n));
}

/** `v_trig_preop_f64`: 53 bits of 2 / pi, starting where they begin to matter for `x`. */
function segmentOfTwoOverPi(x: number, segment: number): number {
  twoOverPi ??= computeTwoOverPi();
  const exponent = exponentField(DOUBLE, x);
  const end = ((segment & 31) + 1) * 53 + Math.max(exponent - 1077, 0);
  const scale = (exponent >= 1968 ? 128 : 0) - end;
  // A denormal result is cut, not rounded.
  const lost = clamp(-1074 - scale, 0, 53);
  const bits = BigInt.asUintN(53 - lost, twoOverPi >> BigInt(TWO_OVER_PI_BITS - end + lost));
  return ldexp(Number(bits), scale + lost);
}
