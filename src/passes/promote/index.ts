/**
 * Moves variables from the stack to registers: finds those whose address is needed for nothing but plain accesses, cuts
 * them into scalars, and builds SSA form for the scalars. A round is linear. Another follows while it can help, since a
 * variable may have held the address of a second, or an index into it.
 */
import type { Func } from "../../ir/module.ts";
import type { Target } from "../../target/target.ts";
import { removeDeadCode } from "../fold/index.ts";
import { staticAllocas } from "../frame.ts";
import { removeTrivialPhis } from "../simplify-cfg.ts";
import { SliceRewriter } from "./rewrite.ts";
import { sliceObjects } from "./slices.ts";
import { buildSsa } from "./ssa.ts";
import { StackUses } from "./uses.ts";

const MAX_ROUNDS = 8;

export function promoteAllocas(fn: Func, target: Target): void {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const allocas = staticAllocas(fn.blocks);
    if (allocas.length === 0) return;
    const uses = new StackUses(fn, allocas);
    const slicings = sliceObjects(fn, uses, target);
    if (slicings.size === 0) return;
    new SliceRewriter(fn, uses, slicings).run();
    buildSsa(
      fn,
      [...slicings.values()].flatMap(({ slices }) => slices.map((slice) => slice.variable)),
    );
    removeTrivialPhis(fn);
    removeDeadCode(fn);
  }
}
