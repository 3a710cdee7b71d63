/** How large a function's work-groups may be. */
import { type Func, stageOf } from "../../ir/module.ts";

const LARGEST_WORK_GROUP = 1024;
const GRAPHICS_WORK_GROUP = 64;

export function maxWorkGroupSize(fn: Func): number {
  const [, promised] = (fn.attributes.get("amdgpu-flat-work-group-size") ?? "").split(",").map(Number);
  // A whole number that came as a double would change the shape of the object that keeps it, and undo all optimised code.
  if (promised >= 1 && promised <= LARGEST_WORK_GROUP) return promised | 0;
  return (stageOf(fn.signature.convention) ?? "cs") === "cs" ? LARGEST_WORK_GROUP : GRAPHICS_WORK_GROUP;
}
