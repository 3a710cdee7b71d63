/** Settles the target from the options and from what the module says of itself. The options win. */
import { type Func, Linkage, type Module } from "../ir/module.ts";
import { type Diagnostic, diagnosticAt, inputError } from "../support/diagnostics.ts";
import { didYouMean } from "../support/suggest.ts";
import { Family, findChip, isRdna } from "../target/chips.ts";
import { resolveTarget, type Target } from "../target/target.ts";
import { parseTriple } from "../target/triple.ts";
import type { TargetOptions } from "./options.ts";

const KNOWN_FEATURES = ["xnack", "sramecc", "cumode", "wavefrontsize32", "wavefrontsize64"];

/** Whether the options call for GCN's data layout; undefined leaves it to the module. */
export function widePointersFor({ cpu, triple }: TargetOptions): boolean | undefined {
  if (cpu !== undefined) return resolveTarget({ cpu, triple }).family === Family.Gcn;
  return triple === undefined ? undefined : parseTriple(triple).family === Family.Gcn;
}

function statedCpu(fn: Func): string | undefined {
  const cpu = fn.attributes.get("target-cpu");
  return fn.blocks.length === 0 || cpu === "" || cpu?.startsWith("generic") === true ? undefined : cpu;
}

/** The chip that the first kernel was made for, or else the first function. */
export function moduleCpu({ functions }: Module): string | undefined {
  const stating = functions.filter((fn) => statedCpu(fn) !== undefined);
  return (stating.find((fn) => fn.isKernel) ?? stating.at(0))?.attributes.get("target-cpu");
}

export function chooseTarget(module: Module, options: TargetOptions, warnings: Diagnostic[]): Target {
  const cpu = options.cpu ?? moduleCpu(module);
  if (cpu === undefined) throw inputError("the IR names no chip; give one with --cpu, as 'skerry cpus' lists them");
  const target = resolveTarget({
    cpu,
    triple: options.triple ?? module.triple,
    features: `${moduleSettings(module)},${waveSettings(module, cpu, options, warnings)},${options.features ?? ""}`,
    codeObjectVersion: codeObjectVersion(module, options),
  });

  const other = module.functions.find((fn) => findChip(statedCpu(fn) ?? target.chip.name) !== target.chip);
  if (other !== undefined) {
    const message = `@${other.name} was made for ${statedCpu(other)}, but is compiled for ${cpu}`;
    warnings.push(diagnosticAt("warning", message, other.source, other.position));
  }
  for (const feature of target.switches.keys()) {
    const hint = KNOWN_FEATURES.includes(feature) ? "" : didYouMean(feature, KNOWN_FEATURES);
    if (hint !== "") warnings.push(diagnosticAt("warning", `the unknown feature '${feature}' is passed over${hint}`));
  }
  return target;
}

/** The settings of a target id. But for these and RDNA's modes, a function's features are decided by the chip. */
function moduleSettings({ functions }: Module): string {
  const lists = new Set(functions.map((fn) => fn.attributes.get("target-features") ?? ""));
  return [...lists].flatMap((list) => list.match(/[+-](xnack|sramecc)(?=,|$)/g) ?? []).join(",");
}

function lastWaveSize(features: string | undefined): string | undefined {
  return features?.match(/\+wavefrontsize(32|64)(?=,|$)/g)?.at(-1);
}

export function askedWaveSize(features: string | undefined): number | undefined {
  const asked = lastWaveSize(features);
  return asked === undefined ? undefined : Number(asked.slice(-2));
}

/** A module has one wave size. It is in CU mode only if all that others can reach says so: WGP code is right in both. */
function waveSettings({ functions }: Module, cpu: string, options: TargetOptions, warnings: Diagnostic[]): string {
  const chip = findChip(cpu.trim().split(":")[0]);
  if (chip === undefined || !isRdna(chip.generation)) return "";
  const defined = functions.filter((fn) => fn.blocks.length > 0);
  const sizeOf = (fn: Func): string | undefined => lastWaveSize(fn.attributes.get("target-features"));
  const first = defined.find((fn) => sizeOf(fn) !== undefined);
  const asked = lastWaveSize(options.features);
  const size = asked ?? (first && sizeOf(first));
  const other = defined.find((fn) => (sizeOf(fn) ?? size) !== size);
  if (other !== undefined) {
    const made = `@${other.name} was made for ${sizeOf(other)}`;
    if (asked === undefined)
      throw other.error(`two wave sizes in one module are not supported: @${first?.name} has ${size}`);
    warnings.push(diagnosticAt("warning", `${made}, but is compiled for ${asked}`, other.source, other.position));
  }
  const visible = defined.filter((fn) => fn.isKernel || fn.linkage !== Linkage.Internal);
  const cuMode =
    visible.length > 0 && visible.every((fn) => /\+cumode(,|$)/.test(fn.attributes.get("target-features") ?? ""));
  return `${size ?? ""},${cuMode ? "+cumode" : ""}`;
}

/** The front end has built the version's layout of hidden arguments into the code, so no option can change it. */
function codeObjectVersion({ flags }: Module, options: TargetOptions): number | undefined {
  const flag = flags.get("amdhsa_code_object_version") ?? flags.get("amdgpu_code_object_version");
  const asked = options.codeObjectVersion;
  if (flag === undefined) return asked;
  const stated = flag / 100;
  if (asked !== undefined && asked >= 5 !== stated >= 5) {
    throw inputError(
      `the IR was made for code object version ${stated}, whose arguments differ from version ${asked}'s`,
    );
  }
  return asked ?? stated;
}
