/**
 * Replaces a branch round a few harmless instructions by those instructions and selects. When lanes disagree the
 * hardware runs both sides anyway, and the branch only adds the work of masking. For the same reason two branches with a
 * target in common, as `a && b` makes, become one.
 *
 * Blocks are visited from the last, so inner conditions go first. A converted one leaves a chain of jumps, which an
 * outer one takes as a single arm; its budget bounds that walk.
 */
import { type Block, predecessorIndex, removePredecessor, replacePredecessor } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import { sortBlocks } from "../ir/cfg.ts";
import { emptyList } from "../ir/lists.ts";
import type { Func } from "../ir/module.ts";
import { isPure, Op } from "../ir/ops.ts";
import { F64, I1, I32 } from "../ir/types.ts";
import { resolve, type Value } from "../ir/value.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import { moveBody, redirectAll, turnIntoJump } from "./edit.ts";
import { bringSameValues, simplifyControlFlow } from "./simplify-cfg.ts";

/** In simple instructions. A branch on TeraScale ends a clause, which costs about forty cycles. */
const GCN_BUDGET = 16;
const TERASCALE_BUDGET = 40;
const SELECT_COST = 2;

/** Roughly the issue slots that a pure instruction takes. */
export function costOf({ op, type }: Value): number {
  if (op === Op.Word || op === Op.Tuple || op === Op.FNeg || op === Op.FAbs) return 0;
  const isSlow = op === Op.Mul || op === Op.MulHiU || op === Op.MulHiS || (op >= Op.Rcp && op <= Op.CosTurns);
  return isSlow || type === F64 ? 4 : type.bits > 32 ? 2 : 1;
}

interface Arm {
  /** Its blocks lead from this one to `join`; there may be none. */
  readonly first: Block;
  /** The block where it ends, and the one from which it gets there. */
  readonly join: Block;
  readonly last: Block;
  readonly cost: number;
}

export function convertBranches(fn: Func, target: Target): void {
  const budget = target.family === Family.Gcn ? GCN_BUDGET : TERASCALE_BUDGET;
  let changed = false;
  for (let i = fn.blocks.length - 1; i >= 0; i--) {
    const head = fn.blocks[i];
    if (head.terminator.op !== Op.Branch) continue;
    const whenTrue = followArm(head, head.succs[0], budget);
    const whenFalse = followArm(head, head.succs[1], budget);
    if (whenTrue.join === whenFalse.join) changed = convert(fn, head, whenTrue, whenFalse, budget) || changed;
    else changed = absorbBranch(fn, head, 0, budget) || absorbBranch(fn, head, 1, budget) || changed;
  }
  if (!changed) return;
  redirectAll(fn);
  sortBlocks(fn);
  simplifyControlFlow(fn);
}

/** Stops counting once it is over the budget. */
function speculationCost({ body }: Block, budget: number): number {
  let cost = 0;
  for (let i = 0; i < body.length - 1 && cost <= budget; i++) cost += isPure(body[i].op) ? costOf(body[i]) : budget + 1;
  return cost;
}

function followArm(head: Block, first: Block, budget: number): Arm {
  let cost = 0;
  let last = head;
  let join = first;
  for (let count = 0; count <= budget; count++) {
    if (join.preds.length !== 1 || join.phis.length > 0 || join.succs.length !== 1) break;
    cost += speculationCost(join, budget);
    if (cost > budget) break;
    last = join;
    join = join.succs[0];
  }
  return { first, join, last, cost };
}

function convert(fn: Func, head: Block, whenTrue: Arm, whenFalse: Arm, budget: number): boolean {
  const join = whenTrue.join;
  const phis = join.phis;
  const trueEdge = predecessorIndex(join, whenTrue.last);
  const falseEdge = predecessorIndex(join, whenFalse.last);
  let cost = whenTrue.cost + whenFalse.cost;
  for (let i = 0; i < phis.length; i++) {
    if (resolve(phis[i].args[trueEdge]) !== resolve(phis[i].args[falseEdge])) cost += SELECT_COST;
  }
  if (cost > budget) return false;

  const builder = new Builder(fn, head);
  const branch = head.body.pop()!;
  builder.position = branch.position;
  takeArm(head, whenTrue);
  takeArm(head, whenFalse);
  for (let i = 0; i < phis.length; i++) {
    const { args, type } = phis[i];
    if (resolve(args[trueEdge]) === resolve(args[falseEdge])) continue;
    args[trueEdge] = builder.emit(Op.Select, type === I1 ? I1 : I32, [branch.args[0], args[trueEdge], args[falseEdge]]);
  }
  builder.append(branch);
  turnIntoJump(head, join);
  removePredecessor(join, whenFalse.last);
  replacePredecessor(join, whenTrue.last, head);
  if (join.preds.length > 1) return true;
  for (let i = 0; i < phis.length; i++) phis[i].replacement = phis[i].args[0];
  join.phis = emptyList();
  return true;
}

function takeArm(head: Block, { first, join }: Arm): void {
  for (let block = first; block !== join; block = block.succs.pop()!) moveBody(block, head);
}

/** Takes in the successor on `side`, if that is cheap and can also branch to the other successor, with the same values. */
function absorbBranch(fn: Func, head: Block, side: number, budget: number): boolean {
  const second = head.succs[side];
  const common = head.succs[1 - side];
  if (second.preds.length > 1 || second.phis.length > 0 || second.terminator.op !== Op.Branch) return false;
  const commonSide = second.succs.indexOf(common);
  if (commonSide < 0 || speculationCost(second, budget) > budget / 2) return false;
  if (!bringSameValues(common, predecessorIndex(common, head), predecessorIndex(common, second))) return false;

  const builder = new Builder(fn, head);
  const branch = head.body.pop()!;
  builder.position = branch.position;
  moveBody(second, head);
  const own = second.terminator.args[0];
  const condition = commonSide === side ? builder.binary(Op.Xor, own, fn.bool(true)) : own;
  branch.args[0] = builder.binary(side === 0 ? Op.And : Op.Or, branch.args[0], condition);
  builder.append(branch);
  const onward = (head.succs[side] = second.succs[1 - commonSide]);
  replacePredecessor(onward, second, head);
  removePredecessor(common, second);
  second.succs = emptyList();
  return true;
}
