/** How an ELF header names a target, both ways. */
import { inputError } from "../support/diagnostics.ts";
import { allChips, Family, familyOf, findChip, unsupportedMachine } from "./chips.ts";
import { resolveTarget, type Setting, type Target } from "./target.ts";
import { Abi } from "./triple.ts";

export interface ElfIdentity {
  /** ELF64 for amdgcn, ELF32 for r600. */
  readonly is64: boolean;
  readonly osAbi: number;
  readonly abiVersion: number;
  readonly flags: number;
}

export const enum OsAbi {
  None = 0,
  Hsa = 64,
  Pal = 65,
  Mesa = 66,
}

/** From code object v4 on, a setting takes two bits, with these values. Before it, and outside HSA, it takes one. */
const SETTINGS: readonly Setting[] = ["unsupported", "any", "off", "on"];
const FIRST_GENERIC_VERSION = 1 << 24;

export function elfIdentity(target: Target): ElfIdentity {
  const { abi, chip, xnack, sramEcc } = target;
  if (target.family === Family.TeraScale) return { is64: false, osAbi: 0, abiVersion: 0, flags: chip.elfMachine };
  if (abi === Abi.Hsa) {
    const settings = (SETTINGS.indexOf(xnack) << 8) | (SETTINGS.indexOf(sramEcc) << 10);
    const flags = chip.elfMachine | settings | (chip.name.endsWith("-generic") ? FIRST_GENERIC_VERSION : 0);
    return { is64: true, osAbi: OsAbi.Hsa, abiVersion: target.codeObjectVersion - 2, flags };
  }
  const bit = (setting: Setting): number => Number(setting === "on" || setting === "any");
  const osAbi = abi === Abi.Mesa ? OsAbi.Mesa : abi === Abi.Pal ? OsAbi.Pal : OsAbi.None;
  return { is64: true, osAbi, abiVersion: 0, flags: chip.elfMachine | (bit(xnack) << 8) | (bit(sramEcc) << 9) };
}

/** The target that a header names. `cpu` stands in where it names no chip, and must agree where it does. */
export function targetOfElf({ is64, osAbi, abiVersion, flags }: ElfIdentity, cpu?: string): Target {
  const machine = flags & 0xff;
  const named = allChips().find((chip) => chip.elfMachine === machine);
  if (named === undefined && machine !== 0) throw unsupportedMachine(machine);
  const asked = cpu === undefined ? undefined : (findChip(cpu.split(":")[0]) ?? resolveTarget({ cpu }).chip);
  const chip = named ?? asked;
  if (chip === undefined) throw inputError("the object does not name its chip; give one with --cpu");
  if (asked !== undefined && asked !== chip) throw inputError(`the object is for ${chip.name}, not for ${cpu}`);
  if (is64 !== (familyOf(chip.generation) === Family.Gcn)) {
    throw inputError(`an ELF${is64 ? 64 : 32} file cannot hold code for ${chip.name}`);
  }
  if (!is64) return resolveTarget({ cpu: chip.name });

  const hsa = osAbi === OsAbi.Hsa;
  const system = hsa ? "amd-amdhsa" : osAbi === OsAbi.Mesa ? "mesa-mesa3d" : osAbi === OsAbi.Pal ? "amd-amdpal" : "-";
  const [xnack, sramEcc] = hsa
    ? [SETTINGS[(flags >> 8) & 3], SETTINGS[(flags >> 10) & 3]]
    : [flags & 0x100 ? "any" : "off", flags & 0x200 ? "any" : "off"];
  const feature = (name: string, setting: string): string =>
    setting === "on" ? `+${name}` : setting === "off" ? `-${name}` : "";
  return resolveTarget({
    cpu: chip.name,
    triple: `amdgcn-${system}`,
    features: `${feature("xnack", xnack)},${feature("sramecc", sramEcc)}`,
    codeObjectVersion: hsa ? abiVersion + 2 : undefined,
  });
}
