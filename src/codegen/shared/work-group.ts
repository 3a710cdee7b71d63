/** How large a function's work-groups may be. */
import { type Func, stageOf } from "../../ir/module.ts";

const LARGEST_WORK_GROUP = 1024;
const GRAPHICS_WORK_GROUP = 64;

export function maxWorkGroupSize(fn: Func): number {
  const [, promised] = (fn.attributes.get("amdgpu-flat-work-group-size") ?? "").split(",").map(Number);
  if (promised >= 1 && promised <= LARGEST_WORK_GROUP) return promised;
  return (stageOf(fn.signature.convention) ?? "cs") === "cs" ? LARGEST_WORK_GROUP : GRAPHICS_WORK_GROUP;
}
