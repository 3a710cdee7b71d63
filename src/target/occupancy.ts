/** How registers and LDS limit the waves that a SIMD holds on GCN and RDNA, and how many registers a function may take. */
import { inputError } from "../support/diagnostics.ts";
import { Generation, isRdna } from "./chips.ts";
import type { Target } from "./target.ts";

export const MAX_VGPRS = 256;
const BARRIERS_PER_UNIT = 16;
const UNIT_LDS_BYTES = 65536;
/** What every program must declare on a chip with the SGPR initialisation bug. */
const INIT_BUG_SGPRS = 96;
/** The user and system SGPRs that a wave32 kernel must have on a chip with the user SGPR initialisation bug. */
const INIT_BUG_INPUT_SGPRS = 16;

export function maxWavesPerSimd({ generation }: Target): number {
  return generation >= Generation.Gfx10_3 ? 16 : generation === Generation.Gfx10 ? 20 : 10;
}

/** The SIMDs that a work-group spreads over. An RDNA compute unit has two, and in WGP mode a work-group has two units. */
function simdsPerGroup({ generation, wgpMode }: Target): number {
  return isRdna(generation) && !wgpMode ? 2 : 4;
}

/** The VGPRs of a SIMD, and the unit in which waves get them. A register of 64 lanes takes two of RDNA's. */
function vgprFile({ generation, features }: Target): [size: number, granule: number] {
  if (!isRdna(generation)) return [256, 4];
  const width = features.waveSize / 32;
  if (features.hasLargeVgprFile) return [1536 / width, 24 / width];
  return [1024 / width, (generation === Generation.Gfx10 ? 8 : 16) / width];
}

/**
 * The user SGPRs that a kernel declares when its inputs take `enabled`, and so the number of its first system SGPR.
 * `workGroupIds` counts the work-group ids that it asks for. The padding holds nothing.
 */
export function kernelUserSgprs({ features }: Target, enabled: number, workGroupIds: number): number {
  if (!features.userSgprInitBug || features.waveSize !== 32) return enabled;
  return Math.max(enabled, INIT_BUG_INPUT_SGPRS - workGroupIds);
}

export function usesXnack({ xnack }: Target): boolean {
  return xnack === "on" || xnack === "any";
}

/**
 * The SGPRs at the top of a wave's allocation that stand behind VCC, the XNACK mask and FLAT_SCRATCH. They are in that
 * order, so a later pair takes the earlier ones with it. RDNA keeps only VCC there.
 */
export function reservedSgprs(target: Target, usesVcc: boolean, usesFlatScratch: boolean): number {
  if (isRdna(target.generation)) return usesVcc ? 2 : 0;
  if (usesFlatScratch) return target.generation >= Generation.Gfx8 ? 6 : 4;
  return usesXnack(target) ? 4 : usesVcc ? 2 : 0;
}

/** How many SGPRs have a number in the instruction set. */
export function addressableSgprs(target: Target): number {
  return isRdna(target.generation) ? 106 : target.generation >= Generation.Gfx8 ? 102 : 104;
}

/** The most that a wave can be given, the reserved pairs included. */
export function maxTotalSgprs(target: Target): number {
  if (isRdna(target.generation)) return 108;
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

export function vgprsForWaves(target: Target, waves: number): number {
  const [file, granule] = vgprFile(target);
  return Math.min(Math.floor(file / waves / granule) * granule, MAX_VGPRS);
}

/** With the reserved pairs. Every RDNA wave has a full set. */
export function sgprsForWaves(target: Target, waves: number): number {
  if (isRdna(target.generation)) return maxTotalSgprs(target);
  const [file, granule] = target.generation >= Generation.Gfx8 ? [800, 16] : [512, 8];
  return Math.min(Math.floor(file / waves / granule) * granule, maxTotalSgprs(target));
}

/** Waves on each SIMD, for a count of VGPRs and a total of SGPRs. */
export function registerOccupancy(target: Target, vgprs: number, sgprs: number): number {
  let waves = maxWavesPerSimd(target);
  while (waves > 1 && (vgprs > vgprsForWaves(target, waves) || sgprs > sgprsForWaves(target, waves))) waves--;
  return waves;
}

/** Waves on the fullest SIMD, as far as LDS and the number of barriers allow. */
export function groupOccupancy(target: Target, workGroupSize: number, ldsBytes: number): number {
  const waves = Math.ceil(workGroupSize / target.features.waveSize);
  const simds = simdsPerGroup(target);
  const units = target.wgpMode ? 2 : 1;
  const groups = Math.min(
    Math.floor((maxWavesPerSimd(target) * simds) / waves),
    waves > 1 ? units * BARRIERS_PER_UNIT : Infinity,
    Math.floor((units * UNIT_LDS_BYTES) / ldsBytes),
  );
  return Math.max(1, Math.ceil((groups * waves) / simds));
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
  const needed = Math.ceil(maxWorkGroupSize / target.features.waveSize / simdsPerGroup(target));
  const mostWaves = maxWavesPerSimd(target);
  const [least, most] = (attributes.get("amdgpu-waves-per-eu") ?? "").split(",").map(Number);
  const minWaves = Math.max(1, needed, least <= mostWaves ? least : 0);
  const maxWaves = most >= minWaves ? Math.min(most, mostWaves) : mostWaves;
  const requested = (name: string): number => Math.max(MIN_REQUEST, Number(attributes.get(name)) || Infinity);
  const total = Math.min(sgprsForWaves(target, minWaves), requested("amdgpu-num-sgpr"));
  return {
    vgprs: Math.min(vgprsForWaves(target, minWaves), requested("amdgpu-num-vgpr")),
    sgprs: Math.min(addressableSgprs(target), total - reservedSgprs(target, true, usesFlatScratch)),
    minWaves,
    maxWaves,
  };
}
