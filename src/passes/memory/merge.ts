/**
 * Merges the loads, and the stores, of neighbouring words in a block into accesses as wide as the target takes.
 *
 * A sweep gathers accesses with one base into a group, until something that might touch the same memory closes it. The
 * group is then sorted and cut into runs. A run of loads happens where its first did, and a run of stores where its last
 * did. Groups are bounded in number and size, so the time is linear.
 */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import type { MemoryAccess } from "../../ir/memory-access.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I32, I64, type Type, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import type { Target } from "../../target/target.ts";
import { redirectAll } from "../edit.ts";
import { isLegalAccess } from "../lower/legal-access.ts";
import { extractBytes } from "./forward.ts";
import { addsSmallConstant, isMemoryBarrier, isPlainAccess, Location, spacesMayMeet } from "./location.ts";

const MAX_GROUPS = 16;
const MAX_MEMBERS = 64;
const WIDEST = 16;

export function mergeAccesses(fn: Func, target: Target): void {
  const merger = new Merger(fn, target);
  const count = fn.valueCount;
  for (const block of fn.blocks) merger.mergeIn(block);
  if (fn.valueCount > count) redirectAll(fn);
}

class Merger {
  /** Each is in program order, and holds only loads or only stores. */
  private groups: Location[][] = [];
  /** By value id, for each access that will be merged: its run, in order of address. */
  private readonly runOf: (Location[] | null)[];
  /** By value id: the access at whose place its run happens. */
  private readonly leads: Uint8Array;
  private found = false;

  constructor(
    private readonly fn: Func,
    private readonly target: Target,
  ) {
    this.runOf = new Array<Location[] | null>(fn.valueCount).fill(null);
    this.leads = new Uint8Array(fn.valueCount);
  }

  mergeIn(block: Block): void {
    const body = block.body;
    this.found = false;
    for (let i = 0; i < body.length; i++) {
      const value = body[i];
      if (value.op < Op.Load) continue;
      if (isPlainAccess(value)) this.visit(new Location(value));
      else if (isMemoryBarrier(value)) this.closeWhere((group) => !isInvariant(group[0]));
    }
    if (this.groups.length > 0) this.closeWhere(() => true);
    if (!this.found) return;

    const builder = new Builder(this.fn, block);
    block.body = [];
    for (let i = 0; i < body.length; i++) {
      const value = body[i];
      const run = this.runOf[value.id];
      builder.position = value.position;
      if (run === null) block.body.push(value);
      else if (this.leads[value.id] === 1) (value.op === Op.Load ? emitLoad : emitStore)(builder, run);
    }
  }

  private visit(access: Location): void {
    if (!isInvariant(access)) this.closeWhere((group) => conflicts(group, access));
    if (!this.canGrow(access)) return;
    const group = this.groups.find(([first]) => first.hasSameBase(access) && isSameKind(first, access));
    if (group === undefined) {
      if (this.groups.push([access]) > MAX_GROUPS) this.cutIntoRuns(this.groups.shift()!);
    } else if (group.push(access) === MAX_MEMBERS) {
      this.closeWhere((each) => each === group);
    }
  }

  private canGrow({ space, bytes }: Location): boolean {
    // A flat access may reach private memory, which took one word at a time before there were scratch instructions.
    if (space === AddressSpace.Flat && !this.target.features.hasGlobal) return false;
    return bytes >= 4 && bytes < WIDEST && isLegalAccess(this.target, space, 8, WIDEST);
  }

  private closeWhere(closes: (group: Location[]) => boolean): void {
    const groups = this.groups;
    let kept = 0;
    for (let i = 0; i < groups.length; i++) {
      if (closes(groups[i])) this.cutIntoRuns(groups[i]);
      else groups[kept++] = groups[i];
    }
    groups.length = kept;
  }

  private cutIntoRuns(group: Location[]): void {
    if (group.length === 1) return;
    const sorted = group.toSorted((a, b) => a.offset - b.offset);
    for (let start = 0; start < sorted.length;) {
      const run = sorted.slice(start, this.endOfRun(sorted, start));
      start += run.length;
      if (run.length === 1) continue;
      for (const member of run) this.runOf[member.instruction.id] = run;
      const isMember = (each: Location): boolean => run.includes(each);
      const lead = run[0].instruction.op === Op.Load ? group.find(isMember) : group.findLast(isMember);
      this.leads[lead!.instruction.id] = 1;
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

/** No store comes before such a load, so it may move up past anything, and a store may move down past it. */
function isInvariant({ instruction }: Location): boolean {
  return instruction.op === Op.Load && instruction.access.invariant;
}

function isSameKind({ instruction: a }: Location, { instruction: b }: Location): boolean {
  return a.op === b.op && a.access.invariant === b.access.invariant && a.access.nonTemporal === b.access.nonTemporal;
}

/** Stores that are in the group would move down past `access`; loads that are yet to join it would move up past it. */
function conflicts(group: Location[], access: Location): boolean {
  const first = group[0];
  if (first.instruction.op === Op.Store) return group.some((member) => member.mayOverlap(access));
  return access.instruction.op === Op.Store && !isInvariant(first) && spacesMayMeet(first.space, access.space);
}

function mergedAccess(run: Location[]): MemoryAccess {
  const access = run[0].instruction.access;
  return access.resized(run[run.length - 1].end - run[0].offset, access.align);
}

function wordsType(fn: Func, bytes: number): Type {
  return bytes === 8 ? I64 : fn.types.vector(I32, bytes / 4);
}

function emitLoad(builder: Builder, run: Location[]): void {
  const access = mergedAccess(run);
  // The lowest address may be worked out only further down; its base is known here.
  let address = run[0].instruction.args[0];
  if (addsSmallConstant(address)) address = builder.emit(Op.Add, address.type, address.args.slice(), address.flags);
  const load = builder.emit(Op.Load, wordsType(builder.fn, access.bytes), [address], 0, 0, access);
  for (const { instruction, offset } of run) {
    instruction.replacement = extractBytes(builder, load, offset - run[0].offset, instruction);
  }
}

function emitStore(builder: Builder, run: Location[]): void {
  const access = mergedAccess(run);
  const words: Value[] = [];
  for (const { instruction, bytes } of run) {
    const value = instruction.args[1];
    for (let i = 0; i < bytes / 4; i++) words.push(bytes === 4 ? value : builder.emit(Op.Word, I32, [value], 0, i));
  }
  const tuple = builder.emit(Op.Tuple, wordsType(builder.fn, access.bytes), words);
  builder.emit(Op.Store, VOID, [run[0].instruction.args[0], tuple], 0, 0, access);
}
