/** Every chip that skerry knows: its names, its generation and what sets it apart from that generation. */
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
  ]);
}

export function findChip(name: string): Chip | undefined {
  const wanted = name.toLowerCase();
  return allChips().find((each) => each.name === wanted || each.aliases.includes(wanted));
}

export function familyOf(generation: Generation): Family {
  return generation < Generation.Gfx6 ? Family.TeraScale : Family.Gcn;
}
