/**
 * Writes ELF. `writeElf` makes a relocatable object: the contents, then relocation, symbol and string tables, then
 * the section headers. The pieces are shared with the linker, which lays a file out differently. Linear.
 */
import { inputError } from "../support/diagnostics.ts";
import { MAX_FILE_BYTES, tooLarge } from "../support/limits.ts";
import { alignUp } from "../support/numbers.ts";
import { type ElfIdentity, OsAbi } from "../target/elf-identity.ts";
import { encodeUtf8, setInt64, viewOf } from "./bytes.ts";
import {
  Cursor,
  ELF_MAGIC,
  EM_AMDGPU,
  ET_DYN,
  ET_REL,
  FIRST_RESERVED_SECTION,
  fitsAddress,
  recordSizes,
  reservedSectionIndex,
  type SectionHeader,
} from "./elf-format.ts";
import {
  Binding,
  makeSection,
  NO_SYMBOL,
  type ObjectFile,
  type ObjectSymbol,
  type Relocation,
  relocationWidth,
  type Section,
  SectionFlag,
  SectionType,
  SymbolType,
} from "./object-file.ts";

/** A linker goes by a section's stated alignment, not by its place in the file. */
const MOST_FILE_PADDING = 4096;

export function writeElf(object: ObjectFile): Uint8Array {
  const { is64, sections } = object;
  const sizes = recordSizes(is64);
  const strings = new StringTable();
  const table = encodeSymbols(is64, object.symbols, sections, strings);
  const output = sections.map((section) => outputSection(section, strings));
  const symbolsIndex = sections.length + 1;
  const symbols = makeSection(".symtab", SectionType.SymbolTable, 0, sizes.address, table.bytes);
  symbols.entrySize = sizes.symbol;
  output.push(outputSection(symbols, strings, symbolsIndex + 1, table.firstGlobal));
  const names = outputSection(makeSection(".strtab", SectionType.StringTable, 0, 1, new Uint8Array(0)), strings);
  output.push(names);
  sections.forEach((section, index) => {
    if (section.relocations.length === 0) return;
    const explicit = object.osAbi === OsAbi.Hsa;
    if (!explicit) output[index].bytes = withAddends(section);
    const bytes = encodeRelocations(is64, explicit, section.relocations, table.places);
    const [prefix, type] = explicit ? [".rela", SectionType.Rela] : [".rel", SectionType.Rel];
    const relocations = makeSection(prefix + section.name, type, SectionFlag.InfoLink, sizes.address, bytes);
    relocations.entrySize = bytes.length / section.relocations.length;
    output.push(outputSection(relocations, strings, symbolsIndex, index + 1));
  });
  names.bytes = strings.toBytes();
  names.size = names.bytes.length;

  let end = sizes.header;
  for (const section of output) {
    section.offset = section.bytes.length > 0 ? alignUp(end, Math.min(section.align, MOST_FILE_PADDING)) : end;
    end = section.offset + section.bytes.length;
  }
  return encodeFile(object, output, symbolsIndex + 1, [], end);
}

/** Outside HSA, loaders expect each addend in the field that its relocation fills. */
function withAddends(section: Section): Uint8Array {
  const bytes = new Uint8Array(section.bytes);
  const view = viewOf(bytes);
  for (const { offset, type, addend } of section.relocations) {
    const width = relocationWidth(type);
    if (width === 8) setInt64(view, offset, addend);
    else if (width === 4 && fitsAddress(addend, false)) view.setInt32(offset, addend, true);
    else if (addend !== 0) throw inputError(`the addend ${addend} does not fit its field`);
  }
  return bytes;
}

export interface OutputSection extends SectionHeader {
  bytes: Uint8Array;
}

export function outputSection(section: Section, names: StringTable, link = 0, info = 0): OutputSection {
  const { type, flags, address, bytes, align, entrySize } = section;
  const size = type === SectionType.Nobits ? section.size : bytes.length;
  const nameOffset = names.add(section.name);
  return { nameOffset, type, flags, address, offset: 0, size, link, info, align, entrySize, bytes };
}

export class StringTable {
  private text = "\0";
  private size = 1;

  add(name: string): number {
    if (name === "") return 0;
    if (name.includes("\0")) throw inputError(`the name ${JSON.stringify(name)} has a zero byte in it`);
    const offset = this.size;
    this.text += `${name}\0`;
    this.size += 1 + (/[\u0080-\uffff]/.test(name) ? encodeUtf8(name).length : name.length);
    return offset;
  }

  toBytes(): Uint8Array {
    return encodeUtf8(this.text);
  }
}

export interface SymbolTable {
  readonly bytes: Uint8Array;
  readonly firstGlobal: number;
  /** Where each symbol went: ELF wants the local ones first. */
  readonly places: Int32Array;
}

