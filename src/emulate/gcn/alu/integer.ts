/**
 * What the vector unit's integer instructions do in one lane. A lane function returns the exact result where the
 * instruction can saturate; its result type then wraps or clamps it.
 */
import { flushF16Bits } from "../../../support/float.ts";
import type { Wave } from "../wave.ts";
import {
  clamp,
  countOnes,
  firstOneFromHigh,
  firstOneFromLow,
  funnel,
  lowOnes,
  multiplyHighSigned,
  multiplyHighUnsigned,
  reverseBits,
  shiftLeft64,
  shiftRight64,
  signExtend,
} from "./bits.ts";
import { binary, carrying, type Lane, type LaneOps, op, ternary, unary } from "./lane-op.ts";

export function integerOps(): LaneOps {
  const ops: LaneOps = { ...bitOps(), ...sumsAndProducts(), ...wideOps(), ...byteOps() };
  for (const type of ["i16", "u16", "i32", "u32"] as const) {
    ops[`v_add_${type}`] = binary(type, (a, b) => a + b);
    ops[`v_sub_${type}`] = binary(type, (a, b) => a - b);
    ops[`v_subrev_${type}`] = binary(type, (a, b) => b - a);
    ops[`v_min_${type}`] = binary(type, (a, b) => Math.min(a, b));
    ops[`v_max_${type}`] = binary(type, (a, b) => Math.max(a, b));
    ops[`v_min3_${type}`] = ternary(type, (a, b, c) => Math.min(a, b, c));
    ops[`v_max3_${type}`] = ternary(type, (a, b, c) => Math.max(a, b, c));
    ops[`v_med3_${type}`] = ternary(type, (a, b, c) => clamp(c, Math.min(a, b), Math.max(a, b)));
    ops[`v_minmax_${type}`] = ternary(type, (a, b, c) => Math.max(Math.min(a, b), c));
    ops[`v_maxmin_${type}`] = ternary(type, (a, b, c) => Math.min(Math.max(a, b), c));
  }
  return ops;
}

function bitOps(): LaneOps {
  return {
    v_mov_b32: unary("i32", (a) => a),
    v_cndmask_b32: op("i32", ["i32", "i32", "bit"], (a, b, c) => a ^ ((a ^ b) & -c)),
    v_not_b32: unary("i32", (a) => ~a),
    v_and_b32: binary("i32", (a, b) => a & b),
    v_or_b32: binary("i32", (a, b) => a | b),
    v_xor_b32: binary("i32", (a, b) => a ^ b),
    v_xnor_b32: binary("i32", (a, b) => ~(a ^ b)),
    v_and_or_b32: ternary("i32", (a, b, c) => (a & b) | c),
    v_or3_b32: ternary("i32", (a, b, c) => a | b | c),
    v_xor3_b32: ternary("i32", (a, b, c) => a ^ b ^ c),
    v_lshl_or_b32: ternary("i32", (a, b, c) => (a << b) | c),

    v_mov_b16: unary("u16", (a) => a),
    v_cndmask_b16: op("u16", ["u16", "u16", "bit"], (a, b, c) => (c ? b : a)),
    v_not_b16: unary("u16", (a) => a ^ 0xffff),
    v_and_b16: binary("u16", (a, b) => a & b),
    v_or_b16: binary("u16", (a, b) => a | b),
    v_xor_b16: binary("u16", (a, b) => a ^ b),
    v_cvt_i32_i16: op("i32", ["i16"], (a) => a),
    v_cvt_u32_u16: op("i32", ["u16"], (a) => a),

    v_lshl_b32: binary("i32", (a, b) => a << b),
    v_lshr_b32: binary("i32", (a, b) => (a >>> b) | 0),
    v_ashr_i32: binary("i32", (a, b) => a >> b),
    v_lshlrev_b32: binary("i32", (a, b) => b << a),
    v_lshrrev_b32: binary("i32", (a, b) => (b >>> a) | 0),
    v_ashrrev_i32: binary("i32", (a, b) => b >> a),
    v_lshlrev_b16: binary("u16", (a, b) => (b << (a & 15)) & 0xffff),
    v_lshrrev_b16: binary("u16", (a, b) => b >> (a & 15)),
    v_ashrrev_i16: binary("i16", (a, b) => b >> (a & 15)),
    v_alignbit_b32: ternary("i32", (a, b, c) => funnel(a, b, c & 31)),
    // The manuals take five bits of the count; measurements recorded in Mesa's errata show two.
    v_alignbyte_b32: ternary("i32", (a, b, c) => funnel(a, b, (c & 3) * 8)),

    v_bfe_u32: ternary("i32", (a, b, c) => (a >>> b) & lowOnes(c & 31)),
    v_bfe_i32: ternary("i32", (a, b, c) => signExtend(a >> b, c & 31)),
    v_bfi_b32: ternary("i32", (a, b, c) => (a & b) | (~a & c)),
    v_bfm_b32: binary("i32", (a, b) => lowOnes(a & 31) << b),
    v_bfrev_b32: unary("i32", reverseBits),
    v_ffbl_b32: unary("i32", firstOneFromLow),
    v_ffbh_u32: unary("i32", firstOneFromHigh),
    v_ffbh_i32: unary("i32", (a) => firstOneFromHigh(a ^ (a >> 31))),
    v_bcnt_u32_b32: binary("i32", (a, b) => countOnes(a) + b),
    v_mbcnt_lo_u32_b32: binary("i32", (a, b, _c, _wave, lane) => countOnes(a & lowOnes(lane)) + b),
    v_mbcnt_hi_u32_b32: binary("i32", (a, b, _c, _wave, lane) => countOnes(a & lowOnes(lane - 32)) + b),
  };
}

