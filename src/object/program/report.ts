/** What each function costs. The library returns this, and `--report` stores it. */
import { Family } from "../../target/chips.ts";
import { groupOccupancy, registerOccupancy, totalSgprs } from "../../target/occupancy.ts";
import { isEntryPoint, type ProgramFunction } from "../../target/program.ts";
import type { Target } from "../../target/target.ts";
import { descriptorSgprs } from "../descriptor.ts";
import { configOf, entryDescriptor } from "./setup.ts";

export interface FunctionReport {
  readonly name: string;
  readonly kind: "kernel" | "shader" | "function";
  /** Instructions only: no header and no padding. */
  readonly codeBytes: number;
  /** VGPRs, or GPRs on TeraScale. */
  readonly vectorRegisters: number;
  /** With VCC and the other reserved pairs. Zero on TeraScale. */
  readonly scalarRegisters: number;
  readonly vectorSpills: number;
  readonly scalarSpills: number;
  /** For each work-item. */
  readonly scratchBytes: number;
  /** The stack may grow beyond `scratchBytes`. */
  readonly dynamicStack: boolean;
  /** For each work-group, without what a launch adds. */
  readonly ldsBytes: number;
  /** Entries of TeraScale's control-flow stack. */
  readonly stackEntries: number;
  /** Waves on each SIMD. Null for what is not a GCN kernel or shader. */
  readonly occupancy: number | null;
  /** The values of hardware registers, by name. Empty for what is neither a kernel nor a shader. */
  readonly config: Readonly<Record<string, number>>;
}

/** Throws when the function needs more than the hardware has. */
export function reportFunction(fn: ProgramFunction, target: Target): FunctionReport {
  const { name, code, kernel, shader, resources } = fn;
  let { vectorRegisters, scalarRegisters, scratchBytes } = resources;
  let occupancy = null;
  if (target.family === Family.Gcn && isEntryPoint(fn)) {
    const descriptor = entryDescriptor(fn, target);
    vectorRegisters = descriptor.next_free_vgpr;
    scalarRegisters = descriptorSgprs(descriptor, target);
    scratchBytes = descriptor.private_segment_fixed_size;
    occupancy = Math.min(
      registerOccupancy(target, vectorRegisters, scalarRegisters),
      kernel === null ? Infinity : groupOccupancy(target, kernel.maxWorkGroupSize, resources.ldsBytes),
    );
  } else if (target.family === Family.Gcn) {
    scalarRegisters = totalSgprs(target, scalarRegisters, resources.usesVcc, resources.usesFlatScratch);
  }
  return {
    name,
    kind: kernel !== null ? "kernel" : shader !== null ? "shader" : "function",
    codeBytes: code.length,
    vectorRegisters,
    scalarRegisters,
    vectorSpills: resources.vectorSpills,
    scalarSpills: resources.scalarSpills,
    scratchBytes,
    dynamicStack: resources.dynamicStack,
    ldsBytes: resources.ldsBytes,
    stackEntries: resources.stackEntries,
    occupancy,
    config: isEntryPoint(fn) ? configOf(fn, target) : {},
  };
}
