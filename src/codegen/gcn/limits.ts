/** How many registers a function may take, given the size of its work-groups, and which it may set aside. */
import { Convention } from "../../ir/module.ts";
import { type RegisterLimits, registerLimits } from "../../target/occupancy.ts";
import { isPreserved } from "./calling-convention.ts";
import type { MachineFunction } from "./machine.ts";

/** The calling convention names this many of each bank, whatever an attribute asks. */
const REGISTERS_FOR_CALLS = 48;
/** Room to move results, and to hold spilled SGPRs in a VGPR that calls preserve. */
const BESIDE_RESULTS = 16;

export function limitsOf(fn: MachineFunction): RegisterLimits {
  const limits = registerLimits(fn.target, fn.maxWorkGroupSize, fn.source.attributes, fn.usesFlatScratch);
  if (!fn.isCallable && !fn.hasStackPointer) return limits;
  return {
    ...limits,
    vgprs: Math.max(limits.vgprs, REGISTERS_FOR_CALLS, fn.resultVgprs + BESIDE_RESULTS),
    sgprs: Math.max(limits.sgprs, REGISTERS_FOR_CALLS),
  };
}

/** With more its work-groups could not start. What is set aside may pass an attribute's limit, but not this. */
export function mostVgprs(fn: MachineFunction): number {
  return Math.max(limitsOf(fn).vgprs, registerLimits(fn.target, fn.maxWorkGroupSize, new Map(), false).vgprs);
}

/** The VGPR keeps its contents, in every lane, through the function's calls and inline assembly. */
export function canSetAside(fn: MachineFunction, code: number): boolean {
  return (
    !fn.namedByAssembly.has(code) && (fn.callees.size === 0 || isPreserved(Convention.C, code, fn.target.features))
  );
}
