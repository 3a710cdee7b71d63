/**
 * Tidies control flow: decides branches on constants, takes no edge that can only end in `unreachable`, removes phis
 * that choose nothing, skips empty blocks and joins chains of blocks. It works on code before and after lowering, and
 * takes and leaves the blocks reachable and in reverse postorder.
 *
 * A round looks at blocks and phis alone. Other instructions are visited once, at the end, if a phi has gone.
 */
import { type Block, predecessorIndex, removePredecessor, replaceSuccessor } from "../ir/block.ts";
import { sortBlocks } from "../ir/cfg.ts";
import { truncate } from "../ir/lists.ts";
import type { Func } from "../ir/module.ts";
import { isLeaf, Op } from "../ir/ops.ts";
import { hasSideEffects, resolve, type Value } from "../ir/value.ts";
import { byteTable } from "../support/tables.ts";
import { inheritEdges, redirectAll, turnIntoJump } from "./edit.ts";

/** A round can give the next something to do, but after this many the gain is not worth another. */
const MAX_ROUNDS = 4;
const MAX_SUCCESSORS = 64;

export function simplifyControlFlow(fn: Func): void {
  let replaced = false;
  for (let round = 0, changed = true; changed && round < MAX_ROUNDS; round++) {
    changed = decideBranches(fn);
    if (changed) sortBlocks(fn);
    if (removeTrivialPhis(fn)) changed = replaced = true;
    const skipped = skipEmptyBlocks(fn);
    if (skipped) sortBlocks(fn);
    if (joinChains(fn) || skipped) changed = true;
  }
  if (replaced) redirectAll(fn);
}

function decideBranches(fn: Func): boolean {
  const blocks = fn.blocks;
  let doomed: Uint8Array | null = null;
  let changed = false;
  for (let i = blocks.length - 1; i >= 0; i--) {
    const block = blocks[i];
    const op = block.terminator.op;
    if (op !== Op.Return && isDoomed(block, doomed)) (doomed ??= byteTable(blocks.length))[i] = 1;
    if (op !== Op.Branch && op !== Op.Switch) continue;
    const taken = onlySuccessor(block, doomed);
    if (taken === null) continue;
    for (let s = 0; s < block.succs.length; s++) if (block.succs[s] !== taken) removePredecessor(block.succs[s], block);
    turnIntoJump(block, taken);
    changed = true;
  }
  return changed;
}

/** It does nothing and leads only to `unreachable`. `doomed` is null while no block is known to be. */
function isDoomed({ succs, body }: Block, doomed: Uint8Array | null): boolean {
  for (let i = 0; i < succs.length; i++) if (doomed === null || doomed[succs[i].index] === 0) return false;
  for (let i = 0; i < body.length - 1; i++) if (hasSideEffects(body[i])) return false;
  return true;
}

function onlySuccessor({ terminator, succs }: Block, doomed: Uint8Array | null): Block | null {
  const tested = resolve(terminator.args[0]);
  if (tested.op === Op.Undef || succs.length === 1) return succs[0];
  if (terminator.op === Op.Switch) {
    if (tested.op !== Op.Const) return null;
    const match = terminator.args.indexOf(tested, 1);
    return succs[match < 0 ? 0 : terminator.indices[match - 1]];
  }
  if (tested.op === Op.Const) return succs[tested.imm === 0 ? 1 : 0];
  if (doomed === null) return null;
  if (doomed[succs[0].index] === 1) return succs[1];
  return doomed[succs[1].index] === 1 ? succs[0] : null;
}

/**
 * Sets the `replacement` of each phi that has only one value to give. Sweeps go in both directions in turn: a chain of
 * joins gives way from the front, and a nest of loops from the inside.
 */
export function removeTrivialPhis(fn: Func): boolean {
  const blocks = fn.blocks;
  let sweeps = 0;
  for (let changed = true; changed; sweeps++) {
    changed = false;
    for (let b = 0; b < blocks.length; b++) {
      const phis = blocks[sweeps % 2 === 0 ? b : blocks.length - 1 - b].phis;
      let kept = 0;
      for (let i = 0; i < phis.length; i++) {
        phis[i].replacement = onlyOperand(fn, phis[i]);
        if (phis[i].replacement === null) phis[kept++] = phis[i];
      }
      if (kept === phis.length) continue;
      truncate(phis, kept);
      changed = true;
    }
  }
  return sweeps > 1;
}

