/**
 * The scalar unit's arithmetic. A function returns the low word of its result; 64-bit operands have their upper words
 * in `wave.highA`, `wave.highB` and `wave.high`.
 */
import { type Instruction, Operand } from "../../../isa/gcn/instruction.ts";
import { Format, Trait } from "../../../isa/gcn/opcode.ts";
import { isWide, sequence, sourcePlace } from "../sources.ts";
import type { Action, Wave } from "../wave.ts";
import {
  countOnes,
  firstOneFromHigh,
  firstOneFromLow,
  lowOnes,
  multiplyHighSigned,
  multiplyHighUnsigned,
  reverseBits,
  shiftLeft64,
  shiftRight64,
  signExtend,
} from "./bits.ts";

/** `old` is the index of the destination, for the few instructions that keep some of it. */
type Compute = (a: number, b: number, wave: Wave, old: number) => number;
type Table = Record<string, Compute | undefined>;
type Bitwise = (a: number, b: number) => number;

export interface ScalarOps {
  /** These set SCC themselves, if at all. */
  readonly plain: Table;
  /** After these SCC says whether the result is other than zero. */
  readonly tested: Table;
}

export function scalarOps(): ScalarOps {
  return {
    plain: { ...moves(), ...arithmetic(), ...comparisons(), ...bitSearches() },
    tested: { ...logic(), ...shiftsAndFields() },
  };
}

export function compileScalar(instruction: Instruction, ops: ScalarOps): Action | undefined {
  const { name, format, sources, results } = instruction.opcode;
  const tested = ops.tested[name];
  const compute = tested ?? ops.plain[name];
  if (compute === undefined) return undefined;
  const stages: Action[] = [];
  const signed = name.endsWith("_i64");
  const a = sourcePlace(instruction.src0, sources[0], signed, 0, stages);
  const b = sourcePlace(instruction.src1, sources[1], signed, 1, stages);
  const { dst } = instruction;
  if (format === Format.Sopk) {
    const constant = name.endsWith("_u32") ? instruction.immediate & 0xffff : signExtend(instruction.immediate, 16);
    const register = instruction.src0 === Operand.None ? dst : a;
    return (wave) => {
      const result = compute(wave.words[register], constant, wave, dst);
      if (dst !== Operand.None) wave.words[dst] = result;
    };
  }
  const wideResult = isWide(results[0]);
  const wideSources = sources.some(isWide);
  stages.push((wave) => {
    const { words } = wave;
    if (wideSources) {
      wave.highA = words[a + 1];
      wave.highB = words[b + 1];
    }
    const result = compute(words[a], words[b], wave, dst) | 0;
    if (dst === Operand.None) return;
    words[dst] = result;
    if (wideResult) words[dst + 1] = wave.high;
    if (tested !== undefined) words[Operand.Scc] = +(result !== 0 || (wideResult && wave.high !== 0));
  });
  return sequence(stages);
}

function scc(wave: Wave): number {
  return wave.words[Operand.Scc];
}

function withScc(result: number, condition: boolean, wave: Wave): number {
  wave.words[Operand.Scc] = +condition;
  return result;
}

function pair(low: number, high: number, wave: Wave): number {
  wave.high = high;
  return low;
}

