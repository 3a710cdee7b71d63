/**
 * From the program model to bytes, in one pass over each instruction. A value that does not fit its field is a fault
 * of the caller's and throws a plain `Error`; the parser checks ranges before it comes here.
 */
import { AluOp } from "./alu-op.ts";
import { type Bits, type Format, type NumericKey } from "./formats.ts";
import type { TeraScaleIsa } from "./isa.ts";
import {
  type AluGroup,
  type AluInstruction,
  type CfInstruction,
  type FetchInstruction,
  IndexMode,
  PredicateSelect,
} from "./program.ts";
import { channelOf, Select, selectOf, type Source, SourceBit } from "./source.ts";

// Each writes at `words[at]`, which must be zero. Bank swizzles are taken as they are. A result is the index that follows.

export function encodeCf(isa: TeraScaleIsa, instruction: CfInstruction, words: Int32Array, at: number): number {
  const row = isa.cfRow(instruction);
  encodeFields(isa.cfFormats[row.kind], row.opcode, instruction, words, at);
  return at + 2;
}

export function encodeFetch(isa: TeraScaleIsa, fetch: FetchInstruction, words: Int32Array, at: number): number {
  const row = isa.fetchRow(fetch);
  encodeFields(isa.fetchFormats[row.kind], row.opcode, fetch, words, at);
  return at + 4;
}

export function encodeGroup(isa: TeraScaleIsa, group: AluGroup, words: Int32Array, start: number): number {
  const { instructions, literals } = group;
  let at = start;
  for (let index = 0; index < instructions.length; index++, at += 2) {
    encodeAlu(isa, instructions[index], index === instructions.length - 1, words, at);
  }
  const slots = literalSlots(instructions);
  if (slots !== (literals.length + 1) >> 1) throw new Error("a group's literals are not those that it reads");
  for (let index = 0; index < literals.length; index++) words[at + index] = literals[index];
  return at + 2 * slots;
}

/** The slots of literals that follow a group. The hardware looks at every source field, used or not. */
export function literalSlots(instructions: readonly AluInstruction[]): number {
  let slots = 0;
  for (let index = 0; index < instructions.length; index++) {
    const { src0, src1, src2 } = instructions[index];
    slots = Math.max(slots, literalSlotsFor(src0), literalSlotsFor(src1), literalSlotsFor(src2));
  }
  return slots;
}

function literalSlotsFor(operand: Source): number {
  const select = selectOf(operand);
  if (select === Select.Literal) return 1 + (channelOf(operand) >> 1);
  return select === Select.LdsDirectA || select === Select.LdsDirectB ? 1 : 0;
}

export function encodeAlu(
  isa: TeraScaleIsa,
  instruction: AluInstruction,
  last: boolean,
  words: Int32Array,
  at: number,
): void {
  const row = isa.aluRow(instruction.op);
  const format = isa.aluFormatOf(row);
  const { src0, src1 } = instruction;
  put(words, at, format.opcode, row.opcode);
  put(words, at, format.src0, src0 & ~SourceBit.Absolute);
  put(words, at, format.src1, src1 & ~SourceBit.Absolute);
  if (instruction.src2 !== 0) put(words, at, format.src2, instruction.src2);
  if (instruction.indexMode !== IndexMode.ArX) put(words, at, format.indexMode, instruction.indexMode);
  if (instruction.predicate !== PredicateSelect.Off) put(words, at, format.predicate, instruction.predicate);
  if (instruction.outputModifier !== 0) put(words, at, format.outputModifier, instruction.outputModifier);
  if (instruction.bankSwizzle !== 0) put(words, at, format.bankSwizzle, instruction.bankSwizzle);
  put(words, at, format.dstGpr, instruction.dstGpr);
  put(words, at, format.dstChannel, instruction.dstChannel);
  if (last) put(words, at, format.last, 1);
  if ((src0 & SourceBit.Absolute) !== 0) put(words, at, format.abs0, 1);
  if ((src1 & SourceBit.Absolute) !== 0) put(words, at, format.abs1, 1);
  if (instruction.updateExecMask) put(words, at, format.updateExecMask, 1);
  if (instruction.updatePredicate) put(words, at, format.updatePredicate, 1);
  if (instruction.fogMerge) put(words, at, format.fogMerge, 1);
  if (instruction.dstRelative) put(words, at, format.dstRelative, 1);
  if (instruction.clamp) put(words, at, format.clamp, 1);
  if (instruction.op === AluOp.LDS_IDX_OP) {
    put(words, at, format.ldsOp, instruction.ldsOp);
    if (instruction.ldsOffset >> format.ldsOffset.length !== 0) throw new Error("an LDS offset is too large");
    for (let bit = 0; bit < format.ldsOffset.length; bit++) {
      put(words, at, format.ldsOffset[bit], (instruction.ldsOffset >> bit) & 1);
    }
  } else if (row.sources < 3) {
    if (instruction.write) put(words, at, format.write, 1);
  } else if (!instruction.write) {
    throw new Error(`${row.names[0]} has three sources, so its result cannot be masked`);
  }
}

function encodeFields<T extends Record<NumericKey<T>, number>>(
  format: Format<T>,
  opcode: number,
  instruction: T,
  words: Int32Array,
  at: number,
): void {
  put(words, at, format.opcode, opcode);
  for (const field of format.fields) {
    const value: number = instruction[field.key];
    if (value === 0) continue;
    if (field.rest === null) {
      put(words, at, field, value);
    } else {
      put(words, at, field, value & field.mask);
      put(words, at, field.rest, Math.floor(value / (field.mask + 1)));
    }
  }
}

function put(words: Int32Array, at: number, field: Bits, value: number): void {
  if ((value & ~field.mask) !== 0) throw new Error(`${value} does not fit at bit ${field.shift} of word ${field.word}`);
  words[at + field.word] |= value << field.shift;
}
