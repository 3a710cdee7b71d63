/**
 * What the vector unit's float instructions do in one lane.
 *
 * The result's type rounds what a lane function returns. A double has more than twice the bits of a float, so a sum or
 * a product that is rounded to nearest twice comes out right; other modes, and fused operations, round here.
 */
import { addRounded, fma16, fma32, fma64, fmaRounded, multiplyRounded } from "../../../support/float-exact.ts";
import {
  bf16FromBits,
  bf16ToBits,
  DOUBLE,
  f16FromBits,
  f16ToBits,
  type FloatFormat,
  flushDenormal,
  frexpExponent,
  frexpMantissa,
  HALF,
  ldexp,
  roundEven,
  Rounding,
  roundTo,
  SINGLE,
} from "../../../support/float.ts";
import { Generation } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import type { Wave } from "../wave.ts";
import { clamp, signExtend } from "./bits.ts";
import { eightBitOps } from "./float8.ts";
import { flush, LEAST_SINGLE, roundSingle } from "./lane-loop.ts";
import { binary, type Lane, type LaneOp, type LaneOps, op, ternary, unary } from "./lane-op.ts";

export function floatOps(target: Target): LaneOps {
  const halves = arithmetic("f16", HALF, target);
  const singles = arithmetic("f32", SINGLE, target);
  return {
    ...halves,
    ...singles,
    ...arithmetic("f64", DOUBLE, target),
    ...multiplyAdds(),
    ...conversions(),
    ...dotProducts(),
    ...eightBitOps(),
    ...graphicsOps(),
    v_fma_legacy_f16: halves.v_fma_f16,
    v_fmac_f32: singles.v_fma_f32,
    v_fmaak_f32: singles.v_fma_f32,
    v_fmamk_f32: singles.v_fma_f32,
    v_fmac_f16: halves.v_fma_f16,
    v_fmaak_f16: halves.v_fma_f16,
    v_fmamk_f16: halves.v_fma_f16,
  };
}

export function roundingOf(format: FloatFormat, wave: Wave): Rounding {
  return format === SINGLE ? wave.rounding32 : wave.rounding64;
}

/** Rounding twice is wrong only if the first lands halfway between two floats: twice as far on is then a float too. */
function fuseSingle(a: number, b: number, c: number): number {
  const sum = a * b + c;
  const beyond = sum + (sum - Math.fround(sum));
  // The outer `fround` changes nothing, but tells the engine that both arms are floats, so it boxes neither.
  return Math.fround(beyond) === beyond && beyond !== sum ? Math.fround(fma32(a, b, c)) : sum;
}

