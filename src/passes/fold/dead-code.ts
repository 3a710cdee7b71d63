/**
 * Removes what no side effect depends on, by marking from the side effects and sweeping. Cycles of phis that only
 * feed each other are never marked. Linear time; works on both forms of the IR.
 */
import type { Func } from "../../ir/module.ts";
import { hasSideEffects, resolve, type Value } from "../../ir/value.ts";

/** Also follows the replacements of every operand that stays. */
export function removeDeadCode(fn: Func): void {
  const live = new Uint8Array(fn.valueCount);
  const pending: Value[] = [];
  for (const block of fn.blocks) {
    const body = block.body;
    for (let i = 0; i < body.length; i++) {
      if (!hasSideEffects(body[i]) || body[i].replacement !== null) continue;
      live[body[i].id] = 1;
      pending.push(body[i]);
    }
  }
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    const args = value.args;
    for (let i = 0; i < args.length; i++) {
      if (args[i].replacement !== null) args[i] = resolve(args[i]);
      if (live[args[i].id] !== 0) continue;
      live[args[i].id] = 1;
      pending.push(args[i]);
    }
  }
  for (const block of fn.blocks) {
    keepLive(block.phis, live);
    keepLive(block.body, live);
  }
}

function keepLive(values: Value[], live: Uint8Array): void {
  let kept = 0;
  for (let i = 0; i < values.length; i++) if (live[values[i].id] !== 0) values[kept++] = values[i];
  if (kept < values.length) values.length = kept;
}
