/** The layout of ELF's records, for both classes: ELF64 for amdgcn and ELF32 for r600, always little-endian. */
import { inputError } from "../support/diagnostics.ts";
import { getInt64, setInt64 } from "./bytes.ts";
import { NoSection } from "./object-file.ts";

export const ELF_MAGIC = 0x464c457f;
export const EM_AMDGPU = 224;
export const ET_REL = 1;
export const ET_DYN = 3;
export const FIRST_RESERVED_SECTION = 0xff00;

export function isElf(bytes: Uint8Array): boolean {
  return bytes[0] === 0x7f && bytes[1] === 0x45 && bytes[2] === 0x4c && bytes[3] === 0x46;
}

export function recordSizes(is64: boolean): { header: number; section: number; symbol: number; address: number } {
  return is64
    ? { header: 64, section: 64, symbol: 24, address: 8 }
    : { header: 52, section: 40, symbol: 16, address: 4 };
}

/** Signed or unsigned. In ELF64 it is as much as a number holds exactly. */
export function fitsAddress(value: number, is64: boolean): boolean {
  return is64 ? Number.isSafeInteger(value) : value >= -(2 ** 31) && value < 2 ** 32;
}

/** `st_shndx` of a symbol that is in no section. */
export function reservedSectionIndex(place: NoSection): number {
  switch (place) {
    case NoSection.Undefined:
      return 0;
    case NoSection.Absolute:
      return 0xfff1;
    case NoSection.Common:
      return 0xfff2;
    case NoSection.Lds:
      return 0xff00;
  }
}

export interface SectionHeader {
  nameOffset: number;
  type: number;
  flags: number;
  address: number;
  offset: number;
  size: number;
  link: number;
  info: number;
  align: number;
  entrySize: number;
}

/** Steps through a record. An "address" is a field whose width follows the file's class. */
export class Cursor {
  constructor(
    private readonly view: DataView,
    readonly is64: boolean,
    public at: number,
  ) {}

  byte(): number {
    return this.view.getUint8(this.at++);
  }

  half(): number {
    return this.view.getUint16((this.at += 2) - 2, true);
  }

  word(): number {
    return this.view.getUint32((this.at += 4) - 4, true);
  }

  address(): number {
    return this.is64 ? getInt64(this.view, (this.at += 8) - 8) : this.word();
  }

  putByte(value: number): void {
    this.view.setUint8(this.at++, value);
  }

  putHalf(value: number): void {
    this.view.setUint16((this.at += 2) - 2, value, true);
  }

  putWord(value: number): void {
    this.view.setUint32((this.at += 4) - 4, value, true);
  }

  putAddress(value: number): void {
    if (!fitsAddress(value, this.is64)) throw inputError(`the size or address ${value} is too large for this object`);
    if (this.is64) setInt64(this.view, (this.at += 8) - 8, value);
    else this.putWord(value);
  }

  sectionHeader(): SectionHeader {
    return {
      nameOffset: this.word(),
      type: this.word(),
      flags: this.address(),
      address: this.address(),
      offset: this.address(),
      size: this.address(),
      link: this.word(),
      info: this.word(),
      align: this.address(),
      entrySize: this.address(),
    };
  }

  putSectionHeader(header: SectionHeader): void {
    this.putWord(header.nameOffset);
    this.putWord(header.type);
    this.putAddress(header.flags);
    this.putAddress(header.address);
    this.putAddress(header.offset);
    this.putAddress(header.size);
    this.putWord(header.link);
    this.putWord(header.info);
    this.putAddress(header.align);
    this.putAddress(header.entrySize);
  }
}