/** What exists for all three widths. */
function arithmetic(type: "f16" | "f32" | "f64", format: FloatFormat, target: Target): LaneOps {
  const ordered = target.features.minMaxFlush ? type : (`${type} kept` as const);
  const integer = type === "f16" ? "i16" : "i32";
  const gfx6 = target.generation === Generation.Gfx6;
  // gfx6's f64 fraction can round up to one; compilers take a minimum after it.
  const greatestFraction = gfx6 && type === "f64" ? 1 : 1 - 2 ** -format.precision;
  const fused = { f16: fma16, f32: fuseSingle, f64: fma64 }[type];
  const rounded = (lane: Lane, exact: (a: number, b: number, c: number, mode: Rounding) => number): LaneOp => ({
    ...(lane === fused ? ternary : binary)(type, lane),
    directed: (a, b, c, wave) => exact(a, b, c, roundingOf(format, wave)),
  });
  const least3: Lane = (a, b, c, wave) => extreme3(Math.min, a, b, c, wave);
  return {
    [`v_add_${type}`]: rounded(
      (a, b) => a + b,
      (a, b, _c, mode) => addRounded(format, a, b, mode),
    ),
    [`v_sub_${type}`]: rounded(
      (a, b) => a - b,
      (a, b, _c, mode) => addRounded(format, a, -b, mode),
    ),
    [`v_subrev_${type}`]: rounded(
      (a, b) => b - a,
      (a, b, _c, mode) => addRounded(format, b, -a, mode),
    ),
    [`v_mul_${type}`]: rounded(
      (a, b) => a * b,
      (a, b, _c, mode) => multiplyRounded(format, a, b, mode),
    ),
    [`v_fma_${type}`]: rounded(fused, (a, b, c, mode) => fmaRounded(format, a, b, c, mode)),

    [`v_min_${type}`]: binary(ordered, (a, b, _c, wave) => orOtherOperand(Math.min(a, b), a, b, wave)),
    [`v_max_${type}`]: binary(ordered, (a, b, _c, wave) => orOtherOperand(Math.max(a, b), a, b, wave)),
    [`v_min3_${type}`]: ternary(ordered, least3),
    [`v_max3_${type}`]: ternary(ordered, (a, b, c, wave) => extreme3(Math.max, a, b, c, wave)),
    [`v_med3_${type}`]: ternary(ordered, (a, b, c, wave, lane) => {
      const middle = Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
      return Number.isNaN(middle) ? least3(a, b, c, wave, lane) : middle;
    }),
    [`v_minmax_${type}`]: ternary(ordered, (a, b, c, wave) => extreme3(Math.min, a, b, c, wave, Math.max)),
    [`v_maxmin_${type}`]: ternary(ordered, (a, b, c, wave) => extreme3(Math.max, a, b, c, wave, Math.min)),
    // These let a NaN through.
    [`v_minimum_${type}`]: binary(type, (a, b) => Math.min(a, b)),
    [`v_maximum_${type}`]: binary(type, (a, b) => Math.max(a, b)),
    [`v_minimum3_${type}`]: ternary(type, (a, b, c) => Math.min(a, b, c)),
    [`v_maximum3_${type}`]: ternary(type, (a, b, c) => Math.max(a, b, c)),
    [`v_minimummaximum_${type}`]: ternary(type, (a, b, c) => Math.max(Math.min(a, b), c)),
    [`v_maximumminimum_${type}`]: ternary(type, (a, b, c) => Math.min(Math.max(a, b), c)),

    [`v_trunc_${type}`]: unary(type, (a) => Math.trunc(a)),
    [`v_floor_${type}`]: unary(type, (a) => Math.floor(a)),
    [`v_ceil_${type}`]: unary(type, (a) => Math.ceil(a)),
    [`v_rndne_${type}`]: unary(type, roundEven),
    [`v_fract_${type}`]: unary(type, (a) => Math.min(a - Math.floor(a), greatestFraction)),
    [`v_ldexp_${type}`]: op(type, [type, integer], (a, b, _c, wave) => scale(format, a, b, wave)),
    // gfx6 treats an infinity as a NaN here.
    [`v_frexp_mant_${type}`]: unary(type, (a) => (gfx6 && !Number.isFinite(a) ? NaN : frexpMantissa(a))),
    [`v_frexp_exp_${integer}_${type}`]: op(integer, [type], (a) =>
      gfx6 && !Number.isFinite(a) ? -1 : frexpExponent(a),
    ),
  };
}

function scale(format: FloatFormat, value: number, exponent: number, wave: Wave): number {
  const mode = roundingOf(format, wave);
  if (mode === Rounding.NearestEven || value === 0) return ldexp(value, exponent);
  return fmaRounded(format, value, 1, 0, mode, clamp(exponent, -4096, 4096));
}

/** A minimum or maximum passes over a NaN, unless it is a signalling one and the wave is in IEEE mode. */
function orOtherOperand(extreme: number, a: number, b: number, wave: Wave): number {
  if (!Number.isNaN(extreme)) return extreme;
  if (signals(a, 0, wave) || signals(b, 1, wave)) return NaN;
  return Number.isNaN(a) ? b : a;
}

function signals(value: number, source: number, wave: Wave): boolean {
  return wave.ieee && Number.isNaN(value) && wave.quietBits[source] === 0;
}

function extreme3(
  pick: (a: number, b: number) => number,
  a: number,
  b: number,
  c: number,
  wave: Wave,
  thenPick = pick,
): number {
  const first = orOtherOperand(pick(a, b), a, b, wave);
  if (signals(c, 2, wave)) return NaN;
  return Number.isNaN(first) ? c : Number.isNaN(c) ? first : thenPick(first, c);
}

/** Unfused, and without denormals at any step. */
function unfused(a: number, b: number, c: number, wave: Wave): number {
  const product = flush(roundSingle(a * b, wave), LEAST_SINGLE);
  return wave.rounding32 === Rounding.NearestEven ? product + c : addRounded(SINGLE, product, c, wave.rounding32);
}

function unfusedHalf(a: number, b: number, c: number, wave: Wave): number {
  const round = (value: number): number => flushDenormal(HALF, roundTo(HALF, value, wave.rounding64));
  return round(addRounded(HALF, round(round(a) * round(b)), round(c), wave.rounding64));
}

