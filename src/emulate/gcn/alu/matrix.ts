/**
 * WMMA: D = A B + C on matrices of 16 rows and columns that are spread over a whole wave, whatever EXEC holds.
 *
 * Lane i, modulo 16, has row i of A and column i of B, C and D. On gfx11 each group of sixteen lanes has its own copy of
 * A and B; on gfx12 the groups share the terms of each sum. A and B order their terms alike, so that order does not
 * matter here. A sum is made in doubles and rounded once.
 */
import { type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { bf16FromBits, bf16ToBits, f16FromBits, f16ToBits, f32FromBits, f32ToBits } from "../../../support/float.ts";
import { Generation } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import { notEmulated } from "../machine.ts";
import { sequence, sourcePlace } from "../sources.ts";
import { type Action, ROW, vgprPlace, type Wave } from "../wave.ts";
import { clamp, lowOnes, signExtend } from "./bits.ts";
import { bf8FromBits, fp8FromBits } from "./float8.ts";

const SIDE = 16;

interface Element {
  readonly bits: number;
  readonly read: (bits: number) => number;
}

/** `signed` is for the integers of A and B. */
function elementOf(type: string, signed: boolean): Element {
  const bits = Number(/\d+/.exec(type)![0]);
  const floats: Record<string, Element["read"] | undefined> = {
    f32: f32FromBits,
    f16: f16FromBits,
    bf16: bf16FromBits,
    fp8: fp8FromBits,
    bf8: bf8FromBits,
  };
  return { bits, read: floats[type] ?? ((field) => (signed ? signExtend(field, bits) : field)) };
}

export function compileMatrix(instruction: Instruction, target: Target): Action {
  const { opcode, dst, src2, neg, negHi, opSel, modifiers } = instruction;
  const [, result, depth, typeA, typeB = typeA] =
    /^v_wmma_(\w+)_16x16x(\d+)_([^_]+)(?:_(\w+))?$/.exec(opcode.name) ?? [];
  if (result === undefined) throw notEmulated(opcode.mnemonic);
  const terms = Number(depth);
  const isGfx11 = target.generation < Generation.Gfx12;
  const groups = target.features.waveSize / SIDE;
  const [a, b] = [new Float64Array(SIDE * terms), new Float64Array(SIDE * terms)];
  const stages = [gather(instruction, 0, typeA, a, target), gather(instruction, 1, typeB, b, target)];

  const { bits, read } = elementOf(result, true);
  const limit = modifiers & Modifier.Clamp ? 2 ** 31 : Infinity;
  const toInteger = (sum: number): number => clamp(sum, -limit, limit - 1);
  const write = result === "i32" ? toInteger : result === "f32" ? f32ToBits : result === "f16" ? f16ToBits : bf16ToBits;
  const constantType = result === "f16" ? OperandType.F16 : result === "bf16" ? OperandType.Bf16 : OperandType.B32;
  const addend = sourcePlace(src2, constantType, false, 2, stages);
  const isConstant = src2 < Operand.Vgpr0;
  const rowsInLane = SIDE / groups;
  const sums = new Float64Array(ROW * rowsInLane);
  // gfx12 packs 16-bit results; gfx11 gives each a register, and lets `op_sel` choose the half.
  const startOf = (n: number): number => (isGfx11 ? 32 * n + (bits === 16 && opSel & 4 ? 16 : 0) : bits * n);
  const rowOf = (group: number, n: number): number =>
    isGfx11 ? n * groups + group : 8 * (group & 1) + 4 * (group >> 1) + n;

  stages.push(({ words }) => {
    for (let lane = 0; lane < groups * SIDE; lane++) {
      for (let n = 0; n < rowsInLane; n++) {
        let sum = read(isConstant ? words[addend] & lowOnes(bits) : fieldAt(words, addend + lane, startOf(n), bits));
        if (negHi & 4) sum = Math.abs(sum);
        if (neg & 4) sum = -sum;
        const [row, column] = [rowOf(lane >> 4, n) * terms, (lane & 15) * terms];
        for (let k = 0; k < terms; k++) sum += a[row + k] * b[column + k];
        sums[n * ROW + lane] = sum;
      }
    }
    for (let n = 0; n < rowsInLane; n++) {
      const start = startOf(n);
      const field = lowOnes(bits) << start;
      for (let lane = 0, at = vgprPlace(dst + (start >> 5)); lane < groups * SIDE; lane++, at++) {
        words[at] = (words[at] & ~field) | ((write(sums[n * ROW + lane]) << start) & field);
      }
    }
  });
  return sequence(stages);
}

/** Bits of one lane's tuple of registers. */
function fieldAt(words: Int32Array, first: number, start: number, bits: number): number {
  return (words[first + (start >> 5) * ROW] >>> start) & lowOnes(bits);
}

/** Reads A or B into `matrix`, with the terms of each row of A, or column of B, side by side. */
function gather(
  { src0, src1, neg, negHi }: Instruction,
  source: number,
  type: string,
  matrix: Float64Array,
  target: Target,
): Action {
  const place = vgprPlace(source === 0 ? src0 : src1);
  const { bits, read } = elementOf(type, ((neg >> source) & 1) !== 0);
  const { waveSize } = target.features;
  const terms = matrix.length / SIDE;
  const isCopied = target.generation < Generation.Gfx12;
  const termsInLane = isCopied ? terms : Math.max((terms * SIDE) / waveSize, 32 / bits);
  const checkCopies = ({ words, machine }: Wave): void => {
    for (let row = place; row < place + ((terms * bits) / 32) * ROW; row += ROW) {
      for (let lane = SIDE; lane < waveSize; lane++) {
        if (words[row + lane] === words[row + (lane & 15)]) continue;
        return machine.breakRule(`lane ${lane} of matrix ${"AB"[source]} is no copy of lane ${lane & 15}`);
      }
    }
  };
  return (wave) => {
    if (isCopied) checkCopies(wave);
    for (let k = 0; k < terms; k++) {
      const first = place + SIDE * Math.floor(k / termsInLane);
      const sign = bits === 16 && ((k & 1 ? negHi : neg) >> source) & 1 ? -1 : 1;
      for (let i = 0; i < SIDE; i++)
        matrix[i * terms + k] = sign * read(fieldAt(wave.words, first + i, (k % termsInLane) * bits, bits));
    }
  };
}