function moves(): Table {
  const move: Compute = (a, _b, wave) => pair(a, wave.highA, wave);
  const select: Compute = (a, b, wave) => (scc(wave) ? pair(a, wave.highA, wave) : pair(b, wave.highB, wave));
  const moveIf: Compute = (a, _b, wave, old) =>
    scc(wave) ? pair(a, wave.highA, wave) : pair(wave.words[old], wave.words[old + 1], wave);
  const setBit64 =
    (change: Bitwise): Compute =>
    (a, _b, wave, old) =>
      pair(change(wave.words[old], a & 32 ? 0 : 1 << a), change(wave.words[old + 1], a & 32 ? 1 << a : 0), wave);
  const doubleBits = (half: number): number => {
    let doubled = 0;
    for (let bit = 0; bit < 16; bit++) doubled |= (((half >> bit) & 1) * 3) << (2 * bit);
    return doubled;
  };
  return {
    s_mov_b32: (a) => a,
    s_mov_b64: move,
    s_movk_i32: (_a, b) => b,
    // These have M0 added to a register's number before they get here.
    s_movrels_b32: move,
    s_movrels_b64: move,
    s_movreld_b32: move,
    s_movreld_b64: move,
    s_movrelsd_2_b32: move,
    s_cselect_b32: select,
    s_cselect_b64: select,
    s_cmov_b32: moveIf,
    s_cmov_b64: moveIf,
    s_cmovk_i32: (a, b, wave) => (scc(wave) ? b : a),
    s_sext_i32_i8: (a) => signExtend(a, 8),
    s_sext_i32_i16: (a) => signExtend(a, 16),
    s_pack_ll_b32_b16: (a, b) => (a & 0xffff) | (b << 16),
    s_pack_lh_b32_b16: (a, b) => (a & 0xffff) | (b & ~0xffff),
    s_pack_hl_b32_b16: (a, b) => (a >>> 16) | (b << 16),
    s_pack_hh_b32_b16: (a, b) => (a >>> 16) | (b & ~0xffff),
    s_brev_b32: reverseBits,
    s_brev_b64: (a, _b, wave) => pair(reverseBits(wave.highA), reverseBits(a), wave),
    s_bfm_b32: (a, b) => lowOnes(a & 31) << b,
    s_bfm_b64: (a, b, wave) => shiftLeft64(lowOnes(a & 63), lowOnes((a & 63) - 32), b, wave),
    s_bitset0_b32: (a, _b, wave, old) => wave.words[old] & ~(1 << a),
    s_bitset1_b32: (a, _b, wave, old) => wave.words[old] | (1 << a),
    s_bitset0_b64: setBit64((word, bit) => word & ~bit),
    s_bitset1_b64: setBit64((word, bit) => word | bit),
    s_bitreplicate_b64_b32: (a, _b, wave) => pair(doubleBits(a), doubleBits(a >> 16), wave),
  };
}

function arithmetic(): Table {
  const unsigned = (exact: number, wave: Wave): number => withScc(exact | 0, exact >>> 0 !== exact, wave);
  const signed = (exact: number, wave: Wave): number => withScc(exact | 0, (exact | 0) !== exact, wave);
  const firstIf = (holds: boolean, a: number, b: number, wave: Wave): number => withScc(holds ? a : b, holds, wave);
  const shiftAndAdd =
    (factor: number): Compute =>
    (a, b, wave) =>
      unsigned((a >>> 0) * factor + (b >>> 0), wave);
  return {
    s_add_u32: (a, b, wave) => unsigned((a >>> 0) + (b >>> 0), wave),
    s_sub_u32: (a, b, wave) => unsigned((a >>> 0) - (b >>> 0), wave),
    s_addc_u32: (a, b, wave) => unsigned((a >>> 0) + (b >>> 0) + scc(wave), wave),
    s_subb_u32: (a, b, wave) => unsigned((a >>> 0) - (b >>> 0) - scc(wave), wave),
    s_add_i32: (a, b, wave) => signed(a + b, wave),
    s_addk_i32: (a, b, wave) => signed(a + b, wave),
    s_sub_i32: (a, b, wave) => signed(a - b, wave),
    s_lshl1_add_u32: shiftAndAdd(2),
    s_lshl2_add_u32: shiftAndAdd(4),
    s_lshl3_add_u32: shiftAndAdd(8),
    s_lshl4_add_u32: shiftAndAdd(16),
    s_min_i32: (a, b, wave) => firstIf(a < b, a, b, wave),
    s_max_i32: (a, b, wave) => firstIf(a > b, a, b, wave),
    s_min_u32: (a, b, wave) => firstIf(a >>> 0 < b >>> 0, a, b, wave),
    s_max_u32: (a, b, wave) => firstIf(a >>> 0 > b >>> 0, a, b, wave),
    s_mul_i32: (a, b) => Math.imul(a, b),
    s_mulk_i32: (a, b) => Math.imul(a, b),
    s_mul_hi_u32: multiplyHighUnsigned,
    s_mul_hi_i32: multiplyHighSigned,
    s_add_u64: (a, b, wave) => pair(a + b, (wave.highA + wave.highB + +((a + b) >>> 0 < a >>> 0)) | 0, wave),
    s_sub_u64: (a, b, wave) => pair(a - b, (wave.highA - wave.highB - +(a >>> 0 < b >>> 0)) | 0, wave),
    s_mul_u64: (a, b, wave) =>
      pair(
        Math.imul(a, b),
        (multiplyHighUnsigned(a, b) + Math.imul(a, wave.highB) + Math.imul(wave.highA, b)) | 0,
        wave,
      ),
  };
}

