/**
 * GCN's part of the disassembler. An instruction is printed only if its text has been parsed and encoded back to the
 * same words, and a record only if it encodes back to the same bytes; anything else is given as data.
 */
import { decode } from "../../isa/gcn/decode.ts";
import { encode, MAX_INSTRUCTION_WORDS } from "../../isa/gcn/encode.ts";
import { hasLiteral, type Instruction } from "../../isa/gcn/instruction.ts";
import { type InstructionSet, instructionSet } from "../../isa/gcn/instruction-set.ts";
import { Trait } from "../../isa/gcn/opcode.ts";
import { parseInstruction } from "../../isa/gcn/parse.ts";
import { printInstruction } from "../../isa/gcn/print.ts";
import { concatBytes, readString } from "../../object/bytes.ts";
import {
  decodeDescriptor,
  DESCRIPTOR_SIZE,
  encodeDescriptor,
  ENTRY_OFFSET,
  formatDescriptor,
} from "../../object/descriptor.ts";
import { formatMetadata } from "../../object/format-metadata.ts";
import { decodeKernelCode, encodeKernelCode, formatKernelCode, KERNEL_CODE_SIZE } from "../../object/kernel-code.ts";
import { encodeIsaNote, NOTE_SECTION, NoteType, readNotes } from "../../object/notes.ts";
import {
  findSymbol,
  type ObjectFile,
  type ObjectSymbol,
  RelocationType,
  type Section,
  SymbolType,
} from "../../object/object-file.ts";
import { readMetadata } from "../../object/read-metadata.ts";
import { SkerryError } from "../../support/diagnostics.ts";
import { ExpressionScanner } from "../../support/expression.ts";
import { StatementError } from "../../support/scanner.ts";
import { quoteSymbol } from "../../support/symbol-name.ts";
import { OsAbi } from "../../target/elf-identity.ts";
import { Abi, type Target, targetId } from "../../target/target.ts";
import type { RecordStatement, SectionView, Statement } from "../family.ts";
import { hexadecimal, referenceText } from "../section-view.ts";

const COMMENT_COLUMN = 60;

export function disassembleGcn(target: Target, view: SectionView, start: number, end: number): Statement[] {
  const set = instructionSet(target);
  const first = Math.min((start + 3) & ~3, end);
  const count = (end - first) >> 2;
  const words = new Int32Array(new Uint8Array(view.bytes.subarray(first, first + 4 * count)).buffer);
  const statements = view.data(start, first);
  for (let at = 0; at < count;) {
    const offset = first + 4 * at;
    const instruction = decode(set, words, at);
    const own = words.subarray(at, at + (instruction?.decodedWords ?? 1));
    const statement = instruction && instructionStatement(set, view, instruction, own, offset);
    if (statement) statements.push(statement);
    else statements.push(...view.data(offset, offset + 4 * own.length));
    at += own.length;
  }
  return statements.concat(view.data(first + 4 * count, end));
}

function instructionStatement(
  set: InstructionSet,
  view: SectionView,
  instruction: Instruction,
  words: Int32Array,
  offset: number,
): Statement | null {
  const size = 4 * words.length;
  const branches = (instruction.opcode.traits & Trait.Branch) !== 0;
  let symbolic: string | null | undefined;
  for (let at = 0; at < size; at += 4) {
    const reference = view.referenceAt(offset + at);
    if (reference === undefined) continue;
    if (branches && reference.type === RelocationType.Rel16)
      symbolic = referenceText({ ...reference, type: RelocationType.Rel32 }, true);
    else symbolic = at === size - 4 && hasLiteral(instruction) ? referenceText(reference, true) : null;
    if (symbolic === null) return null;
  }
  const text = printInstruction(set, instruction);
  if (!assemblesTo(set, text, words)) return null;
  const encoding = Array.from(words, (word) => hexadecimal(word, 8).slice(2)).join(" ");
  const print = (label: string | undefined = symbolic ?? undefined): string => {
    const line = label === undefined ? text : printInstruction(set, instruction, label);
    return `\t${line.padEnd(COMMENT_COLUMN)} ; ${hexadecimal(offset, 6).slice(2)}: ${encoding}\n`;
  };
  const target = branches && symbolic === undefined ? offset + 4 + 4 * instruction.immediate : undefined;
  return { offset, size, target, print };
}

