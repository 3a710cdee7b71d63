/** A wavefront's state, and what the wavefronts of a launch share. Values lie in rows of one word for each lane. */
import { GPR_COUNT } from "../../isa/terascale/source.ts";
import type { Memory, Region } from "../../launch/memory.ts";
import { scramble } from "../../support/random.ts";
import type { Kernel } from "./kernel.ts";
import type { ShaderDevice } from "./shader.ts";
import type { Clock } from "./timing.ts";
import { Tracer } from "./trace.ts";

export const LANES = 64;

/** Where the rows after the 512 of the registers start in `Wave.words`. */
export const enum Row {
  /** Two for each unit: PV or PS, and the result in progress. Between ALU clauses, what a fetch has read. */
  Results = 512 * LANES,
  /** Three sources for each unit, where they are not read straight from a register. */
  Sources = Results + 10 * LANES,
  /** AR.x to AR.w. */
  Address = Sources + 15 * LANES,
  /** What a fetch clause sets for its later fetches: X to W of the horizontal gradients, the vertical, and the offsets. */
  TextureState = Address + 4 * LANES,
  End = TextureState + 12 * LANES,
}

export function rowOf(gpr: number, channel: number): number {
  return (4 * gpr + channel) * LANES;
}

export function fillWithGarbage(words: Int32Array, seed: number, from: number = 0, count: number = words.length): void {
  for (let at = from; at < from + count; at++) words[at] = scramble(~at ^ (seed << 16));
}

export const enum LaneState {
  Active,
  /** Off until the stack is popped, or an `ELSE`. */
  Branched,
  /** Off until the loop's next round. */
  Continued,
  /** Off until the loop ends. */
  Broken,
}

export const enum FrameKind {
  Push,
  Loop,
  Call,
}

export interface Frame {
  readonly kind: FrameKind;
  readonly states: Uint8Array;
  /** For a call, where to return to. For a loop, the enclosing loop's index. */
  readonly saved: number;
  /** Rounds left of a counted loop; Infinity otherwise. */
  rounds: number;
  /** What each round adds to the loop index. */
  readonly step: number;
  /** Of this frame and those below it. */
  readonly pushes: number;
  readonly loops: number;
}

/** The number of the acknowledgement that a write waits for, if it asked for none. */
export const NEVER = 0x7fffffff;

/** Memory whose writes cannot be read until they are acknowledged. */
export class AcknowledgedMemory {
  readonly words: Int32Array;
  /** For each word, the acknowledgement that makes it readable. */
  readonly readyAt: Int32Array;

  constructor(size: number) {
    this.words = new Int32Array(size);
    this.readyAt = new Int32Array(size);
  }
}

/** An entry is a row for queue A and a row for queue B. They are used again once the queue is empty. */
export class LdsQueue {
  private readonly entries: (readonly [Int32Array, Int32Array])[] = [];
  private first = 0;
  private end = 0;

  get head(): readonly [Int32Array, Int32Array] | null {
    return this.first < this.end ? this.entries[this.first] : null;
  }

  /** The entry that `push` would add. */
  get next(): readonly [Int32Array, Int32Array] {
    if (this.end === this.entries.length) this.entries.push([new Int32Array(LANES), new Int32Array(LANES)]);
    return this.entries[this.end];
  }

  push(): void {
    this.end++;
  }

  pop(): void {
    if (++this.first >= this.end) this.clear();
  }

  clear(): void {
    this.first = this.end = 0;
  }
}

export interface BoundBuffer {
  readonly name: string;
  readonly size: number;
  /** It goes on to a multiple of 16 bytes at least. */
  readonly view: DataView;
}

export interface Device {
  readonly kernel: Kernel;
  readonly memory: Memory;
  readonly text: Region;
  /** By bank. A kernel has only its arguments, in bank 0. */
  readonly constants: readonly (BoundBuffer | undefined)[];
  /** Null for a kernel. */
  readonly shader: ShaderDevice | null;
  readonly lds: Int32Array;
  readonly ldsFloats: Float32Array;
  /** Made when first used. */
  atomicReturns: AcknowledgedMemory | null;
  readonly clock: Clock;
  wavesStarted: number;
}

