/**
 * What can only be done once a whole body has been read: phis follow the order of their predecessors, blocks are put in
 * reverse postorder and unreachable ones dropped, forward references give way to their definitions, and every use is
 * checked to be dominated by its definition. Linear, but for the dominator tree.
 */
import type { Block } from "../../ir/block.ts";
import { Dominators, isListed, sortBlocks } from "../../ir/cfg.ts";
import { filledList } from "../../ir/lists.ts";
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
    const orderer = new PhiOrderer(fn, builder.origins);
    for (let b = 0; b < fn.blocks.length; b++) if (fn.blocks[b].phis.length > 0) orderer.order(fn.blocks[b]);
    sortBlocks(fn);
  }
  const checker = new UseChecker(fn, nameOf);
  for (let b = 0; b < fn.blocks.length; b++) checker.check(fn.blocks[b]);
}

class PhiOrderer {
  /** The present block's predecessors, by the indices that phis know them by. Later entries are stale. */
  private readonly preds: number[] = [];
  /** By such an index: its place in `preds`. Stale for the blocks that are not there. */
  private readonly places: Int32Array;

  constructor(
    private readonly fn: Func,
    private readonly origins: ReadonlyMap<Block, number>,
  ) {
    this.places = new Int32Array(fn.blocks.length);
  }

  order(block: Block): void {
    const { origins, preds } = this;
    if (origins.has(block)) return;
    const count = block.preds.length;
    for (let i = 0; i < count; i++) {
      preds[i] = origins.size === 0 ? block.preds[i].index : (origins.get(block.preds[i]) ?? block.preds[i].index);
      this.places[preds[i]] = i;
    }
    for (let p = 0; p < block.phis.length; p++) this.orderPhi(block.phis[p], count);
  }

  private orderPhi(phi: Value, count: number): void {
    const { fn, preds } = this;
    const from = phi.indices;
    phi.data = null;
    let inOrder = 0;
    while (inOrder < count && inOrder < from.length && from[inOrder] === preds[inOrder]) inOrder++;
    if (inOrder === count && inOrder === from.length) return;
    // No operand is the phi itself yet: a use before its definition is a forward reference.
    const args = filledList(count, phi);
    for (let i = 0; i < from.length; i++) {
      const place = this.places[from[i]];
      if (place >= count || preds[place] !== from[i])
        throw fn.error("this phi names a block that does not branch here", phi);
      args[place] = phi.args[i];
    }
    if (args.includes(phi)) throw fn.error("this phi lacks a value for one of its block's predecessors", phi);
    phi.args = args;
  }
}

class UseChecker {
  private readonly dominators: Dominators;

  constructor(
    private readonly fn: Func,
    private readonly nameOf: (value: Value) => string,
  ) {
    this.dominators = new Dominators(fn);
  }

  check(block: Block): void {
    const { phis, body } = block;
    for (let p = 0; p < phis.length; p++) {
      const args = phis[p].args;
      for (let i = 0; i < args.length; i++) {
        if (args[i].id === FORWARD) args[i] = resolve(args[i]);
        this.requireReach(phis[p], args[i], block.preds[i]);
      }
    }
    for (let v = 0; v < body.length; v++) {
      const user = body[v];
      const args = user.args;
      for (let i = 0; i < args.length; i++) {
        let used = args[i];
        if (used.id === FORWARD) {
          used = args[i] = resolve(used);
          if (used.block === block && used.id >= user.id) throw this.misuse(user, used);
        }
        if (used.block !== block && used.block !== null) this.requireReach(user, used, block);
      }
    }
  }

  private requireReach(user: Value, used: Value, to: Block): void {
    const from = used.block;
    if (from === null || (isListed(this.fn.blocks, from) && this.dominators.dominates(from.index, to.index))) return;
    throw this.misuse(user, used);
  }

  private misuse(user: Value, used: Value): Error {
    return this.fn.error(`${this.nameOf(used)} is used where its definition does not dominate`, user);
  }
}
