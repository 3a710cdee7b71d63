/** Where a source operand is found in a wave's words, and the constants that fill the places that are no registers. */
import { Encoding, Instruction, Operand } from "../../isa/gcn/instruction.ts";
import type { InstructionSet } from "../../isa/gcn/instruction-set.ts";
import { isBfloat, OperandType } from "../../isa/gcn/opcode.ts";
import { inlineHigh, inlineLow, isInlineConstant } from "../../isa/gcn/operands.ts";
import { LOCAL_APERTURE, PRIVATE_APERTURE } from "../../launch/memory.ts";
import { notEmulated } from "./machine.ts";
import { type Action, Area, ROW, vgprPlace } from "./wave.ts";

function pairPlace(operand: number): number {
  return Area.Pairs + 2 * (operand - Operand.Zero);
}

/** A wave's words up to the staging rows, with the constants in their places. */
export function constantWords(set: InstructionSet): Int32Array {
  const words = new Int32Array(Area.Staging);
  const setPair = (operand: number, low: number, high: number): void => words.set([low, high], pairPlace(operand));
  for (let operand = Operand.Zero; operand <= Operand.InverseTwoPi; operand++) {
    if (!isInlineConstant(operand)) continue;
    words[operand] = inlineLow(set, OperandType.B32, operand);
    setPair(operand, inlineLow(set, OperandType.B64, operand), inlineHigh(operand));
    if (operand >= Operand.Half) words[Area.Halves + operand - Operand.Half] = inlineLow(set, OperandType.F16, operand);
  }
  // An aperture's base and limit are 64-bit addresses; a 32-bit operand gets their low words.
  [LOCAL_APERTURE, PRIVATE_APERTURE].forEach((high, index) => {
    const base = Operand.SharedBase + 2 * index;
    setPair(base, 0, high);
    setPair(base + 1, -1, high);
    words[base + 1] = -1;
  });
  return words;
}

export function isWide(type: OperandType): boolean {
  return type === OperandType.B64 || type === OperandType.F64 || type === OperandType.Mask;
}

export function stagingPlace(source: number): number {
  return Area.Staging + 2 * ROW * source;
}

/**
 * The index of a source's first word. A source that must be worked out first adds an action to `stages`. `signed` says
 * that a literal is sign-extended to 64 bits.
 */
export function sourcePlace(
  operand: number,
  type: OperandType,
  signed: boolean,
  source: number,
  stages: Action[],
): number {
  if (operand === Operand.None) return Operand.Zero;
  if (operand >= Operand.Vgpr0) return vgprPlace(operand);
  if (operand < Operand.Zero) return operand;
  const staged = stagingPlace(source);
  switch (operand) {
    case Operand.Literal:
      if (type === OperandType.F64) return Area.Literal - 1;
      if (!signed || !isWide(type)) return Area.Literal;
      stages.push(({ words }) => {
        words[staged] = words[Area.Literal];
        words[staged + 1] = words[Area.Literal] >> 31;
      });
      return staged;
    case Operand.Vccz:
    case Operand.Execz:
      stages.push((wave) => {
        wave.words[staged] = Number(wave.isEmpty(operand === Operand.Vccz ? Operand.Vcc : Operand.Exec));
        wave.words[staged + 1] = 0;
      });
      return staged;
    case Operand.Scc:
      return operand;
  }
  const isAperture = operand >= Operand.SharedBase && operand <= Operand.PrivateBase + 1;
  if (!isInlineConstant(operand) && !isAperture) throw notEmulated(`source operand ${operand}`);
  if (isWide(type)) return pairPlace(operand);
  if (isBfloat(type) && operand >= Operand.Half) {
    stages.push(({ words }) => (words[staged] = words[operand] >>> 16));
    return staged;
  }
  const isHalf = type === OperandType.F16 || type === OperandType.PackedF16;
  return isHalf && operand >= Operand.Half ? Area.Halves + operand - Operand.Half : operand;
}

export function changed(instruction: Instruction, changes: Partial<Instruction>): Instruction {
  return Object.assign(new Instruction(instruction.opcode), instruction, changes);
}

/** The instruction with the constant zero where it reads `null`, and unused words where it writes it. */
export function withoutNull(instruction: Instruction): Instruction {
  const { dst, dst2, src0, src1, src2, src3, partner } = instruction;
  if (partner === null && ![dst, dst2, src0, src1, src2, src3].includes(Operand.Null)) return instruction;
  const read = (operand: number): number => (operand === Operand.Null ? Operand.Zero : operand);
  const written = (operand: number): number => (operand === Operand.Null ? Area.Dropped : operand);
  return changed(instruction, {
    dst: written(dst),
    dst2: written(dst2),
    src0: read(src0),
    src1: read(src1),
    src2: read(src2),
    src3: read(src3),
    partner: partner && withoutNull(partner),
  });
}

/** One action that does all of these in turn. */
export function sequence(actions: readonly Action[]): Action {
  if (actions.length === 1) return actions[0];
  return (wave) => {
    for (let i = 0; i < actions.length; i++) actions[i](wave);
  };
}

/** A dual instruction as two plain ones, in an order that gives the same result; null if each reads the other's. */
export function inSequence(dual: Instruction, partner: Instruction): Instruction[] | null {
  const reads = ({ src0, src1, src2 }: Instruction, { dst }: Instruction): boolean =>
    src0 === dst || src1 === dst || src2 === dst;
  const x = changed(dual, { partner: null });
  const y = changed(partner, { encoding: Encoding.Native, literal: dual.literal });
  return !reads(y, x) ? [x, y] : !reads(x, y) ? [y, x] : null;
}
