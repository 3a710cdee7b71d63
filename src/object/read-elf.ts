/**
 * Reads a relocatable or shared ELF file. Every offset, size and index is checked here, so that users of the result
 * can trust it. Section contents are views of the input, not copies. Linear in the size of the tables.
 */
import { inputError, type SkerryError } from "../support/diagnostics.ts";
import { MAX_ALIGNMENT, MAX_FILE_BYTES, tooLarge } from "../support/limits.ts";
import { getInt64, readString, viewOf } from "./bytes.ts";
import {
  Cursor,
  EM_AMDGPU,
  ET_DYN,
  ET_REL,
  isElf,
  recordSizes,
  reservedSectionIndex,
  type SectionHeader,
} from "./elf-format.ts";
import {
  NO_SYMBOL,
  NoSection,
  type ObjectFile,
  type ObjectSymbol,
  relocationWidth,
  type Section,
  SectionFlag,
  SectionType,
  SymbolType,
} from "./object-file.ts";

export function readElf(bytes: Uint8Array): ObjectFile {
  if (!isElf(bytes)) throw inputError("not an ELF file");
  if (bytes.length > MAX_FILE_BYTES) throw inputError(tooLarge("an object", bytes.length, MAX_FILE_BYTES, "bytes"));
  const is64 = bytes[4] === 2;
  const sizes = recordSizes(is64);
  if (bytes.length < sizes.header) throw malformed("the header is cut short");
  if (!is64 && bytes[4] !== 1) throw malformed(`unknown class ${bytes[4]}`);
  const cursor = new Cursor(viewOf(bytes), is64, 16);
  const fileType = cursor.half();
  const machine = cursor.half();
  if (bytes[5] !== 1 || machine !== EM_AMDGPU) throw inputError(`not an ELF file for an AMD GPU (machine ${machine})`);
  if (fileType !== ET_REL && fileType !== ET_DYN) {
    throw inputError(`an ELF file of type ${fileType} is neither a relocatable nor a shared object`);
  }
  cursor.at += 4 + 2 * sizes.address;
  const tableOffset = cursor.address();
  const flags = cursor.word();
  cursor.at += 6;
  const headerSize = cursor.half();
  const count = cursor.half();
  const namesIndex = cursor.half();
  if (count === 0) throw malformed("it has no section headers");
  if (headerSize !== sizes.section) throw malformed(`section headers of ${headerSize} bytes`);
  if (tableOffset < 0 || tableOffset + count * headerSize > bytes.length) {
    throw malformed("the section headers lie past the end of the file");
  }
  cursor.at = tableOffset;
  const headers = Array.from({ length: count }, () => cursor.sectionHeader());
  const shared = fileType === ET_DYN;
  const object = { is64, osAbi: bytes[7], abiVersion: bytes[8], flags, shared, sections: [], symbols: [] };
  new TableReader(bytes, headers, object).read(namesIndex);
  return object;
}

function malformed(cause: string): SkerryError {
  return inputError(`malformed ELF file: ${cause}`);
}

function isSize(value: number): boolean {
  return value >= 0 && Number.isSafeInteger(value);
}

/** Zero stands for one. */
function isAlignment(value: number): boolean {
  return value >= 0 && value <= MAX_ALIGNMENT && (value & (value - 1)) === 0;
}

const GNU_HASH = 0x6ffffff6;
const LLVM_ADDRSIG = 0x6fff4c03;

/** Whether a section holds contents, as opposed to a table that refers to sections or symbols by index. */
function isContent(type: number): boolean {
  switch (type) {
    case 0:
    case SectionType.SymbolTable:
    case SectionType.StringTable:
    case SectionType.Rela:
    case SectionType.Rel:
    case SectionType.Hash:
    case SectionType.Dynamic:
    case SectionType.DynamicSymbols:
    case SectionType.Group:
    case GNU_HASH:
    case LLVM_ADDRSIG:
      return false;
    default:
      return true;
  }
}

class TableReader {
  /** By the file's section index: the index in the result, or -1. */
  private readonly sectionIndex: number[] = [];
  /** By the file's index of a symbol table: where each of its symbols is in the result. */
  private readonly symbolIndex: (number[] | undefined)[] = [];

  constructor(
    private readonly bytes: Uint8Array,
    private readonly headers: readonly SectionHeader[],
    private readonly object: ObjectFile,
  ) {}

  read(namesIndex: number): void {
    const names = this.contents(namesIndex);
    this.headers.forEach((header, index) => this.readSection(header, index, names));
    const globals = new Map<string, number>();
    for (const type of [SectionType.SymbolTable, SectionType.DynamicSymbols]) {
      const index = this.headers.findIndex((header) => header.type === type);
      if (index >= 0) this.symbolIndex[index] = this.readSymbols(index, globals);
    }
    this.headers.forEach((header, index) => {
      if (header.type === SectionType.Rela || header.type === SectionType.Rel) this.readRelocations(index);
    });
  }

  private contents(index: number): Uint8Array {
    if (index >= this.headers.length) throw malformed(`there is no section ${index}`);
    const { type, offset, size } = this.headers[index];
    if (type === SectionType.Nobits) return new Uint8Array(0);
    if (offset < 0 || size < 0 || offset + size > this.bytes.length) {
      throw malformed(`section ${index} lies past the end of the file`);
    }
    return this.bytes.subarray(offset, offset + size);
  }

