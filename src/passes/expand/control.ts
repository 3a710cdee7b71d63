/** The loops and conditions that expansions are written with. */
import type { Builder } from "../../ir/builder.ts";
import type { Value } from "../../ir/value.ts";

export interface Iteration {
  /** The variables' values for the next turn. */
  readonly next: Value[];
  readonly again: Value;
}

/** Emits `do { … } while (again)` over variables that start as `initial`, and gives their values after the last turn. */
export function emitLoop(builder: Builder, initial: Value[], turn: (variables: Value[]) => Iteration): Value[] {
  const loop = builder.fn.newBlock();
  const after = builder.fn.newBlock();
  builder.jump(loop);
  builder.block = loop;
  const variables = initial.map((value) => builder.phi(value.type, [value]));
  const { next, again } = turn(variables);
  variables.forEach((variable, i) => variable.args.push(next[i]));
  builder.branch(again, loop, after);
  builder.block = after;
  return next;
}

/** Emits `if (condition) { … } else { … }`. */
export function emitIf(builder: Builder, condition: Value, whenTrue: () => void, whenFalse?: () => void): void {
  const fn = builder.fn;
  const first = fn.newBlock();
  const after = fn.newBlock();
  const second = whenFalse === undefined ? after : fn.newBlock();
  builder.branch(condition, first, second);
  builder.block = first;
  whenTrue();
  builder.jump(after);
  if (whenFalse !== undefined) {
    builder.block = second;
    whenFalse();
    builder.jump(after);
  }
  builder.block = after;
}
