/**
 * Which lanes of a wavefront run an instruction together. Lanes are interpreted one at a time, so this is worked out
 * from how far each has come: the trip it is on in each loop around it, from the outermost, then its block in reverse
 * postorder. Lanes that have come equally far are together, and those that have come least far go first, so lanes
 * join again as early as they can. In an irreducible cycle LLVM leaves the grouping open, and this picks one.
 */
import type { Block } from "../ir/block.ts";
import { reversePostorder } from "../ir/cfg.ts";
import type { Func } from "../ir/module.ts";

export class BlockOrder {
  /** By `Block.index`: the place in reverse postorder. */
  readonly rank: Int32Array;
  /** By `Block.index`: the headers of the loops around it, from the outermost. */
  private readonly headers: Block[][];

  constructor(fn: Func) {
    const order = reversePostorder(fn);
    const rank = (this.rank = new Int32Array(fn.blocks.length).fill(-1));
    order.forEach((block, index) => (rank[block.index] = index));
    this.headers = fn.blocks.map(() => []);
    for (const header of order) {
      const isInside = (block: Block): boolean => rank[block.index] >= rank[header.index];
      const body = new Set(header.preds.filter(isInside));
      for (const block of body) {
        this.headers[block.index].push(header);
        if (block !== header) for (const pred of block.preds) if (isInside(pred)) body.add(pred);
      }
    }
  }

  /** `trips` counts, for each header, the back edges taken since its loop was entered. */
  progress(block: Block, instruction: number, trips: Int32Array): number[] {
    const loops = this.headers[block.index].flatMap((header) => [this.rank[header.index], trips[header.index]]);
    return [...loops, this.rank[block.index], instruction];
  }
}

/** Negative when `a` has come less far than `b`. */
export function compareProgress(a: readonly number[], b: readonly number[]): number {
  for (let i = 0; i < a.length && i < b.length; i++) if (a[i] !== b[i]) return a[i] - b[i];
  return a.length - b.length;
}
