/**
 * Links one relocatable object into a shared code object that a runtime can load. There are three segments: read-only
 * (with the dynamic tables), code, and writable. Every symbol binds within the object, so all that is left for the
 * loader is to add its base to the stored addresses. Linear.
 */
import { inputError } from "../support/diagnostics.ts";
import { alignUp } from "../support/numbers.ts";
import { encodeUtf8, packWords, setInt64, viewOf } from "./bytes.ts";
import { recordSizes } from "./elf-format.ts";
import { joinFunctionArrays } from "./function-arrays.ts";
import { assignGotSlots } from "./load.ts";
import {
  Binding,
  makeSection,
  NO_SYMBOL,
  NoSection,
  type ObjectFile,
  type ObjectSymbol,
  type Relocation,
  RelocationType,
  type Section,
  SectionFlag,
  SectionType,
  SymbolType,
  Visibility,
} from "./object-file.ts";
import { applyRelocation, usesGot } from "./relocate.ts";
import {
  encodeFile,
  encodeRelocations,
  encodeSymbols,
  outputSection,
  type Segment,
  SEGMENT_HEADER_SIZE,
  StringTable,
} from "./write-elf.ts";

const PAGE = 0x1000;
const SYMBOL_SIZE = 24;
const RELA_SIZE = 24;
const DYNAMIC_ENTRY_SIZE = 16;

const enum SegmentType {
  Load = 1,
  Dynamic = 2,
  Note = 4,
  Headers = 6,
}

const enum Access {
  None = 0,
  ReadOnly = 4,
  Code = 5,
  Writable = 6,
}

const enum DynamicTag {
  End = 0,
  Hash = 4,
  Strings = 5,
  Symbols = 6,
  Rela = 7,
  RelaSize = 8,
  RelaEntrySize = 9,
  StringsSize = 10,
  SymbolSize = 11,
}

export function linkSharedObject(object: ObjectFile): Uint8Array {
  if (!object.is64) throw inputError("only GCN code can be linked into a shared code object");
  const joined = joinFunctionArrays(object);
  refuseUnplacedSymbols(joined);
  return new Linker(joined).link();
}

function refuseUnplacedSymbols({ sections, symbols }: ObjectFile): void {
  const missing = new Set<string>();
  for (const { symbol } of sections.flatMap((section) => section.relocations)) {
    if (symbol === NO_SYMBOL) continue;
    const { name, section, binding } = symbols[symbol];
    if (section === NoSection.Undefined && binding !== Binding.Weak) missing.add(`'${name}'`);
    if (section === NoSection.Common || section === NoSection.Lds) {
      throw inputError(`the ${section === NoSection.Lds ? "LDS" : "common"} symbol '${name}' needs an outside linker`);
    }
  }
  if (missing.size > 0) throw inputError(`undefined symbol${missing.size > 1 ? "s" : ""} ${[...missing].join(", ")}`);
}

function accessOf({ flags }: Section): Access {
  if ((flags & SectionFlag.Alloc) === 0) return Access.None;
  return flags & SectionFlag.Execute ? Access.Code : flags & SectionFlag.Write ? Access.Writable : Access.ReadOnly;
}

/** The order of the file. Zeros that take no room in it must end their segment. */
function rank(section: Section): number {
  const access = accessOf(section);
  return 2 * (access === Access.None ? 7 : access) + Number(section.type === SectionType.Nobits);
}

function table(name: string, type: SectionType, flags: number, size: number, entrySize: number): Section {
  return { ...makeSection(name, type, flags, entrySize > 0 ? 8 : 1, new Uint8Array(size)), entrySize };
}

class Linker {
  /** Copies of the object's sections, by the object's indices. */
  private readonly contents: Section[];
  private readonly gotSlots: Map<number, number>;
  private readonly offsets = new Map<Section, number>();
  private readonly forLoader: Relocation[] = [];

  constructor(private readonly object: ObjectFile) {
    this.contents = object.sections.map((section) => ({ ...section, bytes: new Uint8Array(section.bytes) }));
    this.gotSlots = assignGotSlots(object);
  }