const again = new Int32Array(MAX_INSTRUCTION_WORDS);

function assemblesTo(set: InstructionSet, text: string, words: Int32Array): boolean {
  try {
    const { instruction } = parseInstruction(set, new ExpressionScanner(text));
    return encode(set, instruction, again, 0) === words.length && words.every((word, i) => word === again[i]);
  } catch (error) {
    if (error instanceof StatementError) return false;
    throw error;
  }
}

export function gcnPreamble(target: Target): string {
  if (target.abi !== Abi.Hsa) return "";
  return `\t.amdgcn_target "${targetId(target)}"\n\t.amdhsa_code_object_version ${target.codeObjectVersion}\n`;
}

/** The kernel descriptor or the kernel header that starts at a symbol. */
export function gcnRecord(
  target: Target,
  object: ObjectFile,
  symbol: ObjectSymbol,
  view: SectionView,
  end: number,
): RecordStatement | null {
  const offset = symbol.value;
  if (symbol.type === SymbolType.HsaKernel && offset + KERNEL_CODE_SIZE <= end) {
    const bytes = view.bytes.subarray(offset, offset + KERNEL_CODE_SIZE);
    const code = decodeKernelCode(bytes);
    const faithful = encodesTo(() => encodeKernelCode(code), bytes);
    const print = (): string =>
      faithful
        ? formatKernelCode(code)
        : view
            .data(offset, offset + KERNEL_CODE_SIZE)
            .map((each) => each.print())
            .join("");
    return { offset, size: KERNEL_CODE_SIZE, definesSymbol: false, print };
  }
  const kernel = symbol.name.replace(/\.kd$/, "");
  if (target.abi !== Abi.Hsa || kernel === symbol.name || offset + DESCRIPTOR_SIZE > end) return null;
  const bytes = new Uint8Array(view.bytes.subarray(offset, offset + DESCRIPTOR_SIZE)).fill(
    0,
    ENTRY_OFFSET,
    ENTRY_OFFSET + 8,
  );
  const descriptor = decodeDescriptor(bytes, target);
  if (findSymbol(object, kernel) === undefined || !encodesTo(() => encodeDescriptor(descriptor, target), bytes))
    return null;
  return {
    offset,
    size: DESCRIPTOR_SIZE,
    definesSymbol: true,
    print: () => formatDescriptor(quoteSymbol(kernel), descriptor, target),
  };
}

function encodesTo(encodeRecord: () => Uint8Array, bytes: Uint8Array): boolean {
  try {
    const encoded = encodeRecord();
    return encoded.length === bytes.length && encoded.every((byte, i) => byte === bytes[i]);
  } catch (error) {
    if (error instanceof SkerryError) return false;
    throw error;
  }
}

/** The note section as directives; null if it has a note that is malformed, or that no directive gives. */
export function gcnNotes(section: Section, object: ObjectFile): string | null {
  if (section.name !== NOTE_SECTION) return null;
  try {
    return noteDirectives(section, { ...object, sections: [section] });
  } catch (error) {
    if (error instanceof SkerryError) return null;
    throw error;
  }
}

function noteDirectives(section: Section, alone: ObjectFile): string | null {
  const notes = readNotes(alone);
  if (notes.every(({ owner, type }) => owner === "AMDGPU" && type === NoteType.Metadata)) {
    return alone.osAbi === OsAbi.Hsa
      ? readMetadata(alone)
          .map((each) => formatMetadata(each))
          .join("")
      : null;
  }
  const ids = notes.map(({ contents }) => readString(contents, 0));
  const faithful =
    ids.every((id) => /^[\w:+-]+$/.test(id)) && encodesTo(() => concatBytes(ids.map(encodeIsaNote)), section.bytes);
  return faithful ? ids.map((id) => `\t.amd_amdgpu_isa "${id}"\n`).join("") : null;
}
