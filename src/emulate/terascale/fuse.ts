/**
 * Compiles runs of groups of a hot clause into single loops over the lanes.
 *
 * A loop is JavaScript text that calls the same lane functions as the plain loops do. It is several times faster than
 * they are, since what one instruction hands to the next stays in a variable. That is sound while lanes are independent,
 * so a run may read the LDS or write it once, but not both, and it starts and ends with the LDS queue empty. Only the
 * common instructions are fused. The same text gives the same loop again, with all that the engine has learnt of it.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { ShareOp } from "../../isa/terascale/memory-ops.ts";
import { Select, selectOf, SourceBit } from "../../isa/terascale/source.ts";
import { FIRST_CLAUSE_TEMPORARY } from "../../target/terascale-abi.ts";
import { compileText } from "../compile-text.ts";
import type { Kernel } from "./kernel.ts";
import type { LaneFunction, Operation } from "./lane-loop.ts";
import { MIN_NORMAL_SINGLE } from "./operations.ts";
import { type Fetched, type Group, isQueue, NO_ROW, type Step } from "./prepare.ts";
import { LaneState, Row, rowOf, type Wave } from "./wave.ts";

/** A run ends at the first chance after this many instructions, before the engine stops inlining. */
const LONG_RUN = 40;
const MOST_LOOPS_KEPT = 256;
const FUSED_ACCESSES = [ShareOp.READ_RET, ShareOp.READ_REL_RET, ShareOp.WRITE, ShareOp.WRITE_REL];

/** `report` hears of an LDS address that is at fault, and of its instruction's index among the run's `ldsSteps`. */
type Loop = (wave: Wave, report: (index: number, address: number) => void) => void;

export interface Run {
  /** The index of the group after its last. */
  readonly end: number;
  /** The sources that all lanes share. The loop expects their values from `Row.Sources` on, without modifiers. */
  readonly uniforms: readonly { readonly step: Step; readonly source: Fetched }[];
  readonly ldsSteps: readonly Step[];
  readonly loop: Loop;
}

/** By the index of its first group. No instruction of the clause is predicated. */
export function fuse(kernel: Kernel, groups: readonly Group[]): (Run | null)[] {
  const runs = groups.map((): Run | null => null);
  for (let first = 0, queued = 0; first < groups.length;) {
    const end = queued === 0 ? endOfRun(kernel, groups, first) : first;
    if (end > first) runs[first] = new LoopWriter(kernel).write(groups, first, end);
    else queued = queuedAfter(groups[first], queued);
    first = Math.max(end, first + 1);
  }
  return runs;
}

function queuedAfter({ steps, pops }: Group, before: number): number {
  const returns = steps.some((step) => isLds(step) && step.unit.instruction.ldsOp >= ShareOp.ADD_RET);
  return Math.max(0, before + (returns ? 1 : 0) - (pops ? 1 : 0));
}

function isLds({ unit }: Step): boolean {
  return unit.row.op === AluOp.LDS_IDX_OP;
}

function endOfRun(kernel: Kernel, groups: readonly Group[], first: number): number {
  let end = first;
  let [length, queued, accesses, hasWritten] = [0, 0, 0, false];
  for (let at = first; at < groups.length && (length < LONG_RUN || queued > 0); at++) {
    const { steps, barrier } = groups[at];
    for (const step of steps.filter(isLds)) {
      hasWritten ||= step.unit.instruction.ldsOp < ShareOp.ADD_RET;
      accesses++;
    }
    if (barrier !== null || (hasWritten && accesses > 1) || !steps.every((step) => isFusible(kernel, step, queued)))
      break;
    length += steps.length;
    queued = queuedAfter(groups[at], queued);
    if (queued === 0) end = at + 1;
  }
  return end;
}

function isFusible(kernel: Kernel, step: Step, queued: number): boolean {
  const { ldsOp, dstRelative } = step.unit.instruction;
  const isPlain = ({ operand, home, value }: Fetched): boolean => {
    const select = selectOf(operand);
    if (isQueue(select)) return queued > 0;
    return (operand & SourceBit.Relative) === 0 && (home !== NO_ROW || value !== null || kernel.windowOf(select) >= 0);
  };
  if (!step.fetched.every(isPlain)) return false;
  if (isLds(step)) return FUSED_ACCESSES.includes(ldsOp);
  if (step.kills || step.limitsAngle || step.loadsAddress || step.modifiesOutput || dstRelative) return false;
  return step.operation?.neighbour === 0;
}