/** In the file `sections` count from 1. */
export function encodeSymbols(
  is64: boolean,
  symbols: readonly ObjectSymbol[],
  sections: readonly Section[],
  names: StringTable,
): SymbolTable {
  const entrySize = recordSizes(is64).symbol;
  const bytes = new Uint8Array(entrySize * (symbols.length + 1));
  const cursor = new Cursor(viewOf(bytes), is64, 0);
  const places = new Int32Array(symbols.length);
  const firstGlobal = symbols.reduce((count, symbol) => count + (symbol.binding === Binding.Local ? 1 : 0), 1);
  for (let i = 0, nextLocal = 1, nextGlobal = firstGlobal; i < symbols.length; i++) {
    const { name, section, size, type, binding, visibility } = symbols[i];
    const value = symbols[i].value + (section >= 0 ? sections[section].address : 0);
    places[i] = binding === Binding.Local ? nextLocal++ : nextGlobal++;
    cursor.at = places[i] * entrySize;
    cursor.putWord(type === SymbolType.Section ? 0 : names.add(name));
    if (!is64) {
      cursor.putAddress(value);
      cursor.putAddress(size);
    }
    cursor.putByte((binding << 4) | type);
    cursor.putByte(visibility);
    cursor.putHalf(section >= 0 ? section + 1 : reservedSectionIndex(section));
    if (is64) {
      cursor.putAddress(value);
      cursor.putAddress(size);
    }
  }
  return { bytes, firstGlobal, places };
}

export function encodeRelocations(
  is64: boolean,
  explicitAddends: boolean,
  relocations: readonly Relocation[],
  places: Int32Array,
): Uint8Array {
  const bytes = new Uint8Array((explicitAddends ? 3 : 2) * recordSizes(is64).address * relocations.length);
  const cursor = new Cursor(viewOf(bytes), is64, 0);
  for (const { offset, type, symbol, addend } of relocations) {
    const place = symbol === NO_SYMBOL ? 0 : places[symbol];
    cursor.putAddress(offset);
    if (is64) {
      cursor.putWord(type);
      cursor.putWord(place);
    } else cursor.putAddress(place * 256 + type);
    if (explicitAddends) cursor.putAddress(addend);
  }
  return bytes;
}

export function allocateContents(size: number): Uint8Array {
  if (size > MAX_FILE_BYTES) throw inputError(tooLarge("an object", size, MAX_FILE_BYTES, "bytes"));
  return new Uint8Array(size);
}

export interface Segment {
  readonly type: number;
  readonly flags: number;
  readonly offset: number;
  readonly address: number;
  readonly fileSize: number;
  readonly memorySize: number;
  readonly align: number;
}

export const SEGMENT_HEADER_SIZE = 56;

/** Sections have their offsets, and end at `end`. A file with segments is a shared object, and is ELF64. */
export function encodeFile(
  identity: ElfIdentity,
  sections: readonly OutputSection[],
  namesIndex: number,
  segments: readonly Segment[],
  end: number,
): Uint8Array {
  if (sections.length + 1 >= FIRST_RESERVED_SECTION) {
    throw inputError(`${sections.length} sections are too many: the limit is ${FIRST_RESERVED_SECTION - 2}`);
  }
  const sizes = recordSizes(identity.is64);
  const tableOffset = alignUp(end, sizes.address);
  const bytes = allocateContents(tableOffset + sizes.section * (sections.length + 1));
  const cursor = new Cursor(viewOf(bytes), identity.is64, 0);
  const shared = segments.length > 0;
  cursor.putWord(ELF_MAGIC);
  bytes.set([identity.is64 ? 2 : 1, 1, 1, identity.osAbi, identity.abiVersion], 4);
  cursor.at = 16;
  cursor.putHalf(shared ? ET_DYN : ET_REL);
  cursor.putHalf(EM_AMDGPU);
  cursor.putWord(1);
  cursor.putAddress(0);
  cursor.putAddress(shared ? sizes.header : 0);
  cursor.putAddress(tableOffset);
  cursor.putWord(identity.flags);
  cursor.putHalf(sizes.header);
  cursor.putHalf(shared ? SEGMENT_HEADER_SIZE : 0);
  cursor.putHalf(segments.length);
  cursor.putHalf(sizes.section);
  cursor.putHalf(sections.length + 1);
  cursor.putHalf(namesIndex);
  for (const { type, flags, offset, address, fileSize, memorySize, align } of segments) {
    cursor.putWord(type);
    cursor.putWord(flags);
    for (const field of [offset, address, address, fileSize, memorySize, align]) cursor.putAddress(field);
  }
  cursor.at = tableOffset + sizes.section;
  for (const section of sections) {
    if (section.bytes.length > 0) bytes.set(section.bytes, section.offset);
    cursor.putSectionHeader(section);
  }
  return bytes;
}
