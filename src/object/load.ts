/**
 * Lays an object out in memory, as a linker and a loader together would: its allocated sections in one image, then
 * common symbols and a GOT, with every relocation applied. A shared object keeps the addresses that it was linked for.
 */
import { inputError } from "../support/diagnostics.ts";
import { tooLarge } from "../support/limits.ts";
import { alignUp } from "../support/numbers.ts";
import { setInt64, viewOf } from "./bytes.ts";
import { joinFunctionArrays } from "./function-arrays.ts";
import {
  Binding,
  NO_SYMBOL,
  NoSection,
  type ObjectFile,
  type Relocation,
  RelocationType,
  SectionFlag,
} from "./object-file.ts";
import { applyRelocation, usesGot } from "./relocate.ts";

export interface LoadedImage {
  readonly base: number;
  /** A fresh copy, which the program may change. */
  readonly bytes: Uint8Array;
  /** The allocated sections, and those that the loader adds, in order of address. */
  readonly regions: readonly ImageRegion[];
  /** By section index; NaN for a section that is not allocated. */
  readonly sectionAddresses: readonly number[];
  /** By symbol index. An LDS symbol's is its offset in work-group memory. */
  readonly symbolAddresses: readonly number[];
  /** Where the LDS symbols end. */
  readonly ldsEnd: number;
}

export interface ImageRegion {
  readonly name: string;
  readonly address: number;
  readonly size: number;
  readonly writable: boolean;
  readonly executable: boolean;
}

export interface LoadOptions {
  /** The address to give an undefined symbol that a relocation names. Without this, such a symbol is an error. */
  readonly resolve?: (name: string) => number;
  /** Where the symbols of `.amdgpu_lds` start in work-group memory. */
  readonly ldsStart?: number;
}

const MAX_IMAGE_BYTES = 2 ** 30;

export function loadObject(given: ObjectFile, base: number, options: LoadOptions = {}): LoadedImage {
  const object = joinFunctionArrays(given);
  const regions: ImageRegion[] = [];
  let end = base;
  const place = (name: string, address: number, size: number, flags: number): number => {
    const writable = (flags & SectionFlag.Write) !== 0;
    if (size > 0) regions.push({ name, address, size, writable, executable: (flags & SectionFlag.Execute) !== 0 });
    end = Math.max(end, address + size);
    return address;
  };
  // So the layout is the same at every base.
  const next = (align: number): number => base + alignUp(end - base, align);
  const sectionAddresses = object.sections.map(({ name, flags, address, align, size }) => {
    if ((flags & SectionFlag.Alloc) === 0) return NaN;
    return place(name, object.shared ? base + address : next(align), size, flags);
  });

  let ldsEnd = options.ldsStart ?? 0;
  const symbolAddresses = object.symbols.map(({ name, section, value, size }) => {
    if (section >= 0) return sectionAddresses[section] + value;
    if (section === NoSection.Common) return place(name, next(value), size, SectionFlag.Write);
    if (section === NoSection.Lds) return (ldsEnd = alignUp(ldsEnd, value) + size) - size;
    return section === NoSection.Absolute ? value : NaN;
  });
  const addressOf = (index: number): number => {
    if (index === NO_SYMBOL) return 0;
    if (!Number.isNaN(symbolAddresses[index])) return symbolAddresses[index];
    const { name, binding } = object.symbols[index];
    if (binding === Binding.Weak) return 0;
    if (options.resolve === undefined) throw inputError(`undefined symbol '${name}'`);
    return (symbolAddresses[index] = options.resolve(name));
  };

  const gotSlots = assignGotSlots(object);
  const got = place(".got", gotSlots.size > 0 ? next(8) : end, 8 * gotSlots.size, 0);
  if (end - base > MAX_IMAGE_BYTES)
    throw inputError(tooLarge("a loaded program", end - base, MAX_IMAGE_BYTES, "bytes"));
  const bytes = new Uint8Array(end - base);
  const view = viewOf(bytes);
  for (const [symbol, slot] of gotSlots) setInt64(view, got - base + 8 * slot, addressOf(symbol));
  const originOf = ({ type, symbol }: Relocation): number => {
    if (type === RelocationType.Relative64) return base;
    return usesGot(type) ? got + 8 * gotSlots.get(symbol)! : addressOf(symbol);
  };
  object.sections.forEach((section, index) => {
    const start = sectionAddresses[index];
    if (Number.isNaN(start)) return;
    bytes.set(section.bytes, start - base);
    for (const relocation of section.relocations) {
      const field = start + relocation.offset;
      applyRelocation(view, field - base, relocation.type, originOf(relocation) + relocation.addend, field);
    }
  });
  regions.sort((a, b) => a.address - b.address);
  return { base, bytes, regions, sectionAddresses, symbolAddresses, ldsEnd };
}

/** A slot for each symbol that loaded code reaches through the GOT. */
export function assignGotSlots(object: ObjectFile): Map<number, number> {
  const slots = new Map<number, number>();
  for (const section of object.sections) {
    if ((section.flags & SectionFlag.Alloc) === 0) continue;
    for (const { type, symbol } of section.relocations) {
      if (usesGot(type) && !slots.has(symbol)) slots.set(symbol, slots.size);
    }
  }
  return slots;
}