  link(): Uint8Array {
    const { object, contents } = this;
    const defined = object.symbols.filter(({ section, type }) => section >= 0 && type !== SymbolType.Section);
    const exported = defined.filter(
      ({ binding, visibility }) =>
        binding !== Binding.Local && (visibility === Visibility.Default || visibility === Visibility.Protected),
    );
    const writable = SectionFlag.Alloc | SectionFlag.Write;
    const dynamicNames = new StringTable();
    for (const { name } of exported) dynamicNames.add(name);
    const dynsym = table(
      ".dynsym",
      SectionType.DynamicSymbols,
      SectionFlag.Alloc,
      SYMBOL_SIZE * (exported.length + 1),
      SYMBOL_SIZE,
    );
    const hash = { ...makeSection(".hash", SectionType.Hash, SectionFlag.Alloc, 4, hashTable(exported)), entrySize: 4 };
    const dynstr = makeSection(".dynstr", SectionType.StringTable, SectionFlag.Alloc, 1, dynamicNames.toBytes());
    const rela = table(
      ".rela.dyn",
      SectionType.Rela,
      SectionFlag.Alloc,
      RELA_SIZE * this.countStoredAddresses(),
      RELA_SIZE,
    );
    const got = table(".got", SectionType.Progbits, writable, 8 * this.gotSlots.size, 8);
    const dynamicEntries = (): number[] =>
      [
        [DynamicTag.Symbols, dynsym.address, DynamicTag.SymbolSize, SYMBOL_SIZE],
        [DynamicTag.Strings, dynstr.address, DynamicTag.StringsSize, dynstr.size],
        [DynamicTag.Hash, hash.address],
        rela.size > 0 ? [DynamicTag.Rela, rela.address, DynamicTag.RelaSize, rela.size] : [],
        rela.size > 0 ? [DynamicTag.RelaEntrySize, RELA_SIZE] : [],
        [DynamicTag.End, 0],
      ].flat();
    const dynamic = table(".dynamic", SectionType.Dynamic, writable, 8 * dynamicEntries().length, DYNAMIC_ENTRY_SIZE);
    const tables = [dynsym, hash, dynstr, rela, dynamic, got].filter((section) => section.size > 0);
    const sections = [...tables, ...contents].sort((a, b) => rank(a) - rank(b));
    const segments = this.layOut(sections, dynamic);

    this.relocate(got);
    const inOutput = (symbol: ObjectSymbol): ObjectSymbol => ({
      ...symbol,
      section: sections.indexOf(contents[symbol.section]),
    });
    dynsym.bytes = encodeSymbols(true, exported.map(inOutput), sections, new StringTable()).bytes;
    rela.bytes = encodeRelocations(true, true, this.forLoader, new Int32Array(0));
    dynamicEntries().forEach((value, index) => setInt64(viewOf(dynamic.bytes), 8 * index, value));

    const names = new StringTable();
    const links = new Map([
      [dynsym, dynstr],
      [dynamic, dynstr],
      [hash, dynsym],
      [rela, dynsym],
    ]);
    const output = sections.map((section) => {
      const link = links.has(section) ? sections.indexOf(links.get(section)!) + 1 : 0;
      return { ...outputSection(section, names, link, section === dynsym ? 1 : 0), offset: this.offsets.get(section)! };
    });
    const end = Math.max(...output.map(({ offset, bytes }) => offset + bytes.length));
    const all = encodeSymbols(true, defined.map(inOutput), sections, names);
    const symtab = { ...table(".symtab", SectionType.SymbolTable, 0, 0, SYMBOL_SIZE), bytes: all.bytes };
    const symbols = { ...outputSection(symtab, names, output.length + 2, all.firstGlobal), offset: alignUp(end, 8) };
    const strings = outputSection(table(".strtab", SectionType.StringTable, 0, 0, 0), names);
    strings.bytes = names.toBytes();
    strings.size = strings.bytes.length;
    strings.offset = symbols.offset + symbols.size;
    return encodeFile(
      object,
      [...output, symbols, strings],
      output.length + 2,
      segments,
      strings.offset + strings.size,
    );
  }

  private movesWithImage(symbol: number): boolean {
    return symbol !== NO_SYMBOL && this.object.symbols[symbol].section >= 0;
  }

  private countStoredAddresses(): number {
    const inData = this.contents
      .flatMap((section) => (accessOf(section) === Access.None ? [] : section.relocations))
      .filter(({ type }) => type === RelocationType.Abs64)
      .map(({ symbol }) => symbol);
    return [...inData, ...this.gotSlots.keys()].filter((symbol) => this.movesWithImage(symbol)).length;
  }

