/**
 * Removes copies by making their two variables one, where their segments do not overlap and their places agree. That is
 * how a phi comes to need no move, and how a vector is built in the register that its store reads. Copies in inner
 * loops go first. The shorter list of segments is always merged into the longer.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { int32Table } from "../../support/tables.ts";
import { findLiveOut, Lifetimes } from "./liveness.ts";
import {
  Entry,
  Kind,
  type MachineBlock,
  type MachineFunction,
  type Node,
  NONE,
  Role,
  Trait,
  UNREAD,
} from "./machine.ts";
import type { Variable } from "./operand.ts";

/** A value that lives longer than this many nodes is not worth tying to the channel or the register of one store. */
const LONGEST_CARRIED = 64;

export function coalesce(fn: MachineFunction): void {
  const { blocks } = fn;
  const copies = numberNodes(fn);
  findLiveOut(fn);
  const coalescer = new Coalescer(fn);
  for (let depth = copies.length - 1; depth >= 0; depth--) {
    for (let i = 0; i < copies[depth].length; i++) coalescer.tryMerge(copies[depth][i]);
  }
  coalescer.renameOperands();
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    const next = index + 1 < blocks.length ? blocks[index + 1].entry : Entry.Start;
    coalescer.tidy(block);
    if (block.entry === Entry.Else && next === Entry.Join) coalescer.hoistCopies(block, block.preds[0]);
    // What follows a loop's last break is in effect its first arm.
    const isLatch = next === Entry.LoopExit && blocks[index - 1].leaves && block.preds[0] === blocks[index - 2];
    if (isLatch) coalescer.hoistCopies(block, blocks[index - 3]);
  }
  fn.lastReads = coalescer.lifetimes.ends;
}

/** Gives each node and each end of a block a time of its own. Returns the copies, by their depth in loops. */
function numberNodes({ blocks }: MachineFunction): Node[][] {
  const copies: Node[][] = [];
  let time = 0;
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    if (block.loopDepth === copies.length) copies.push([]);
    block.start = time++;
    for (let node = block.first; node !== null; node = node.next) {
      node.time = time++;
      if ((node.traits & Trait.Copy) !== 0) copies[block.loopDepth].push(node);
    }
    block.end = time;
  }
  return copies;
}

class Coalescer {
  readonly lifetimes: Lifetimes;
  /** By variable: the one that it was merged into, or 0. */
  private readonly merged: Int32Array;

  constructor(private readonly fn: MachineFunction) {
    this.lifetimes = new Lifetimes(fn);
    this.merged = int32Table(fn.variableCount);
  }

  private rootOf(variable: Variable): Variable {
    const { merged } = this;
    let root = variable;
    while (merged[root] !== 0) root = merged[root];
    if (root !== variable) merged[variable] = root;
    return root;
  }

  tryMerge(copy: Node): void {
    const { fn, lifetimes } = this;
    const { operands, channels, packIds, roles } = fn;
    if (fn.fields[copy.results] === UNREAD) return;
    const target = operands[copy.results];
    const a = this.rootOf(target);
    const b = this.rootOf(operands[copy.sources]);
    if (a === b || (packIds[a] !== 0 && packIds[b] !== 0)) return;
    if (channels[a] !== channels[b]) {
      if (!this.mayTake(a, channels[b]) || !this.mayTake(b, channels[a])) return;
      const isLong = lifetimes.ends[b] - lifetimes.starts[b] > LONGEST_CARRIED;
      if (isLong && roles[target] === (Role.Carrier as number) && packIds[a] === 0 && channels[a] !== NONE) return;
    }

    const kept = lifetimes.segmentCount(a) >= lifetimes.segmentCount(b) ? a : b;
    const gone = kept === a ? b : a;
    if (lifetimes.overlap(kept, gone)) return;
    lifetimes.unite(kept, gone);
    this.merged[gone] = kept;
    if (channels[gone] !== NONE) channels[kept] = channels[gone];
    const pack = fn.packOf(gone);
    if (pack === null) return;
    packIds[kept] = pack.id;
    pack.members[pack.members.indexOf(gone)] = kept;
  }

  private mayTake(variable: Variable, channel: number): boolean {
    if (channel === NONE) return true;
    return this.fn.channels[variable] === NONE && ((this.fn.channelsInPackOf(variable) >> channel) & 1) === 0;
  }

  renameOperands(): void {
    const { operands, operandCount } = this.fn;
    for (let at = 0; at < operandCount; at++) {
      if (operands[at] > 0 && this.merged[operands[at]] !== 0) operands[at] = this.rootOf(operands[at]);
    }
  }

  /** Renames what else names a variable, and removes the moves that now do nothing. */
  tidy(block: MachineBlock): void {
    const { operands, fields } = this.fn;
    const { liveOut } = block;
    for (let i = 0; i < liveOut.length; i++) if (this.merged[liveOut[i]] !== 0) liveOut[i] = this.rootOf(liveOut[i]);
    for (let node = block.first; node !== null; node = node.next) {
      if ((node.traits & Trait.Spill) !== 0) node.detail = this.rootOf(node.detail);
      // Left in place, it would end the life of whatever its variable has been merged with.
      if (node.kind === Kind.Define && fields[node.results] === UNREAD) block.remove(node);
      if (!isMove(node)) continue;
      if (fields[node.results] === UNREAD || operands[node.results] === operands[node.sources]) block.remove(node);
    }
  }

  /** An arm that only copies needs no clause of its own, if the other lanes of `head` do not mind the copies too. */
  hoistCopies(arm: MachineBlock, head: MachineBlock): void {
    const { operands } = this.fn;
    for (let node = arm.first; node !== null; node = node.next) {
      if (node.kind === Kind.Define) continue;
      if (!isMove(node) || this.lifetimes.isLiveWithin(operands[node.results], head.end - 2, head.end)) return;
    }
    const predicate = head.last!;
    for (let node = arm.first, next = node; node !== null; node = next) {
      next = node.next;
      if (node.kind === Kind.Define) continue;
      arm.remove(node);
      head.insert(node, predicate).time = predicate.time;
      const target = operands[node.results];
      head.liveOut.push(target);
      if (arm.preds[0] !== head) arm.preds[0].liveOut.push(target);
      this.lifetimes.addSegment(target, predicate.time, head.end);
    }
  }
}

function isMove({ kind, op }: Node): boolean {
  return kind === Kind.Alu && op === AluOp.MOV;
}
