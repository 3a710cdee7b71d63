/**
 * What each ALU operation computes for one lane, from chapter 9 of the Evergreen manual. Without a seed, the approximate
 * operations give the correctly rounded result.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { fma32 } from "../../support/float-exact.ts";
import {
  copySign,
  f16FromBits,
  f16ToBits,
  f32FromBits,
  f32ToBits,
  flushF32Bits,
  roundEven,
  Rounding,
} from "../../support/float.ts";
import { scramble } from "../../support/random.ts";
import { Generation } from "../../target/chips.ts";
import type { Target } from "../../target/target.ts";
import { type LaneFunction, Operation } from "./lane-loop.ts";

/** The magnitudes below which values become zero. */
export interface Flush {
  readonly singleIn: number;
  readonly singleOut: number;
  readonly doubleIn: number;
  readonly doubleOut: number;
}

export const MIN_NORMAL_SINGLE = 2 ** -126;
export const MIN_NORMAL_DOUBLE = 2 ** -1022;
const MAX_SINGLE = 3.4028234663852886e38;
const ONE_BITS = 0x3f800000;

export function flushed(value: number, below: number): number {
  return Math.abs(value) < below ? value / Infinity : value;
}

/** Before DirectX 10, zero times anything is zero. */
export function legacyProduct(a: number, b: number): number {
  return a === 0 || b === 0 ? 0 : a * b;
}

export function rounded(product: number): number {
  return flushed(Math.fround(product), MIN_NORMAL_SINGLE);
}

export function maximum(a: number, b: number): number {
  return Number.isNaN(a) ? b : Number.isNaN(b) ? a : Math.max(a, b);
}

function minimum(a: number, b: number): number {
  return -maximum(-a, -b);
}

export function replaceInfinity(value: number, by: number): number {
  return Math.abs(value) === Infinity ? copySign(by, value) : value;
}

/** Too large a value keeps its low bits. */
function toInt(value: number): number {
  return value === Infinity ? 0x7fffffff : value === -Infinity ? -0x80000000 : value | 0;
}

function toSaturatedInt(value: number): number {
  return Number.isNaN(value) ? 0x7fffffff : Math.max(-0x80000000, Math.min(value, 0x7fffffff));
}

export function toUint(value: number): number {
  return value > 0 ? Math.min(value, 0xffffffff) | 0 : 0;
}

function toAddress(index: number): number {
  return index >= -256 && index <= 255 ? index : -256;
}

function multiplyHigh(a: number, b: number): number {
  const low = (a >>> 0) * (b & 0xffff);
  return Math.floor(((a >>> 0) * (b >>> 16) + Math.floor(low / 0x10000)) / 0x10000) | 0;
}

function countBits(word: number): number {
  let count = 0;
  for (let rest = word; rest !== 0; rest &= rest - 1) count++;
  return count;
}

function reverseBits(word: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((word >>> bit) & 1);
  return reversed;
}

function absoluteDifferences(a: number, b: number): number {
  let sum = 0;
  for (let shift = 0; shift < 32; shift += 8) sum += Math.abs(((a >>> shift) & 255) - ((b >>> shift) & 255));
  return sum;
}

function averageBytes(a: number, b: number, c: number): number {
  let word = 0;
  for (let shift = 0; shift < 32; shift += 8) {
    word |= ((((a >>> shift) & 255) + ((b >>> shift) & 255) + ((c >>> shift) & 1)) >> 1) << shift;
  }
  return word;
}

/** Of a number of turns, reduced exactly so that the zeros are exact. */
function sine(turns: number): number {
  const half = roundEven(2 * turns);
  const value = Math.sin(2 * Math.PI * (turns - half / 2));
  return turns === 0 ? turns : half % 2 === 0 ? value : 0 - value;
}

const signed24 = (word: number): number => (word << 8) >> 8;
const unsigned24 = (word: number): number => word & 0xffffff;
const singleOf = (word: number): number => f32FromBits(flushF32Bits(word));

let operations: (Operation | undefined)[] | undefined;
let truncation: Operation | undefined;
const variantsOnR600: (Operation | undefined)[] = [];

