/**
 * Block order and dominators. Dominators come from the iterative algorithm of Cooper, Harvey and Kennedy ("A Simple,
 * Fast Dominance Algorithm"), which needs one sweep on a reducible graph. The tables are indexed by `Block.index`.
 */
import { int32Table } from "../support/tables.ts";
import { type Block, removePredecessor } from "./block.ts";
import { emptyList } from "./lists.ts";
import type { Func } from "./module.ts";

/** The reachable blocks, with the first successor of a branch before the second wherever both orders would do. */
export function reversePostorder(fn: Func): Block[] {
  const order = emptyList<Block>();
  const unvisitedSuccs = int32Table(fn.blocks.length).fill(-1);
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
  for (let b = 0; b < all.length; b++) {
    const block = all[b];
    if (isListed(order, block)) continue;
    for (let i = 0; i < block.succs.length; i++) {
      if (isListed(order, block.succs[i])) removePredecessor(block.succs[i], block);
    }
  }
}

/** Whether a block is still among a function's. */
export function isListed(blocks: readonly Block[], block: Block): boolean {
  return block.index < blocks.length && blocks[block.index] === block;
}

/** The dominator tree of a function in which every block follows its dominators, and one of its predecessors. */
export class Dominators {
  /** The immediate dominator; the entry's is itself. */
  readonly parent: Int32Array;
  /** Every edge that goes backward leads to a block that dominates its source. */
  readonly reducible: boolean;
  /** For each block a preorder number, then how many blocks it dominates. They make `dominates` a range test. */
  private readonly ranges: Int32Array;

  constructor(fn: Func) {
    const blocks = fn.blocks;
    this.parent = int32Table(blocks.length).fill(-1);
    this.ranges = int32Table(2 * blocks.length);
    this.parent[0] = 0;
    this.sweep(blocks);
    this.number();
    this.reducible = this.dominatesBackEdges(blocks);
    if (this.reducible) return;
    while (this.sweep(blocks));
    this.number();
  }

  /** A block dominates itself. */
  dominates(above: number, below: number): boolean {
    const ranges = this.ranges;
    const distance = ranges[2 * below] - ranges[2 * above];
    return distance >= 0 && distance < ranges[2 * above + 1];
  }

  /** The nearest block that dominates both. */
  common(a: number, b: number): number {
    const later = a > b ? a : b;
    let found = a > b ? b : a;
    while (!this.dominates(found, later)) found = this.parent[found];
    return found;
  }

  /** Says whether it changed a parent. */
  private sweep(blocks: readonly Block[]): boolean {
    const parent = this.parent;
    // Blocks that a walk has passed are below `found`, so a later walk can stop there. That keeps a wide join linear.
    const passedFor = this.ranges.fill(0);
    let changed = false;
    for (let b = 1; b < blocks.length; b++) {
      const preds = blocks[b].preds;
      let found = -1;
      for (let i = 0; i < preds.length; i++) {
        let at = preds[i].index;
        if (parent[at] < 0) continue;
        if (found < 0) found = at;
        while (at !== found && passedFor[at] !== b) {
          passedFor[at > found ? at : found] = b;
          if (at > found) at = parent[at];
          else found = parent[found];
        }
      }
      changed ||= parent[b] !== found;
      parent[b] = found;
    }
    return changed;
  }

  /** The first loop leaves each block's number relative to its parent's. */
  private number(): void {
    const { parent, ranges } = this;
    ranges.fill(1);
    ranges[0] = 0;
    for (let b = parent.length - 1; b > 0; b--) {
      ranges[2 * b] = ranges[2 * parent[b] + 1];
      ranges[2 * parent[b] + 1] += ranges[2 * b + 1];
    }
    for (let b = 1; b < parent.length; b++) ranges[2 * b] += ranges[2 * parent[b]];
  }

  private dominatesBackEdges(blocks: readonly Block[]): boolean {
    for (let b = 1; b < blocks.length; b++) {
      const preds = blocks[b].preds;
      for (let i = 0; i < preds.length; i++) if (preds[i].index > b && !this.dominates(b, preds[i].index)) return false;
    }
    return true;
  }
}
