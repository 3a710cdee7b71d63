/**
 * Turns each switch into a search tree of branches; lanes cannot jump through a table, as each may want another entry.
 * Neighbouring cases with one target form a range. The tree halves the ranges until few are left, and those are tested
 * in turn, with one branch for each target. The cost is that of sorting the cases.
 */
import { type Block, removePredecessor } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { sortBlocks } from "../../ir/cfg.ts";
import type { Func } from "../../ir/module.ts";
import { IntPredicate, Op } from "../../ir/ops.ts";
import { constantBits, type Value } from "../../ir/value.ts";

const TESTED_IN_TURN = 4;

/** Both ends are included, and compare as unsigned. */
interface Range {
  low: bigint;
  high: bigint;
  readonly target: Block;
}

export function expandSwitches(fn: Func): void {
  for (const block of fn.blocks.filter((each) => each.terminator.op === Op.Switch)) expandSwitch(fn, block);
  sortBlocks(fn);
}

function expandSwitch(fn: Func, block: Block): void {
  const terminator = block.body.pop()!;
  const succs = block.succs;
  const incoming = succs.map((succ) => {
    const edge = succ.preds.indexOf(block);
    return succ.phis.map((phi) => phi.args[edge]);
  });
  for (const succ of succs) removePredecessor(succ, block);
  block.succs = [];

  const builder = new Builder(fn, block);
  builder.position = terminator.position;
  const tested = terminator.args[0];
  const greatest = (1n << BigInt(tested.type.bits)) - 1n;
  const ranges = findRanges(terminator, succs, greatest);
  new SearchTree(builder, tested, succs[0]).emit(ranges, 0n, greatest);

  succs.forEach((succ, s) => {
    succ.phis.forEach((phi, p) => {
      while (phi.args.length < succ.preds.length) phi.args.push(incoming[s][p]);
    });
  });
}

function findRanges({ args, indices }: Value, succs: Block[], greatest: bigint): Range[] {
  const cases = indices
    .map((index, i): Range => ({
      low: constantBits(args[i + 1]),
      high: constantBits(args[i + 1]),
      target: succs[index],
    }))
    .filter((range) => range.target !== succs[0])
    .sort((a, b) => (a.low < b.low ? -1 : 1));
  // Where the default cannot happen, the values between the cases may go anywhere.
  if (succs[0].body[0].op === Op.Unreachable && cases.length > 0) {
    cases[0].low = 0n;
    cases.forEach((range, i) => (range.high = i + 1 < cases.length ? cases[i + 1].low - 1n : greatest));
  }
  const ranges: Range[] = [];
  for (const range of cases) {
    const last = ranges.at(-1);
    if (last?.target === range.target && last.high + 1n === range.low) last.high = range.high;
    else ranges.push(range);
  }
  return ranges;
}

class SearchTree {
  constructor(
    private readonly builder: Builder,
    private readonly tested: Value,
    private readonly otherwise: Block,
  ) {}

  /** Ends the builder's block, where the value is known to lie from `least` to `greatest`. */
  emit(ranges: Range[], least: bigint, greatest: bigint): void {
    const targets = new Set(ranges.map((range) => range.target));
    if (ranges.length <= TESTED_IN_TURN * (targets.size <= 2 ? 4 : 1)) return this.testInTurn(ranges, least, greatest);
    const builder = this.builder;
    const middle = ranges.length >> 1;
    const pivot = ranges[middle].low;
    const below = builder.fn.newBlock();
    const above = builder.fn.newBlock();
    builder.branch(this.compare(IntPredicate.Ult, this.tested, pivot), below, above);
    builder.block = below;
    this.emit(ranges.slice(0, middle), least, pivot - 1n);
    builder.block = above;
    this.emit(ranges.slice(middle), pivot, greatest);
  }

  private testInTurn(ranges: Range[], least: bigint, greatest: bigint): void {
    const builder = this.builder;
    const targets = [...new Set(ranges.map((range) => range.target))];
    const covered = ranges.reduce((sum, { low, high }) => sum + high - low + 1n, 0n);
    const last = covered > greatest - least ? targets.pop()! : this.otherwise;
    if (targets.length === 0) builder.jump(last);
    targets.forEach((target, i) => {
      const matches = ranges
        .filter((range) => range.target === target)
        .map((range) => this.isWithin(range, least, greatest))
        .reduce((a, b) => builder.binary(Op.Or, a, b));
      const next = i + 1 < targets.length ? builder.fn.newBlock() : last;
      builder.branch(matches, target, next);
      builder.block = next;
    });
  }

  private isWithin({ low, high }: Range, least: bigint, greatest: bigint): Value {
    const { builder, tested } = this;
    if (low === high) return this.compare(IntPredicate.Eq, tested, low);
    if (low === least) return this.compare(IntPredicate.Ule, tested, high);
    if (high === greatest) return this.compare(IntPredicate.Uge, tested, low);
    const distance = builder.binary(Op.Add, tested, builder.fn.bigConstant(tested.type, -low));
    return this.compare(IntPredicate.Ule, distance, high - low);
  }

  private compare(predicate: IntPredicate, value: Value, constant: bigint): Value {
    return this.builder.icmp(predicate, value, this.builder.fn.bigConstant(value.type, constant));
  }
}