function noteCarry(sum: number, wave: Wave): number {
  wave.carry = sum > 0xffffffff ? 1 : 0;
  return sum;
}

function noteBorrow(difference: number, wave: Wave): number {
  wave.carry = difference < 0 ? 1 : 0;
  return difference;
}

function sumsAndProducts(): LaneOps {
  const multiplyAdd: Lane = (a, b, c) => a * b + c;
  return {
    v_add_co_u32: carrying(binary("u32", (a, b, _c, wave) => noteCarry(a + b, wave))),
    v_sub_co_u32: carrying(binary("u32", (a, b, _c, wave) => noteBorrow(a - b, wave))),
    v_subrev_co_u32: carrying(binary("u32", (a, b, _c, wave) => noteBorrow(b - a, wave))),
    v_addc_co_u32: carrying(op("u32", ["u32", "u32", "bit"], (a, b, c, wave) => noteCarry(a + b + c, wave))),
    v_subb_co_u32: carrying(op("u32", ["u32", "u32", "bit"], (a, b, c, wave) => noteBorrow(a - b - c, wave))),
    v_subbrev_co_u32: carrying(op("u32", ["u32", "u32", "bit"], (a, b, c, wave) => noteBorrow(b - a - c, wave))),
    v_add3_u32: ternary("i32", (a, b, c) => (a + b + c) | 0),
    v_xad_u32: ternary("i32", (a, b, c) => ((a ^ b) + c) | 0),
    v_lshl_add_u32: ternary("i32", (a, b, c) => ((a << b) + c) | 0),
    v_add_lshl_u32: ternary("i32", (a, b, c) => (a + b) << c),

    v_mul_lo_u16: binary("u16", (a, b) => a * b),
    v_mul_lo_u32: binary("i32", (a, b) => Math.imul(a, b)),
    v_mul_lo_i32: binary("i32", (a, b) => Math.imul(a, b)),
    v_mul_hi_u32: binary("i32", multiplyHighUnsigned),
    v_mul_hi_i32: binary("i32", multiplyHighSigned),
    v_mul_u32_u24: op("u32", ["u24", "u24"], (a, b) => a * b),
    v_mul_i32_i24: op("i32", ["i24", "i24"], (a, b) => a * b),
    v_mul_hi_u32_u24: op("i32", ["u24", "u24"], multiplyHighUnsigned),
    v_mul_hi_i32_i24: op("i32", ["i24", "i24"], multiplyHighSigned),
    v_mad_u32_u24: op("u32", ["u24", "u24", "u32"], multiplyAdd),
    v_mad_i32_i24: op("i32", ["i24", "i24", "i32"], multiplyAdd),
    v_mad_u32_u16: op("u32", ["u16", "u16", "u32"], multiplyAdd),
    v_mad_i32_i16: op("i32", ["i16", "i16", "i32"], multiplyAdd),
    v_mad_u16: ternary("u16", multiplyAdd),
    v_mad_i16: ternary("i16", multiplyAdd),
    v_mad_legacy_u16: ternary("u16", multiplyAdd),
    v_mad_legacy_i16: ternary("i16", multiplyAdd),

    v_dot2_u32_u16: op("u32", ["i32", "i32", "u32"], dotProduct(16, false)),
    v_dot2_i32_i16: ternary("i32", dotProduct(16, true)),
    v_dot4_u32_u8: op("u32", ["i32", "i32", "u32"], dotProduct(8, false)),
    v_dot4_i32_i8: ternary("i32", dotProduct(8, true)),
    v_dot4c_i32_i8: ternary("i32", dotProduct(8, true)),
    v_dot8_u32_u4: op("u32", ["i32", "i32", "u32"], dotProduct(4, false)),
    v_dot8_i32_i4: ternary("i32", dotProduct(4, true)),
  };
}