function multiplyAdds(): LaneOps {
  const single = ternary("f32 flushed", unfused);
  const half = ternary("f16", unfusedHalf);
  // In the legacy forms zero times anything is zero.
  const legacy = ternary("f32 flushed", (a, b, c, wave) => (a === 0 || b === 0 ? 0 + c : unfused(a, b, c, wave)));
  const fused: Lane = (a, b, c, wave) => fmaRounded(SINGLE, a, b, c, wave.rounding32);
  const fusedLegacy = ternary("f32", (a, b, c, wave, lane) => (a === 0 || b === 0 ? c : fused(a, b, c, wave, lane)));
  const flushedSources = ["f32 flushed", "f32 flushed", "f32 flushed"] as const;
  const unfusedToHalf = op("f16", flushedSources, (a, b, c, wave) => roundSingle(unfused(a, b, c, wave), wave));
  const fusedToHalf = op("f16", ["f32", "f32", "f32"], fused);
  return {
    v_mad_f32: single,
    v_mac_f32: single,
    v_madak_f32: single,
    v_madmk_f32: single,
    v_mad_f16: half,
    v_mad_legacy_f16: half,
    v_mac_f16: half,
    v_madak_f16: half,
    v_madmk_f16: half,
    v_mad_legacy_f32: legacy,
    v_mac_legacy_f32: legacy,
    v_fma_legacy_f32: fusedLegacy,
    v_fmac_legacy_f32: fusedLegacy,
    v_mul_legacy_f32: binary("f32", (a, b) => (a === 0 || b === 0 ? 0 : a * b)),

    // The mixed forms get their f16 sources widened beforehand.
    v_mad_mix_f32: single,
    v_mad_mixlo_f16: unfusedToHalf,
    v_mad_mixhi_f16: unfusedToHalf,
    v_fma_mix_f32: ternary("f32", fused),
    v_fma_mixlo_f16: fusedToHalf,
    v_fma_mixhi_f16: fusedToHalf,
  };
}

function dotProducts(): LaneOps {
  const dot =
    (read: (bits: number) => number): Lane =>
    (a, b, c) =>
      read(a & 0xffff) * read(b & 0xffff) + read(a >>> 16) * read(b >>> 16) + c;
  const ofHalves = op("f32 flushed", ["i32", "i32", "f32 flushed"], dot(f16FromBits));
  const ofBfloats = op("f32 flushed", ["i32", "i32", "f32 flushed"], dot(bf16FromBits));
  return {
    v_dot2_f32_f16: ofHalves,
    v_dot2c_f32_f16: ofHalves,
    v_dot2_f32_bf16: ofBfloats,
    v_dot2c_f32_bf16: ofBfloats,
    v_dot2_f16_f16: op("f16 kept", ["i32", "i32", "f16 kept"], ofHalves.lane),
    v_dot2_bf16_bf16: op("u16", ["i32", "i32", "u16"], (a, b, c, wave, lane) =>
      bf16ToBits(flush(ofBfloats.lane(a, b, bf16FromBits(c), wave, lane), LEAST_SINGLE)),
    ),
  };
}

/** Toward zero and saturating. A NaN passes through, and becomes zero when it is written. */
function toSigned(value: number): number {
  return clamp(value, -0x80000000, 0x7fffffff) | 0;
}

function toUnsigned(value: number): number {
  return clamp(value, 0, 0xffffffff) >>> 0;
}

function signedNorm(value: number): number {
  return roundEven(clamp(value, -1, 1) * 0x7fff) & 0xffff;
}

function unsignedNorm(value: number): number {
  return roundEven(clamp(value, 0, 1) * 0xffff) & 0xffff;
}

