/**
 * From words to the program model, an instruction or a group at a time. Decoding is exact: what comes back encodes to
 * the same bits, and anything else (an unknown opcode, a reserved bit or value) gives null.
 */
import { AluOp } from "./alu-op.ts";
import type { AluOpcode } from "./alu-table.ts";
import { CfKind, type CfOpcode } from "./cf-table.ts";
import { literalSlots } from "./encode.ts";
import { FetchOp } from "./fetch-table.ts";
import { type Format, type NumericKey, readBits } from "./formats.ts";
import type { TeraScaleIsa } from "./isa.ts";
import { AluGroup, AluInstruction, CfInstruction, FetchInstruction, IndexMode } from "./program.ts";
import { SourceBit } from "./source.ts";

/** An ALU word whose five-bit opcode is below this is in the OP2 format. */
const FIRST_OP3_OPCODE = 4;
/** A control-flow word whose four-bit opcode is below this does not start an ALU clause. */
const FIRST_ALU_CLAUSE_OPCODE = 8;
const RESERVED_PREDICATE = 1;
const BANK_SWIZZLES = 6;

/** The whole words of some code, whatever its alignment. */
export function wordsOf(code: Uint8Array): Int32Array {
  const words = new Int32Array(code.length >> 2);
  new Uint8Array(words.buffer).set(code.subarray(0, 4 * words.length));
  return words;
}

export class Decoder {
  private readonly op2: (AluOpcode | undefined)[] = [];
  private readonly op3: (AluOpcode | undefined)[] = [];
  private readonly cf: (CfOpcode | undefined)[] = [];
  private readonly aluCf: (CfOpcode | undefined)[] = [];

  constructor(readonly isa: TeraScaleIsa) {
    for (const row of isa.alu) if (row !== null) (row.sources === 3 ? this.op3 : this.op2)[row.opcode] = row;
    for (const row of isa.cf) {
      if (row === null) continue;
      (row.kind === CfKind.Alu || row.kind === CfKind.AluExtension ? this.aluCf : this.cf)[row.opcode] = row;
    }
  }

  /** The instruction at `words[at]`, without its clause. */
  controlFlow(words: Int32Array, at: number): CfInstruction | null {
    if (at + 2 > words.length) return null;
    const formats = this.isa.cfFormats;
    const aluOpcode = readBits(words, at, formats[CfKind.Alu].opcode);
    const row =
      aluOpcode >= FIRST_ALU_CLAUSE_OPCODE
        ? this.aluCf[aluOpcode]
        : this.cf[readBits(words, at, formats[CfKind.Plain].opcode)];
    if (row === undefined) return null;
    const instruction = decodeFields(formats[row.kind], new CfInstruction(row.op), words, at, 2);
    if (instruction !== null && row.kind === CfKind.Rat && this.isa.rat[instruction.ratOp] === null) return null;
    return instruction;
  }

  fetch(words: Int32Array, at: number): FetchInstruction | null {
    if (at + 4 > words.length) return null;
    const formats = this.isa.fetchFormats;
    const row = this.isa.fetch.find((each) => each?.opcode === readBits(words, at, formats[each?.kind ?? 0].opcode));
    if (row === undefined || row === null) return null;
    const fetch = decodeFields(formats[row.kind], new FetchInstruction(row.op), words, at, 4);
    if (fetch !== null && row.op === FetchOp.GDS && this.isa.share[fetch.shareOp] === null) return null;
    return fetch;
  }

  /** The group at `words[start]` with its literals; null also if it does not end by `words[end]`. */
  group(words: Int32Array, start: number, end: number): AluGroup | null {
    const instructions: AluInstruction[] = [];
    let at = start;
    for (let last = false; !last; at += 2) {
      const instruction = at + 2 <= end ? this.alu(words, at) : null;
      if (instruction === null) return null;
      instructions.push(instruction);
      last = readBits(words, at, this.isa.aluFormats.op2.last) === 1;
    }
    const literalsEnd = at + 2 * literalSlots(instructions);
    if (literalsEnd > end) return null;
    const literals: number[] = [];
    for (; at < literalsEnd; at++) literals.push(words[at]);
    return new AluGroup(instructions, literals);
  }

  private alu(words: Int32Array, at: number): AluInstruction | null {
    const { op2, op3 } = this.isa.aluFormats;
    const opcode3 = readBits(words, at, op3.opcode);
    const row = opcode3 >= FIRST_OP3_OPCODE ? this.op3[opcode3] : this.op2[readBits(words, at, op2.opcode)];
    if (row === undefined) return null;
    const format = this.isa.aluFormatOf(row);
    const instruction = new AluInstruction(
      row.op,
      readBits(words, at, format.dstGpr),
      readBits(words, at, format.dstChannel),
      readBits(words, at, format.src0) | (readBits(words, at, format.abs0) * SourceBit.Absolute),
      readBits(words, at, format.src1) | (readBits(words, at, format.abs1) * SourceBit.Absolute),
      readBits(words, at, format.src2),
    );
    if (format === op2) instruction.write = readBits(words, at, format.write) === 1;
    instruction.dstRelative = readBits(words, at, format.dstRelative) === 1;
    instruction.clamp = readBits(words, at, format.clamp) === 1;
    instruction.updateExecMask = readBits(words, at, format.updateExecMask) === 1;
    instruction.updatePredicate = readBits(words, at, format.updatePredicate) === 1;
    instruction.fogMerge = readBits(words, at, format.fogMerge) === 1;
    instruction.outputModifier = readBits(words, at, format.outputModifier);
    instruction.indexMode = readBits(words, at, format.indexMode);
    instruction.bankSwizzle = readBits(words, at, format.bankSwizzle);
    const predicate = readBits(words, at, format.predicate);
    instruction.predicate = predicate;
    if (row.op === AluOp.LDS_IDX_OP) {
      instruction.ldsOp = readBits(words, at, format.ldsOp);
      if (this.isa.share[instruction.ldsOp] === null) return null;
      for (let bit = 0; bit < format.ldsOffset.length; bit++) {
        instruction.ldsOffset |= readBits(words, at, format.ldsOffset[bit]) << bit;
      }
    }
    const reserved =
      predicate === RESERVED_PREDICATE ||
      instruction.bankSwizzle >= BANK_SWIZZLES ||
      instruction.indexMode > IndexMode.GlobalArX;
    return reserved ? null : instruction;
  }
}

function decodeFields<T extends Record<NumericKey<T>, number>>(
  format: Format<T>,
  instruction: T,
  words: Int32Array,
  at: number,
  wordCount: number,
): T | null {
  const covered = [0, 0, 0, 0];
  const values: Record<NumericKey<T>, number> = instruction;
  covered[format.opcode.word] = format.opcode.mask << format.opcode.shift;
  for (const field of format.fields) {
    values[field.key] = readBits(words, at, field);
    covered[field.word] |= field.mask << field.shift;
    if (field.rest === null) continue;
    values[field.key] += readBits(words, at, field.rest) * (field.mask + 1);
    covered[field.rest.word] |= field.rest.mask << field.rest.shift;
  }
  for (let word = 0; word < wordCount; word++) if ((words[at + word] & ~covered[word]) !== 0) return null;
  return instruction;
}

const made: (Decoder | undefined)[] = [];

export function decoderFor(isa: TeraScaleIsa): Decoder {
  return (made[isa.generation] ??= new Decoder(isa));
}
