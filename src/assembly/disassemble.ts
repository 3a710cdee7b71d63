/**
 * An ELF file, or bare code, to text that assembles to the same contents. Each section is cut at its symbols; a piece
 * is code, padding or data; and labels go where branches and relocations point.
 */
import { viewOf } from "../object/bytes.ts";
import {
  Binding,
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
} from "../object/object-file.ts";
import { readElf } from "../object/read-elf.ts";
import { inputError } from "../support/diagnostics.ts";
import { quoteSymbol } from "../support/symbol-name.ts";
import { joinText } from "../support/text.ts";
import type { Target } from "../target/target.ts";
import { assemblyFamily } from "./families.ts";
import type { AssemblyFamily, RecordStatement, Reference, Statement } from "./family.ts";
import { targetOfObject } from "./gcn/wave-size.ts";
import { hexadecimal, ListedSection, textStatement } from "./section-view.ts";
import { FLAG_LETTERS, TYPE_NAMES } from "./sections.ts";

export interface DisassemblerOptions {
  /** The bytes are code alone, not an ELF file. */
  readonly raw?: boolean;
}

export function disassemble(bytes: Uint8Array, target: Target, options: DisassemblerOptions = {}): string {
  const family = assemblyFamily(target);
  if (options.raw !== true) {
    const object = readElf(bytes);
    // Data takes a quarter of the lines.
    requireListable(object.sections.reduce((sum, each) => sum + each.bytes.length / (isCode(each) ? 1 : 4), 0));
    return new ObjectListing(object, targetOfObject(target, object), family).print();
  }
  requireListable(bytes.length);
  const statements = family.disassembler(target, new ListedSection(bytes, [], 1), 0, bytes.length, false);
  return `\t.text\n${printStatements(statements, bytes.length, (offset) => `.L${offset.toString(16)}`, new Map())}`;
}

/** Of code. Every statement is held until the labels are known, and each word becomes a line. */
const MAX_LISTED_BYTES = 12_000_000;

function requireListable(bytes: number): void {
  if (bytes <= MAX_LISTED_BYTES) return;
  throw inputError(`too large to list: the limit is ${MAX_LISTED_BYTES} bytes of code, or four times as much data`);
}

function isCode({ flags }: Section): boolean {
  return (flags & SectionFlag.Execute) !== 0;
}

/** `before` has the text that precedes the statement at an offset. */
function printStatements(
  statements: readonly Statement[],
  size: number,
  labelAt: (offset: number) => string,
  before: Map<number, string>,
): string {
  const starts = new Set([...statements.map(({ offset }) => offset), size]);
  const targets = new Set(statements.map(({ target }) => target).filter((target) => starts.has(target ?? -1)));
  const heading = (offset: number): string =>
    (before.get(offset) ?? "") + (targets.has(offset) ? `${labelAt(offset)}:\n` : "");
  const lines = statements.map((statement) => {
    const { offset, target } = statement;
    return heading(offset) + statement.print(target !== undefined && targets.has(target) ? labelAt(target) : undefined);
  });
  return joinText(lines) + heading(size);
}

/** From here on, even a function's repeated word is listed as one directive. */
const LONG_RUN_BYTES = 4096;
const VISIBILITIES = ["", ".internal", ".hidden", ".protected"];

class ObjectListing {
  /** By section, in order of value. */
  private readonly placed: ObjectSymbol[][];
  /** Two local symbols can share a name in an object, but not in a listing. */
  private readonly names = new Map<ObjectSymbol, string>();
  /** The sections that have a symbol of their own. */
  private readonly labelled = new Set<number>();

  constructor(
    private readonly object: ObjectFile,
    private readonly target: Target,
    private readonly family: AssemblyFamily,
  ) {
    this.placed = object.sections.map(() => []);
    const taken = new Set<string>();
    const globalsFirst = object.symbols.toSorted((a, b) => b.binding - a.binding);
    for (const symbol of globalsFirst) {
      if (symbol.type === SymbolType.Section) this.labelled.add(symbol.section);
      if (symbol.type === SymbolType.Section || symbol.type === SymbolType.File || symbol.name === "") continue;
      let name = symbol.name;
      while (taken.has(name)) name += `.${taken.size}`;
      taken.add(name);
      this.names.set(symbol, quoteSymbol(name));
      if (symbol.section >= 0 && symbol.value >= 0 && symbol.value <= object.sections[symbol.section].size)
        this.placed[symbol.section].push(symbol);
    }
    for (const symbols of this.placed) symbols.sort((a, b) => a.value - b.value);
  }

