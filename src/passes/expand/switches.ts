/**
 * Turns each switch into a search tree of branches; lanes cannot jump through a table, as each may want another entry.
 * Neighbouring cases with one target form a range. The tree halves the ranges until few are left, and those are tested
 * in turn, with one branch for each target. The cost is that of sorting the cases.
 */
import { type Block, predecessorIndex, removePredecessor } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { sortBlocks } from "../../ir/cfg.ts";
import { emptyList, truncate } from "../../ir/lists.ts";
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
  for (let i = 0, count = fn.blocks.length; i < count; i++) {
    if (fn.blocks[i].terminator.op === Op.Switch) expandSwitch(fn, fn.blocks[i]);
  }
  sortBlocks(fn);
}

function expandSwitch(fn: Func, block: Block): void {
  const terminator = block.body.pop()!;
  const succs = block.succs;
  const incoming = emptyList<Value>();
  for (let s = 0; s < succs.length; s++) {
    const phis = succs[s].phis;
    for (let p = 0; p < phis.length; p++) incoming.push(phis[p].args[predecessorIndex(succs[s], block)]);
    removePredecessor(succs[s], block);
  }
  block.succs = emptyList();

  const builder = new Builder(fn, block);
  builder.position = terminator.position;
  const tested = terminator.args[0];
  const greatest = BigInt.asUintN(tested.type.bits, -1n);
  const ranges = findRanges(terminator, succs, greatest);
  new SearchTree(builder, tested, succs[0]).emit(ranges, 0n, greatest);

  for (let s = 0, next = 0; s < succs.length; s++) {
    const { phis, preds } = succs[s];
    for (let p = 0; p < phis.length; p++, next++) {
      while (phis[p].args.length < preds.length) phis[p].args.push(incoming[next]);
    }
  }
}

function findRanges({ args, indices }: Value, succs: Block[], greatest: bigint): Range[] {
  const cases = emptyList<Range>();
  let sorted = true;
  for (let i = 0; i < indices.length; i++) {
    if (indices[i] === 0) continue;
    const value = constantBits(args[i + 1]);
    sorted &&= cases.length === 0 || cases[cases.length - 1].low < value;
    cases.push({ low: value, high: value, target: succs[indices[i]] });
  }
  if (!sorted) cases.sort((a, b) => (a.low < b.low ? -1 : 1));
  // Where the default cannot happen, the values between the cases may go anywhere.
  if (succs[0].body.at(0)?.op === Op.Unreachable && cases.length > 0) {
    cases[0].low = 0n;
    for (let i = 0; i < cases.length; i++) cases[i].high = i + 1 < cases.length ? cases[i + 1].low - 1n : greatest;
  }
  let count = 0;
  for (let i = 0; i < cases.length; i++) {
    const range = cases[i];
    const continues = count > 0 && cases[count - 1].target === range.target && cases[count - 1].high + 1n === range.low;
    if (continues) cases[count - 1].high = range.high;
    else cases[count++] = range;
  }
  truncate(cases, count);
  return cases;
}

/** In the order in which they first occur. For few ranges. */
function targetsOf(ranges: readonly Range[]): Block[] {
  const targets = emptyList<Block>();
  for (let i = 0; i < ranges.length; i++) if (!targets.includes(ranges[i].target)) targets.push(ranges[i].target);
  return targets;
}

class SearchTree {
  constructor(
    private readonly builder: Builder,
    private readonly tested: Value,
    private readonly otherwise: Block,
  ) {}

  /** Ends the builder's block, where the value is known to lie from `least` to `greatest`. */
  emit(ranges: Range[], least: bigint, greatest: bigint): void {
    const few =
      ranges.length <= TESTED_IN_TURN || (ranges.length <= 4 * TESTED_IN_TURN && targetsOf(ranges).length <= 2);
    if (few) return this.testInTurn(ranges, least, greatest);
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
    const targets = targetsOf(ranges);
    let covered = 0n;
    for (let i = 0; i < ranges.length; i++) covered += ranges[i].high - ranges[i].low + 1n;
    const last = covered > greatest - least ? targets.pop()! : this.otherwise;
    if (targets.length === 0) builder.jump(last);
    for (let t = 0; t < targets.length; t++) {
      let matches: Value | null = null;
      for (let i = 0; i < ranges.length; i++) {
        if (ranges[i].target !== targets[t]) continue;
        const within = this.isWithin(ranges[i], least, greatest);
        matches = matches === null ? within : builder.binary(Op.Or, matches, within);
      }
      const next = t + 1 < targets.length ? builder.fn.newBlock() : last;
      builder.branch(matches!, targets[t], next);
      builder.block = next;
    }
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
