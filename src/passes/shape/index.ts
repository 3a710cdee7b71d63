/**
 * Gives control flow the fixed shape that `docs/ir.md` promises the back ends: reducible, with a preheader and one latch
 * for each loop, one return, and the blocks in an order in which every loop and every dominated region is a range.
 */
import { addEdge, type Block } from "../../ir/block.ts";
import { Dominators, sortBlocks } from "../../ir/cfg.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { byteTable, int32Table } from "../../support/tables.ts";
import { gatherPredecessors } from "./edges.ts";
import { makeReducible } from "./irreducible.ts";
import { LoopNest, NO_LOOP } from "./loop-nest.ts";
import { mergeReturns } from "./returns.ts";

export function fixShape(fn: Func): void {
  if (fn.blocks.length === 1) return mergeReturns(fn, false);
  sortBlocks(fn);
  let dominators = new Dominators(fn);
  const reducible = dominators.reducible;
  if (!reducible) makeReducible(fn);
  const count = fn.blocks.length;
  let nest = new LoopNest(fn);
  const endless = findEndlessLoops(fn, nest);
  for (let i = 0; i < count; i++) if (nest.loopOf[i] === i) shapeLoop(fn, fn.blocks[i], nest);
  mergeReturns(fn, endless.length > 0);
  for (const header of endless) addUntakenExit(fn, header.preds[1], fn.blocks[fn.blocks.length - 1]);
  if (fn.blocks.length > count) {
    sortBlocks(fn);
    nest = new LoopNest(fn);
  }
  if (fn.blocks.length > count || !reducible) dominators = new Dominators(fn);
  orderBlocks(fn, nest, dominators.parent);
}

/** The headers of the loops that nothing leaves. Such a loop is in no other, whose latch it could not reach. */
function findEndlessLoops(fn: Func, { loopOf, outer }: LoopNest): Block[] {
  if (loopOf.every((loop) => loop === NO_LOOP)) return [];
  const outermost = int32Table(fn.blocks.length).fill(NO_LOOP);
  for (let i = 0; i < outermost.length; i++) {
    if (loopOf[i] === i) outermost[i] = outer[i] === NO_LOOP ? i : outermost[outer[i]];
    else if (loopOf[i] !== NO_LOOP) outermost[i] = outermost[loopOf[i]];
  }
  const hasExit = byteTable(fn.blocks.length);
  for (let b = 0; b < outermost.length; b++) {
    const loop = outermost[b];
    const succs = fn.blocks[b].succs;
    for (let i = 0; loop !== NO_LOOP && i < succs.length; i++)
      if (outermost[succs[i].index] !== loop) hasExit[loop] = 1;
  }
  return fn.blocks.filter(({ index }) => outermost[index] === index && hasExit[index] === 0);
}

function shapeLoop(fn: Func, header: Block, nest: LoopNest): void {
  const latches = new Set(header.preds.filter((pred) => pred.index >= header.index));
  const entries = header.preds.filter((pred) => !latches.has(pred));
  let [latch] = latches;
  if (entries.length > 1 || entries[0].succs.length > 1) gatherPredecessors(fn, header, (pred) => !latches.has(pred));
  if (latches.size > 1 || nest.loopOf[latch.index] !== header.index) {
    latch = gatherPredecessors(fn, header, (pred) => latches.has(pred));
  }
  if (header.preds[1] === latch) return;
  header.preds.reverse();
  for (const phi of header.phis) phi.args.reverse();
}

/** The return must be reachable, so the latch of an endless loop gets an edge to it that is never taken. */
function addUntakenExit(fn: Func, latch: Block, exit: Block): void {
  latch.terminator.op = Op.Branch;
  latch.terminator.args = [fn.bool(true)];
  addEdge(latch, exit);
  for (const phi of exit.phis) phi.args.push(fn.undef(phi.type));
}

/**
 * A preorder walk of the dominator tree, with children in reverse postorder. A block outside the loop of its immediate
 * dominator counts as a child of the preheader of the outermost loop that it leaves, which puts it after that loop.
 * `parent` is the dominator tree, and is changed.
 */
function orderBlocks(fn: Func, nest: LoopNest, parent: Int32Array): void {
  const blocks = fn.blocks;
  const size = int32Table(blocks.length).fill(1);
  for (let i = blocks.length - 1; i > 0; i--) {
    const left = nest.outermostLeft(parent[i], i);
    if (left !== NO_LOOP) parent[i] = blocks[left].preds[0].index;
    size[parent[i]] += size[i];
  }
  const nextPlace = int32Table(blocks.length).fill(1);
  const order = blocks.slice();
  for (let i = 1; i < blocks.length; i++) {
    const place = nextPlace[parent[i]];
    nextPlace[parent[i]] += size[i];
    nextPlace[i] = place + 1;
    order[place] = blocks[i];
  }
  fn.setBlocks(order);
}