function conversions(): LaneOps {
  const same: Lane = (a) => a;
  const packByte: Lane = (a, b, c) => (c & ~(0xff << (b * 8))) | (roundEven(clamp(a, 0, 0xff)) << (b * 8));
  const truncatedHalf = (value: number, wave: Wave): number =>
    f16ToBits(flush(value, wave.leastResult16), Rounding.TowardZero);
  return {
    v_cvt_f16_f32: op("f16", ["f32"], same),
    v_cvt_f32_f16: op("f32", ["f16"], same),
    v_cvt_f32_f64: op("f32", ["f64"], same),
    v_cvt_f64_f32: op("f64", ["f32"], same),

    v_cvt_f16_i16: op("f16", ["i16"], same),
    v_cvt_f16_u16: op("f16", ["u16"], same),
    v_cvt_f32_i32: op("f32", ["i32"], same),
    v_cvt_f32_u32: op("f32", ["u32"], same),
    v_cvt_f64_i32: op("f64", ["i32"], same),
    v_cvt_f64_u32: op("f64", ["u32"], same),
    v_cvt_f32_ubyte0: op("f32", ["i32"], (a) => a & 0xff),
    v_cvt_f32_ubyte1: op("f32", ["i32"], (a) => (a >> 8) & 0xff),
    v_cvt_f32_ubyte2: op("f32", ["i32"], (a) => (a >> 16) & 0xff),
    v_cvt_f32_ubyte3: op("f32", ["i32"], (a) => a >>> 24),
    v_cvt_off_f32_i4: op("f32", ["i32"], (a) => signExtend(a, 4) / 16),

    v_cvt_i16_f16: op("i16", ["f16"], (a) => clamp(a, -0x8000, 0x7fff)),
    v_cvt_u16_f16: op("u16", ["f16"], (a) => clamp(a, 0, 0xffff)),
    v_cvt_i32_f32: op("i32", ["f32"], toSigned),
    v_cvt_u32_f32: op("u32", ["f32"], toUnsigned),
    v_cvt_i32_f64: op("i32", ["f64"], toSigned),
    v_cvt_u32_f64: op("u32", ["f64"], toUnsigned),
    v_cvt_flr_i32_f32: op("i32", ["f32"], (a) => toSigned(Math.floor(a))),
    v_cvt_rpi_i32_f32: op("i32", ["f32"], (a) => toSigned(Math.floor(a + 0.5))),

    v_cvt_norm_i16_f16: op("u16", ["f16"], signedNorm),
    v_cvt_norm_u16_f16: op("u16", ["f16"], unsignedNorm),
    v_cvt_pknorm_i16_f16: op("i32", ["f16", "f16"], (a, b) => signedNorm(a) | (signedNorm(b) << 16)),
    v_cvt_pknorm_u16_f16: op("i32", ["f16", "f16"], (a, b) => unsignedNorm(a) | (unsignedNorm(b) << 16)),
    v_cvt_pknorm_i16_f32: op("i32", ["f32", "f32"], (a, b) => signedNorm(a) | (signedNorm(b) << 16)),
    v_cvt_pknorm_u16_f32: op("i32", ["f32", "f32"], (a, b) => unsignedNorm(a) | (unsignedNorm(b) << 16)),
    v_cvt_pkrtz_f16_f32: op(
      "i32",
      ["f32", "f32"],
      (a, b, _c, wave) => truncatedHalf(a, wave) | (truncatedHalf(b, wave) << 16),
    ),
    v_cvt_pk_i16_f32: op(
      "i32",
      ["f32", "f32"],
      (a, b) => (clamp(a, -0x8000, 0x7fff) & 0xffff) | (clamp(b, -0x8000, 0x7fff) << 16),
    ),
    v_cvt_pk_u16_f32: op("i32", ["f32", "f32"], (a, b) => clamp(a, 0, 0xffff) | (clamp(b, 0, 0xffff) << 16)),
    v_cvt_pk_u8_f32: op("i32", ["f32", "i32", "i32"], packByte),
    v_cvt_pkaccum_u8_f32: op("i32", ["f32", "i32", "i32"], packByte),
  };
}

/** 0, 2 or 4 as x, y or z is greatest in magnitude, and one more if it is negative. */
function cubeFace(x: number, y: number, z: number): number {
  if (Math.abs(z) >= Math.abs(x) && Math.abs(z) >= Math.abs(y)) return z < 0 ? 5 : 4;
  if (Math.abs(y) >= Math.abs(x)) return y < 0 ? 3 : 2;
  return x < 0 ? 1 : 0;
}

function graphicsOps(): LaneOps {
  return {
    v_min_legacy_f32: binary("f32 kept", (a, b) => (a < b ? a : b)),
    v_max_legacy_f32: binary("f32 kept", (a, b) => (a >= b ? a : b)),
    v_cubeid_f32: ternary("f32", cubeFace),
    v_cubesc_f32: ternary("f32", (x, y, z) => [-z, z, x, x, x, -x][cubeFace(x, y, z)]),
    v_cubetc_f32: ternary("f32", (x, y, z) => [-y, -y, z, -z, -y, -y][cubeFace(x, y, z)]),
    v_cubema_f32: ternary("f32", (x, y, z) => 2 * [x, y, z][cubeFace(x, y, z) >> 1]),
    v_mullit_f32: ternary("f32", (a, b, c) => {
      if (!(b > -SINGLE.max && c > 0)) return -SINGLE.max;
      return a === 0 || b === 0 ? 0 : a * b;
    }),
  };
}
