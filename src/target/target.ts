/** A chip, an ABI and the settings that go with them: all that the compiler, the assembler and the emulator aim at. */
import { inputError } from "../support/diagnostics.ts";
import { type Chip, Family, familyOf, findChip, Generation } from "./chips.ts";
import { type Features, generationFeatures } from "./features.ts";

/** The runtime whose conventions the code follows: the third part of the triple. */
export const enum Abi {
  None,
  Mesa,
  Hsa,
  Pal,
}

/** A target id's `+` or `-`. Code for "any" must run with the mode on and with it off. */
export type Setting = "unsupported" | "any" | "off" | "on";

export interface Target {
  readonly chip: Chip;
  readonly family: Family;
  readonly generation: Generation;
  readonly features: Features;
  readonly triple: string;
  readonly abi: Abi;
  readonly codeObjectVersion: number;
  readonly xnack: Setting;
  readonly sramEcc: Setting;
}

export interface TargetOptions {
  /** A chip's name, or a target id such as `gfx906:xnack-`. */
  readonly cpu: string;
  readonly triple?: string;
  /** As for llc's `-mattr`: `+a,-b`. */
  readonly features?: string;
  readonly codeObjectVersion?: number;
}

export function resolveTarget(options: TargetOptions): Target {
  const [name, ...idSettings] = options.cpu.split(":");
  const chip = findChip(name);
  if (chip === undefined) throw inputError(`unknown chip '${name}'; 'skerry cpus' lists the supported ones`);
  const features = { ...generationFeatures(chip.generation), ...chip.features };
  const switches = [
    ...idSettings.map((each) => each.slice(-1) + each.slice(0, -1)),
    ...(options.features ?? "").split(","),
  ];
  const setting = (supported: boolean, feature: string): Setting => {
    if (!supported) return "unsupported";
    const last = switches.findLast((each) => each.slice(1) === feature);
    return last === undefined ? "any" : last[0] === "+" ? "on" : "off";
  };
  const triple = options.triple ?? usualTriple(chip.generation);
  return {
    chip,
    family: familyOf(chip.generation),
    generation: chip.generation,
    features,
    triple,
    abi: abiOf(triple),
    codeObjectVersion: options.codeObjectVersion ?? 6,
    xnack: setting(features.supportsXnack, "xnack"),
    sramEcc: setting(features.supportsSramEcc, "sramecc"),
  };
}

function usualTriple(generation: Generation): string {
  if (familyOf(generation) === Family.TeraScale) return "r600--";
  return generation === Generation.Gfx6 ? "amdgcn-mesa-mesa3d" : "amdgcn-amd-amdhsa";
}

function abiOf(triple: string): Abi {
  const parts = triple.split("-");
  if (parts.includes("amdhsa")) return Abi.Hsa;
  if (parts.includes("amdpal")) return Abi.Pal;
  return parts.includes("mesa3d") ? Abi.Mesa : Abi.None;
}
