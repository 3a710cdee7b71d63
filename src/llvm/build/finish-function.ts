/**
 * What can only be done once a whole body has been read: phis follow the order of their predecessors, blocks are put in
 * reverse postorder and unreachable ones dropped, forward references give way to their definitions, and every use is
 * checked to be dominated by its definition. Linear, but for the dominator tree.
 */
import type { Block } from "../../ir/block.ts";
import { Dominators, sortBlocks } from "../../ir/cfg.ts";
import type { Func } from "../../ir/module.ts";
import { resolve, type Value } from "../../ir/value.ts";
import { FORWARD, type FunctionBuilder } from "./function-builder.ts";

/** Every block must have its terminator, and every forward reference its definition. */
export function finishFunction(builder: FunctionBuilder, nameOf: (value: Value) => string): void {
  const fn = builder.fn;
  const entry = fn.blocks[0];
  if (entry.preds.length > 0) throw fn.error("nothing may branch to the entry block", entry.preds[0].terminator);
  if (entry.phis.length > 0) throw fn.error("the entry block cannot have a phi", entry.phis[0]);
  if (builder.prologue.body.length > 0) {
    for (const value of builder.prologue.body) value.block = entry;
    entry.body = builder.prologue.body.concat(entry.body);
  }
  if (fn.blocks.length > 1) {
    orderPhis(fn, builder.origins);
    sortBlocks(fn);
  }
  checkUses(fn, nameOf);
}

function orderPhis(fn: Func, origins: ReadonlyMap<Block, number>): void {
  const places = new Int32Array(fn.blocks.length);
  for (const block of fn.blocks) {
    if (block.phis.length === 0 || origins.has(block)) continue;
    const preds = block.preds.map((pred) => origins.get(pred) ?? pred.index);
    for (let i = 0; i < preds.length; i++) places[preds[i]] = i;
    for (const phi of block.phis) {
      orderPhi(fn, phi, preds, places);
      phi.data = null;
    }
  }
}

/** `places` gives each block's place in `preds`, and is stale for blocks that are not there. */
function orderPhi(fn: Func, phi: Value, preds: readonly number[], places: Int32Array): void {
  const from = phi.indices;
  let inOrder = 0;
  while (inOrder < preds.length && from[inOrder] === preds[inOrder]) inOrder++;
  if (inOrder === preds.length && inOrder === from.length) return;
  const args = preds.map(() => phi);
  const given = new Uint8Array(preds.length);
  for (let i = 0; i < from.length; i++) {
    const place = places[from[i]];
    if (preds[place] !== from[i]) throw fn.error("this phi names a block that does not branch here", phi);
    args[place] = phi.args[i];
    given[place] = 1;
  }
  if (given.includes(0)) throw fn.error("this phi lacks a value for one of its block's predecessors", phi);
  phi.args = args;
}

function checkUses(fn: Func, nameOf: (value: Value) => string): void {
  const blocks = fn.blocks;
  const dominators = blocks.length > 1 ? new Dominators(fn) : null;
  const reaches = (from: Block | null, to: Block): boolean =>
    from === null || (blocks[from.index] === from && dominators !== null && dominators.dominates(from.index, to.index));
  const misuse = (user: Value, used: Value): Error =>
    fn.error(`${nameOf(used)} is used where its definition does not dominate`, user);

  for (let b = 0; b < blocks.length; b++) {
    const block = blocks[b];
    const { phis, body } = block;
    for (let p = 0; p < phis.length; p++) {
      const args = phis[p].args;
      for (let i = 0; i < args.length; i++) {
        if (args[i].id === FORWARD) args[i] = resolve(args[i]);
        if (!reaches(args[i].block, block.preds[i])) throw misuse(phis[p], args[i]);
      }
    }
    for (let v = 0; v < body.length; v++) {
      const user = body[v];
      const args = user.args;
      for (let i = 0; i < args.length; i++) {
        let used = args[i];
        if (used.id === FORWARD) {
          used = args[i] = resolve(used);
          if (used.block === block && used.id >= user.id) throw misuse(user, used);
        }
        if (used.block !== block && !reaches(used.block, block)) throw misuse(user, used);
      }
    }
  }
}
