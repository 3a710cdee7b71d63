/**
 * Removes what no side effect depends on. One backward sweep marks nearly all that is live, since uses follow their
 * definitions; what it has passed by the time a use is found, as round a loop, is marked from a work list. Cycles of phis
 * that only feed each other are never marked. Linear time, in any order of blocks, on both forms of the IR.
 */
import { emptyList, truncate } from "../../ir/lists.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { hasSideEffects, resolve, type Value } from "../../ir/value.ts";
import { byteTable } from "../../support/tables.ts";

const enum Mark {
  Unseen,
  Live,
  /** It had no use when the sweep came by. */
  Passed,
}

/** Also follows the replacements of every operand that stays. */
export function removeDeadCode(fn: Func): void {
  const marks = byteTable(fn.valueCount);
  const late = emptyList<Value>();
  const doubtful = emptyList<Value[]>();
  for (let b = fn.blocks.length - 1; b >= 0; b--) {
    const { phis, body } = fn.blocks[b];
    if (!markBackward(body, marks, late)) doubtful.push(body);
    if (phis.length > 0 && !markBackward(phis, marks, late)) doubtful.push(phis);
  }
  while (late.length > 0) markOperands(late.pop()!.args, marks, late);
  for (let i = 0; i < doubtful.length; i++) keepLive(doubtful[i], marks);
}

/** Says whether all are live. */
function markBackward(values: readonly Value[], marks: Uint8Array, late: Value[]): boolean {
  let allLive = true;
  for (let i = values.length - 1; i >= 0; i--) {
    const value = values[i];
    const mark: Mark = marks[value.id];
    if (mark === Mark.Live || (value.op >= Op.Load && hasSideEffects(value) && value.replacement === null)) {
      marks[value.id] = Mark.Live;
      markOperands(value.args, marks, late);
    } else {
      marks[value.id] = Mark.Passed;
      allLive = false;
    }
  }
  return allLive;
}

function markOperands(args: Value[], marks: Uint8Array, late: Value[]): void {
  for (let i = 0; i < args.length; i++) {
    let arg = args[i];
    if (arg.replacement !== null) arg = args[i] = resolve(arg);
    const mark: Mark = marks[arg.id];
    if (mark === Mark.Passed) late.push(arg);
    marks[arg.id] = Mark.Live;
  }
}

function keepLive(values: Value[], marks: Uint8Array): void {
  let kept = 0;
  for (let i = 0; i < values.length; i++) {
    const mark: Mark = marks[values[i].id];
    if (mark === Mark.Live) values[kept++] = values[i];
  }
  truncate(values, kept);
}
