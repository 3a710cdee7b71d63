/**
 * When each variable holds a value. Lanes that are off write nothing, so the edges that one lane can take are all that
 * matter, and the two arms of an `if` share registers freely.
 *
 * A segment runs from the time of a write up to, but not including, the time of the last read, since all of a group's
 * reads come before its writes. Each variable is followed upwards from the blocks that read it, so the cost is the
 * number of nodes plus the sizes of the blocks' live sets.
 */
import {
  Kind,
  type MachineBlock,
  type MachineFunction,
  NO_SEGMENTS,
  type Node,
  NONE,
  type Variable,
} from "./machine.ts";

/** Sets each block's `liveOut`. */
export function findLiveOut(fn: MachineFunction): void {
  const { blocks, variables } = fn;
  for (const block of blocks) if (block.liveOut.length > 0) block.liveOut = [];
  if (blocks.length === 1) return;

  // For each variable, a linked list of the blocks that read it before writing it, and of those that write it but the
  // last. Most variables live in one block, and so have no list.
  const heads = new Int32Array(variables.length).fill(NONE);
  const links: number[] = [];
  const seenIn = new Int32Array(variables.length).fill(NONE);
  const writtenIn = new Int32Array(variables.length).fill(NONE);
  const note = (id: number, event: number): void => {
    heads[id] = links.push(event, heads[id]) - 2;
  };
  for (let index = 0; index < blocks.length; index++) {
    const nodes = blocks[index].nodes;
    for (let i = 0; i < nodes.length; i++) {
      const { sources, results } = nodes[i];
      for (let at = 0; at < sources.length; at++) {
        const variable = sources[at].variable;
        if (variable === null || seenIn[variable.id] === index) continue;
        seenIn[variable.id] = index;
        note(variable.id, index);
      }
      for (let at = 0; at < results.length; at++) {
        const id = results[at].id;
        if (writtenIn[id] !== index && writtenIn[id] !== NONE) note(id, ~writtenIn[id]);
        seenIn[id] = writtenIn[id] = index;
      }
    }
  }

  const writes = new Int32Array(blocks.length).fill(NONE);
  const leaves = new Int32Array(blocks.length).fill(NONE);
  const pending: MachineBlock[] = [];
  for (let id = 0; id < variables.length; id++) {
    if (heads[id] === NONE) continue;
    if (writtenIn[id] !== NONE) writes[writtenIn[id]] = id;
    for (let link = heads[id]; link !== NONE; link = links[link + 1]) {
      if (links[link] < 0) writes[~links[link]] = id;
      else pending.push(blocks[links[link]]);
    }
    while (pending.length > 0) {
      const { preds } = pending.pop()!;
      for (let i = 0; i < preds.length; i++) {
        const { index } = preds[i];
        if (leaves[index] === id) continue;
        leaves[index] = id;
        preds[i].liveOut.push(variables[id]);
        if (writes[index] !== id) pending.push(preds[i]);
      }
    }
  }
}

/** Sets each variable's `segments` and each node's `unread`, from the blocks' `liveOut` and everything's times. */
export function findSegments(fn: MachineFunction): void {
  const { blocks, variables } = fn;
  for (let id = 0; id < variables.length; id++) variables[id].segments = NO_SEGMENTS;
  // Going backwards: where the segment now open ends, or 0. Segments are gathered last first.
  const ends = new Int32Array(variables.length);
  const several: number[][] = [];
  const close = (variable: Variable, start: number, end: number): void => {
    const { segments } = variable;
    ends[variable.id] = 0;
    if (segments === NO_SEGMENTS) variable.segments = [start, end];
    else if (segments[segments.length - 2] === end) segments[segments.length - 2] = start;
    else if (segments.push(start, end) === 4) several.push(segments);
  };
  const opened: Variable[] = [];
  for (let index = blocks.length - 1; index >= 0; index--) {
    const { nodes, start, end, liveOut: out } = blocks[index];
    for (let i = 0; i < out.length; i++) ends[out[i].id] = end;
    for (let i = nodes.length - 1; i >= 0; i--) {
      const node = nodes[i];
      const { sources, results, time, forwarded } = node;
      node.unread = 0;
      for (let at = 0; at < results.length; at++) {
        const variable = results[at];
        if (ends[variable.id] > 0) close(variable, time, ends[variable.id]);
        else if (mustWrite(fn, node)) close(variable, time, time + 1);
        else node.unread |= 1 << at;
      }
      for (let at = 0; at < sources.length; at++) {
        const variable = sources[at].variable;
        if (variable === null || ((forwarded >> at) & 1) === 1) continue;
        if (ends[variable.id] === 0) opened.push(variable);
        if (ends[variable.id] < time) ends[variable.id] = time;
      }
    }
    for (let i = 0; i < out.length; i++) if (ends[out[i].id] > 0) close(out[i], start, ends[out[i].id]);
    while (opened.length > 0) {
      const variable = opened.pop()!;
      if (ends[variable.id] > 0) close(variable, start, ends[variable.id]);
    }
  }
  for (let i = 0; i < several.length; i++) reversePairs(several[i]);
}

function reversePairs(pairs: number[]): void {
  for (let low = 0, high = pairs.length - 2; low < high; low += 2, high -= 2) {
    for (let half = 0; half < 2; half++) {
      const moved = pairs[low + half];
      pairs[low + half] = pairs[high + half];
      pairs[high + half] = moved;
    }
  }
}

/** Neither an import nor an instruction with three sources has a write mask. */
function mustWrite(fn: MachineFunction, { kind, op }: Node): boolean {
  return kind <= Kind.Wide ? fn.isa.aluRow(op).sources === 3 : kind === Kind.Import;
}

/** The index in `segments` of the first one that ends after `time`. */
export function segmentAfter(segments: readonly number[], time: number): number {
  let low = 0;
  let high = segments.length >> 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (segments[2 * middle + 1] > time) high = middle;
    else low = middle + 1;
  }
  return 2 * low;
}

export function overlaps(segments: readonly number[], start: number, end: number): boolean {
  const at = segmentAfter(segments, start);
  return at < segments.length && segments[at] < end;
}
