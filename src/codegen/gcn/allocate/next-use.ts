/** How soon each word is needed again, which decides what to spill. It is worked out only when something must be. */
import type { Bank, MachineFunction } from "../machine.ts";
import { NO_WORD, sizeOf } from "../machine.ts";

/** Leaving a loop counts as this many instructions, so that what the loop itself uses stays in registers. */
const LOOP_EXIT = 1 << 20;

/** The positions of a loop's start and end. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export class NextUse {
  /** By word, in ascending order. */
  private readonly uses: (number[] | undefined)[];

  /** Must see the instructions before allocation has overwritten their operands. */
  constructor(fn: MachineFunction, bank: Bank) {
    const uses = (this.uses = new Array<number[] | undefined>(fn.wordCount).fill(undefined));
    for (const block of fn.blocks) {
      for (const instruction of block.body) {
        for (let i = 0; i < instruction.useCount; i++) {
          const ref = instruction.use(i);
          if (fn.isIn(bank, ref))
            for (let k = 0; k < sizeOf(ref); k++) (uses[fn.word(ref, k)] ??= []).push(instruction.position);
        }
      }
      for (const succ of block.flow(bank).succs) {
        const { preds, phis } = succ.flow(bank);
        const place = phis.length === 0 ? -1 : preds.indexOf(block);
        for (const { operands } of phis)
          if (operands[place] !== NO_WORD) (uses[operands[place]] ??= []).push(block.end);
      }
    }
  }

  /** The first use at or after `position`, or infinity. */
  after(word: number, position: number): number {
    const uses = this.uses[word] ?? [];
    let low = 0;
    for (let high = uses.length; low < high;) {
      const middle = (low + high) >> 1;
      if (uses[middle] < position) low = middle + 1;
      else high = middle;
    }
    return low < uses.length ? uses[low] : Infinity;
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
