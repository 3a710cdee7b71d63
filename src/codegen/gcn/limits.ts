/** How large a function's work-groups may be, and so how many registers it may take. */
import type { Func } from "../../ir/module.ts";
import { type RegisterLimits, registerLimits } from "../../target/occupancy.ts";
import type { MachineFunction } from "./machine.ts";

const LARGEST_WORK_GROUP = 1024;

export function maxWorkGroupSize(fn: Func): number {
  const [, promised] = (fn.attributes.get("amdgpu-flat-work-group-size") ?? "").split(",").map(Number);
  return promised >= 1 && promised <= LARGEST_WORK_GROUP ? promised : LARGEST_WORK_GROUP;
}

export function limitsOf(fn: MachineFunction): RegisterLimits {
  return registerLimits(fn.target, maxWorkGroupSize(fn.source), fn.source.attributes, fn.usesFlatScratch);
}