function comparisons(): Table {
  const bit64 = (a: number, b: number, wave: Wave): number => ((b & 32 ? wave.highA : a) >> b) & 1;
  const table: Table = {
    s_cmp_eq_u64: (a, b, wave) => withScc(0, a === b && wave.highA === wave.highB, wave),
    s_cmp_lg_u64: (a, b, wave) => withScc(0, a !== b || wave.highA !== wave.highB, wave),
    s_bitcmp0_b32: (a, b, wave) => withScc(0, ((a >> b) & 1) === 0, wave),
    s_bitcmp1_b32: (a, b, wave) => withScc(0, ((a >> b) & 1) === 1, wave),
    s_bitcmp0_b64: (a, b, wave) => withScc(0, bit64(a, b, wave) === 0, wave),
    s_bitcmp1_b64: (a, b, wave) => withScc(0, bit64(a, b, wave) === 1, wave),
  };
  // Each relation is the set of outcomes that satisfy it: 1 for less, 2 for equal, 4 for greater.
  for (const [relation, outcomes] of Object.entries({ lt: 1, eq: 2, le: 3, gt: 4, lg: 5, ge: 6 })) {
    for (const [type, bias] of Object.entries({ i32: 0, u32: 1 << 31 })) {
      table[`s_cmp_${relation}_${type}`] = table[`s_cmpk_${relation}_${type}`] = (a, b, wave) =>
        withScc(0, (outcomes & (a === b ? 2 : (a ^ bias) < (b ^ bias) ? 1 : 4)) !== 0, wave);
    }
  }
  return table;
}

function bitSearches(): Table {
  const either = (first: number, second: number): number => (first >= 0 ? first : second >= 0 ? second + 32 : -1);
  return {
    s_ff0_i32_b32: (a) => firstOneFromLow(~a),
    s_ff1_i32_b32: firstOneFromLow,
    s_ff0_i32_b64: (a, _b, { highA }) => either(firstOneFromLow(~a), firstOneFromLow(~highA)),
    s_ff1_i32_b64: (a, _b, { highA }) => either(firstOneFromLow(a), firstOneFromLow(highA)),
    s_flbit_i32_b32: firstOneFromHigh,
    s_flbit_i32_b64: (a, _b, { highA }) => either(firstOneFromHigh(highA), firstOneFromHigh(a)),
    s_flbit_i32: (a) => firstOneFromHigh(a ^ (a >> 31)),
    s_flbit_i32_i64: (a, _b, { highA }) => {
      const sign = highA >> 31;
      return either(firstOneFromHigh(highA ^ sign), firstOneFromHigh(a ^ sign));
    },
  };
}

function logic(): Table {
  const bitwise: Record<string, Bitwise> = {
    not: (a) => ~a,
    and: (a, b) => a & b,
    or: (a, b) => a | b,
    xor: (a, b) => a ^ b,
    nand: (a, b) => ~(a & b),
    nor: (a, b) => ~(a | b),
    xnor: (a, b) => ~(a ^ b),
    andn1: (a, b) => ~a & b,
    andn2: (a, b) => a & ~b,
    orn1: (a, b) => ~a | b,
    orn2: (a, b) => a | ~b,
    wqm: (a) => Math.imul(anyInQuad(a), 15),
  };
  const table: Table = {};
  for (const [stem, apply] of Object.entries(bitwise)) {
    table[`s_${stem}_b32`] = apply;
    table[`s_${stem}_b64`] = (a, b, wave) => pair(apply(a, b), apply(wave.highA, wave.highB), wave);
  }
  return table;
}

