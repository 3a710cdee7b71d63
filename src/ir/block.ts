/** Basic blocks and the edits of the edges between them. Two blocks are never joined by more than one edge. */
import { appended, emptyList, removeAt, SHORT_LIST } from "./lists.ts";
import type { Value } from "./value.ts";

export class Block {
  phis = emptyList<Value>();
  /** Everything but the phis; the last is the terminator. */
  body = emptyList<Value>();
  preds = emptyList<Block>();
  succs = emptyList<Block>();
  /** Where it last stood among the many predecessors of some block. Only `predecessorIndex` relies on it, and checks it. */
  edgeHint = 0;

  constructor(
    /** Its place in `Func.blocks`. */
    public index: number,
  ) {}

  get terminator(): Value {
    return this.body[this.body.length - 1];
  }
}

/** The caller gives each phi of `to` its new operand. */
export function addEdge(from: Block, to: Block): void {
  from.succs = appended(from.succs, to);
  from.edgeHint = to.preds.length;
  to.preds = appended(to.preds, from);
}

/** The place of `from` in `to.preds`. A search of a long list notes every place, so that asking for all is linear. */
export function predecessorIndex(to: Block, from: Block): number {
  const preds = to.preds;
  if (preds.length <= SHORT_LIST) return preds.indexOf(from);
  if (from.edgeHint >= preds.length || preds[from.edgeHint] !== from) {
    for (let i = 0; i < preds.length; i++) preds[i].edgeHint = i;
  }
  return from.edgeHint;
}

/** Takes `from` out of the predecessors and the phis of `to`; the others may move. The caller mends `from.succs`. */
export function removePredecessor(to: Block, from: Block): void {
  const { preds, phis } = to;
  const index = predecessorIndex(to, from);
  removeAt(preds, index);
  if (index < preds.length) preds[index].edgeHint = index;
  for (let i = 0; i < phis.length; i++) removeAt(phis[i].args, index);
}

export function replaceSuccessor(from: Block, old: Block, replacement: Block): void {
  from.succs[from.succs.indexOf(old)] = replacement;
}

export function replacePredecessor(to: Block, old: Block, replacement: Block): void {
  replacement.edgeHint = predecessorIndex(to, old);
  to.preds[replacement.edgeHint] = replacement;
}
