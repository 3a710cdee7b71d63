/** The loop nest of a function whose control flow has the fixed shape of `docs/ir.md`, where a loop is a range of blocks. */
import type { Func } from "./module.ts";

export interface Loop {
  /** The indices of its first and last blocks. The preheader is the block before the header. */
  readonly header: number;
  readonly latch: number;
  readonly parent: Loop | null;
  /** 1 for an outermost loop. */
  readonly depth: number;
}

/** The innermost loop around each block. */
export function findLoops(fn: Func): (Loop | null)[] {
  const loopOf = new Array<Loop | null>(fn.blocks.length).fill(null);
  let current = null as Loop | null;
  for (let b = 0; b < loopOf.length; b++) {
    const block = fn.blocks[b];
    while (current !== null && current.latch < block.index) current = current.parent;
    if (block.preds.length === 2 && block.preds[1].index >= block.index) {
      const parent: Loop | null = current;
      current = {
        header: block.index,
        latch: block.preds[1].index,
        parent,
        depth: parent === null ? 1 : parent.depth + 1,
      };
    }
    loopOf[b] = current;
  }
  return loopOf;
}

export function loopContains(loop: Loop, block: number): boolean {
  return block >= loop.header && block <= loop.latch;
}
