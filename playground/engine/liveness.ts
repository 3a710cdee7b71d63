/**
 * Which registers are live after each step of finished code: the usual backward fixed point, with a bit for each
 * register. A write counts as replacing its register in every lane, so divergent code may keep a few more.
 */

export interface FlowStep {
  readonly reads: bigint;
  readonly writes: bigint;
  /** Indices of steps. One that is out of range leaves the function. */
  readonly next: readonly number[];
}

export function bitsOf(registers: readonly number[]): bigint {
  return registers.reduce((bits, register) => bits | (1n << BigInt(register)), 0n);
}

export function countBits(bits: bigint): number {
  return bits.toString(2).replaceAll("0", "").length;
}

/** What a step writes is counted even when nothing reads it, since it takes a register all the same. */
export function occupiedAfter(steps: readonly FlowStep[]): bigint[] {
  const before = steps.map(() => 0n);
  const after = (step: FlowStep): bigint => step.next.reduce((live, index) => live | (before[index] ?? 0n), 0n);
  for (let changed = true; changed;) {
    changed = false;
    for (let index = steps.length - 1; index >= 0; index--) {
      const step = steps[index];
      const live = (after(step) & ~step.writes) | step.reads;
      changed ||= live !== before[index];
      before[index] = live;
    }
  }
  return steps.map((step) => after(step) | step.writes);
}
