/**
 * Which words of one bank are live at each block's ends, and how many at most. Loops are ranges of blocks, so two
 * backward sweeps are enough: the first finds what is live into each header, and the second carries that round.
 */
import { Bank, type MachineBlock, type MachineFunction, NO_WORD, sizeOf } from "../machine.ts";

/** A set of words with constant-time changes, and a listing that costs only its size. */
export class WordSet {
  readonly words: number[] = [];
  /** One more than a member's place in `words`. */
  private readonly places: Int32Array;

  constructor(capacity: number) {
    this.places = new Int32Array(capacity);
  }

  has(word: number): boolean {
    return this.places[word] !== 0;
  }

  add(word: number): void {
    if (this.places[word] === 0) this.places[word] = this.words.push(word);
  }

  delete(word: number): void {
    const place = this.places[word];
    if (place === 0) return;
    const last = this.words.pop() as number;
    if (last !== word) {
      this.words[place - 1] = last;
      this.places[last] = place;
    }
    this.places[word] = 0;
  }

  clear(): void {
    while (this.words.length > 0) this.places[this.words.pop() as number] = 0;
  }
}

const NONE: readonly number[] = [];

export class Liveness {
  /** By block, without its phis. */
  readonly liveIn: (readonly number[])[];
  /** By block, with the operands of its successors' phis. */
  readonly liveOut: (readonly number[])[];
  /** By block. */
  readonly pressure: Int32Array;
  /** By a loop's header, the last block that goes back to it; otherwise -1. */
  readonly latches: Int32Array;
  readonly maxPressure: number = 0;

  private readonly live: WordSet;
  /** By block, the operands that it gives to phis. */
  private readonly phiOperands: (number[] | undefined)[] = [];

  constructor(
    private readonly fn: MachineFunction,
    private readonly bank: Bank,
  ) {
    const { blocks } = fn;
    this.live = new WordSet(fn.wordCount);
    this.liveIn = new Array<readonly number[]>(blocks.length).fill(NONE);
    this.liveOut = this.liveIn.slice();
    this.pressure = new Int32Array(blocks.length);
    this.latches = new Int32Array(blocks.length).fill(-1);
    for (const block of blocks) this.noteEdges(block);

    for (let index = blocks.length - 1; index >= 0; index--) this.sweep(blocks[index]);
    for (let header = 0; header < blocks.length; header++) {
      if (this.latches[header] >= 0) header = this.sweepLoop(header);
    }
    for (const pressure of this.pressure) this.maxPressure = Math.max(this.maxPressure, pressure);
  }

  private noteEdges(block: MachineBlock): void {
    const { preds, phis } = block.flow(this.bank);
    preds.forEach((pred, place) => {
      if (pred.index >= block.index) this.latches[block.index] = Math.max(this.latches[block.index], pred.index);
      for (const { operands } of phis) {
        const word = operands[place];
        if (word !== NO_WORD && this.fn.banks[word] === this.bank) (this.phiOperands[pred.index] ??= []).push(word);
      }
    });
  }

  /** Sweeps an outermost loop again, and gives its last block. */
  private sweepLoop(first: number): number {
    const last = this.latches[first];
    const open: number[] = [];
    for (let index = first; index <= last; index++) {
      while (open.length > 0 && this.latches[open[open.length - 1]] < index) open.pop();
      if (this.latches[index] < 0) continue;
      // What is live round an outer loop is live round the loops in it.
      if (open.length > 0)
        this.liveIn[index] = [...new Set([...this.liveIn[index], ...this.liveIn[open[open.length - 1]]])];
      open.push(index);
    }
    for (let index = last; index >= first; index--) this.sweep(this.fn.blocks[index]);
    return last;
  }

  private sweep(block: MachineBlock): void {
    const { fn, bank, live } = this;
    const flow = block.flow(bank);
    live.clear();
    for (const succ of flow.succs) for (const word of this.liveIn[succ.index]) live.add(word);
    for (const word of this.phiOperands[block.index] ?? NONE) live.add(word);
    this.liveOut[block.index] = live.words.slice();

    let pressure = live.words.length;
    for (let at = block.body.length - 1; at >= 0; at--) {
      const instruction = block.body[at];
      if (((instruction.banks >> bank) & 1) === 0) continue;
      let afterwards = live.words.length;
      let results = 0;
      for (let i = instruction.defCount - 1; i >= 0; i--) {
        const ref = instruction.def(i);
        if (!fn.isIn(bank, ref)) continue;
        results += sizeOf(ref);
        for (let k = sizeOf(ref) - 1; k >= 0; k--) {
          if (live.has(fn.word(ref, k))) live.delete(fn.word(ref, k));
          else afterwards++;
        }
      }
      for (let i = instruction.useCount - 1; i >= 0; i--) {
        const ref = instruction.use(i);
        if (fn.isIn(bank, ref)) for (let k = sizeOf(ref) - 1; k >= 0; k--) live.add(fn.word(ref, k));
      }
      pressure = Math.max(pressure, afterwards, live.words.length + (instruction.earlyClobber ? results : 0));
    }
    for (const phi of flow.phis) live.delete(phi.word);
    this.pressure[block.index] = Math.max(pressure, live.words.length + flow.phis.length);
    this.liveIn[block.index] = live.words.slice();
  }
}
