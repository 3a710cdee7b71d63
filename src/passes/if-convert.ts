/**
 * Replaces a branch round a few harmless instructions by those instructions and selects. When lanes disagree the
 * hardware runs both sides anyway, and the branch only adds the work of masking. For the same reason two branches with a
 * target in common, as `a && b` makes, become one.
 *
 * Blocks are visited from the last, so inner conditions go first. A converted one leaves a chain of jumps, which an
 * outer one takes as a single arm; its budget bounds that walk.
 */
import { type Block, removePredecessor, replacePredecessor } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import type { Func } from "../ir/module.ts";
import { isPure, Op } from "../ir/ops.ts";
import { F64, I1, I32 } from "../ir/types.ts";
import { resolve, type Value } from "../ir/value.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import { redirectAll, turnIntoJump } from "./edit.ts";
import { simplifyControlFlow } from "./simplify-cfg.ts";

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
  readonly blocks: Block[];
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
  simplifyControlFlow(fn);
}

/** Stops counting once it is over the budget. */
function speculationCost({ body }: Block, budget: number): number {
  let cost = 0;
  for (let i = 0; i < body.length - 1 && cost <= budget; i++) cost += isPure(body[i].op) ? costOf(body[i]) : Infinity;
  return cost;
}

function followArm(head: Block, first: Block, budget: number): Arm {
  const blocks: Block[] = [];
  let cost = 0;
  let join = first;
  while (join.preds.length === 1 && join.phis.length === 0 && join.succs.length === 1 && blocks.length <= budget) {
    cost += speculationCost(join, budget);
    if (cost > budget) break;
    blocks.push(join);
    join = join.succs[0];
  }
  return { blocks, join, last: blocks.at(-1) ?? head, cost };
}

function convert(fn: Func, head: Block, whenTrue: Arm, whenFalse: Arm, budget: number): boolean {
  const join = whenTrue.join;
  const trueEdge = join.preds.indexOf(whenTrue.last);
  const falseEdge = join.preds.indexOf(whenFalse.last);
  const differing = join.phis.filter(({ args }) => resolve(args[trueEdge]) !== resolve(args[falseEdge]));
  if (whenTrue.cost + whenFalse.cost + SELECT_COST * differing.length > budget) return false;

  const builder = new Builder(fn, head);
  const branch = head.body.pop()!;
  builder.position = branch.position;
  for (const block of [...whenTrue.blocks, ...whenFalse.blocks]) {
    for (const value of block.body.splice(0, block.body.length - 1)) builder.append(value);
    block.succs = [];
  }
  for (const { args, type } of differing) {
    args[trueEdge] = builder.emit(Op.Select, type === I1 ? I1 : I32, [branch.args[0], args[trueEdge], args[falseEdge]]);
  }
  builder.append(branch);
  turnIntoJump(head, join);
  removePredecessor(join, whenFalse.last);
  join.preds[join.preds.indexOf(whenTrue.last)] = head;
  if (join.preds.length === 1) for (const phi of join.phis.splice(0)) phi.replacement = phi.args[0];
  return true;
}

/** Takes in the successor on `side`, if that is cheap and can also branch to the other successor, with the same values. */
function absorbBranch(fn: Func, head: Block, side: number, budget: number): boolean {
  const second = head.succs[side];
  const common = head.succs[1 - side];
  if (second.preds.length > 1 || second.phis.length > 0 || second.terminator.op !== Op.Branch) return false;
  const commonSide = second.succs.indexOf(common);
  if (commonSide < 0 || speculationCost(second, budget) > budget / 2) return false;
  const [direct, indirect] = [head, second].map((pred) => common.preds.indexOf(pred));
  if (common.phis.some(({ args }) => resolve(args[direct]) !== resolve(args[indirect]))) return false;

  const builder = new Builder(fn, head);
  const branch = head.body.pop()!;
  builder.position = branch.position;
  for (const value of second.body.splice(0, second.body.length - 1)) builder.append(value);
  const own = second.terminator.args[0];
  const condition = commonSide === side ? builder.binary(Op.Xor, own, fn.bool(true)) : own;
  branch.args[0] = builder.binary(side === 0 ? Op.And : Op.Or, branch.args[0], condition);
  builder.append(branch);
  const onward = (head.succs[side] = second.succs[1 - commonSide]);
  replacePredecessor(onward, second, head);
  removePredecessor(common, second);
  second.succs = [];
  return true;
}