export function dotProduct(width: number, signedA: boolean, signedB = signedA): Lane {
  const field = (word: number, signed: boolean): number => (signed ? signExtend(word, width) : word & lowOnes(width));
  return (a, b, c) => {
    let sum = c;
    for (let bit = 0; bit < 32; bit += width) sum += field(a >> bit, signedA) * field(b >> bit, signedB);
    return sum;
  };
}

function wideOps(): LaneOps {
  return {
    v_lshl_b64: op("b64", ["b64", "i32"], (a, b, _c, wave) => shiftLeft64(a, wave.highA, b, wave)),
    v_lshr_b64: op("b64", ["b64", "i32"], (a, b, _c, wave) => shiftRight64(a, wave.highA, 0, b, wave)),
    v_ashr_i64: op("b64", ["b64", "i32"], (a, b, _c, wave) => shiftSigned(a, wave.highA, b, wave)),
    v_lshlrev_b64: op("b64", ["i32", "b64"], (a, b, _c, wave) => shiftLeft64(b, wave.highB, a, wave)),
    v_lshrrev_b64: op("b64", ["i32", "b64"], (a, b, _c, wave) => shiftRight64(b, wave.highB, 0, a, wave)),
    v_ashrrev_i64: op("b64", ["i32", "b64"], (a, b, _c, wave) => shiftSigned(b, wave.highB, a, wave)),
    v_mad_u64_u32: carrying(
      op("b64", ["i32", "i32", "b64"], (a, b, c, wave) =>
        addWide(Math.imul(a, b), c, (multiplyHighUnsigned(a, b) >>> 0) + (wave.highC >>> 0), wave),
      ),
    ),
    v_mad_i64_i32: carrying(
      op("b64", ["i32", "i32", "b64"], (a, b, c, wave) =>
        addWide(Math.imul(a, b), c, multiplyHighSigned(a, b) + wave.highC, wave),
      ),
    ),
  };
}

function shiftSigned(low: number, high: number, count: number, wave: Wave): number {
  return shiftRight64(low, high, high >> 31, count, wave);
}

/** Finishes a 65-bit sum, given its low words and the exact sum of its high words. Bit 64 is the carry. */
function addWide(lowA: number, lowB: number, highSum: number, wave: Wave): number {
  const low = (lowA >>> 0) + (lowB >>> 0);
  const high = highSum + (low > 0xffffffff ? 1 : 0);
  wave.high = high | 0;
  wave.carry = high < 0 || high > 0xffffffff ? 1 : 0;
  return low | 0;
}

