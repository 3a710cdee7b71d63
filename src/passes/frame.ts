/**
 * Gives each fixed-size `alloca` that is left a place in the frame, and removes the lifetime markers.
 *
 * Variables that are never alive together share a place. A lifetime is the span of instructions, in block order, that
 * covers everything reachable from a start marker without passing an end marker; spans are packed by a linear scan.
 */
import type { Block } from "../ir/block.ts";
import { emptyList, truncate } from "../ir/lists.ts";
import type { Func } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { constantBits, NO_ARGS, type Value } from "../ir/value.ts";
import { alignUp, compact } from "../support/numbers.ts";
import { redirectAll } from "./edit.ts";

/** The scratch size field of the hardware gives a lane a little under this. */
const MAX_FRAME_BYTES = 2 ** 17;
/** Bounds that keep the pass linear. Going past one only wastes space. */
const VISITS_PER_BLOCK = 64;
const SLOTS_SEARCHED = 64;
const END_OF_TIME = 0x7fffffff;

interface Marker {
  readonly block: Block;
  readonly time: number;
  readonly starts: boolean;
}

interface Variable {
  readonly alloca: Value;
  readonly bytes: number;
  readonly markers: Marker[];
  first: number;
  last: number;
}

interface Slot {
  readonly variables: Variable[];
  bytes: number;
  align: number;
  busyUntil: number;
}

export function isFixedAlloca(value: Value): boolean {
  return value.op === Op.Alloca && value.args[0].op === Op.Const;
}

/** The `alloca`s of constant size that run once at most. The blocks must be in reverse postorder. */
export function staticAllocas(blocks: readonly Block[]): Value[] {
  // Every block of a cycle lies between the two ends of some backward edge.
  let cycleEnd = -1;
  const found = emptyList<Value>();
  for (let b = 0; b < blocks.length; b++) {
    const { index, preds, body } = blocks[b];
    for (let i = 0; i < preds.length; i++) if (preds[i].index >= index) cycleEnd = Math.max(cycleEnd, preds[i].index);
    if (index <= cycleEnd) continue;
    for (let i = 0; i < body.length; i++) {
      if (isFixedAlloca(body[i])) found.push(body[i]);
    }
  }
  return found;
}

export function allocaBytes(alloca: Value): number {
  return compact((alloca.imm >>> 0) * Number(constantBits(alloca.args[0])));
}

export function layOutFrame(fn: Func): void {
  const variables = new Map<Value, Variable>();
  for (const alloca of staticAllocas(fn.blocks)) {
    variables.set(alloca, { alloca, bytes: allocaBytes(alloca), markers: [], first: 0, last: END_OF_TIME });
  }
  const blockTimes = takeOutMarkers(fn, variables);
  if (variables.size === 0) return;
  if (variables.size > 1) findLifetimes(fn, [...variables.values()], blockTimes);

  // Small slots go first, where an instruction's offset field reaches them.
  for (const slot of pack([...variables.values()]).sort((a, b) => a.bytes - b.bytes)) {
    const offset = alignUp(fn.frameBytes, slot.align);
    fn.frameBytes = alignUp(offset + slot.bytes, 4);
    fn.frameAlign = Math.max(fn.frameAlign, slot.align);
    for (const { alloca } of slot.variables) {
      if (fn.frameBytes > MAX_FRAME_BYTES) {
        throw fn.error(`the stack frame of @${fn.name} is larger than the limit of ${MAX_FRAME_BYTES} bytes`, alloca);
      }
      alloca.replacement = fn.newValue(Op.FrameAddress, alloca.type, NO_ARGS);
      alloca.replacement.imm = offset;
    }
  }
  redirectAll(fn);
}

/** Removes the markers and the variables' `alloca`s. Gives the time at which each block starts, and the last one ends. */
function takeOutMarkers(fn: Func, variables: Map<Value, Variable>): number[] {
  const blockTimes = [0];
  let time = 0;
  let allUnderstood = true;
  for (let b = 0; b < fn.blocks.length; b++) {
    const block = fn.blocks[b];
    const body = block.body;
    let kept = 0;
    for (let i = 0; i < body.length; i++) {
      const value = body[i];
      time++;
      if (value.op === Op.LifetimeStart || value.op === Op.LifetimeEnd) {
        let pointer = value.args[0];
        while (pointer.op === Op.AddrSpaceCast) pointer = pointer.args[0];
        allUnderstood &&= pointer.op === Op.Alloca || pointer.op === Op.Undef;
        variables.get(pointer)?.markers.push({ block, time, starts: value.op === Op.LifetimeStart });
      } else if (value.op !== Op.Alloca || !variables.has(value)) {
        body[kept++] = value;
      }
    }
    truncate(body, kept);
    blockTimes.push(++time);
  }
  if (!allUnderstood) for (const variable of variables.values()) variable.markers.length = 0;
  return blockTimes;
}

function findLifetimes(fn: Func, variables: Variable[], blockTimes: number[]): void {
  const hasMarker = new Array<Variable | null>(fn.blocks.length).fill(null);
  const entered = new Array<Variable | null>(fn.blocks.length).fill(null);
  let visitsLeft = VISITS_PER_BLOCK * fn.blocks.length;
  for (const variable of variables) {
    const markers = variable.markers;
    if (visitsLeft < 0 || !markers.some((marker) => marker.starts)) continue;
    variable.first = markers[0].time;
    variable.last = markers[markers.length - 1].time;
    const leftAlive: Block[] = [];
    markers.forEach(({ block, starts }, i) => {
      hasMarker[block.index] = variable;
      if (starts && markers[i + 1]?.block !== block) leftAlive.push(block);
    });
    for (let block = leftAlive.pop(); block !== undefined; block = leftAlive.pop()) {
      variable.last = Math.max(variable.last, blockTimes[block.index + 1]);
      for (let i = 0; i < block.succs.length; i++) {
        const succ = block.succs[i];
        visitsLeft--;
        if (entered[succ.index] === variable) continue;
        entered[succ.index] = variable;
        variable.first = Math.min(variable.first, blockTimes[succ.index]);
        if (hasMarker[succ.index] !== variable) leftAlive.push(succ);
      }
    }
  }
}

function pack(variables: Variable[]): Slot[] {
  const slots: Slot[] = [];
  for (const variable of variables.sort((a, b) => a.first - b.first)) {
    const misfit = (slot: Slot): number => Math.abs(slot.bytes - variable.bytes);
    let best: Slot | null = null;
    for (const slot of slots.slice(-SLOTS_SEARCHED)) {
      if (slot.busyUntil < variable.first && (best === null || misfit(slot) < misfit(best))) best = slot;
    }
    if (best === null) slots.push((best = { variables: [], bytes: 1, align: 4, busyUntil: 0 }));
    best.variables.push(variable);
    best.bytes = Math.max(best.bytes, variable.bytes);
    best.align = Math.max(best.align, variable.alloca.imm2);
    best.busyUntil = variable.last;
  }
  return slots;
}
