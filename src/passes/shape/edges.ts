/** Edits of edges that keep the phis right. */
import { type Block, replacePredecessor, replaceSuccessor } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { VOID } from "../../ir/types.ts";
import { NO_ARGS } from "../../ir/value.ts";

export function splitEdge(fn: Func, from: Block, to: Block): Block {
  const between = fn.newBlock();
  new Builder(fn, between).emit(Op.Jump, VOID, NO_ARGS);
  between.preds.push(from);
  between.succs.push(to);
  replaceSuccessor(from, to, between);
  replacePredecessor(to, from, between);
  return between;
}

/** Leads the chosen predecessors of `block` through one new block, which becomes its last predecessor. */
export function gatherPredecessors(fn: Func, block: Block, isChosen: (pred: Block) => boolean): Block {
  const gathering = fn.newBlock();
  const builder = new Builder(fn, gathering);
  const chosen = block.preds.map(isChosen);
  for (const phi of block.phis) {
    const moved = phi.args.filter((_, i) => chosen[i]);
    phi.args = phi.args.filter((_, i) => !chosen[i]);
    phi.args.push(moved.every((arg) => arg === moved[0]) ? moved[0] : builder.phi(phi.type, moved));
  }
  gathering.preds = block.preds.filter((_, i) => chosen[i]);
  block.preds = block.preds.filter((_, i) => !chosen[i]);
  for (const pred of gathering.preds) replaceSuccessor(pred, block, gathering);
  builder.jump(block);
  return gathering;
}
