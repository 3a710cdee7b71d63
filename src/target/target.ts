/** A chip, an ABI and the settings that go with them: all that the compiler, the assembler and the emulator aim at. */
import { inputError } from "../support/diagnostics.ts";
import { type Chip, Family, familyOf, findChip, Generation, isRdna, unsupportedChip } from "./chips.ts";
import { type Features, generationFeatures } from "./features.ts";
import { Abi, parseTriple } from "./triple.ts";

export { Abi };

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
  /** RDNA, unless `+cumode`: a work-group may spread over both compute units of a pair, whose L0 caches differ. */
  readonly wgpMode: boolean;
  /** The features that were switched on or off by name. */
  readonly switches: ReadonlyMap<string, boolean>;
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
  const [name, ...idSettings] = options.cpu.trim().split(":");
  const chip = findChip(name);
  if (chip === undefined) throw unsupportedChip(name);
  const family = familyOf(chip.generation);
  const features = { ...generationFeatures(chip.generation), ...chip.features };

  const triple = parseTriple(options.triple || usualTriple(chip.generation));
  if (triple.family !== family) {
    const [kind, architecture] = family === Family.Gcn ? ["GCN", "amdgcn"] : ["TeraScale", "r600"];
    throw inputError(`${name} is a ${kind} chip: its triple starts with '${architecture}', not '${options.triple}'`);
  }

  const codeObjectVersion = options.codeObjectVersion ?? 6;
  if (![4, 5, 6].includes(codeObjectVersion)) {
    throw inputError(`code object version ${codeObjectVersion} is not supported; 4, 5 and 6 are`);
  }
  if (chip.name.endsWith("-generic") && triple.abi === Abi.Hsa && codeObjectVersion < 6) {
    throw inputError(`${chip.name} needs code object version 6`);
  }

  const switches = readSwitches(options.features ?? "");
  for (const each of idSettings) {
    const [, feature, sign] = /^(xnack|sramecc)([+-])$/.exec(each.toLowerCase()) ?? [];
    if (feature === undefined) {
      throw inputError(`'${each}' is not a setting of a target id; those are xnack+, xnack-, sramecc+ and sramecc-`);
    }
    if (!(feature === "xnack" ? features.supportsXnack : features.supportsSramEcc)) {
      throw inputError(`${name} has no ${feature} setting`);
    }
    switches.set(feature, sign === "+");
  }
  if (isRdna(chip.generation)) {
    if (switches.get("wavefrontsize64") === true) features.waveSize = 64;
  } else if (family === Family.Gcn && switches.get("wavefrontsize32") === true) {
    throw inputError(`${name} has no wavefrontsize32: its waves have 64 lanes`);
  }
  // It decides what the hardware gives a kernel at its start, so it is not ours to choose.
  if (switches.get("architected-flat-scratch") === !features.hasArchitectedScratch) {
    throw inputError(
      `architected-flat-scratch cannot be switched ${features.hasArchitectedScratch ? "off" : "on"} for ${name}`,
    );
  }
  const setting = (supported: boolean, feature: string): Setting =>
    !supported ? "unsupported" : !switches.has(feature) ? "any" : switches.get(feature) ? "on" : "off";
  return {
    chip,
    family,
    generation: chip.generation,
    features,
    triple: triple.text,
    abi: triple.abi,
    codeObjectVersion,
    xnack: setting(features.supportsXnack, "xnack"),
    sramEcc: setting(features.supportsSramEcc, "sramecc"),
    wgpMode: isRdna(chip.generation) && switches.get("cumode") !== true,
    switches,
  };
}

/** The target of one RDNA kernel: an object's header does not give these two, but each descriptor does. */
export function withWaveMode(target: Target, waveSize: number, wgpMode: boolean): Target {
  if (waveSize === target.features.waveSize && wgpMode === target.wgpMode) return target;
  return { ...target, wgpMode, features: { ...target.features, waveSize } };
}

/** The last mention of a feature counts, and asking for one wave size withdraws the other. */
function readSwitches(list: string): Map<string, boolean> {
  const switches = new Map<string, boolean>();
  for (const each of list.split(",")) {
    const text = each.trim().toLowerCase();
    if (/^\+?wavefrontsize(32|64)$/.test(text)) switches.delete(`wavefrontsize${text.endsWith("32") ? 64 : 32}`);
    if (text !== "") switches.set(text.replace(/^[+-]/, ""), text[0] !== "-");
  }
  return switches;
}

export function usualTriple(generation: Generation): string {
  if (familyOf(generation) === Family.TeraScale) return "r600--";
  return generation === Generation.Gfx6 ? "amdgcn-mesa-mesa3d" : "amdgcn-amd-amdhsa";
}

/** As in `.amdgcn_target` and the metadata: `amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-`. Only HSA names the settings. */
export function targetId({ triple, abi, chip, sramEcc, xnack }: Target): string {
  // LLVM's assembler compares the text, and tells a part that is empty from one that is left out.
  const [architecture, vendor = "", system = "", environment = ""] = triple.split("-").map((part) => part || "unknown");
  const suffix = (name: string, setting: Setting): string =>
    abi !== Abi.Hsa ? "" : setting === "on" ? `:${name}+` : setting === "off" ? `:${name}-` : "";
  const cpu = chip.name + suffix("sramecc", sramEcc) + suffix("xnack", xnack);
  return `${architecture}-${vendor}-${system}-${environment}-${cpu}`;
}

/** The reverse of `targetId`. */
export function parseTargetId(id: string): { triple: string; cpu: string } {
  const parts = id.split("-");
  if (parts.length < 5) throw inputError(`'${id}' is not a target id such as 'amdgcn-amd-amdhsa--gfx900'`);
  return { triple: parseTriple(parts.slice(0, 4).join("-").replace(/-+$/, "")).text, cpu: parts.slice(4).join("-") };
}
