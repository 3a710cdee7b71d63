/** How soon each word is needed again, which decides what to spill. It is worked out only when something must be. */
import { int32Table } from "../../../support/tables.ts";
import type { Bank, MachineBlock, MachineFunction } from "../machine.ts";

/** Leaving a loop counts as this many instructions, so that what the loop itself uses stays in registers. */
const LOOP_EXIT = 1 << 20;

/** The positions of a loop's start and end. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export class NextUse {
  /** Word after word, the positions of its uses in ascending order. */
  private readonly positions: Int32Array;
  /** By word: where in `positions` its uses start. They end where those of the next word start. */
  private readonly starts: Int32Array;

  constructor(fn: MachineFunction, bank: Bank) {
    const words: number[] = [];
    const positions: number[] = [];
    for (const block of fn.blocks) listUses(fn, bank, block, words, positions);
    const starts = (this.starts = int32Table(fn.wordCount + 1));
    for (let i = 0; i < words.length; i++) starts[words[i]]++;
    for (let word = 1; word < starts.length; word++) starts[word] += starts[word - 1];
    this.positions = int32Table(words.length);
    for (let i = words.length - 1; i >= 0; i--) this.positions[--starts[words[i]]] = positions[i];
  }

  /** The first use at or after `position`, or infinity. */
  after(word: number, position: number): number {
    const { positions } = this;
    const end = this.starts[word + 1];
    let low = this.starts[word];
    for (let high = end; low < high;) {
      const middle = (low + high) >> 1;
      if (positions[middle] < position) low = middle + 1;
      else high = middle;
    }
    return low < end ? positions[low] : Infinity;
  }

  /** `loops` are those around the position, from the outermost. */
  distance(word: number, position: number, loops: readonly Span[]): number {
    const next = this.after(word, position);
    let penalty = 0;
    for (let depth = loops.length - 1; depth >= 0 && next > loops[depth].end; depth--) {
      const again = this.after(word, loops[depth].start);
      if (again < position) return penalty + loops[depth].end - position + again - loops[depth].start;
      penalty += LOOP_EXIT;
    }
    return penalty + next - position;
  }
}

function listUses(fn: MachineFunction, bank: Bank, block: MachineBlock, words: number[], positions: number[]): void {
  const { body } = block;
  for (let at = 0; at < body.length; at++) {
    const { firstUse, endOfUses, position } = body[at];
    for (let i = firstUse; i < endOfUses; i++) {
      if (fn.banks[fn.operandWords[i]] !== bank) continue;
      words.push(fn.operandWords[i]);
      positions.push(position);
    }
  }
  for (const succ of block.flow(bank).succs) {
    const { preds, phis } = succ.flow(bank);
    const place = phis.length === 0 ? -1 : preds.indexOf(block);
    for (const { operands } of phis) {
      words.push(operands[place]);
      positions.push(block.end);
    }
  }
}