/** `s_*_saveexec_*` and `s_*_wrexec_*`: a logical operation with EXEC as its second source and as its result. */
export function compileExecUpdate(instruction: Instruction, ops: ScalarOps): Action | undefined {
  const { name, sources, traits } = instruction.opcode;
  if ((traits & Trait.WritesExec) === 0) return undefined;
  const [, stem, kind, bits] = /^s_(\w+)_(saveexec|wrexec)_b(32|64)$/.exec(name) ?? [];
  const compute = stem === undefined ? undefined : ops.tested[`s_${stem}_b32`];
  if (compute === undefined) return undefined;
  const stages: Action[] = [];
  const source = sourcePlace(instruction.src0, sources[0], false, 0, stages);
  const { dst } = instruction;
  const wide = bits === "64";
  const savesOld = kind === "saveexec";
  stages.push((wave) => {
    const { words } = wave;
    const low = compute(words[source], words[Operand.Exec], wave, dst);
    const high = wide ? compute(words[source + 1], words[Operand.Exec + 1], wave, dst) : 0;
    words[dst] = savesOld ? words[Operand.Exec] : low;
    words[Operand.Exec] = low;
    if (wide) {
      words[dst + 1] = savesOld ? words[Operand.Exec + 1] : high;
      words[Operand.Exec + 1] = high;
    }
    words[Operand.Scc] = +((low | high) !== 0);
  });
  return sequence(stages);
}

/** The lowest bit of each group of four says whether any of them is set. */
function anyInQuad(word: number): number {
  return (word | (word >>> 1) | (word >>> 2) | (word >>> 3)) & 0x11111111;
}

function quadMask(word: number): number {
  let mask = 0;
  for (let quad = 0; quad < 8; quad++) mask |= ((anyInQuad(word) >> (4 * quad)) & 1) << quad;
  return mask;
}

/** The second source has the field's offset in its low bits and its width from bit 16. */
function fieldWidth(control: number): number {
  return (control >> 16) & 0x7f;
}

function extractField64(signed: boolean): Compute {
  return (a, b, wave) => {
    const low = shiftRight64(a, wave.highA, signed ? wave.highA >> 31 : 0, b, wave);
    const width = Math.min(fieldWidth(b), 64);
    if (!signed) return pair(low & lowOnes(width), wave.high & lowOnes(width - 32), wave);
    if (width > 32) return pair(low, signExtend(wave.high, width - 32), wave);
    return pair(signExtend(low, width), signExtend(low, width) >> 31, wave);
  };
}

function shiftsAndFields(): Table {
  return {
    s_lshl_b32: (a, b) => a << b,
    s_lshr_b32: (a, b) => a >>> b,
    s_ashr_i32: (a, b) => a >> b,
    s_lshl_b64: (a, b, wave) => shiftLeft64(a, wave.highA, b, wave),
    s_lshr_b64: (a, b, wave) => shiftRight64(a, wave.highA, 0, b, wave),
    s_ashr_i64: (a, b, wave) => shiftRight64(a, wave.highA, wave.highA >> 31, b, wave),
    s_bfe_u32: (a, b) => (a >>> b) & lowOnes(fieldWidth(b)),
    s_bfe_i32: (a, b) => signExtend(a >> b, Math.min(fieldWidth(b), 32)),
    s_bfe_u64: extractField64(false),
    s_bfe_i64: extractField64(true),
    s_bcnt0_i32_b32: (a) => countOnes(~a),
    s_bcnt1_i32_b32: countOnes,
    s_bcnt0_i32_b64: (a, _b, { highA }) => countOnes(~a) + countOnes(~highA),
    s_bcnt1_i32_b64: (a, _b, { highA }) => countOnes(a) + countOnes(highA),
    s_quadmask_b32: quadMask,
    s_quadmask_b64: (a, _b, wave) => pair(quadMask(a) | (quadMask(wave.highA) << 8), 0, wave),
    s_abs_i32: (a) => Math.abs(a),
    s_absdiff_i32: (a, b) => Math.abs((a - b) | 0),
  };
}
