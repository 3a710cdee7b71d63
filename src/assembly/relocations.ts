/** Turns the value of an expression into bytes or a relocation, by LLVM's rules, and the symbols into an object's. */
import { fitsAddress } from "../object/elf-format.ts";
import {
  Binding,
  NoSection,
  type ObjectSymbol,
  RelocationType,
  SectionFlag,
  SectionType,
  SymbolType,
  Visibility,
} from "../object/object-file.ts";
import { StatementError } from "../support/scanner.ts";
import type { SectionBuilder } from "./sections.ts";
import type { AssemblySymbol, SymbolTable, Value } from "./symbols.ts";

/** What follows `symbol@`. */
export const SPECIFIERS: Readonly<Record<string, RelocationType>> = {
  "abs32@lo": RelocationType.Abs32Lo,
  "abs32@hi": RelocationType.Abs32Hi,
  abs64: RelocationType.Abs64,
  "rel32@lo": RelocationType.Rel32Lo,
  "rel32@hi": RelocationType.Rel32Hi,
  rel64: RelocationType.Rel64,
  gotpcrel: RelocationType.GotPcRel,
  "gotpcrel32@lo": RelocationType.GotPcRel32Lo,
  "gotpcrel32@hi": RelocationType.GotPcRel32Hi,
};

export interface Field {
  readonly section: SectionBuilder;
  readonly offset: number;
  readonly width: number;
  /** A bare symbol stands for its distance from the field. */
  readonly relative: boolean;
  readonly at: number;
}

export function checkRange(value: bigint, width: number, at: number): bigint {
  if (BigInt.asIntN(8 * width, value) === value || BigInt.asUintN(8 * width, value) === value) return value;
  throw new StatementError(`${value} does not fit in ${8 * width} bits`, at);
}

/** Objects hold their sizes and addends as numbers. */
export function exactly(value: bigint, what: string, at: number): number {
  if (Number.isSafeInteger(Number(value))) return Number(value);
  throw new StatementError(`the ${what} ${value} has more than 53 bits`, at);
}

export class Linkage {
  private readonly indices = new Map<AssemblySymbol | SectionBuilder, number>();

  constructor(
    private readonly table: SymbolTable,
    private readonly sections: readonly SectionBuilder[],
  ) {}

  resolve(field: Field, value: Value): void {
    const { section, offset, width, at } = field;
    const { symbol, minus, specifier } = value;
    let { addend } = value;
    if (specifier !== "" && !Object.hasOwn(SPECIFIERS, specifier))
      throw new StatementError(`unknown relocation '@${specifier}'`, at);
    if (minus !== null) {
      if (minus.section !== section.index || symbol === null || specifier !== "") {
        throw new StatementError(
          minus.isDefined ? "no relocation can subtract this address" : `'${minus.name}' is not defined`,
          at,
        );
      }
      addend += BigInt(offset - minus.offset);
    }
    const relative = field.relative || minus !== null;
    let type = SPECIFIERS[specifier];
    if (symbol === null) {
      if (type === RelocationType.Abs32Lo) addend = BigInt.asUintN(32, addend);
      else if (type === RelocationType.Abs32Hi) addend >>= 32n;
      else if (type !== undefined && type !== RelocationType.Abs64)
        throw new StatementError(`@${specifier} needs an address`, at);
      return section.setInteger(offset, width, checkRange(addend, width, at));
    }
    if (relative && type === undefined && symbol.section === section.index && isLocal(symbol)) {
      return section.setInteger(offset, width, checkRange(addend + BigInt(symbol.offset - offset), width, at));
    }
    // The driver patches these two with the words of the scratch descriptor.
    if (/^SCRATCH_RSRC_DWORD[01]$/.test(symbol.name)) type ??= RelocationType.Abs32Lo;
    if (width === 8) type ??= relative ? RelocationType.Rel64 : RelocationType.Abs64;
    else type ??= relative ? RelocationType.Rel32 : RelocationType.Abs32;
    const needed = type === RelocationType.Abs64 || type === RelocationType.Rel64 ? 8 : 4;
    if (width < needed) throw new StatementError(`the address of '${symbol.name}' needs ${needed} bytes`, at);
    this.relocate(field, type, symbol, exactly(addend, "addend", at));
  }

  /** A local symbol is reached through its section, unless the linker must know which symbol is meant. */
  relocate({ section, offset, at }: Field, type: RelocationType, symbol: AssemblySymbol, addend: number): void {
    if (section.type === SectionType.Nobits) throw new StatementError(`${section.name} can hold only zeros`, at);
    if (!symbol.isDefined && symbol.temporary) throw new StatementError(`'${symbol.name}' is not defined`, at);
    const home = symbol.section >= 0 && isLocal(symbol) ? this.sections[symbol.section] : null;
    const throughTable = type >= RelocationType.GotPcRel && type <= RelocationType.GotPcRel32Hi;
    if (home === null || throughTable || (home.flags & SectionFlag.Merge && addend !== 0 && symbol.offset !== 0)) {
      section.relocations.push({ offset, type, symbol: this.indexOf(symbol), addend });
    } else section.relocations.push({ offset, type, symbol: this.indexOf(home), addend: addend + symbol.offset });
  }

  /** Every symbol that the object should have; relocations index this list. For use when all else is done. */
  symbols(is64: boolean): ObjectSymbol[] {
    for (const symbol of this.table.current.values()) if (belongsInObject(symbol, is64)) this.indexOf(symbol);
    return [...this.indices.keys()].map((each) => ("key" in each ? objectSymbol(each) : sectionSymbol(each)));
  }

  private indexOf(symbol: AssemblySymbol | SectionBuilder): number {
    const index = this.indices.get(symbol) ?? this.indices.size;
    this.indices.set(symbol, index);
    return index;
  }
}

function belongsInObject(symbol: AssemblySymbol, is64: boolean): boolean {
  if (!symbol.isDefined) return symbol.binding !== null && symbol.binding !== Binding.Local;
  if (symbol.temporary && isLocal(symbol)) return false;
  if (symbol.definition === null) return true;
  // A variable that stands for another object's symbol has no entry of its own.
  const { value } = symbol;
  // Nor has a local one whose value an entry cannot hold, such as a 64-bit mask.
  if (isLocal(symbol) && !fitsAddress(Number(value?.addend), is64)) return false;
  return value !== null && value.minus === null && (value.symbol === null || value.symbol.section >= 0);
}

function objectSymbol(symbol: AssemblySymbol): ObjectSymbol {
  const { name, visibility } = symbol;
  const home = symbol.value === null ? symbol : symbol.value.symbol;
  return {
    name,
    section: home?.section ?? NoSection.Absolute,
    value: (home?.offset ?? 0) + Number(symbol.value?.addend ?? 0),
    size: symbol.size || (home?.size ?? 0),
    type: symbol.type || (home?.type ?? SymbolType.None),
    binding: isLocal(symbol) ? Binding.Local : symbol.binding || Binding.Global,
    visibility,
  };
}

function sectionSymbol({ name, index: section }: SectionBuilder): ObjectSymbol {
  return {
    name,
    section,
    value: 0,
    size: 0,
    type: SymbolType.Section,
    binding: Binding.Local,
    visibility: Visibility.Default,
  };
}

function isLocal(symbol: AssemblySymbol): boolean {
  return symbol.isDefined && (symbol.binding ?? Binding.Local) === Binding.Local;
}