  private readSection(header: SectionHeader, index: number, names: Uint8Array): void {
    const { sections, shared } = this.object;
    this.sectionIndex[index] = isContent(header.type) ? sections.length : -1;
    if (!isContent(header.type)) return;
    if (!isSize(header.size) || !isSize(header.address)) throw malformed(`section ${index} is too large`);
    if (!isAlignment(header.align)) throw malformed(`section ${index} has an alignment of ${header.align}`);
    sections.push({
      name: readString(names, header.nameOffset),
      type: header.type,
      flags: header.flags & ~SectionFlag.Group,
      align: Math.max(1, header.align),
      address: shared ? header.address : 0,
      bytes: this.contents(index),
      size: header.size,
      entrySize: header.entrySize,
      relocations: [],
    });
  }

  /** The dynamic table repeats the global symbols of the full one; `globals` keeps each to one entry. */
  private readSymbols(index: number, globals: Map<string, number>): number[] {
    const { is64, sections, symbols } = this.object;
    const table = this.contents(index);
    const names = this.contents(this.headers[index].link);
    const entrySize = recordSizes(is64).symbol;
    const places = [NO_SYMBOL];
    for (const cursor = new Cursor(viewOf(table), is64, entrySize); cursor.at + entrySize <= table.length;) {
      let name = readString(names, cursor.word());
      let value = is64 ? 0 : cursor.word();
      let size = is64 ? 0 : cursor.word();
      const info = cursor.byte();
      const visibility = cursor.byte() & 3;
      const section = this.symbolSection(cursor.half(), name);
      if (is64) {
        value = cursor.address();
        size = cursor.address();
      }
      if (!isSize(size)) throw malformed(`the symbol '${name}' is too large`);
      if ((section === NoSection.Common || section === NoSection.Lds) && !isAlignment(value)) {
        throw malformed(`the symbol '${name}' has an alignment of ${value}`);
      }
      if (section >= 0) {
        value -= sections[section].address;
        if ((info & 15) === SymbolType.Section) name = sections[section].name;
      }
      const symbol: ObjectSymbol = { name, section, value, size, type: info & 15, binding: info >> 4, visibility };
      const known = info >> 4 === 0 ? undefined : globals.get(name);
      places.push(known ?? symbols.length);
      if (known !== undefined) continue;
      if (info >> 4 !== 0) globals.set(name, symbols.length);
      symbols.push(symbol);
    }
    return places;
  }

  private symbolSection(index: number, name: string): number {
    for (const place of [NoSection.Undefined, NoSection.Absolute, NoSection.Common, NoSection.Lds]) {
      if (index === reservedSectionIndex(place)) return place;
    }
    if (index >= this.headers.length) throw malformed(`the symbol '${name}' is in section ${index}, which is missing`);
    return this.sectionIndex[index] < 0 ? NoSection.Absolute : this.sectionIndex[index];
  }

  private readRelocations(index: number): void {
    const { is64, shared } = this.object;
    const header = this.headers[index];
    // A linker that was asked to keep the static relocations has applied them already.
    if (shared && (header.flags & SectionFlag.Alloc) === 0) return;
    const table = this.contents(index);
    const explicitAddend = header.type === SectionType.Rela;
    const entrySize = recordSizes(is64).address * (explicitAddend ? 3 : 2);
    const places = this.symbolIndex[header.link] ?? [NO_SYMBOL];
    for (const cursor = new Cursor(viewOf(table), is64, 0); cursor.at + entrySize <= table.length;) {
      const address = cursor.address();
      const info = cursor.word();
      const type = is64 ? info : info & 0xff;
      const symbol = is64 ? cursor.word() : info >>> 8;
      const stated = !explicitAddend ? 0 : is64 ? cursor.address() : cursor.word() | 0;
      if (symbol >= places.length) throw malformed(`a relocation names symbol ${symbol}, which is missing`);
      const section = shared ? this.sectionAt(address) : this.object.sections.at(this.patchedSection(header));
      const offset = address - (section?.address ?? 0);
      const width = relocationWidth(type);
      if (section === undefined || offset < 0 || offset + width > section.bytes.length) {
        throw malformed("a relocation lies outside its section");
      }
      const addend = explicitAddend ? stated : storedAddend(section.bytes, offset, width);
      section.relocations.push({ offset, type, symbol: places[symbol], addend });
    }
  }

  private patchedSection({ info }: SectionHeader): number {
    if (info >= this.headers.length || this.sectionIndex[info] < 0) throw malformed(`relocations for section ${info}`);
    return this.sectionIndex[info];
  }

  private sectionAt(address: number): Section | undefined {
    return this.object.sections.find(
      (each) => (each.flags & SectionFlag.Alloc) !== 0 && address >= each.address && address < each.address + each.size,
    );
  }
}

function storedAddend(bytes: Uint8Array, at: number, width: number): number {
  if (width === 8) return getInt64(viewOf(bytes), at);
  return width === 4 ? viewOf(bytes).getInt32(at, true) : 0;
}
