/**
 * Block order and dominators. Dominators come from the iterative algorithm of Cooper, Harvey and Kennedy ("A Simple,
 * Fast Dominance Algorithm"), which needs two sweeps on a reducible graph. The tables are indexed by `Block.index`.
 */
import { type Block, removePredecessor } from "./block.ts";
import type { Func } from "./module.ts";

/** The reachable blocks, with the first successor of a branch before the second wherever both orders would do. */
export function reversePostorder(fn: Func): Block[] {
  const order: Block[] = [];
  const unvisitedSuccs = new Int32Array(fn.blocks.length).fill(-1);
  const stack = [fn.blocks[0]];
  unvisitedSuccs[0] = stack[0].succs.length;
  while (stack.length > 0) {
    const block = stack[stack.length - 1];
    if (unvisitedSuccs[block.index] === 0) {
      order.push(block);
      stack.pop();
      continue;
    }
    const next = block.succs[--unvisitedSuccs[block.index]];
    if (unvisitedSuccs[next.index] >= 0) continue;
    unvisitedSuccs[next.index] = next.succs.length;
    stack.push(next);
  }
  return order.reverse();
}

/** Puts the blocks in reverse postorder and drops those that cannot be reached. */
export function sortBlocks(fn: Func): void {
  const all = fn.blocks;
  const order = reversePostorder(fn);
  fn.setBlocks(order);
  if (order.length === all.length) return;
  for (const block of all) {
    if (order[block.index] === block) continue;
    for (const succ of block.succs) if (order[succ.index] === succ) removePredecessor(succ, block);
  }
}

/** The dominator tree of a function in which every block is reachable and follows its dominators. */
export class Dominators {
  /** The immediate dominator; the entry's is itself. */
  readonly parent: Int32Array;
  /** A preorder number, and the number of blocks that it dominates, which make `dominates` a range test. */
  private readonly preorder: Int32Array;
  private readonly size: Int32Array;

  constructor(fn: Func) {
    const count = fn.blocks.length;
    const parent = (this.parent = new Int32Array(count).fill(-1));
    parent[0] = 0;
    // Blocks that a walk has passed are below `found`, so a later walk can stop there. That keeps a wide join linear.
    const passedIn = new Int32Array(count);
    let round = 0;
    for (let changed = true; changed;) {
      changed = false;
      for (let i = 1; i < count; i++) {
        let found = -1;
        round++;
        for (const pred of fn.blocks[i].preds) {
          let at = pred.index;
          if (parent[at] < 0) continue;
          if (found < 0) found = at;
          while (at !== found && passedIn[at] !== round) {
            passedIn[Math.max(at, found)] = round;
            if (at > found) at = parent[at];
            else found = parent[found];
          }
        }
        changed ||= parent[i] !== found;
        parent[i] = found;
      }
    }
    const size = (this.size = new Int32Array(count).fill(1));
    for (let i = count - 1; i > 0; i--) size[parent[i]] += size[i];
    const preorder = (this.preorder = new Int32Array(count));
    const taken = new Int32Array(count).fill(1);
    for (let i = 1; i < count; i++) {
      preorder[i] = preorder[parent[i]] + taken[parent[i]];
      taken[parent[i]] += size[i];
    }
  }

  /** A block dominates itself. */
  dominates(above: number, below: number): boolean {
    return (this.preorder[below] - this.preorder[above]) >>> 0 < this.size[above];
  }

  /** The nearest block that dominates both. */
  common(a: number, b: number): number {
    while (a !== b) {
      if (a > b) a = this.parent[a];
      else b = this.parent[b];
    }
    return a;
  }
}