export class Wave {
  readonly words = new Int32Array(Row.End);
  readonly floats = new Float32Array(this.words.buffer);
  /** A `LaneState` for each lane that has a work-item. */
  readonly states: Uint8Array;
  /** The active lanes: the first `activeCount` of these. */
  readonly active = new Uint8Array(LANES);
  activeCount = 0;
  /** 0 for a pixel that has been killed, or that runs only to complete its quad. */
  readonly valid = new Uint8Array(LANES).fill(1);
  readonly stack: Frame[] = [];
  private readonly savedStates: Uint8Array[] = [];
  /** NaN outside a `LOOP_START` loop. */
  loopIndex = NaN;

  tracer: Tracer | null = null;

  /** The next control-flow instruction. */
  address = 0;
  /** Where a clause goes on after a barrier; -1 between clauses. */
  nextGroup = -1;

  // These last for one ALU clause.
  readonly predicate = new Uint8Array(LANES);
  /** The states that the lanes take when the clause ends. */
  readonly nextStates = new Uint8Array(LANES);
  readonly ldsQueue = new LdsQueue();

  /** A bit for each of the three parts of `Row.TextureState` that the running fetch clause has set. */
  textureStateSet = 0;

  readonly scratch: AcknowledgedMemory;
  acknowledgementsAsked = 0;
  acknowledgementsReceived = 0;
  // A bit for each `ExportType`.
  exportsBegun = 0;
  exportsDone = 0;

  constructor(
    readonly device: Device,
    /** Within its work-group. */
    readonly index: number,
    readonly wavesInGroup: number,
    laneCount: number,
  ) {
    this.states = new Uint8Array(laneCount);
    this.scratch = new AcknowledgedMemory(device.kernel.declared.scratchWords * laneCount);
  }

  /** Goes to the start of the program, with every lane active and garbage in registers and scratch memory. */
  reset(): void {
    const { declared, options } = this.device.kernel;
    const { trace } = options;
    this.tracer = this.device.wavesStarted++ === trace?.wave ? new Tracer(this, trace) : null;
    const seed = options.seed ?? 0;
    const end = rowOf(Math.min(declared.gprs, GPR_COUNT), 0);
    for (let row = 0; row < end; row += LANES) fillWithGarbage(this.words, seed, row, this.states.length);
    fillWithGarbage(this.scratch.words, seed);
    this.scratch.readyAt.fill(0);
    this.states.fill(LaneState.Active);
    this.findActive();
    this.stack.length = 0;
    this.address = this.exportsBegun = this.exportsDone = 0;
  }

  /** A copy of `states` for the next frame of the stack. */
  saveStates(): Uint8Array {
    const depth = this.stack.length;
    if (depth === this.savedStates.length) this.savedStates.push(new Uint8Array(this.states.length));
    this.savedStates[depth].set(this.states);
    return this.savedStates[depth];
  }

  /** Call it after changing `states`. */
  findActive(): void {
    const { states, active } = this;
    let count = 0;
    for (let lane = 0; lane < states.length; lane++) {
      if (states[lane] === (LaneState.Active as number)) active[count++] = lane;
    }
    this.activeCount = count;
  }

  /** Section 3.6.2. Chooses the lanes of one instruction, whatever their states; `findActive` undoes it. */
  chooseLanes(wholeQuads: boolean, validOnly: boolean): void {
    const chosen = new Uint8Array(LANES);
    for (let turn = 0; turn < this.activeCount; turn++) {
      const lane = this.active[turn];
      if (wholeQuads) chosen.fill(1, lane & ~3, (lane | 3) + 1);
      else chosen[lane] = 1;
    }
    this.activeCount = 0;
    for (let lane = 0; lane < this.states.length; lane++) {
      if (chosen[lane] === 1 && (!validOnly || this.valid[lane] === 1)) this.active[this.activeCount++] = lane;
    }
  }

  loopIndexAt(slot: number): number {
    if (!Number.isNaN(this.loopIndex)) return this.loopIndex;
    throw this.device.kernel.fault(slot, "there is no loop index outside a LOOP_START loop");
  }
}