function onlyOperand(fn: Func, phi: Value): Value | null {
  let only: Value | null = null;
  let sawUndefined = false;
  for (let i = 0; i < phi.args.length; i++) {
    const arg = resolve(phi.args[i]);
    if (arg === phi || arg === only) continue;
    if (arg.op === Op.Undef) sawUndefined = true;
    else if (only === null) only = arg;
    else return null;
  }
  // Lowering has dropped any `freeze`, whose users must agree on the value.
  if (only === null) return fn.lowered ? fn.constant(phi.type, 0) : fn.undef(phi.type);
  // To stand for an undefined operand too, it must be available on that path.
  return !sawUndefined || isLeaf(only.op) || only.block === fn.blocks[0] ? only : null;
}

/** Blocks in front of a loop's header stay, since the fixed shape would only put them back. */
function skipEmptyBlocks(fn: Func): boolean {
  let isHeader: Uint8Array | null = null;
  let changed = false;
  for (let i = fn.blocks.length - 1; i > 0; i--) {
    const block = fn.blocks[i];
    if (block.body.length > 1 || block.phis.length > 0 || block.body[0].op !== Op.Jump) continue;
    // Each skip searches and renumbers a switch's successors. Its cases can wait until it is a tree of branches.
    if (block.preds.length === 1 && block.preds[0].succs.length > MAX_SUCCESSORS) continue;
    isHeader ??= findHeaders(fn.blocks);
    if (isHeader[block.succs[0].index] === 0 && skip(block, block.succs[0])) changed = true;
  }
  return changed;
}

function findHeaders(blocks: readonly Block[]): Uint8Array {
  const isHeader = byteTable(blocks.length);
  for (let b = 0; b < blocks.length; b++) {
    const succs = blocks[b].succs;
    for (let i = 0; i < succs.length; i++) if (succs[i].index <= b) isHeader[succs[i].index] = 1;
  }
  return isHeader;
}

/** Sends the predecessors of an empty block straight to `next`, but for those whose edges must stay distinct. */
function skip(empty: Block, next: Block): boolean {
  const preds = empty.preds;
  const edge = predecessorIndex(next, empty);
  let kept = 0;
  for (let i = 0; i < preds.length; i++) if (!bypass(preds[i], empty, next, edge)) preds[kept++] = preds[i];
  if (kept === preds.length) return false;
  truncate(preds, kept);
  return true;
}

/** `edge` is the place of `empty` among the predecessors of `next`. */
function bypass(pred: Block, empty: Block, next: Block, edge: number): boolean {
  const phis = next.phis;
  if (!pred.succs.includes(next)) {
    replaceSuccessor(pred, empty, next);
    next.preds.push(pred);
    for (let i = 0; i < phis.length; i++) phis[i].args.push(resolve(phis[i].args[edge]));
    return true;
  }
  if (!bringSameValues(next, predecessorIndex(next, pred), edge)) return false;
  if (pred.terminator.op === Op.Branch) turnIntoJump(pred, next);
  else mergeCases(pred, pred.succs.indexOf(empty), pred.succs.indexOf(next));
  return true;
}

/** Whether two of a block's edges give each of its phis the same value. */
export function bringSameValues({ phis }: Block, a: number, b: number): boolean {
  for (let i = 0; i < phis.length; i++) if (resolve(phis[i].args[a]) !== resolve(phis[i].args[b])) return false;
  return true;
}

/** Makes the successors `a` and `b` of a switch one, which goes where `b` went. */
function mergeCases(block: Block, a: number, b: number): void {
  const kept = Math.min(a, b);
  const dropped = Math.max(a, b);
  block.succs[kept] = block.succs[b];
  block.succs.splice(dropped, 1);
  const terminator = block.terminator;
  terminator.data = terminator.indices.map((index) => (index === dropped ? kept : index > dropped ? index - 1 : index));
}

/** A block that is taken in is left without predecessors. */
function joinChains(fn: Func): boolean {
  const blocks = fn.blocks;
  let kept = 0;
  for (let i = 0; i < blocks.length; i++) {
    const block = blocks[i];
    if (i > 0 && block.preds.length === 0) continue;
    while (block.succs.length === 1 && isChained(block, block.succs[0])) takeIn(block, block.succs[0]);
    block.index = kept;
    blocks[kept++] = block;
  }
  if (kept === blocks.length) return false;
  truncate(blocks, kept);
  return true;
}

function isChained(block: Block, next: Block): boolean {
  return next.preds.length === 1 && next.phis.length === 0 && block.terminator.op === Op.Jump;
}

function takeIn(block: Block, next: Block): void {
  block.body.pop();
  for (let i = 0; i < next.body.length; i++) {
    next.body[i].block = block;
    block.body.push(next.body[i]);
  }
  block.succs = next.succs;
  inheritEdges(block, next);
  next.preds.pop();
}
