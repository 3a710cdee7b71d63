/**
 * The state of one wavefront.
 *
 * All that an instruction can name lies in one array of words, so that an operand is just an index:
 *
 * | from            | holds                                                                       |
 * | --------------- | --------------------------------------------------------------------------- |
 * | 0               | the scalar registers, the 32-bit constants and SCC, each at its operand code |
 * | `Area.Literal` | the present instruction's literal, between two zeros that extend it         |
 * | `Area.Halves`  | the inline float constants as f16                                           |
 * | `Area.Pairs`   | the constants as 64-bit values                                              |
 * | `Area.Staging` | rows for operands that are changed on their way in or out                   |
 * | `Area.Vgprs`   | a row for each VGPR                                                         |
 */
import { Operand } from "../../isa/gcn/instruction.ts";
import type { Region } from "../../launch/memory.ts";
import { DOUBLE, HALF, Rounding, SINGLE } from "../../support/float.ts";
import { Counters } from "./checks/counters.ts";
import { Hazards } from "./checks/hazards.ts";
import type { Machine } from "./machine.ts";
import type { Exports } from "./shader/exports.ts";

/** The words in a row: the greatest wave size. */
export const ROW = 64;

export const enum Area {
  /** Among the operand codes that mean nothing: sixteen words for what is written to `null`. */
  Dropped = 210,
  Literal = 257,
  Halves = 264,
  Pairs = 280,
  /** Two rows for each source, then four for the result. */
  Staging = 576,
  StagedResult = Staging + 6 * 64,
  Vgprs = StagedResult + 4 * 64,
}

export function vgprPlace(operand: number): number {
  return Area.Vgprs + (operand - Operand.Vgpr0) * ROW;
}

/** For code that takes VGPRs: the operand whose row is `Area.StagedResult`. */
export const STAGED_OPERAND = Operand.Vgpr0 - 4;

export const enum WaveState {
  Running,
  /** It has asked that the others have a turn. */
  Yielding,
  AtBarrier,
  Ended,
}

/** Fields of the MODE register. */
export const enum Mode {
  Rounding = 15,
  Denormals = 15 << 4,
  Dx10Clamp = 1 << 8,
  Ieee = 1 << 9,
  LimitHalves = 1 << 23,
  Indexing = 1 << 27,
  SkipVectors = 1 << 28,
}

/** Does one instruction's work. */
export type Action = (wave: Wave) => void;

export class Wave {
  words: Int32Array;
  floats: Float32Array;
  /** The memory that `moveTo` has put those in. */
  home: ArrayBuffer | null = null;
  readonly counters = new Counters();
  readonly hazards = new Hazards();
  /** Counted from the start of the loaded object. While an instruction runs it is that of the next. */
  pc = 0;
  state = WaveState.Ended;
  /** The timing model's clock. */
  cycle = 0;
  /** Null in a kernel. */
  exports: Exports | null = null;
  /** gfx10 keeps FLAT_SCRATCH's two words in hardware registers. */
  readonly flatScratch = new Int32Array(2);
  /** How often it has signalled gfx12's barrier, and how often waited for it. */
  barrierSignals = 0;
  barrierWaits = 0;

  /** The first `laneCount` are the active lanes, in order. */
  readonly lanes = new Int32Array(ROW);
  laneCount = 0;
  private listedLow = 0;
  private listedHigh = 0;

  /** The upper words of the 64-bit sources, and of the result, of the lane being computed. */
  highA = 0;
  highB = 0;
  highC = 0;
  high = 0;
  carry = 0;
  /** The mask that the last lane loop made: a comparison's result, or the carries. */
  flagsLow = 0;
  flagsHigh = 0;
  /** For each source that is a NaN, zero if it is a signalling one. */
  readonly quietBits = new Int32Array(3);

  // The MODE register, and what follows from it. The fields for f64 hold for f16 too.
  mode = 0;
  rounding32 = Rounding.NearestEven;
  rounding64 = Rounding.NearestEven;
  ieee = false;
  dx10Clamp = false;
  limitsHalves = false;
  indexing = false;
  /** A magnitude below one of these is flushed; they are zero where denormals are kept. */
  leastInput16 = HALF.minNormal;
  leastResult16 = HALF.minNormal;
  leastInput32 = SINGLE.minNormal;
  leastResult32 = SINGLE.minNormal;
  leastInput64 = DOUBLE.minNormal;
  leastResult64 = DOUBLE.minNormal;

  constructor(
    readonly machine: Machine,
    /** Its place in its work-group. */
    readonly index: number,
    readonly scratch: Region,
  ) {
    this.words = new Int32Array(Area.Vgprs + machine.kernel.vgprs * ROW);
    this.floats = new Float32Array(this.words.buffer);
  }

  /** Between two instructions, moves its words to `offset` bytes into other memory. */
  moveTo(home: ArrayBuffer, offset: number): void {
    const { words } = this;
    this.home = home;
    this.words = new Int32Array(home, offset, words.length);
    this.floats = new Float32Array(home, offset, words.length);
    this.words.set(words);
  }

  setMode(mode: number): void {
    this.mode = mode;
    this.rounding32 = mode & 3;
    this.rounding64 = (mode >> 2) & 3;
    this.leastInput32 = mode & 0x10 ? 0 : SINGLE.minNormal;
    this.leastResult32 = mode & 0x20 ? 0 : SINGLE.minNormal;
    this.leastInput16 = mode & 0x40 ? 0 : HALF.minNormal;
    this.leastResult16 = mode & 0x80 ? 0 : HALF.minNormal;
    this.leastInput64 = mode & 0x40 ? 0 : DOUBLE.minNormal;
    this.leastResult64 = mode & 0x80 ? 0 : DOUBLE.minNormal;
    const { hasIeeeMode } = this.machine.target.features;
    this.dx10Clamp = !hasIeeeMode || (mode & Mode.Dx10Clamp) !== 0;
    this.ieee = hasIeeeMode && (mode & Mode.Ieee) !== 0;
    this.limitsHalves = (mode & Mode.LimitHalves) !== 0;
    this.indexing = (mode & Mode.Indexing) !== 0;
  }

  /** Makes `lanes` list those that EXEC enables. It costs nothing while EXEC stays as it is. */
  listActiveLanes(): void {
    this.listLanes(this.words[Operand.Exec], this.words[Operand.Exec + 1]);
  }

  listLanes(low: number, high: number): void {
    if (low === this.listedLow && high === this.listedHigh) return;
    this.listedLow = low;
    this.listedHigh = high;
    const { lanes } = this;
    let count = 0;
    for (let rest = low; rest !== 0; rest &= rest - 1) lanes[count++] = 31 - Math.clz32(rest & -rest);
    if (this.machine.waveSize > 32) {
      for (let rest = high; rest !== 0; rest &= rest - 1) lanes[count++] = 63 - Math.clz32(rest & -rest);
    }
    this.laneCount = count;
  }

  isActive(lane: number): boolean {
    return ((this.words[Operand.Exec + (lane >> 5)] >> lane) & 1) !== 0;
  }

  vccBit(lane: number): boolean {
    return ((this.words[Operand.Vcc + (lane >> 5)] >> lane) & 1) !== 0;
  }

  /** Whether the lane mask in these registers is empty. */
  isEmpty(mask: number): boolean {
    return this.words[mask] === 0 && (this.words[mask + 1] === 0 || this.machine.waveSize === 32);
  }
}
