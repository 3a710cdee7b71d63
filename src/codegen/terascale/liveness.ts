/**
 * When each variable holds a value. Lanes that are off write nothing, so the edges that one lane can take are all that
 * matter, and the two arms of an `if` share registers freely.
 *
 * A segment runs from the time of a write up to, but not including, the time of the last read, since all of a group's
 * reads come before its writes. Each variable is followed upwards from the blocks that read it, so the cost is the
 * number of nodes plus the sizes of the blocks' live sets.
 */
import { isGpr } from "../../isa/terascale/source.ts";
import { int32Table } from "../../support/tables.ts";
import { Kind, type MachineBlock, type MachineFunction, type Node, UNREAD } from "./machine.ts";
import type { Variable } from "./operand.ts";

/** Sets each block's `liveOut`. */
export function findLiveOut({ blocks, operands, variableCount }: MachineFunction): void {
  if (blocks.length === 1) return;

  // For each variable, a linked list of the blocks that read it before writing it, and of those that write it but the
  // last, which are negated. Most variables live in one block, and so have no list. Blocks count from 1 here.
  const heads = int32Table(variableCount);
  const links = [0, 0];
  const seenIn = int32Table(variableCount);
  const writtenIn = int32Table(variableCount);
  for (let number = 1; number <= blocks.length; number++) {
    const block = blocks[number - 1];
    if (block.liveOut.length > 0) block.liveOut = [];
    for (let node = block.first; node !== null; node = node.next) {
      for (let at = node.sources; at < node.end; at++) {
        const variable = operands[at];
        if (variable < 0 || seenIn[variable] === number) continue;
        seenIn[variable] = number;
        heads[variable] = links.push(number, heads[variable]) - 2;
      }
      for (let at = node.results; at < node.sources; at++) {
        const variable = operands[at];
        const before = writtenIn[variable];
        if (before !== number && before !== 0) heads[variable] = links.push(-before, heads[variable]) - 2;
        seenIn[variable] = writtenIn[variable] = number;
      }
    }
  }
  followUpwards(blocks, heads, links, writtenIn);
}

function followUpwards(
  blocks: readonly MachineBlock[],
  heads: Int32Array,
  links: readonly number[],
  writtenIn: Int32Array,
): void {
  // By block, the last variable that was found to be written in it, and to be live out of it.
  const writes = int32Table(blocks.length + 1);
  const leaves = int32Table(blocks.length + 1);
  const pending: MachineBlock[] = [];
  for (let variable = 1; variable < heads.length; variable++) {
    if (heads[variable] === 0) continue;
    writes[writtenIn[variable]] = variable;
    for (let link = heads[variable]; link !== 0; link = links[link + 1]) {
      if (links[link] < 0) writes[-links[link]] = variable;
      else pending.push(blocks[links[link] - 1]);
    }
    while (pending.length > 0) {
      const { preds } = pending.pop()!;
      for (let i = 0; i < preds.length; i++) {
        const pred = preds[i];
        if (leaves[pred.index + 1] === variable) continue;
        leaves[pred.index + 1] = variable;
        pred.liveOut.push(variable);
        if (writes[pred.index + 1] !== variable) pending.push(pred);
      }
    }
  }
}

/** Each variable's segments, from the blocks' `liveOut` and everything's times. Making it also marks what is `UNREAD`. */
export class Lifetimes {
  /** The start of the first segment, and the end of the last, which is 0 if there is none. */
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** For the few that have several segments: the start and the end of each, in order. */
  readonly pieces: (number[] | null)[];
  /** Going backwards: where the segment now open ends, or 0. */
  private readonly openUntil: Int32Array;
  /** Those that a read in the present block has opened, and those that have pieces. */
  private readonly opened: Variable[] = [];
  private readonly broken: Variable[] = [];

  constructor(private readonly fn: MachineFunction) {
    this.starts = int32Table(fn.variableCount);
    this.ends = int32Table(fn.variableCount);
    this.openUntil = int32Table(fn.variableCount);
    this.pieces = new Array<number[] | null>(fn.variableCount).fill(null);
    for (let index = fn.blocks.length - 1; index >= 0; index--) this.sweep(fn.blocks[index]);
    for (let i = 0; i < this.broken.length; i++) {
      const pieces = this.pieces[this.broken[i]]!;
      pieces.push(this.starts[this.broken[i]]);
      pieces.reverse();
    }
  }

