/**
 * Tidies control flow: decides branches on constants, takes no edge that can only end in `unreachable`, removes phis
 * that choose nothing, skips empty blocks and joins chains of blocks. It works on code before and after lowering, and
 * leaves the blocks reachable and in reverse postorder.
 *
 * A round looks at blocks and phis alone. Other instructions are visited once, at the end, if a phi has gone.
 */
import { type Block, removePredecessor, replacePredecessor, replaceSuccessor } from "../ir/block.ts";
import { sortBlocks } from "../ir/cfg.ts";
import type { Func } from "../ir/module.ts";
import { isLeaf, Op } from "../ir/ops.ts";
import { hasSideEffects, resolve, type Value } from "../ir/value.ts";
import { redirectAll, turnIntoJump } from "./edit.ts";

/** A round can give the next something to do, but after this many the gain is not worth another. */
const MAX_ROUNDS = 4;

export function simplifyControlFlow(fn: Func): void {
  sortBlocks(fn);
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
  // A doomed block does nothing and leads only to `unreachable`.
  const doomed = new Uint8Array(fn.blocks.length);
  let changed = false;
  for (let i = fn.blocks.length - 1; i >= 0; i--) {
    const block = fn.blocks[i];
    const terminator = block.terminator;
    let leadsNowhere = terminator.op !== Op.Return;
    for (let s = 0; s < block.succs.length && leadsNowhere; s++) leadsNowhere = doomed[block.succs[s].index] === 1;
    if (leadsNowhere && block.body.every((value) => value === terminator || !hasSideEffects(value))) doomed[i] = 1;
    if (terminator.op !== Op.Branch && terminator.op !== Op.Switch) continue;
    const taken = onlySuccessor(block, doomed);
    if (taken === null) continue;
    for (const succ of block.succs) if (succ !== taken) removePredecessor(succ, block);
    turnIntoJump(block, taken);
    changed = true;
  }
  return changed;
}

function onlySuccessor({ terminator, succs }: Block, doomed: Uint8Array): Block | null {
  const tested = resolve(terminator.args[0]);
  if (tested.op === Op.Undef || succs.length === 1) return succs[0];
  if (terminator.op === Op.Switch) {
    if (tested.op !== Op.Const) return null;
    const match = terminator.args.indexOf(tested, 1);
    return succs[match < 0 ? 0 : terminator.indices[match - 1]];
  }
  if (tested.op === Op.Const) return succs[tested.imm === 0 ? 1 : 0];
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
      phis.length = kept;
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
  if (only === null) return fn.undef(phi.type);
  // To stand for an undefined operand too, it must be available on that path.
  return !sawUndefined || isLeaf(only.op) || only.block === fn.blocks[0] ? only : null;
}

/** Blocks in front of a loop's header stay, since the fixed shape would only put them back. */
function skipEmptyBlocks(fn: Func): boolean {
  const isHeader = new Uint8Array(fn.blocks.length);
  for (const { index, succs } of fn.blocks) {
    for (let i = 0; i < succs.length; i++) if (succs[i].index <= index) isHeader[succs[i].index] = 1;
  }
  let changed = false;
  for (let i = fn.blocks.length - 1; i > 0; i--) {
    const block = fn.blocks[i];
    if (block.body.length > 1 || block.phis.length > 0 || block.terminator.op !== Op.Jump) continue;
    if (isHeader[block.succs[0].index] === 0 && skip(block, block.succs[0])) changed = true;
  }
  return changed;
}

/** Sends the predecessors of an empty block straight to `next`, but for those whose edges must stay distinct. */
function skip(empty: Block, next: Block): boolean {
  const edge = next.preds.indexOf(empty);
  const count = empty.preds.length;
  for (const phi of next.phis) phi.args[edge] = resolve(phi.args[edge]);
  empty.preds = empty.preds.filter((pred) => {
    if (!pred.succs.includes(next)) {
      replaceSuccessor(pred, empty, next);
      next.preds.push(pred);
      for (const phi of next.phis) phi.args.push(phi.args[edge]);
      return false;
    }
    const direct = next.preds.indexOf(pred);
    if (next.phis.some((phi) => resolve(phi.args[direct]) !== phi.args[edge])) return true;
    if (pred.terminator.op === Op.Branch) turnIntoJump(pred, next);
    else mergeCases(pred, pred.succs.indexOf(empty), pred.succs.indexOf(next));
    return false;
  });
  return empty.preds.length < count;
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

function joinChains(fn: Func): boolean {
  const absorbed = new Uint8Array(fn.blocks.length);
  let changed = false;
  for (const block of fn.blocks) {
    if (absorbed[block.index] === 1) continue;
    while (block.terminator.op === Op.Jump && block.succs[0].preds.length === 1 && block.succs[0].phis.length === 0) {
      const next = block.succs[0];
      block.body.pop();
      for (let i = 0; i < next.body.length; i++) {
        next.body[i].block = block;
        block.body.push(next.body[i]);
      }
      block.succs = next.succs;
      for (const succ of next.succs) replacePredecessor(succ, next, block);
      absorbed[next.index] = 1;
      changed = true;
    }
  }
  if (changed) fn.setBlocks(fn.blocks.filter((block) => absorbed[block.index] === 0));
  return changed;
}
