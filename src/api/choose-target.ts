/** Settles the target from the options and from what the module says of itself. The options win. */
import type { Func, Module } from "../ir/module.ts";
import { type Diagnostic, diagnosticAt, inputError } from "../support/diagnostics.ts";
import { didYouMean } from "../support/suggest.ts";
import { Family, findChip } from "../target/chips.ts";
import { resolveTarget, type Target } from "../target/target.ts";
import { parseTriple } from "../target/triple.ts";
import type { TargetOptions } from "./options.ts";

const ID_SETTINGS = ["xnack", "sramecc"];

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
    features: `${moduleSettings(module)},${options.features ?? ""}`,
    codeObjectVersion: codeObjectVersion(module, options),
  });

  const other = module.functions.find((fn) => findChip(statedCpu(fn) ?? target.chip.name) !== target.chip);
  if (other !== undefined) {
    const message = `@${other.name} was made for ${statedCpu(other)}, but is compiled for ${cpu}`;
    warnings.push(diagnosticAt("warning", message, other.source, other.position));
  }
  for (const feature of target.switches.keys()) {
    const hint = ID_SETTINGS.includes(feature) ? "" : didYouMean(feature, ID_SETTINGS);
    if (hint !== "") warnings.push(diagnosticAt("warning", `the unknown feature '${feature}' is passed over${hint}`));
  }
  return target;
}

/** Of a function's features, only those of a target id are not decided by the chip. */
function moduleSettings({ functions }: Module): string {
  const lists = new Set(functions.map((fn) => fn.attributes.get("target-features") ?? ""));
  return [...lists].flatMap((list) => list.match(/[+-](xnack|sramecc)(?=,|$)/g) ?? []).join(",");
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
