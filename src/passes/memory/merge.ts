/**
 * Merges the loads, and the stores, of neighbouring words in a block into accesses as wide as the target takes.
 *
 * A sweep gathers accesses with one base into a group, until something that might touch the same memory closes it. The
 * group is then sorted and cut into runs. A run of loads happens where its first did, and a run of stores where its last
 * did. Groups are bounded in number and size, so the time is linear.
 */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Effect } from "../../ir/intrinsics.ts";
import { emptyList, truncate } from "../../ir/lists.ts";
import type { MemoryAccess } from "../../ir/memory-access.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I32, I64, type Type, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import type { Target } from "../../target/target.ts";
import { isLegalAccess } from "../lower/legal-access.ts";
import { extractBytes, wordOf } from "./forward.ts";
import { addsSmallConstant, isMemoryBarrier, isPlainAccess, Location, spacesMayMeet } from "./location.ts";

const MAX_GROUPS = 16;
const MAX_MEMBERS = 64;
const WIDEST = 16;

/** Leaves replacements for its caller to follow, and says whether there are any. */
export function mergeAccesses(fn: Func, target: Target): boolean {
  const merger = new Merger(fn, target);
  const count = fn.valueCount;
  for (let b = 0; b < fn.blocks.length; b++) merger.mergeIn(fn.blocks[b]);
  return fn.valueCount > count;
}

interface Run {
  /** In order of address. */
  readonly members: Location[];
  /** How many of them the rebuilding of the block has passed. */
  passed: number;
}

class Merger {
  /** Each is in program order, and holds only loads or only stores. */
  private readonly groups = emptyList<Location[]>();
  /** By value id, for each access that will be merged. */
  private readonly runOf: (Run | null)[];
  private found = false;

  constructor(
    private readonly fn: Func,
    private readonly target: Target,
  ) {
    this.runOf = new Array<Run | null>(fn.valueCount).fill(null);
  }

  mergeIn(block: Block): void {
    const body = block.body;
    this.found = false;
    for (let i = 0; i < body.length; i++) {
      const value = body[i];
      if (value.op < Op.Load) continue;
      if (isPlainAccess(value)) this.visit(new Location(value));
      else if (mayNotReturn(value)) this.closeAll();
      else if (isMemoryBarrier(value)) this.closeConflicting(null);
    }
    this.closeAll();
    if (this.found) this.rebuild(block);
  }

  private closeAll(): void {
    while (this.groups.length > 0) this.cutIntoRuns(this.groups.pop()!);
  }

  private rebuild(block: Block): void {
    const body = block.body;
    const builder = new Builder(this.fn, block);
    block.body = emptyList();
    for (let i = 0; i < body.length; i++) {
      const value = body[i];
      const run = this.runOf[value.id];
      if (run === null) {
        block.body.push(value);
        continue;
      }
      builder.position = value.position;
      run.passed++;
      if (value.op === Op.Load && run.passed === 1) emitLoad(builder, run.members);
      if (value.op === Op.Store && run.passed === run.members.length) emitStore(builder, run.members);
    }
  }

  private visit(access: Location): void {
    const groups = this.groups;
    if (!isInvariant(access)) this.closeConflicting(access);
    if (!this.canGrow(access)) return;
    for (let i = 0; i < groups.length; i++) {
      if (!groups[i][0].hasSameBase(access) || !isSameKind(groups[i][0], access)) continue;
      if (groups[i].push(access) === MAX_MEMBERS) this.cutIntoRuns(groups.splice(i, 1)[0]);
      return;
    }
    if (groups.push([access]) > MAX_GROUPS) this.cutIntoRuns(groups.shift()!);
  }

  private canGrow({ space, bytes }: Location): boolean {
    // A flat access may reach private memory, which took one word at a time before there were scratch instructions.
    if (space === AddressSpace.Flat && !this.target.features.hasGlobal) return false;
    return bytes >= 4 && bytes < WIDEST && isLegalAccess(this.target, space, 8, WIDEST);
  }

