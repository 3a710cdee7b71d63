/**
 * Moves a value down to the nearest block that dominates all its uses, so that it is computed only when needed and
 * holds its register for less long. A value never enters or leaves a loop, and it stays where it is if moving it would
 * keep more registers of operands alive than it frees. One backward sweep, on code in the fixed shape.
 */
import type { Block } from "../ir/block.ts";
import { Dominators } from "../ir/cfg.ts";
import { emptyList } from "../ir/lists.ts";
import { findLoops, type Loop } from "../ir/loops.ts";
import type { Func } from "../ir/module.ts";
import { isPure, Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";
import { int32Table } from "../support/tables.ts";
import { prepend } from "./edit.ts";
import { isConstantSpace } from "./invariant-loads.ts";
import { addsSmallConstant } from "./memory/location.ts";

const UNUSED = -1;
/** Bounds the search for a block in the value's own loop, which keeps the pass linear. */
const MAX_STEPS_BACK = 64;
/** Arguments that are read together need fewer loads and waits, which is worth this many scalar registers. */
const ARGUMENT_WORDS_KEPT = 48;

export function sinkValues(fn: Func): void {
  new Sinker(fn).run();
}

class Sinker {
  private readonly dominators: Dominators;
  private readonly loops: (Loop | null)[];
  /** By value id, for the uses seen so far: the block that dominates them all, and the last block that has one. */
  private readonly usedWithin: Int32Array;
  private readonly lastUse: Int32Array;
  /** By block: what moves there, last first. */
  private readonly arrivals: (Value[] | null)[];
  private readonly sinksArguments: boolean;

  constructor(private readonly fn: Func) {
    this.dominators = new Dominators(fn);
    this.loops = findLoops(fn);
    this.usedWithin = int32Table(fn.valueCount).fill(UNUSED);
    this.lastUse = int32Table(fn.valueCount);
    this.arrivals = new Array<Value[] | null>(fn.blocks.length).fill(null);
    const entry = fn.blocks[0].body;
    let argumentWords = 0;
    for (let i = 0; i < entry.length; i++) if (this.isArgumentLoad(entry[i])) argumentWords += words(entry[i]);
    this.sinksArguments = argumentWords > ARGUMENT_WORDS_KEPT;
  }

  run(): void {
    const blocks = this.fn.blocks;
    for (let index = 0; index < blocks.length; index++) this.notePhis(blocks[index]);
    for (let index = blocks.length - 1; index >= 0; index--) this.sinkOutOf(blocks[index]);
    for (let index = 0; index < blocks.length; index++) {
      const values = this.arrivals[index];
      if (values !== null) prepend(blocks[index], values.reverse());
    }
  }

  private notePhis({ phis, preds }: Block): void {
    for (let p = 0; p < phis.length; p++) {
      for (let i = 0; i < preds.length; i++) this.noteUse(phis[p].args[i], preds[i].index);
    }
  }

  private sinkOutOf(block: Block): void {
    const { body, index } = block;
    let kept = body.length;
    for (let i = body.length - 1; i >= 0; i--) {
      const value = body[i];
      const home = this.usedWithin[value.id] > index ? this.bestBlock(value, index) : index;
      if (home === index) body[--kept] = value;
      else (this.arrivals[home] ??= emptyList()).push(value);
      for (let a = 0; a < value.args.length; a++) this.noteUse(value.args[a], home);
    }
    if (kept > 0) block.body = body.slice(kept);
  }

  private noteUse(value: Value, block: number): void {
    if (value.block === null) return;
    const within = this.usedWithin[value.id];
    if (within !== block && within !== value.block.index) {
      this.usedWithin[value.id] = within === UNUSED ? block : this.dominators.common(within, block);
    }
    if (block > this.lastUse[value.id]) this.lastUse[value.id] = block;
  }

  private bestBlock(value: Value, from: number): number {
    // No register holds a struct, so its members are taken out where it is made.
    if (isPure(value.op) ? value.op === Op.ExtractValue : !(this.sinksArguments && this.isArgumentLoad(value)))
      return from;
    let to = this.usedWithin[value.id];
    for (let steps = 0; this.loops[to] !== this.loops[from]; steps++) {
      if (steps === MAX_STEPS_BACK) return from;
      const loop = this.loops[to];
      to = loop !== null && loop.header > from ? loop.header - 1 : this.dominators.parent[to];
    }
    let prolonged = 0;
    for (let i = 0; i < value.args.length; i++) {
      const arg = value.args[i];
      if (arg.block !== null && this.lastUse[arg.id] < to && !this.comesFromArguments(arg)) prolonged += words(arg);
    }
    return prolonged <= words(value) || value.op === Op.Load ? to : from;
  }

  /** It reads the kernel's arguments or its dispatch packet, which nothing writes. */
  private isArgumentLoad(value: Value): boolean {
    if (value.op !== Op.Load || !value.access.isPlain || !isConstantSpace(value.access.space, this.fn.types))
      return false;
    const address = value.args[0];
    return (addsSmallConstant(address) ? address.args[0] : address).op === Op.Intrinsic;
  }

  /** Such an operand is in a scalar register, and can follow its user if those are scarce. */
  private comesFromArguments(value: Value): boolean {
    if (value.op === Op.Tuple) return value.args.every((word) => this.comesFromArguments(word));
    return this.isArgumentLoad(value.op === Op.Word ? value.args[0] : value);
  }
}

function words(value: Value): number {
  return (value.type.bits + 31) >> 5;
}