/** Undefined for what the emulator lacks, and for what is not a function of one slot's sources. */
export function operationOf(op: AluOp, inTransSlot: boolean, target: Target): Operation | undefined {
  const usual = (operations ??= makeOperations())[op];
  // Only the vector units follow the rounding mode.
  if (op === AluOp.FLT_TO_INT && inTransSlot) return (truncation ??= usual!.with(toInt));
  const variant = variantOnR600(op, target);
  return variant === undefined ? usual : (variantsOnR600[op] ??= usual!.with(variant));
}

/** Table 4.6 of the R600 manual: angles are radians, and until the RV670 a shift takes the whole of its count. */
function variantOnR600(op: AluOp, { generation, chip }: Target): LaneFunction | undefined {
  if (generation !== Generation.R600) return undefined;
  if (op === AluOp.SIN) return Math.sin;
  if (op === AluOp.COS) return Math.cos;
  if (chip.name === "rv670") return undefined;
  if (op === AluOp.LSHL_INT) return (a, b) => (b >>> 0 > 31 ? 0 : a << b);
  if (op === AluOp.LSHR_INT) return (a, b) => (b >>> 0 > 31 ? 0 : a >>> b);
  return op === AluOp.ASHR_INT ? (a, b) => a >> Math.min(b >>> 0, 31) : undefined;
}

