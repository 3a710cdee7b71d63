/**
 * The model behind `stats.cycles`. It ranks two codes for one kernel; it does not predict a chip's time.
 *
 * A wavefront spends cycles issuing, and waiting: for its turn at the start of each clause, and for memory. Those that
 * share a SIMD hide one another's waits but not one another's issuing, so the estimate is all the issuing plus all the
 * waiting divided by the wavefronts that fit.
 */
import { FIRST_CLAUSE_TEMPORARY } from "../../target/terascale-abi.ts";
import type { Kernel } from "./kernel.ts";

export const enum Cycles {
  /** Issuing an ALU group or a control-flow instruction, a quarter of the wavefront at a time. */
  Instruction = 4,
  /** Issuing a fetch or a write. */
  Access = 16,
  /** Waiting for a clause to start. */
  Clause = 40,
  /** Waiting for the fetches of a clause, or for writes to be acknowledged. */
  Memory = 400,
}

/** Of a SIMD's 256, those that the clause temporaries of its two running wavefronts leave. */
const REGISTERS_IN_SIMD = 2 * FIRST_CLAUSE_TEMPORARY;
const MOST_WAVES = 24;

export class Clock {
  /** ALU groups, fetches and control-flow instructions. */
  issued = 0;
  /** Of those, the fetches and the writes. */
  accesses = 0;
  waiting = 0;

  cycles({ declared, target }: Kernel, wavesInGroup: number, ldsBytes: number): number {
    const byLds = wavesInGroup * Math.floor(target.features.maxLdsBytes / Math.max(ldsBytes, 1));
    const byRegisters = Math.floor(REGISTERS_IN_SIMD / Math.max(declared.gprs, 1));
    const waves = Math.max(1, Math.min(MOST_WAVES, byRegisters, ldsBytes === 0 ? MOST_WAVES : byLds));
    const issuing = Cycles.Instruction * (this.issued - this.accesses) + Cycles.Access * this.accesses;
    return Math.round(issuing + this.waiting / waves);
  }
}