  /** Null stands for a barrier. */
  private closeConflicting(access: Location | null): void {
    const groups = this.groups;
    let kept = 0;
    for (let i = 0; i < groups.length; i++) {
      if (access === null ? !isInvariant(groups[i][0]) : conflicts(groups[i], access)) this.cutIntoRuns(groups[i]);
      else groups[kept++] = groups[i];
    }
    truncate(groups, kept);
  }

  private cutIntoRuns(group: Location[]): void {
    sortByOffset(group);
    for (let start = 0, end = 0; start < group.length; start = end) {
      end = this.endOfRun(group, start);
      if (end === start + 1) continue;
      const run = { members: group.slice(start, end), passed: 0 };
      for (let i = start; i < end; i++) this.runOf[group[i].instruction.id] = run;
      this.found = true;
    }
  }

  private endOfRun(sorted: Location[], start: number): number {
    const { offset, space, instruction } = sorted[start];
    let best = start + 1;
    for (let i = start + 1; i < sorted.length && sorted[i].offset === sorted[i - 1].end; i++) {
      const bytes = sorted[i].end - offset;
      if (bytes > WIDEST) break;
      if (isLegalAccess(this.target, space, bytes, instruction.access.align)) best = i + 1;
    }
    return best;
  }
}

/** By insertion, as a group is small and most often in order. */
function sortByOffset(group: Location[]): void {
  for (let i = 1; i < group.length; i++) {
    const member = group[i];
    let at = i;
    for (; at > 0 && group[at - 1].offset > member.offset; at--) group[at] = group[at - 1];
    group[at] = member;
  }
}

/** A lane may end here, and the addresses of later loads need be good only for those that go on. */
function mayNotReturn(value: Value): boolean {
  if (value.op !== Op.Intrinsic) return value.op === Op.Call || value.op === Op.InlineAsm;
  const { effects, name } = value.intrinsic;
  return (effects & Effect.Ordered) !== 0 && /(kill|demote|endpgm|trap)$/.test(name);
}

/** No store comes before such a load, so it may move up past any barrier, and a store may move down past it. */
function isInvariant({ instruction }: Location): boolean {
  return instruction.op === Op.Load && instruction.access.invariant;
}

function isSameKind({ instruction: a }: Location, { instruction: b }: Location): boolean {
  return a.op === b.op && a.access.invariant === b.access.invariant && a.access.nonTemporal === b.access.nonTemporal;
}

/** Stores that are in the group would move down past `access`; loads that are yet to join it would move up past it. */
function conflicts(group: Location[], access: Location): boolean {
  const first = group[0];
  if (first.instruction.op === Op.Load) {
    return access.instruction.op === Op.Store && !isInvariant(first) && spacesMayMeet(first.space, access.space);
  }
  for (let i = 0; i < group.length; i++) if (group[i].mayOverlap(access)) return true;
  return false;
}

function mergedAccess(run: Location[]): MemoryAccess {
  const access = run[0].instruction.access;
  return access.resized(run[run.length - 1].end - run[0].offset, access.align);
}

function wordsType(fn: Func, bytes: number): Type {
  return bytes === 8 ? I64 : fn.types.vector(I32, bytes >> 2);
}

function emitLoad(builder: Builder, run: Location[]): void {
  const access = mergedAccess(run);
  // The lowest address may be worked out only further down; its base is known here.
  let address = run[0].instruction.args[0];
  if (addsSmallConstant(address)) address = builder.emit(Op.Add, address.type, address.args.slice(), address.flags);
  const load = builder.emit(Op.Load, wordsType(builder.fn, access.bytes), [address], 0, 0, access);
  for (let i = 0; i < run.length; i++) {
    const { instruction, offset } = run[i];
    instruction.replacement = extractBytes(builder, load, offset - run[0].offset, instruction);
  }
}

function emitStore(builder: Builder, run: Location[]): void {
  const access = mergedAccess(run);
  const words = emptyList<Value>();
  for (let m = 0; m < run.length; m++) {
    for (let i = 0; i < run[m].bytes >> 2; i++) words.push(wordOf(builder, run[m].instruction.args[1], i));
  }
  const tuple = builder.emit(Op.Tuple, wordsType(builder.fn, access.bytes), words);
  builder.emit(Op.Store, VOID, [run[0].instruction.args[0], tuple], 0, 0, access);
}
