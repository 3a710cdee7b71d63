/**
 * The loops of a reducible graph in reverse postorder, before it has the fixed shape. Inner loops are found first, by
 * walking back from their latches, and a union-find structure then lets the outer walks step over each in one move.
 */
import type { Func } from "../../ir/module.ts";
import { int32Table } from "../../support/tables.ts";

export const NO_LOOP = -1;

/** A loop is named by the index of its header. */
export class LoopNest {
  /** By block: the innermost loop that holds it. */
  readonly loopOf: Int32Array;
  /** By loop: the one around it. */
  readonly outer: Int32Array;

  constructor(fn: Func) {
    const count = fn.blocks.length;
    const loopOf = (this.loopOf = int32Table(count).fill(NO_LOOP));
    const outer = (this.outer = int32Table(count).fill(NO_LOOP));
    const mergedInto = int32Table(count).fill(NO_LOOP);
    const pending: number[] = [];
    for (let header = count - 1; header > 0; header--) {
      const preds = fn.blocks[header].preds;
      for (let i = 0; i < preds.length; i++) if (preds[i].index >= header) pending.push(preds[i].index);
      if (pending.length > 0) loopOf[header] = header;
      while (pending.length > 0) {
        const member = representative(mergedInto, pending.pop()!);
        if (member === header) continue;
        mergedInto[member] = header;
        if (loopOf[member] === member) outer[member] = header;
        else loopOf[member] = header;
        const before = fn.blocks[member].preds;
        for (let i = 0; i < before.length; i++) if (before[i].index < member) pending.push(before[i].index);
      }
    }
  }

  /** The outermost loop that holds `from` but not `to`, where every loop around `to` is around `from` as well. */
  outermostLeft(from: number, to: number): number {
    let left = NO_LOOP;
    const stop = this.loopOf[to] === to ? this.outer[to] : this.loopOf[to];
    for (let loop = this.loopOf[from]; loop !== stop; loop = this.outer[loop]) left = loop;
    return left;
  }
}

function representative(mergedInto: Int32Array, block: number): number {
  let root = block;
  while (mergedInto[root] !== NO_LOOP) root = mergedInto[root];
  for (let at = block; at !== root;) {
    const next = mergedInto[at];
    mergedInto[at] = root;
    at = next;
  }
  return root;
}
