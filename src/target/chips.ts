/** Every chip that skerry knows: its names, its generation and what sets it apart from that generation. */
import { inputError, type SkerryError } from "../support/diagnostics.ts";
import { didYouMean } from "../support/suggest.ts";
import type { Features } from "./features.ts";

export const enum Family {
  TeraScale,
  /** GCN and RDNA, which share a back end. */
  Gcn,
}

/** In order of age, so that generations compare with `<`. */
export const enum Generation {
  R600,
  R700,
  /** With the VLIW5 chips of Northern Islands. */
  Evergreen,
  Cayman,
  Gfx6,
  Gfx7,
  Gfx8,
  Gfx9,
  /** RDNA 1, gfx10.1. */
  Gfx10,
  /** RDNA 2. */
  Gfx10_3,
  /** RDNA 3. */
  Gfx11,
  Gfx11_5,
  /** RDNA 4, gfx12.0. */
  Gfx12,
}

export interface Chip {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly generation: Generation;
  /** `EF_AMDGPU_MACH` in the ELF header. */
  readonly elfMachine: number;
  readonly features: Partial<Features>;
}

function chip(names: string, generation: Generation, elfMachine: number, features: Partial<Features> = {}): Chip {
  const [name, ...aliases] = names.split(" ");
  return { name, aliases, generation, elfMachine, features };
}

let table: readonly Chip[] | undefined;

export function allChips(): readonly Chip[] {
  return (table ??= [
    chip("r600", Generation.R600, 0x01),
    chip("r630 rv630 rv635", Generation.R600, 0x02, { waveSize: 32 }),
    chip("rs880 rs780 rv610 rv620", Generation.R600, 0x03, { waveSize: 16, hasVertexCache: false }),
    chip("rv670", Generation.R600, 0x04, { hasF64: true, shiftsByWholeCount: false }),
    chip("rv710", Generation.R700, 0x05, { waveSize: 32 }),
    chip("rv730", Generation.R700, 0x06, { waveSize: 32 }),
    chip("rv770 rv740", Generation.R700, 0x07, { hasF64: true }),
    chip("cedar palm", Generation.Evergreen, 0x08, { waveSize: 32, aluPushBug: true }),
    chip("cypress hemlock", Generation.Evergreen, 0x09, { hasF64: true, hasFma32: true }),
    chip("juniper", Generation.Evergreen, 0x0a),
    chip("redwood", Generation.Evergreen, 0x0b, { aluPushBug: true }),
    chip("sumo sumo2", Generation.Evergreen, 0x0c, { hasVertexCache: false, aluPushBug: true }),
    chip("barts", Generation.Evergreen, 0x0d, { aluPushBug: true }),
    chip("caicos", Generation.Evergreen, 0x0e, { hasVertexCache: false, aluPushBug: true }),
    chip("turks", Generation.Evergreen, 0x10, { aluPushBug: true }),
    chip("cayman aruba", Generation.Cayman, 0x0f, { hasF64: true, hasFma32: true }),
    chip("gfx600 tahiti", Generation.Gfx6, 0x20, { fastFma32: true }),
    chip("gfx601 pitcairn verde", Generation.Gfx6, 0x21),
    chip("gfx602 hainan oland", Generation.Gfx6, 0x3a),
    chip("gfx700 kaveri", Generation.Gfx7, 0x22),
    chip("gfx701 hawaii", Generation.Gfx7, 0x23, { fastFma32: true }),
    chip("gfx702", Generation.Gfx7, 0x24, { fastFma32: true, ldsBanks: 16 }),
    chip("gfx703 kabini mullins", Generation.Gfx7, 0x25, { ldsBanks: 16 }),
    chip("gfx704 bonaire", Generation.Gfx7, 0x26),
    chip("gfx705", Generation.Gfx7, 0x3b, { ldsBanks: 16 }),
    chip("gfx801 carrizo", Generation.Gfx8, 0x28, { fastFma32: true, supportsXnack: true }),
    chip("gfx802 iceland tonga", Generation.Gfx8, 0x29, { sgprInitBug: true }),
    chip("gfx803 fiji polaris10 polaris11", Generation.Gfx8, 0x2a),
    chip("gfx805 tongapro", Generation.Gfx8, 0x3c, { sgprInitBug: true }),
    chip("gfx810 stoney", Generation.Gfx8, 0x2b, { supportsXnack: true, packedD16: true, ldsBanks: 16 }),
    chip("gfx900", Generation.Gfx9, 0x2c, { hasMadMix: true }),
    chip("gfx902", Generation.Gfx9, 0x2d, { hasMadMix: true }),
    chip("gfx904", Generation.Gfx9, 0x2e, { hasFmaMix: true }),
    chip("gfx906", Generation.Gfx9, 0x2f, { hasFmaMix: true, hasFmac: true, hasDot: true, supportsSramEcc: true }),
    chip("gfx909", Generation.Gfx9, 0x31, { hasMadMix: true }),
    chip("gfx90c", Generation.Gfx9, 0x32, { hasMadMix: true }),
    chip("gfx9-generic", Generation.Gfx9, 0x51),
    chip("gfx1010", Generation.Gfx10, 0x33),
    chip("gfx1011", Generation.Gfx10, 0x34, { hasDot: true }),
    chip("gfx1012", Generation.Gfx10, 0x35, { hasDot: true }),
    chip("gfx1013", Generation.Gfx10, 0x42, { hasRayTracing: true }),
    chip("gfx10-1-generic", Generation.Gfx10, 0x52),
    chip("gfx1030", Generation.Gfx10_3, 0x36),
    chip("gfx1031", Generation.Gfx10_3, 0x37),
    chip("gfx1032", Generation.Gfx10_3, 0x38),
    chip("gfx1033", Generation.Gfx10_3, 0x39),
    chip("gfx1034", Generation.Gfx10_3, 0x3e),
    chip("gfx1035", Generation.Gfx10_3, 0x3d),
    chip("gfx1036", Generation.Gfx10_3, 0x45),
    chip("gfx10-3-generic", Generation.Gfx10_3, 0x53),
    chip("gfx1100", Generation.Gfx11, 0x41, { hasLargeVgprFile: true, userSgprInitBug: true }),
    chip("gfx1101", Generation.Gfx11, 0x46, { hasLargeVgprFile: true }),
    chip("gfx1102", Generation.Gfx11, 0x47, { userSgprInitBug: true }),
    chip("gfx1103", Generation.Gfx11, 0x44),
    chip("gfx11-generic", Generation.Gfx11, 0x54, { userSgprInitBug: true, exportPriorityBug: true }),
    chip("gfx1150", Generation.Gfx11_5, 0x43),
    chip("gfx1151", Generation.Gfx11_5, 0x4a, { hasLargeVgprFile: true }),
    chip("gfx1152", Generation.Gfx11_5, 0x55),
    chip("gfx1153", Generation.Gfx11_5, 0x58),
    chip("gfx1200", Generation.Gfx12, 0x48),
    chip("gfx1201", Generation.Gfx12, 0x4e),
    chip("gfx12-generic", Generation.Gfx12, 0x59),
  ]);
}

