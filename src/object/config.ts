/**
 * `.AMDGPU.config`: pairs of words, a hardware register and its value, that the driver sets before it starts a program.
 * Each program has one group of pairs, in the order of their code, and a group begins with its resources register.
 */
import { Generation } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import { viewOf } from "./bytes.ts";
import type { Field } from "./fields.ts";
import { findSection, type ObjectFile } from "./object-file.ts";

export const CONFIG_SECTION = ".AMDGPU.config";

export const CONFIG_REGISTERS = {
  // Not hardware: counts that the driver reports.
  SPILLED_SGPRS: 0x4,
  SPILLED_VGPRS: 0x8,
  // GCN
  SPI_SHADER_PGM_RSRC1_PS: 0xb028,
  SPI_SHADER_PGM_RSRC2_PS: 0xb02c,
  SPI_SHADER_PGM_RSRC1_VS: 0xb128,
  SPI_SHADER_PGM_RSRC1_GS: 0xb228,
  SPI_SHADER_PGM_RSRC1_ES: 0xb328,
  SPI_SHADER_PGM_RSRC1_HS: 0xb428,
  SPI_SHADER_PGM_RSRC1_LS: 0xb528,
  COMPUTE_PGM_RSRC1: 0xb848,
  COMPUTE_PGM_RSRC2: 0xb84c,
  COMPUTE_TMPRING_SIZE: 0xb860,
  SPI_PS_INPUT_ENA: 0x286cc,
  SPI_PS_INPUT_ADDR: 0x286d0,
  SPI_TMPRING_SIZE: 0x286e8,
  // TeraScale
  DB_SHADER_CONTROL: 0x2880c,
  SQ_PGM_RESOURCES_PS: 0x28844,
  SQ_PGM_RESOURCES_PS_R600: 0x28850,
  SQ_PGM_RESOURCES_VS: 0x28860,
  SQ_PGM_RESOURCES_VS_R600: 0x28868,
  SQ_PGM_RESOURCES_GS: 0x28878,
  SQ_PGM_RESOURCES_LS: 0x288d4,
  SQ_LDS_ALLOC: 0x288e8,
  /** A work-item's scratch memory, in words. llc never writes these. */
  SQ_LSTMP_RING_ITEMSIZE: 0x28830,
  SQ_GSTMP_RING_ITEMSIZE: 0x2890c,
  SQ_VSTMP_RING_ITEMSIZE: 0x28910,
  SQ_PSTMP_RING_ITEMSIZE: 0x28914,
  SQ_VSTMP_RING_ITEMSIZE_R600: 0x288b8,
  SQ_PSTMP_RING_ITEMSIZE_R600: 0x288bc,
} as const;

export type ConfigRegister = keyof typeof CONFIG_REGISTERS;

/** One program's settings, in the order of the section. */
export type Config = Partial<Record<ConfigRegister, number>>;

/** Fields of single registers. Those of COMPUTE_PGM_RSRC1 and 2 are in the descriptor's table. */
export const CONFIG_FIELDS = {
  /** In `SQ_PGM_RESOURCES_*`. */
  NUM_GPRS: [0, 0, 8],
  STACK_SIZE: [0, 8, 8],
  /** In `DB_SHADER_CONTROL`. */
  KILL_ENABLE: [0, 6, 1],
  /** In `SPI_SHADER_PGM_RSRC2_PS`, in units of `pixelLdsGranule`. */
  EXTRA_LDS_SIZE: [0, 8, 8],
  /** In `*_TMPRING_SIZE`: a wave's scratch memory, in units of `scratchGranule`. Older chips have fewer bits. */
  WAVESIZE: [0, 12, 18],
} as const satisfies Record<string, Field>;

/** The largest of the units in which a wave is given scratch memory. */
export const SCRATCH_GRANULE = 1024;

export function scratchGranule({ generation }: Target): number {
  return generation >= Generation.Gfx11 ? 256 : SCRATCH_GRANULE;
}

export function maxWaveScratchBytes(target: Target): number {
  const bits = target.generation >= Generation.Gfx12 ? 18 : target.generation >= Generation.Gfx11 ? 15 : 13;
  return (2 ** bits - 1) * scratchGranule(target);
}

/** The unit, in bytes, of `LDS_SIZE` in COMPUTE_PGM_RSRC2, or of `SQ_LDS_ALLOC`. */
export function ldsGranule({ generation }: Target): number {
  return generation < Generation.Gfx6 ? 4 : generation === Generation.Gfx6 ? 256 : 512;
}

export function pixelLdsGranule(target: Target): number {
  return ldsGranule(target) * (target.generation >= Generation.Gfx11 ? 2 : 1);
}

export function configField(word: number, [, bit, width]: Field): number {
  return (word >>> bit) & (2 ** width - 1);
}

function configRegisterName(address: number): ConfigRegister | undefined {
  return (Object.keys(CONFIG_REGISTERS) as ConfigRegister[]).find((name) => CONFIG_REGISTERS[name] === address);
}

export function configWords(config: Config): number[] {
  return Object.entries(config).flatMap(([name, value]) => [CONFIG_REGISTERS[name as ConfigRegister], value]);
}

/** A group for each program. Registers that the table lacks are passed over. */
export function readConfigs(object: ObjectFile): Config[] {
  const view = viewOf(findSection(object, CONFIG_SECTION)?.bytes ?? new Uint8Array(0));
  const groups: Config[] = [];
  for (let at = 0; at + 8 <= view.byteLength; at += 8) {
    const name = configRegisterName(view.getUint32(at, true));
    if (name === undefined) continue;
    if (groups.length === 0 || /PGM_(RSRC1|RESOURCES)/.test(name)) groups.push({});
    groups[groups.length - 1][name] = view.getUint32(at + 4, true);
  }
  return groups;
}
