/** Makes fewer and wider accesses of lowered code. */
import type { Func } from "../../ir/module.ts";
import type { Target } from "../../target/target.ts";
import { redirectAll } from "../edit.ts";
import { forwardMemory } from "./forward.ts";
import { mergeAccesses } from "./merge.ts";

export function combineAccesses(fn: Func, target: Target): void {
  const forwarded = forwardMemory(fn);
  if (mergeAccesses(fn, target) || forwarded) redirectAll(fn);
}