  print(): string {
    const { object, family, target } = this;
    const unplaced = [...this.names.keys()]
      .filter(({ section }) => section < 0)
      .map((symbol) => this.printUnplaced(symbol));
    const sections = object.sections.map((section, index) => this.printSection(section, index));
    return joinText([family.preamble?.(target) ?? "", ...sections, unplaced.length > 0 ? "\n" : "", ...unplaced]);
  }

  private printSection(section: Section, index: number): string {
    const { name, type, flags, align, entrySize, size } = section;
    const typeName = Object.keys(TYPE_NAMES).find((each) => TYPE_NAMES[each] === type);
    if (typeName === undefined) return "";
    const notes = type === SectionType.Note ? this.family.notes?.(section, this.object) : null;
    if (typeof notes === "string") return `\n${notes}`;

    const letters = Object.keys(FLAG_LETTERS).filter((letter) => flags & FLAG_LETTERS[letter]);
    const merging = flags & SectionFlag.Merge ? `,${entrySize || 1}` : "";
    let text =
      name === ".text"
        ? "\n\t.text\n"
        : `\n\t.section ${quoteSymbol(name)},"${letters.join("")}",@${typeName}${merging}\n`;
    if (align > 1) text += `\t.p2align ${Math.log2(align)}\n`;
    if (this.labelled.has(index)) text += `${sectionLabel(index)}:\n`;
    const before = new Map<number, string>();
    const statements = this.statementsOf(section, this.placed[index], before);
    return text + printStatements(statements, size, (offset) => `.L${index}_${offset.toString(16)}`, before);
  }

  private statementsOf(section: Section, symbols: readonly ObjectSymbol[], before: Map<number, string>): Statement[] {
    const references = section.relocations.flatMap((relocation) => this.referenceOf(relocation));
    const view = new ListedSection(section.bytes, references, isCode(section) ? 1 : undefined);
    const cuts = [
      ...new Set([
        0,
        section.size,
        ...longRuns(section.bytes),
        ...symbols.flatMap(({ value, size }) => [value, value + size]),
      ]),
    ]
      .filter((cut) => cut <= section.size)
      .toSorted((a, b) => a - b);

    const pieces: Statement[][] = [];
    let next = 0;
    let owner: ObjectSymbol | undefined;
    for (const [i, start] of cuts.entries()) {
      const end = cuts[i + 1] ?? start;
      if (owner !== undefined && owner.size > 0 && start >= owner.value + owner.size) owner = undefined;
      let record: Statement | null = null;
      for (; next < symbols.length && symbols[next].value === start; next++) {
        const symbol = symbols[next];
        if (symbol.type !== SymbolType.None) owner = symbol;
        const found: RecordStatement | null | undefined =
          record === null && section.type !== SectionType.Nobits
            ? this.family.record?.(this.target, this.object, symbol, view, end)
            : null;
        record = found ?? record;
        if (found?.definesSymbol !== true)
          before.set(start, `${before.get(start) ?? ""}${this.printDefinition(symbol)}`);
      }
      const from = start + (record?.size ?? 0);
      if (record !== null) pieces.push([record]);
      if (from >= end) continue;
      pieces.push(this.piece(section, view, from, end, owner));
    }
    return pieces.flat();
  }

  /** `owner` is the function or the variable that it is part of. */
  private piece(section: Section, view: ListedSection, start: number, end: number, owner?: ObjectSymbol): Statement[] {
    if (section.type === SectionType.Nobits) return [textStatement(start, end - start, `.zero ${end - start}`)];
    const mayBePadding = (isCode(section) && owner === undefined) || end - start >= LONG_RUN_BYTES;
    const padding = mayBePadding ? this.padding(view, start, end, section.align) : null;
    if (padding !== null) return padding;
    if (!isCode(section) || owner?.type === SymbolType.Object) return view.data(start, end);
    const isFunction = owner?.type === SymbolType.Function && owner.value === start;
    return this.family.disassembler(this.target, view, start, end, isFunction);
  }