function makeOperations(): (Operation | undefined)[] {
  const table: (Operation | undefined)[] = [];
  const kind =
    (takesFloats: boolean, givesFloat: boolean) =>
    (op: AluOp, compute: LaneFunction, neighbour: number = 0): void => {
      table[op] = new Operation(compute, takesFloats, givesFloat, neighbour);
    };
  const [float, word, toWord, toFloat] = [kind(true, true), kind(false, false), kind(true, false), kind(false, true)];

  float(AluOp.ADD, (a, b) => a + b);
  float(AluOp.MUL, legacyProduct);
  float(AluOp.MUL_IEEE, (a, b) => a * b);
  float(AluOp.MAX, (a, b) => (a >= b ? a : b));
  float(AluOp.MIN, (a, b) => (a < b ? a : b));
  float(AluOp.MAX_DX10, maximum);
  float(AluOp.MIN_DX10, minimum);
  float(AluOp.FRACT, (a) => a - Math.floor(a));
  float(AluOp.TRUNC, Math.trunc);
  float(AluOp.CEIL, Math.ceil);
  float(AluOp.RNDNE, roundEven);
  float(AluOp.FLOOR, Math.floor);
  word(AluOp.MOV, (a) => a);
  float(AluOp.FMA, fma32);
  // Three sources leave no room for an output modifier, so it is part of the opcode.
  const scalable = (compute: LaneFunction, plain: AluOp, doubled: AluOp, quadrupled: AluOp, halved: AluOp): void => {
    float(plain, compute);
    float(doubled, (a, b, c, lane) => rounded(compute(a, b, c, lane)) * 2);
    float(quadrupled, (a, b, c, lane) => rounded(compute(a, b, c, lane)) * 4);
    float(halved, (a, b, c, lane) => rounded(compute(a, b, c, lane)) / 2);
  };
  scalable(
    (a, b, c) => rounded(legacyProduct(a, b)) + c,
    AluOp.MULADD,
    AluOp.MULADD_M2,
    AluOp.MULADD_M4,
    AluOp.MULADD_D2,
  );
  scalable(
    (a, b, c) => rounded(a * b) + c,
    AluOp.MULADD_IEEE,
    AluOp.MULADD_IEEE_M2,
    AluOp.MULADD_IEEE_M4,
    AluOp.MULADD_IEEE_D2,
  );
  scalable(
    (a, b, c) => (b > -MAX_SINGLE && c > 0 ? legacyProduct(a, b) : -MAX_SINGLE),
    AluOp.MUL_LIT,
    AluOp.MUL_LIT_M2,
    AluOp.MUL_LIT_M4,
    AluOp.MUL_LIT_D2,
  );

  float(AluOp.EXP_IEEE, (a) => 2 ** a);
  float(AluOp.LOG_IEEE, Math.log2);
  float(AluOp.LOG_CLAMPED, (a) => (a === 0 ? -MAX_SINGLE : Math.log2(a)));
  float(AluOp.RECIP_IEEE, (a) => 1 / a);
  float(AluOp.RECIP_CLAMPED, (a) => replaceInfinity(1 / a, MAX_SINGLE));
  float(AluOp.RECIP_FF, (a) => replaceInfinity(1 / a, 0));
  float(AluOp.RECIPSQRT_IEEE, (a) => 1 / Math.sqrt(a));
  float(AluOp.RECIPSQRT_CLAMPED, (a) => replaceInfinity(1 / Math.sqrt(a), MAX_SINGLE));
  float(AluOp.RECIPSQRT_FF, (a) => replaceInfinity(1 / Math.sqrt(a), 0));
  float(AluOp.SQRT_IEEE, Math.sqrt);
  float(AluOp.SIN, (a) => (Math.abs(a) > 256 && Number.isFinite(a) ? 0 : sine(a)));
  float(AluOp.COS, (a) => (Math.abs(a) > 256 && Number.isFinite(a) ? 1 : sine(a + 0.25)));

  // A predicate is true when the result is zero; a pixel is killed when it is not.
  const comparison = (
    holds: (a: number, b: number) => boolean,
    floats: AluOp[],
    ints: AluOp[],
    uints: AluOp[],
  ): void => {
    float(floats[0], (a, b) => (holds(a, b) ? 1 : 0));
    toWord(floats[1], (a, b) => (holds(a, b) ? -1 : 0));
    float(floats[2], (a, b) => (holds(a, b) ? 0 : 1));
    float(floats[3], (a, b) => (holds(b, 0) && a === 0 ? 0 : a + 1));
    float(floats[4], (a, b) => (holds(a, b) ? 1 : 0));
    word(ints[0], (a, b) => (holds(a, b) ? -1 : 0));
    word(ints[1], (a, b) => (holds(a, b) ? 0 : ONE_BITS));
    countUnless(ints[2], (b) => holds(b, 0));
    word(ints[3], (a, b) => (holds(a, b) ? ONE_BITS : 0));
    if (uints.length === 0) return;
    word(uints[0], (a, b) => (holds(a >>> 0, b >>> 0) ? -1 : 0));
    word(uints[1], (a, b) => (holds(a >>> 0, b >>> 0) ? 0 : ONE_BITS));
    word(uints[2], (a, b) => (holds(a >>> 0, b >>> 0) ? ONE_BITS : 0));
  };
  const countUnless = (op: AluOp, holds: (b: number) => boolean): void =>
    toFloat(op, (a, b) => (holds(b) && singleOf(a) === 0 ? 0 : singleOf(a) + 1));
  comparison(
    (a, b) => a === b,
    [AluOp.SETE, AluOp.SETE_DX10, AluOp.PRED_SETE, AluOp.PRED_SETE_PUSH, AluOp.KILLE],
    [AluOp.SETE_INT, AluOp.PRED_SETE_INT, AluOp.PRED_SETE_PUSH_INT, AluOp.KILLE_INT],
    [],
  );
  comparison(
    (a, b) => a !== b,
    [AluOp.SETNE, AluOp.SETNE_DX10, AluOp.PRED_SETNE, AluOp.PRED_SETNE_PUSH, AluOp.KILLNE],
    [AluOp.SETNE_INT, AluOp.PRED_SETNE_INT, AluOp.PRED_SETNE_PUSH_INT, AluOp.KILLNE_INT],
    [],
  );
  comparison(
    (a, b) => a > b,
    [AluOp.SETGT, AluOp.SETGT_DX10, AluOp.PRED_SETGT, AluOp.PRED_SETGT_PUSH, AluOp.KILLGT],
    [AluOp.SETGT_INT, AluOp.PRED_SETGT_INT, AluOp.PRED_SETGT_PUSH_INT, AluOp.KILLGT_INT],
    [AluOp.SETGT_UINT, AluOp.PRED_SETGT_UINT, AluOp.KILLGT_UINT],
  );
  comparison(
    (a, b) => a >= b,
    [AluOp.SETGE, AluOp.SETGE_DX10, AluOp.PRED_SETGE, AluOp.PRED_SETGE_PUSH, AluOp.KILLGE],
    [AluOp.SETGE_INT, AluOp.PRED_SETGE_INT, AluOp.PRED_SETGE_PUSH_INT, AluOp.KILLGE_INT],
    [AluOp.SETGE_UINT, AluOp.PRED_SETGE_UINT, AluOp.KILLGE_UINT],
  );
  countUnless(AluOp.PRED_SETLT_PUSH_INT, (b) => b < 0);
  countUnless(AluOp.PRED_SETLE_PUSH_INT, (b) => b <= 0);
  float(AluOp.PRED_SET_INV, (a) => (a === 1 ? 0 : a === 0 ? 1 : a));
  float(AluOp.PRED_SET_POP, (a, b) => (a <= b ? 0 : a - b));
  float(AluOp.PRED_SET_CLR, () => MAX_SINGLE);
  float(AluOp.PRED_SET_RESTORE, (a) => (a === 0 ? 0 : a));
  word(AluOp.CNDE, (a, b, c) => (singleOf(a) === 0 ? b : c));
  word(AluOp.CNDGT, (a, b, c) => (singleOf(a) > 0 ? b : c));
  word(AluOp.CNDGE, (a, b, c) => (singleOf(a) >= 0 ? b : c));
  word(AluOp.CNDE_INT, (a, b, c) => (a === 0 ? b : c));
  word(AluOp.CNDGT_INT, (a, b, c) => (a > 0 ? b : c));
  word(AluOp.CNDGE_INT, (a, b, c) => (a >= 0 ? b : c));

  word(AluOp.AND_INT, (a, b) => a & b);
  word(AluOp.OR_INT, (a, b) => a | b);
  word(AluOp.XOR_INT, (a, b) => a ^ b);
  word(AluOp.NOT_INT, (a) => ~a);
  word(AluOp.ADD_INT, (a, b) => a + b);
  // The manual has the operands of SUB_INT the other way round, and large left shifts giving 0. Mesa relies on neither.
  word(AluOp.SUB_INT, (a, b) => a - b);
  word(AluOp.LSHL_INT, (a, b) => a << b);
  word(AluOp.LSHR_INT, (a, b) => a >>> b);
  word(AluOp.ASHR_INT, (a, b) => a >> b);
  word(AluOp.MAX_INT, (a, b) => (a > b ? a : b));
  word(AluOp.MIN_INT, (a, b) => (a < b ? a : b));
  word(AluOp.MAX_UINT, (a, b) => (a >>> 0 > b >>> 0 ? a : b));
  word(AluOp.MIN_UINT, (a, b) => (a >>> 0 < b >>> 0 ? a : b));
  word(AluOp.ADDC_UINT, (a, b) => ((a >>> 0) + (b >>> 0) > 0xffffffff ? 1 : 0));
  word(AluOp.SUBB_UINT, (a, b) => (b >>> 0 > a >>> 0 ? 1 : 0));
  word(AluOp.MULLO_INT, Math.imul);
  word(AluOp.MULLO_UINT, Math.imul);
  word(AluOp.MULHI_UINT, multiplyHigh);
  word(AluOp.MULHI_INT, (a, b) => multiplyHigh(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0));
  word(AluOp.RECIP_UINT, (a) => toUint(2 ** 32 / (a >>> 0)));
  word(AluOp.MUL_INT24, (a, b) => Math.imul(signed24(a), signed24(b)));
  word(AluOp.MULHI_INT24, (a, b) => Math.floor((signed24(a) * signed24(b)) / 2 ** 32));
  word(AluOp.MULADD_INT24, (a, b, c) => Math.imul(signed24(a), signed24(b)) + c);
  word(AluOp.MUL_UINT24, (a, b) => Math.imul(unsigned24(a), unsigned24(b)));
  word(AluOp.MULHI_UINT24, (a, b) => Math.floor((unsigned24(a) * unsigned24(b)) / 2 ** 32));
  word(AluOp.MULADD_UINT24, (a, b, c) => Math.imul(unsigned24(a), unsigned24(b)) + c);
  word(AluOp.MOVA_INT, toAddress);
  word(AluOp.MOVA_GPR_INT, toAddress);
  toWord(AluOp.MOVA, (a) => toAddress(Math.floor(Math.fround(a + 0.5))));
  toWord(AluOp.MOVA_FLOOR, (a) => toAddress(Math.floor(a)));

  word(AluOp.BFREV_INT, reverseBits);
  word(AluOp.BFM_INT, (a, b) => ((1 << a) - 1) << b);
  word(AluOp.BFE_UINT, (a, b, c) => (a >>> b) & ((1 << c) - 1));
  word(AluOp.BFE_INT, (a, b, c) => ((c & 31) === 0 ? 0 : ((a >> b) << -c) >> -c));
  word(AluOp.BFI_INT, (a, b, c) => (a & b) | (~a & c));
  word(AluOp.BIT_ALIGN_INT, (a, b, c) => ((a << 1) << ~c) | (b >>> c));
  word(AluOp.BYTE_ALIGN_INT, (a, b, c) => ((a << 1) << ~(c << 3)) | (b >>> (c << 3)));
  word(AluOp.BCNT_INT, countBits);
  word(AluOp.FFBH_UINT, (a) => (a === 0 ? -1 : Math.clz32(a)));
  word(AluOp.FFBH_INT, (a) => (a === 0 || a === -1 ? -1 : Math.clz32(a ^ (a >> 31))));
  word(AluOp.FFBL_INT, (a) => 31 - Math.clz32(a & -a));
  word(AluOp.MBCNT_32HI_INT, (a, _b, _c, lane) => (lane < 32 ? 0 : countBits(a & ((1 << lane) - 1))));
  word(AluOp.LERP_UINT, averageBytes);
  word(AluOp.SAD_ACCUM_UINT, (a, b, c) => absoluteDifferences(a, b) + c);
  word(AluOp.SAD_ACCUM_HI_UINT, (a, b, c) => (absoluteDifferences(a, b) << 16) + c);

  toWord(AluOp.FLT_TO_INT, (a) => toInt(roundEven(a)));
  toWord(AluOp.FLT_TO_UINT, toUint);
  toWord(AluOp.FLT_TO_INT_RPI, (a) => toSaturatedInt(Math.floor(a + 0.5)));
  toWord(AluOp.FLT_TO_INT_FLOOR, (a) => toSaturatedInt(Math.floor(a)));
  toWord(AluOp.FLT32_TO_FLT16, (a) => f16ToBits(a));
  toWord(AluOp.FLT32_TO_FLT16_RTZ, (a) => f16ToBits(a, Rounding.TowardZero));
  toFloat(AluOp.FLT16_TO_FLT32, f16FromBits);
  toFloat(AluOp.INT_TO_FLT, (a) => a);
  toFloat(AluOp.UINT_TO_FLT, (a) => a >>> 0);
  toFloat(AluOp.UBYTE0_FLT, (a) => a & 255);
  toFloat(AluOp.UBYTE1_FLT, (a) => (a >> 8) & 255);
  toFloat(AluOp.UBYTE2_FLT, (a) => (a >> 16) & 255);
  toFloat(AluOp.UBYTE3_FLT, (a) => a >>> 24);
  toFloat(AluOp.OFFSET_TO_FLT, (a) => ((a << 28) >> 28) / 16);

  float(AluOp.DOT, (a, b, c) => rounded(legacyProduct(a, b)) + c, 1);
  float(AluOp.DOT_IEEE, (a, b, c) => rounded(a * b) + c, 1);
  float(AluOp.MUL_PREV, (a, _b, c) => legacyProduct(a, c), 2);
  float(AluOp.MUL_IEEE_PREV, (a, _b, c) => a * c, 2);
  float(AluOp.ADD_PREV, (a, _b, c) => a + c, 2);
  float(AluOp.MULADD_PREV, (a, b, c) => rounded(legacyProduct(a, b)) + c, 2);
  float(AluOp.MULADD_IEEE_PREV, (a, b, c) => rounded(a * b) + c, 2);
  word(AluOp.BCNT_ACCUM_PREV_INT, (a, _b, c) => countBits(a) + c, 1);
  word(AluOp.MBCNT_32LO_ACCUM_PREV_INT, (a, _b, c, lane) => countBits(lane < 32 ? a & ((1 << lane) - 1) : a) + c, 1);
  word(AluOp.SAD_ACCUM_PREV_UINT, (a, b, c) => absoluteDifferences(a, b) + c, 1);
  return table;
}

/** The same operation of one source, with a result that is one step off in a direction that the seed and the result decide. */
export function withError(operation: Operation, seed: number): Operation {
  const compute: LaneFunction = (a) => {
    const value = operation.compute(a, 0, 0, 0);
    const nearest = Math.fround(value);
    if (nearest === value || !(Math.abs(nearest) > MIN_NORMAL_SINGLE && Math.abs(nearest) < MAX_SINGLE)) return value;
    const bits = f32ToBits(nearest);
    return f32FromBits(bits + (scramble(bits ^ scramble(seed)) < 0 ? -1 : 1));
  };
  return operation.with(compute);
}
