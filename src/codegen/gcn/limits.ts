/** How large a function's work-groups may be, and so how many registers it may take. */
import type { Func } from "../../ir/module.ts";
import { type RegisterLimits, registerLimits } from "../../target/occupancy.ts";
import type { MachineFunction } from "./machine.ts";

const LARGEST_WORK_GROUP = 1024;
/** The calling convention names this many of each bank, whatever an attribute asks. */
const REGISTERS_FOR_CALLS = 48;

export function maxWorkGroupSize(fn: Func): number {
  const [, promised] = (fn.attributes.get("amdgpu-flat-work-group-size") ?? "").split(",").map(Number);
  return promised >= 1 && promised <= LARGEST_WORK_GROUP ? promised : LARGEST_WORK_GROUP;
}

export function limitsOf(fn: MachineFunction): RegisterLimits {
  const limits = registerLimits(fn.target, maxWorkGroupSize(fn.source), fn.source.attributes, fn.usesFlatScratch);
  if (!fn.isCallable && !fn.hasStackPointer) return limits;
  return {
    ...limits,
    vgprs: Math.max(limits.vgprs, REGISTERS_FOR_CALLS),
    sgprs: Math.max(limits.sgprs, REGISTERS_FOR_CALLS),
  };
}