  /** One directive for a stretch that only repeats a word. */
  private padding(view: ListedSection, start: number, end: number, align: number): Statement[] | null {
    const size = end - start;
    if (size % 4 !== 0 || size < 8 || start % 4 !== 0 || view.referencesWithin(start, end).length > 0) return null;
    const { bytes } = view;
    for (let at = start + 4; at < end; at++) if (bytes[at] !== bytes[at - 4]) return null;
    const word = hexadecimal(viewOf(bytes).getUint32(start, true), 8);
    const text =
      size < align && end % align === 0 ? `.p2alignl ${Math.log2(align)}, ${word}` : `.fill ${size / 4}, 4, ${word}`;
    return [textStatement(start, size, text)];
  }

  private referenceOf(relocation: Relocation): Reference[] {
    if (relocation.type === RelocationType.Relative64) return this.referenceToAddress(relocation);
    if (relocation.symbol === NO_SYMBOL) return [];
    const { addend } = relocation;
    const symbol = this.object.symbols[relocation.symbol];
    const name = symbol.type === SymbolType.Section ? sectionLabel(symbol.section) : this.names.get(symbol);
    return name === undefined ? [] : [{ ...relocation, name, remainder: addend }];
  }

  /** A loadable object keeps only the address that a pointer to one of its own symbols has. */
  private referenceToAddress(relocation: Relocation): Reference[] {
    const { sections } = this.object;
    const index = sections.findLastIndex(
      ({ address, flags }) => flags & SectionFlag.Alloc && address <= relocation.addend,
    );
    const offset = relocation.addend - (sections[index]?.address ?? 0);
    const symbol = this.placed[index]?.findLast(({ value }) => value <= offset);
    const name = symbol && this.names.get(symbol);
    return symbol && name
      ? [{ ...relocation, type: RelocationType.Abs64, name, remainder: offset - symbol.value }]
      : [];
  }

  private printAttributes(symbol: ObjectSymbol): string {
    const name = this.names.get(symbol);
    const binding =
      symbol.binding === Binding.Local ? "" : `\t${symbol.binding === Binding.Weak ? ".weak" : ".globl"} ${name}\n`;
    return binding + (symbol.visibility === Visibility.Default ? "" : `\t${VISIBILITIES[symbol.visibility]} ${name}\n`);
  }

  private printDefinition(symbol: ObjectSymbol): string {
    const name = this.names.get(symbol);
    let text = this.printAttributes(symbol);
    if (symbol.type === SymbolType.HsaKernel) text += `\t.amdgpu_hsa_kernel ${name}\n`;
    else if (symbol.type === SymbolType.Function) text += `\t.type ${name},@function\n`;
    else if (symbol.type === SymbolType.Object) text += `\t.type ${name},@object\n`;
    if (symbol.size > 0) text += `\t.size ${name}, ${symbol.size}\n`;
    return `${text && "\n"}${text}${name}:\n`;
  }

  private printUnplaced(symbol: ObjectSymbol): string {
    const name = this.names.get(symbol);
    const text = this.printAttributes(symbol);
    if (symbol.section === NoSection.Absolute) return `${text}\t.set ${name}, ${BigInt(symbol.value)}\n`;
    if (symbol.section === NoSection.Undefined) return text;
    if (symbol.section === NoSection.Lds) return `${text}\t.amdgpu_lds ${name}, ${symbol.size}, ${symbol.value}\n`;
    return `${text}\t.comm ${name}, ${symbol.size}, ${Math.log2(symbol.value || 1)}\n`;
  }
}

/** Where the long stretches that only repeat a word start and end. */
function longRuns(bytes: Uint8Array): number[] {
  const view = viewOf(bytes);
  const edges: number[] = [];
  for (let start = 0, end = 0; end + 4 <= bytes.length; start = end) {
    while (end + 4 <= bytes.length && view.getInt32(end) === view.getInt32(start)) end += 4;
    if (end - start >= LONG_RUN_BYTES) edges.push(start, end);
  }
  return edges;
}

function sectionLabel(index: number): string {
  return `.Lsection${index}`;
}