  /** Each segment's addresses are a whole number of pages ahead of its offsets, so no page has two kinds of access. */
  private layOut(sections: readonly Section[], dynamic: Section): Segment[] {
    const loads = [Access.ReadOnly, Access.Code, Access.Writable]
      .map((access) => sections.filter((section) => accessOf(section) === access))
      .filter((members) => members.length > 0);
    const notes = sections.filter((section) => section.type === SectionType.Note && accessOf(section) !== Access.None);
    const headerSize = recordSizes(true).header;
    const headersSize = SEGMENT_HEADER_SIZE * (2 + loads.length + notes.length);
    const segment = (
      type: SegmentType,
      flags: Access,
      offset: number,
      address: number,
      size: number,
      align: number,
    ): Segment => ({ type, flags, offset, address, fileSize: size, memorySize: size, align });
    const segments = [segment(SegmentType.Headers, Access.ReadOnly, headerSize, headerSize, headersSize, 8)];

    let offset = headerSize + headersSize;
    let address = offset;
    for (const members of loads) {
      const first = members === loads[0];
      const align = Math.max(PAGE, ...members.map((section) => section.align));
      if (!first) offset = alignUp(offset, members[0].align);
      if (!first) address = alignUp(address, align) + (offset % align);
      const [startOffset, startAddress] = first ? [0, 0] : [offset, address];
      for (const section of members) {
        section.address = alignUp(address, section.align);
        address = section.address + section.size;
        const inFile = section.type !== SectionType.Nobits;
        this.offsets.set(section, inFile ? startOffset + section.address - startAddress : offset);
        if (inFile) offset = startOffset + address - startAddress;
      }
      const load = segment(
        SegmentType.Load,
        accessOf(members[0]),
        startOffset,
        startAddress,
        offset - startOffset,
        align,
      );
      segments.push({ ...load, memorySize: address - startAddress });
    }
    for (const section of sections.filter((each) => accessOf(each) === Access.None)) {
      this.offsets.set(section, (offset = alignUp(offset, section.align)));
      offset += section.bytes.length;
    }
    const covering = (type: SegmentType, section: Section): Segment =>
      segment(type, accessOf(section), this.offsets.get(section)!, section.address, section.size, section.align);
    return [
      ...segments,
      covering(SegmentType.Dynamic, dynamic),
      ...notes.map((note) => covering(SegmentType.Note, note)),
    ];
  }

  private addressOf(index: number): number {
    if (index === NO_SYMBOL) return 0;
    const { section, value } = this.object.symbols[index];
    return section >= 0 ? this.contents[section].address + value : value;
  }

  private relocate(got: Section): void {
    for (const [symbol, slot] of this.gotSlots) {
      got.relocations.push({ offset: 8 * slot, type: RelocationType.Abs64, symbol, addend: 0 });
    }
    for (const section of [got, ...this.contents]) {
      const view = viewOf(section.bytes);
      for (const { offset, type, symbol, addend } of section.relocations) {
        const place = section.address + offset;
        const value = addend + (usesGot(type) ? got.address + 8 * this.gotSlots.get(symbol)! : this.addressOf(symbol));
        const moves = this.movesWithImage(symbol) && accessOf(section) !== Access.None;
        if (
          moves &&
          (type === RelocationType.Abs32 || type === RelocationType.Abs32Lo || type === RelocationType.Abs32Hi)
        ) {
          throw inputError(
            `a shared code object cannot hold a 32-bit address of '${this.object.symbols[symbol].name}'`,
          );
        }
        if (moves && type === RelocationType.Abs64) {
          this.forLoader.push({ offset: place, type: RelocationType.Relative64, symbol: NO_SYMBOL, addend: value });
        }
        applyRelocation(view, offset, type, value, place);
      }
    }
  }
}

/** The System V table: the two counts, a bucket for each symbol, then the chains. */
function hashTable(symbols: readonly ObjectSymbol[]): Uint8Array {
  const count = symbols.length + 1;
  const buckets = new Array<number>(count).fill(0);
  const chains = new Array<number>(count).fill(0);
  symbols.forEach(({ name }, index) => {
    let hash = 0;
    for (const byte of encodeUtf8(name)) {
      hash = (hash << 4) + byte;
      hash = (hash ^ ((hash >>> 24) & 0xf0)) & 0x0fffffff;
    }
    chains[index + 1] = buckets[hash % count];
    buckets[hash % count] = index + 1;
  });
  return packWords([count, count].concat(buckets, chains));
}
