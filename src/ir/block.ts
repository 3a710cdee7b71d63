/** Basic blocks and the edits of the edges between them. Two blocks are never joined by more than one edge. */
import type { Value } from "./value.ts";

export class Block {
  phis: Value[] = [];
  /** Everything but the phis; the last is the terminator. */
  body: Value[] = [];
  preds: Block[] = [];
  succs: Block[] = [];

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
  from.succs.push(to);
  to.preds.push(from);
}

/** Takes `from` out of the predecessors and the phis of `to`. The caller mends `from.succs`. */
export function removePredecessor(to: Block, from: Block): void {
  const index = to.preds.indexOf(from);
  to.preds.splice(index, 1);
  for (const phi of to.phis) phi.args.splice(index, 1);
}

export function replaceSuccessor(from: Block, old: Block, replacement: Block): void {
  from.succs[from.succs.indexOf(old)] = replacement;
}

export function replacePredecessor(to: Block, old: Block, replacement: Block): void {
  to.preds[to.preds.indexOf(old)] = replacement;
}
