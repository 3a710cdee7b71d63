/**
 * Which words of each bank are live at each block's ends, and how many at most; the answers are left in its `Flow`s.
 * Loops are ranges of blocks, so two backward sweeps are enough: the first finds what is live into each header, and the
 * second carries that round. Moving instructions within a block changes only its pressure.
 */
import { emptyList, filledList } from "../../ir/lists.ts";
import { int32Table } from "../../support/tables.ts";
import { Bank, type Flow, type MachineBlock, type MachineFunction, NO_WORD, NO_WORDS } from "./machine.ts";
import { listOperandWords } from "./operand-words.ts";

/** A set of one bank's words with constant-time changes, and a listing that costs only its size. */
export class WordSet {
  size = 0;
  private readonly members: number[] = [];
  /** One more than a member's place in `members`. */
  private readonly places: Int32Array;
  private readonly banks: readonly Bank[];

  constructor(
    fn: MachineFunction,
    readonly bank: Bank,
  ) {
    this.places = int32Table(fn.wordCount);
    this.banks = fn.banks;
  }

  /** All must be of its bank. */
  addAll(words: readonly number[]): void {
    const { places, members } = this;
    let { size } = this;
    for (let i = 0; i < words.length; i++) {
      const word = words[i];
      if (places[word] !== 0) continue;
      members[size++] = word;
      places[word] = size;
    }
    this.size = size;
  }

  /** Adds those of its bank. */
  addRange(words: Int32Array, start: number, end: number): void {
    const { places } = this;
    for (let i = start; i < end; i++) {
      const word = words[i];
      if (places[word] !== 0 || this.banks[word] !== this.bank) continue;
      this.members[this.size++] = word;
      places[word] = this.size;
    }
  }

  /** Gives how many of its bank were not members. */
  deleteRange(words: Int32Array, start: number, end: number): number {
    let absent = 0;
    for (let i = start; i < end; i++) {
      const word = words[i];
      if (this.places[word] !== 0) this.delete(word);
      else if (this.banks[word] === this.bank) absent++;
    }
    return absent;
  }

  delete(word: number): void {
    const { places, members } = this;
    const place = places[word];
    if (place === 0) return;
    const last = members[--this.size];
    members[place - 1] = last;
    places[last] = place;
    places[word] = 0;
  }

  /** Makes these its only members. */
  reset(words: readonly number[]): void {
    const { places, members } = this;
    for (let i = this.size - 1; i >= 0; i--) places[members[i]] = 0;
    this.size = 0;
    this.addAll(words);
  }

  toArray(): number[] {
    return this.members.slice(0, this.size);
  }
}

export function findLiveness(fn: MachineFunction): void {
  listOperandWords(fn);
  new Liveness(fn, Bank.Scalar).solve();
  new Liveness(fn, Bank.Vector).solve();
}

/** Sets a block's pressure in the bank of `live`, which it takes from the block's end to its start. Gives whether it met the bank. */
export function measurePressure(fn: MachineFunction, block: MachineBlock, live: WordSet): boolean {
  const { body } = block;
  const flow = block.flow(live.bank);
  const words = fn.operandWords;
  const bankBit = 1 << live.bank;
  let pressure = live.size;
  let isTouched = flow.phis.length > 0;
  for (let at = body.length - 1; at >= 0; at--) {
    const instruction = body[at];
    if ((instruction.needs & bankBit) === 0) continue;
    isTouched = true;
    const afterwards = live.size + live.deleteRange(words, instruction.firstDef, instruction.firstUse);
    const apart = instruction.earlyClobber ? afterwards - live.size : 0;
    live.addRange(words, instruction.firstUse, instruction.endOfUses);
    if (afterwards > pressure) pressure = afterwards;
    if (live.size + apart > pressure) pressure = live.size + apart;
  }
  const { phis } = flow;
  for (let i = 0; i < phis.length; i++) live.delete(phis[i].word);
  flow.pressure = Math.max(pressure, live.size + phis.length);
  return isTouched;
}

export function highestPressure(fn: MachineFunction, bank: Bank): number {
  let most = 0;
  for (let index = 0; index < fn.blocks.length; index++) most = Math.max(most, fn.blocks[index].flow(bank).pressure);
  return most;
}

class Liveness {
  private readonly live: WordSet;
  /** A list that `live` is known to equal. Mostly it is the one that the block before starts from. */
  private contents: readonly number[] | null = null;
  private readonly flows = emptyList<Flow>();
  /** By block, the operands that it gives to phis. */
  private readonly phiOperands: (number[] | null)[];

  constructor(
    private readonly fn: MachineFunction,
    private readonly bank: Bank,
  ) {
    this.live = new WordSet(fn, bank);
    for (let index = 0; index < fn.blocks.length; index++) this.flows.push(fn.blocks[index].flow(bank));
    this.phiOperands = filledList(fn.blocks.length, null);
  }

  solve(): void {
    const { flows } = this;
    for (let index = 0; index < flows.length; index++) this.noteEdges(index);
    for (let index = flows.length - 1; index >= 0; index--) this.sweep(index, false);
    for (let header = 0; header < flows.length; header++) if (flows[header].latch >= 0) header = this.sweepLoop(header);
  }

  private noteEdges(index: number): void {
    const flow = this.flows[index];
    const { preds, phis } = flow;
    for (let place = 0; place < preds.length; place++) {
      const from = preds[place].index;
      if (from >= index && from > flow.latch) flow.latch = from;
      for (let i = 0; i < phis.length; i++) {
        const word = phis[i].operands[place];
        if (word !== NO_WORD && this.fn.banks[word] === this.bank) (this.phiOperands[from] ??= []).push(word);
      }
    }
  }

  /** Sweeps an outermost loop again, and gives its last block. */
  private sweepLoop(first: number): number {
    const { flows, live } = this;
    const last = flows[first].latch;
    const open: Flow[] = [];
    for (let index = first; index <= last; index++) {
      while (open.length > 0 && open[open.length - 1].latch < index) open.pop();
      const flow = flows[index];
      if (flow.latch < 0) continue;
      // What is live round an outer loop is live round the loops in it.
      if (open.length > 0) {
        live.reset(flow.liveIn);
        live.addAll(open[open.length - 1].liveIn);
        this.contents = flow.liveIn = live.toArray();
      }
      open.push(flow);
    }
    for (let index = last; index >= first; index--) this.sweep(index, true);
    return last;
  }

  private sweep(index: number, again: boolean): void {
    const { flows, live } = this;
    const flow = flows[index];
    const { succs } = flow;
    // A gate is no part of the lanes' graph.
    if (succs.length === 0 && flow.preds.length === 0 && index > 0) return;
    const first = succs.length > 0 ? flows[succs[0].index].liveIn : NO_WORDS;
    if (first !== this.contents) live.reset(first);
    for (let i = 1; i < succs.length; i++) live.addAll(flows[succs[i].index].liveIn);
    live.addAll(this.phiOperands[index] ?? NO_WORDS);
    // The sets only grow, so one of the same size is the same.
    this.contents = null;
    if (again && live.size === flow.liveOut.length) return;
    flow.liveOut = live.size === first.length ? first : live.toArray();
    const isTouched = measurePressure(this.fn, this.fn.blocks[index], live);
    this.contents = flow.liveIn = isTouched ? live.toArray() : flow.liveOut;
  }
}