export function findChip(name: string): Chip | undefined {
  const wanted = name.toLowerCase();
  return allChips().find((each) => each.name === wanted || each.aliases.includes(wanted));
}

/** Why a name that `findChip` does not know is refused. */
export function unsupportedChip(name: string): SkerryError {
  const refuse = (kind: string): SkerryError => inputError(`${name} is ${kind}, which skerry does not support`);
  if (/^gfx(908|90a|94[012]|950|9-4-generic)$/i.test(name)) return refuse("a CDNA chip");
  if (/^gfx12(5[01]|-5-generic)$/i.test(name)) return refuse("a gfx1250-class chip");
  const names = allChips().flatMap((each) => [each.name, ...each.aliases]);
  return inputError(`unknown chip '${name}'${didYouMean(name, names) || "; 'skerry cpus' lists the supported ones"}`);
}

export function unsupportedMachine(elfMachine: number): SkerryError {
  const refused: Partial<Record<number, string>> = {
    0x30: "gfx908",
    0x3f: "gfx90a",
    0x49: "gfx1250",
    0x4c: "gfx942",
    0x4f: "gfx950",
    0x5a: "gfx1251",
    0x5f: "gfx9-4-generic",
  };
  const name = refused[elfMachine];
  if (name !== undefined) return unsupportedChip(name);
  return inputError(`the object is for a chip that skerry does not support (machine 0x${elfMachine.toString(16)})`);
}

export function isRdna(generation: Generation): boolean {
  return generation >= Generation.Gfx10;
}

export function familyOf(generation: Generation): Family {
  return generation < Generation.Gfx6 ? Family.TeraScale : Family.Gcn;
}
