/**
 * An ELF file as plain data. Symbol, string and relocation tables are not sections here: the reader takes them apart
 * and the writer makes them. A symbol's value and a relocation's offset count from the start of their section, in a
 * shared object too.
 */
import type { ElfIdentity } from "../target/elf-identity.ts";

export interface ObjectFile extends ElfIdentity {
  /** Linked and loadable: sections have addresses, and only dynamic relocations are left. */
  readonly shared: boolean;
  readonly sections: Section[];
  readonly symbols: ObjectSymbol[];
}

export const enum SectionType {
  Progbits = 1,
  SymbolTable = 2,
  StringTable = 3,
  Rela = 4,
  Hash = 5,
  Dynamic = 6,
  Note = 7,
  Nobits = 8,
  Rel = 9,
  DynamicSymbols = 11,
  InitArray = 14,
  FiniArray = 15,
  Group = 17,
}

export const enum SectionFlag {
  Write = 0x1,
  Alloc = 0x2,
  Execute = 0x4,
  Merge = 0x10,
  Strings = 0x20,
  InfoLink = 0x40,
  Group = 0x200,
}

export interface Section {
  readonly name: string;
  /** A `SectionType`. */
  readonly type: number;
  /** A set of `SectionFlag`. */
  readonly flags: number;
  align: number;
  /** Zero unless the object is shared. */
  address: number;
  /** Empty for `Nobits`. */
  bytes: Uint8Array;
  /** The length of `bytes`, or of the zeros that `Nobits` stands for. */
  size: number;
  entrySize: number;
  readonly relocations: Relocation[];
}

export const enum SymbolType {
  None = 0,
  Object = 1,
  Function = 2,
  Section = 3,
  File = 4,
  /** A kernel whose code starts with an `amd_kernel_code_t`. */
  HsaKernel = 10,
}

export const enum Binding {
  Local = 0,
  Global = 1,
  Weak = 2,
}

export const enum Visibility {
  Default = 0,
  Internal = 1,
  Hidden = 2,
  Protected = 3,
}

/** What stands in `ObjectSymbol.section` for a symbol that is in no section. */
export const enum NoSection {
  Undefined = -1,
  Absolute = -2,
  /** Zeros for the linker to place. The value is the alignment. */
  Common = -3,
  /** Work-group memory for the linker to place. The value is the alignment. */
  Lds = -4,
}

export interface ObjectSymbol {
  /** A section's own symbol bears the section's name. */
  readonly name: string;
  /** An index into `sections`, or a `NoSection`. */
  readonly section: number;
  readonly value: number;
  readonly size: number;
  readonly type: SymbolType;
  readonly binding: Binding;
  readonly visibility: Visibility;
}

/** `R_AMDGPU_*`. */
export const enum RelocationType {
  None = 0,
  Abs32Lo = 1,
  Abs32Hi = 2,
  Abs64 = 3,
  Rel32 = 4,
  Rel64 = 5,
  Abs32 = 6,
  GotPcRel = 7,
  GotPcRel32Lo = 8,
  GotPcRel32Hi = 9,
  Rel32Lo = 10,
  Rel32Hi = 11,
  Relative64 = 13,
  Rel16 = 14,
}

export const NO_SYMBOL = -1;

export interface Relocation {
  readonly offset: number;
  readonly type: RelocationType;
  /** An index into `symbols`, or `NO_SYMBOL`. */
  readonly symbol: number;
  readonly addend: number;
}

export function makeSection(name: string, type: number, flags: number, align: number, bytes: Uint8Array): Section {
  return { name, type, flags, align, address: 0, bytes, size: bytes.length, entrySize: 0, relocations: [] };
}

export function findSection(object: ObjectFile, name: string): Section | undefined {
  return object.sections.find((section) => section.name === name);
}

/** A symbol that the object defines in one of its sections. */
export function findSymbol(object: ObjectFile, name: string): ObjectSymbol | undefined {
  return object.symbols.find((each) => each.name === name && each.section >= 0 && each.type !== SymbolType.Section);
}

/** How many bytes a relocation fills in. */
export function relocationWidth(type: RelocationType): number {
  if (type === RelocationType.Abs64 || type === RelocationType.Rel64 || type === RelocationType.Relative64) return 8;
  return type === RelocationType.None ? 0 : type === RelocationType.Rel16 ? 2 : 4;
}
