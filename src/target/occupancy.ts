/** How registers and LDS limit the waves that a SIMD holds on GCN, and how many registers a function may take. */
import { inputError } from "../support/diagnostics.ts";
import { Generation } from "./chips.ts";
import type { Target } from "./target.ts";

export const MAX_WAVES_PER_SIMD = 10;
export const MAX_VGPRS = 256;
const VGPR_GRANULE = 4;
const SIMDS_PER_UNIT = 4;
const BARRIERS_PER_UNIT = 16;
const UNIT_LDS_BYTES = 65536;
/** What every program must declare on a chip with the SGPR initialisation bug. */
const INIT_BUG_SGPRS = 96;

export function usesXnack({ xnack }: Target): boolean {
  return xnack === "on" || xnack === "any";
}

/**
 * The SGPRs at the top of a wave's allocation that stand behind VCC, the XNACK mask and FLAT_SCRATCH. They are in that
 * order, so a later pair takes the earlier ones with it.
 */
export function reservedSgprs(target: Target, usesVcc: boolean, usesFlatScratch: boolean): number {
  if (usesFlatScratch) return target.generation >= Generation.Gfx8 ? 6 : 4;
  return usesXnack(target) ? 4 : usesVcc ? 2 : 0;
}

/** How many SGPRs have a number in the instruction set. */
export function addressableSgprs(target: Target): number {
  return target.generation >= Generation.Gfx8 ? 102 : 104;
}

/** The most that a wave can be given, the reserved pairs included. */
function maxTotalSgprs(target: Target): number {
  return target.features.sgprInitBug ? INIT_BUG_SGPRS : target.generation >= Generation.Gfx8 ? 112 : 104;
}

/** The count that a program declares when its code names `numbered` SGPRs. */
export function totalSgprs(target: Target, numbered: number, usesVcc: boolean, usesFlatScratch: boolean): number {
  const reserved = reservedSgprs(target, usesVcc, usesFlatScratch);
  const limit = Math.min(addressableSgprs(target), maxTotalSgprs(target) - reserved);
  if (numbered < 0 || numbered > limit) {
    throw inputError(`${numbered} SGPRs are out of range: beside ${reserved} reserved ones the limit is ${limit}`);
  }
  return target.features.sgprInitBug ? INIT_BUG_SGPRS : numbered + reserved;
}

export function vgprsForWaves(waves: number): number {
  return Math.floor(MAX_VGPRS / waves / VGPR_GRANULE) * VGPR_GRANULE;
}

/** With the reserved pairs. */
export function sgprsForWaves(target: Target, waves: number): number {
  const [file, granule] = target.generation >= Generation.Gfx8 ? [800, 16] : [512, 8];
  return Math.min(Math.floor(file / waves / granule) * granule, maxTotalSgprs(target));
}

/** Waves on each SIMD, for a count of VGPRs and a total of SGPRs. */
export function registerOccupancy(target: Target, vgprs: number, sgprs: number): number {
  let waves = MAX_WAVES_PER_SIMD;
  while (waves > 1 && (vgprs > vgprsForWaves(waves) || sgprs > sgprsForWaves(target, waves))) waves--;
  return waves;
}

/** Waves on the fullest SIMD, as far as LDS and the number of barriers allow. */
export function groupOccupancy(target: Target, workGroupSize: number, ldsBytes: number): number {
  const waves = Math.ceil(workGroupSize / target.features.waveSize);
  const groups = Math.min(
    Math.floor((MAX_WAVES_PER_SIMD * SIMDS_PER_UNIT) / waves),
    waves > 1 ? BARRIERS_PER_UNIT : Infinity,
    Math.floor(UNIT_LDS_BYTES / ldsBytes),
  );
  return Math.max(1, Math.ceil((groups * waves) / SIMDS_PER_UNIT));
}

export interface RegisterLimits {
  readonly vgprs: number;
  /** Those that code may name by number: VCC and the other reserved pairs are taken off already. */
  readonly sgprs: number;
  /** The waves that must fit on each SIMD. */
  readonly minWaves: number;
  /** Saving registers for more waves than this gains nothing. */
  readonly maxWaves: number;
}

/** Fewer than this leave no room to select and spill, so an attribute that asks for fewer gets this many. */
const MIN_REQUEST = 24;

/**
 * The most registers that let a whole work-group fit on a compute unit and obey the attributes "amdgpu-waves-per-eu",
 * "amdgpu-num-vgpr" and "amdgpu-num-sgpr".
 */
export function registerLimits(
  target: Target,
  maxWorkGroupSize: number,
  attributes: ReadonlyMap<string, string>,
  usesFlatScratch: boolean,
): RegisterLimits {
  const needed = Math.ceil(maxWorkGroupSize / target.features.waveSize / SIMDS_PER_UNIT);
  const [least, most] = (attributes.get("amdgpu-waves-per-eu") ?? "").split(",").map(Number);
  const minWaves = Math.max(1, needed, least <= MAX_WAVES_PER_SIMD ? least : 0);
  const maxWaves = most >= minWaves ? Math.min(most, MAX_WAVES_PER_SIMD) : MAX_WAVES_PER_SIMD;
  const requested = (name: string): number => Math.max(MIN_REQUEST, Number(attributes.get(name)) || Infinity);
  const total = Math.min(sgprsForWaves(target, minWaves), requested("amdgpu-num-sgpr"));
  return {
    vgprs: Math.min(vgprsForWaves(minWaves), requested("amdgpu-num-vgpr")),
    sgprs: Math.min(addressableSgprs(target), total - reservedSgprs(target, true, usesFlatScratch)),
    minWaves,
    maxWaves,
  };
}
