/** Where each part of a program goes. The object and the listing both follow this, so that their bytes are the same. */
import { inputError } from "../../support/diagnostics.ts";
import { Family, Generation, isRdna } from "../../target/chips.ts";
import { type Fixup, isEntryPoint, type ProgramData, type ProgramFunction } from "../../target/program.ts";
import { Abi, type Target } from "../../target/target.ts";
import { RelocationType } from "../object-file.ts";

/** `s_nop 0`, which fills the gaps in GCN code. */
export const CODE_PADDING = 0xbf800000;

/** `s_code_end`. */
export const CODE_END = 0xbf9f0000;
const PREFETCHED_LINES = 3;

/**
 * RDNA fetches up to three cache lines ahead, so where a runtime maps the code and nothing behind it, the last line is
 * filled with `CODE_END` and three more follow.
 */
export function codeEndPadding({ generation, abi }: Target): { align: number; bytes: number } | null {
  if (!isRdna(generation) || (abi !== Abi.Hsa && abi !== Abi.Pal)) return null;
  const line = generation >= Generation.Gfx11 ? 128 : 64;
  return { align: line, bytes: PREFETCHED_LINES * line };
}

/** The hardware takes a program's address in units of 256 bytes. */
export function functionAlign(fn: ProgramFunction, target: Target): number {
  return isEntryPoint(fn) || target.family === Family.TeraScale ? 256 : 4;
}

export function hasKernelCode({ kernel }: ProgramFunction, target: Target): boolean {
  return kernel !== null && target.abi === Abi.Mesa;
}

/**
 * HSA and PAL have records of their own in place of `.AMDGPU.config`. Elsewhere every function has a group, callable
 * ones too, since a loader finds a kernel's by counting.
 */
export function hasConfig(target: Target): boolean {
  return target.abi !== Abi.Hsa && target.abi !== Abi.Pal;
}

export function dataSection({ writable, bytes, fixups, section }: ProgramData, target: Target): string {
  if (section !== undefined) return section;
  // TeraScale fetches its constants from the buffer that holds the code.
  if (!writable && target.family === Family.TeraScale) return ".text";
  // The loader writes the addresses.
  if (fixups.length > 0) return ".data";
  return !writable ? ".rodata" : bytes === null ? ".bss" : ".data";
}

export const RELOCATION_TYPES: Readonly<Record<Fixup["kind"], RelocationType>> = {
  abs32: RelocationType.Abs32,
  abs64: RelocationType.Abs64,
  abs32_lo: RelocationType.Abs32Lo,
  abs32_hi: RelocationType.Abs32Hi,
  rel32_lo: RelocationType.Rel32Lo,
  rel32_hi: RelocationType.Rel32Hi,
  gotpcrel32_lo: RelocationType.GotPcRel32Lo,
  gotpcrel32_hi: RelocationType.GotPcRel32Hi,
};

export function fixupKindOf(type: RelocationType): Fixup["kind"] {
  const kind = (Object.keys(RELOCATION_TYPES) as Fixup["kind"][]).find((each) => RELOCATION_TYPES[each] === type);
  if (kind === undefined) throw inputError(`a relocation of type ${type} is not supported here`);
  return kind;
}