function byteOps(): LaneOps {
  return {
    v_perm_b32: ternary("i32", (a, b, c) => {
      let result = 0;
      for (let bit = 0; bit < 32; bit += 8) result |= selectByte(a, b, (c >>> bit) & 0xff) << bit;
      return result;
    }),
    v_lerp_u8: ternary("i32", (a, b, c) => {
      let result = 0;
      for (let bit = 0; bit < 32; bit += 8) {
        result |= ((((a >>> bit) & 0xff) + ((b >>> bit) & 0xff) + ((c >>> bit) & 1)) >> 1) << bit;
      }
      return result;
    }),
    v_sad_u8: ternary("u32", (a, b, c) => sumDifferences(a, b, 8, false) + c),
    v_msad_u8: ternary("u32", (a, b, c) => sumDifferences(a, b, 8, true) + c),
    v_sad_hi_u8: ternary("u32", (a, b, c) => sumDifferences(a, b, 8, false) * 0x10000 + c),
    v_sad_u16: ternary("u32", (a, b, c) => sumDifferences(a, b, 16, false) + c),
    v_sad_u32: ternary("u32", (a, b, c) => Math.abs(a - b) + c),
    v_qsad_pk_u16_u8: op("b64", ["b64", "i32", "b64"], quadDifferences(false)),
    v_mqsad_pk_u16_u8: op("b64", ["b64", "i32", "b64"], quadDifferences(true)),
    v_cvt_pk_u16_u32: binary("u32", (a, b) => Math.min(a, 0xffff) + Math.min(b, 0xffff) * 0x10000),
    v_cvt_pk_i16_i32: binary("i32", (a, b) => (clamp(a, -0x8000, 0x7fff) & 0xffff) | (clamp(b, -0x8000, 0x7fff) << 16)),
    v_sat_pk_u8_i16: unary("i32", (a) => clamp(signExtend(a, 16), 0, 0xff) | (clamp(a >> 16, 0, 0xff) << 8)),
    v_pack_b32_f16: op("i32", ["u16", "u16"], (a, b, _c, wave) => flushHalf(a, wave) | (flushHalf(b, wave) << 16)),
  };
}

function flushHalf(bits: number, wave: Wave): number {
  return wave.leastInput16 + wave.leastResult16 > 0 ? flushF16Bits(bits) : bits;
}

/** Selectors 0 to 7 take a byte of the pair, 8 to 11 the sign of one of its 16-bit fields, 12 zeros, the rest ones. */
function selectByte(high: number, low: number, selector: number): number {
  if (selector < 8) return ((selector < 4 ? low : high) >>> (selector * 8)) & 0xff;
  if (selector < 12) return (((selector < 10 ? low : high) << (selector & 1 ? 0 : 16)) >> 31) & 0xff;
  return selector === 12 ? 0 : 0xff;
}

/** The sum of the fields' absolute differences; if `masked`, without the fields in which `reference` is zero. */
export function sumDifferences(word: number, reference: number, width: number, masked: boolean): number {
  const field = lowOnes(width);
  let sum = 0;
  for (let bit = 0; bit < 32; bit += width) {
    const wanted = (reference >>> bit) & field;
    if (wanted !== 0 || !masked) sum += Math.abs(((word >>> bit) & field) - wanted);
  }
  return sum;
}

function quadDifferences(masked: boolean): Lane {
  return (a, b, c, wave) => {
    const pair = (shift: number, sums: number): number => {
      const first = sumDifferences(funnel(wave.highA, a, shift), b, 8, masked) + sums;
      const second = sumDifferences(funnel(wave.highA, a, shift + 8), b, 8, masked) + (sums >>> 16);
      return (first & 0xffff) | (second << 16);
    };
    wave.high = pair(16, wave.highC);
    return pair(0, c);
  };
}