  private sweep(block: MachineBlock): void {
    const { operands, fields } = this.fn;
    const { openUntil, opened } = this;
    const { liveOut, start } = block;
    for (let i = 0; i < liveOut.length; i++) openUntil[liveOut[i]] = block.end;
    for (let node = block.last; node !== null; node = node.previous) {
      const { time } = node;
      for (let at = node.results; at < node.sources; at++) {
        const variable = operands[at];
        if (openUntil[variable] === 0 && this.mustWrite(node)) openUntil[variable] = time + 1;
        fields[at] = openUntil[variable] === 0 ? UNREAD : 0;
        if (openUntil[variable] > 0) this.close(variable, time);
      }
      for (let at = node.sources; at < node.end; at++) {
        const variable = operands[at];
        // What comes from PV or PS needs no register.
        if (variable < 0 || !isGpr(fields[at])) continue;
        if (openUntil[variable] === 0) opened.push(variable);
        if (openUntil[variable] < time) openUntil[variable] = time;
      }
    }
    for (let i = 0; i < liveOut.length; i++) if (openUntil[liveOut[i]] > 0) this.close(liveOut[i], start);
    while (opened.length > 0) {
      const variable = opened.pop()!;
      if (openUntil[variable] > 0) this.close(variable, start);
    }
  }

  /** Neither an import nor an instruction with three sources has a write mask. */
  private mustWrite({ kind, op }: Node): boolean {
    return kind <= Kind.Wide ? this.fn.isa.aluRow(op).sources === 3 : kind === Kind.Import;
  }

  /** Pieces are gathered last first, and lack the start of the first until the end. */
  private close(variable: Variable, start: number): void {
    const { starts, ends } = this;
    const end = this.openUntil[variable];
    if (ends[variable] === 0) {
      ends[variable] = end;
    } else if (starts[variable] !== end) {
      const pieces = this.pieces[variable];
      if (pieces !== null) {
        pieces.push(starts[variable], end);
      } else {
        this.pieces[variable] = [ends[variable], starts[variable], end];
        this.broken.push(variable);
      }
    }
    starts[variable] = start;
    this.openUntil[variable] = 0;
  }

  segmentCount(variable: Variable): number {
    const pieces = this.pieces[variable];
    return pieces === null ? 1 : pieces.length >> 1;
  }

  isLiveWithin(variable: Variable, start: number, end: number): boolean {
    if (this.starts[variable] >= end || this.ends[variable] <= start) return false;
    const pieces = this.pieces[variable];
    return pieces === null || pieces[segmentAfter(pieces, start)] < end;
  }

  /** The cost is that of the second one's segments. */
  overlap(a: Variable, b: Variable): boolean {
    const pieces = this.pieces[b];
    if (pieces === null) return this.isLiveWithin(a, this.starts[b], this.ends[b]);
    for (let at = 0; at < pieces.length; at += 2) if (this.isLiveWithin(a, pieces[at], pieces[at + 1])) return true;
    return false;
  }

  /** Gives `kept` the segments of `gone` too. */
  unite(kept: Variable, gone: Variable): void {
    const pieces = this.pieces[gone];
    if (pieces === null) this.addSegment(kept, this.starts[gone], this.ends[gone]);
    else for (let at = 0; at < pieces.length; at += 2) this.addSegment(kept, pieces[at], pieces[at + 1]);
  }

  addSegment(variable: Variable, start: number, end: number): void {
    const { starts, ends } = this;
    if (this.pieces[variable] !== null || start > ends[variable] || end < starts[variable]) {
      const pieces = (this.pieces[variable] ??= [starts[variable], ends[variable]]);
      // The segments from `first` up to `after` meet the new one, and become one with it.
      const first = segmentAfter(pieces, start - 1);
      let after = first;
      while (after < pieces.length && pieces[after] <= end) after += 2;
      if (after === first) {
        pieces.splice(first, 0, start, end);
      } else {
        pieces[first] = Math.min(pieces[first], start);
        pieces[first + 1] = Math.max(pieces[after - 1], end);
        if (after > first + 2) pieces.splice(first + 2, after - first - 2);
      }
    }
    if (start < starts[variable]) starts[variable] = start;
    if (end > ends[variable]) ends[variable] = end;
  }
}

/** The index in `pieces` of the first segment that ends after `time`. */
function segmentAfter(pieces: readonly number[], time: number): number {
  let low = 0;
  let high = pieces.length >> 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (pieces[2 * middle + 1] > time) high = middle;
    else low = middle + 1;
  }
  return 2 * low;
}
