/** How many registers a function may take, given the size of its work-groups. */
import { type RegisterLimits, registerLimits } from "../../target/occupancy.ts";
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