/** A value in the loop. Each form is made when first needed. */
interface Held {
  /** The variables, or numbers, that hold it as a word and as a float; and the magnitude below which that is zero. */
  word?: string;
  float?: string;
  flushedBelow: number;
  /** The array and the index where it can be read as either. */
  readonly at?: { readonly memory: "wave" | "lds"; readonly index: string };
  /** All lanes share it, so it is worked out before the loop. */
  readonly isShared: boolean;
}

let loops: Map<string, Loop | null> | undefined;

class LoopWriter {
  private readonly before: string[] = [];
  private readonly body: string[] = [];
  private readonly operations: Operation[] = [];
  private readonly uniforms: { step: Step; source: Fetched }[] = [];
  private readonly ldsSteps: Step[] = [];
  private readonly rows = new Map<number, Held>();
  /** They are stored at the end of the lane's turn, so until then every row holds what it did at the start. */
  private readonly written = new Set<number>();
  private readonly queue: Held[][] = [];
  private variables = 0;

  constructor(private readonly kernel: Kernel) {}

  write(groups: readonly Group[], first: number, end: number): Run | null {
    for (const group of groups.slice(first, end)) this.addGroup(group);
    this.storeRows(groups.slice(end).flatMap(({ steps }) => steps.flatMap(({ homes }) => homes)));
    const text = `(${this.operations.map(({ id }) => `op${id}`).join(", ")}) => (wave, report) => {
      const { words, floats, active, activeCount, nextStates } = wave;
      const { lds, ldsFloats } = wave.device;
      ${this.before.join("\n")}
      for (let turn = 0; turn < activeCount; turn++) {
        const lane = active[turn] & 63;
        ${this.body.join("\n")}
      }
    }`;
    if (loops === undefined || loops.size === MOST_LOOPS_KEPT) loops = new Map();
    if (!loops.has(text)) {
      const make = compileText<(...functions: LaneFunction[]) => Loop>(text);
      loops.set(text, make && make(...this.operations.map(({ compute }) => compute)));
    }
    const loop = loops.get(text) ?? null;
    return loop === null ? null : { end, uniforms: this.uniforms, ldsSteps: this.ldsSteps, loop };
  }

  private addGroup({ steps, pops }: Group): void {
    const results = steps.map((step) => (isLds(step) ? this.accessLds(step) : this.compute(step)));
    if (pops) this.queue.shift();
    steps.forEach((step, at) => {
      const result = results[at];
      if (result === null) return;
      for (const row of [step.result, step.destination].filter((each) => each !== NO_ROW)) {
        this.rows.set(row, result);
        this.written.add(row);
      }
      if (!step.unit.instruction.updateExecMask) return;
      this.body.push(`nextStates[lane] = ${this.word(result)} === 0 ? ${LaneState.Active} : ${step.stateIfFalse};`);
    });
  }

  /** Results and clause temporaries matter only to the rest of the clause. */
  private storeRows(readLater: readonly number[]): void {
    const firstPassing = rowOf(Math.min(Math.max(FIRST_CLAUSE_TEMPORARY, this.kernel.declared.gprs), 128), 0);
    const stores = [...this.written]
      .filter((row) => row < firstPassing || readLater.includes(row))
      .map((row) => this.store(this.rows.get(row)!, `${row} + lane`));
    this.body.push(...stores);
  }

  private store(held: Held, index: string): string {
    if (held.word !== undefined || held.at !== undefined) return `words[${index}] = ${this.word(held)};`;
    const { float } = held;
    return `if (${float} === ${float}) floats[${index}] = ${float}; else words[${index}] = 0x7fc00000;`;
  }

  private compute(step: Step): Held {
    const operation = step.operation!;
    const { op } = step.unit.row;
    const { sources } = step.unit;
    if (op === AluOp.MOV && modifiersOf(sources[0]) === 0) return this.source(step, 0);
    const [a = "0", b = "0", c = "0"] = sources.map((_, which) =>
      operation.takesFloats ? this.floatSource(step, which) : this.wordSource(step, which),
    );
    let value = `op${operation.id}(${a}, ${b}, ${c}, lane)`;
    // The commonest operation is spelt out, since its function is too long to be inlined many times over.
    if (op === AluOp.MULADD_IEEE)
      value = `${this.flushed(this.define(`Math.fround(${a} * ${b})`), MIN_NORMAL_SINGLE)} + ${c}`;
    else if (!this.operations.includes(operation)) this.operations.push(operation);
    if (!operation.givesFloat) return { word: this.define(`${value} | 0`), flushedBelow: 0, isShared: false };
    const { singleOut } = step.flush;
    const float = this.flushed(this.define(`Math.fround(${value})`), singleOut);
    return { float, flushedBelow: singleOut, isShared: false };
  }

