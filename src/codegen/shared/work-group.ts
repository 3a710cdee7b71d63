/** How large a function's work-groups may be. */
import type { Func } from "../../ir/module.ts";

const LARGEST_WORK_GROUP = 1024;

export function maxWorkGroupSize(fn: Func): number {
  const [, promised] = (fn.attributes.get("amdgpu-flat-work-group-size") ?? "").split(",").map(Number);
  return promised >= 1 && promised <= LARGEST_WORK_GROUP ? promised : LARGEST_WORK_GROUP;
}