  private accessLds(step: Step): null {
    const { ldsOp, ldsOffset } = step.unit.instruction;
    const number = this.ldsSteps.push(step) - 1;
    const offsets = ldsOp === ShareOp.READ_REL_RET || ldsOp === ShareOp.WRITE_REL ? [0, 4 * ldsOffset] : [0];
    const indices = offsets.map((offset) => {
      const address = this.define(`${this.wordSource(step, 0)} + ${offset} | 0`);
      this.body.push(`if ((${address} & 3) !== 0 || ${address} >>> 2 >= lds.length) report(${number}, ${address});`);
      return this.define(`${address} >> 2`);
    });
    if (ldsOp >= ShareOp.ADD_RET) {
      this.queue.push(indices.map((index) => ({ at: { memory: "lds", index }, flushedBelow: 0, isShared: false })));
    } else {
      indices.forEach((index, word) => this.body.push(`lds[${index}] = ${this.wordSource(step, 1 + word)};`));
    }
    return null;
  }

  /** Before its modifiers. */
  private source(step: Step, which: number): Held {
    const source = step.fetched.find(({ place }) => place === step.placeOf(which, 0));
    const row = source?.home ?? step.placeOf(which, 0);
    if (row !== NO_ROW) {
      if (!this.rows.has(row))
        this.rows.set(row, { at: { memory: "wave", index: `${row} + lane` }, flushedBelow: 0, isShared: false });
      return this.rows.get(row)!;
    }
    const select = selectOf(source!.operand);
    if (isQueue(select)) return this.queue[0].at(select === Select.QueueB || select === Select.QueueBPop ? -1 : 0)!;
    if (source!.value !== null) return { word: `(${source!.value})`, flushedBelow: 0, isShared: true };
    const index = String(Row.Sources + this.uniforms.push({ step, source: source! }) - 1);
    return { at: { memory: "wave", index }, flushedBelow: 0, isShared: true };
  }

  private wordSource(step: Step, which: number): string {
    const modifiers = modifiersOf(step.unit.sources[which]);
    const word = this.word(this.source(step, which));
    const magnitude = (modifiers & SourceBit.Absolute) === 0 ? word : `(${word} & 0x7fffffff)`;
    return (modifiers & SourceBit.Negate) === 0 ? magnitude : `(${magnitude} ^ 1 << 31)`;
  }

  private floatSource(step: Step, which: number): string {
    const modifiers = modifiersOf(step.unit.sources[which]);
    const held = this.source(step, which);
    const { singleIn } = step.flush;
    let float = this.float(held);
    if (held.flushedBelow < singleIn) float = this.flushed(float, singleIn, held.isShared);
    const magnitude = (modifiers & SourceBit.Absolute) === 0 ? float : `Math.abs(${float})`;
    return (modifiers & SourceBit.Negate) === 0 ? magnitude : `(-${magnitude})`;
  }

  // A value that is in no memory changes its form by way of a spare word.

  private word(held: Held): string {
    if (held.word !== undefined) return held.word;
    const { memory, index } = held.at ?? this.throughMemory(held);
    return (held.word = this.define(`${memory === "lds" ? "lds" : "words"}[${index}]`, held.isShared));
  }

  private float(held: Held): string {
    if (held.float !== undefined) return held.float;
    const { memory, index } = held.at ?? this.throughMemory(held);
    return (held.float = this.define(`${memory === "lds" ? "ldsFloats" : "floats"}[${index}]`, held.isShared));
  }

  private throughMemory(held: Held): NonNullable<Held["at"]> {
    const index = String(Row.Address - 1);
    (held.isShared ? this.before : this.body).push(this.store(held, index));
    return { memory: "wave", index };
  }

  private flushed(float: string, below: number, isShared: boolean = false): string {
    return below === 0 ? float : this.define(`Math.abs(${float}) < ${below} ? ${float} * 0 : ${float}`, isShared);
  }

  private define(expression: string, isShared: boolean = false): string {
    const name = `x${this.variables++}`;
    (isShared ? this.before : this.body).push(`const ${name} = ${expression};`);
    return name;
  }
}

function modifiersOf(operand: number): number {
  return operand & (SourceBit.Negate | SourceBit.Absolute);
}
