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

/** By block. */
export function findLiveOut(fn: MachineFunction): Variable[][] {
  const { blocks, variables } = fn;
  const liveOut = blocks.map((): Variable[] => []);
  if (blocks.length === 1) return liveOut;

  // For each variable, a linked list of the blocks that write it and of those that read it before they do.
  const heads = new Int32Array(variables.length).fill(NONE);
  const links: number[] = [];
  const seenIn = new Int32Array(variables.length).fill(NONE);
  const writtenIn = new Int32Array(variables.length).fill(NONE);
  const crosses = new Uint8Array(variables.length);
  const note = (id: number, event: number): void => {
    heads[id] = links.push(event, heads[id]) - 2;
  };
  for (const { index, nodes } of blocks) {
    for (let i = 0; i < nodes.length; i++) {
      const { sources, results } = nodes[i];
      for (let at = 0; at < sources.length; at++) {
        const variable = sources[at].variable;
        if (variable === null || seenIn[variable.id] === index) continue;
        seenIn[variable.id] = index;
        crosses[variable.id] = 1;
        note(variable.id, index);
      }
      for (let at = 0; at < results.length; at++) {
        const id = results[at].id;
        if (writtenIn[id] !== index) note(id, ~index);
        seenIn[id] = writtenIn[id] = index;
      }
    }
  }

  const writes = new Int32Array(blocks.length).fill(NONE);
  const leaves = new Int32Array(blocks.length).fill(NONE);
  const pending: MachineBlock[] = [];
  for (let id = 0; id < variables.length; id++) {
    if (crosses[id] === 0) continue;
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
        liveOut[index].push(variables[id]);
        if (writes[index] !== id) pending.push(preds[i]);
      }
    }
  }
  return liveOut;
}

/** Sets each variable's `segments` and each node's `unread`, from the times that the nodes and blocks have. */
export function findSegments(fn: MachineFunction, liveOut: readonly Variable[][] = findLiveOut(fn)): void {
  const { blocks, variables } = fn;
  for (let id = 0; id < variables.length; id++) variables[id].segments = NO_SEGMENTS;
  // Going backwards: where the segment now open ends, or 0. Segments are gathered back to front.
  const ends = new Int32Array(variables.length);
  const close = (variable: Variable, start: number, end: number): void => {
    const { segments } = variable;
    ends[variable.id] = 0;
    if (segments === NO_SEGMENTS) variable.segments = [end, start];
    else if (segments[segments.length - 1] === end) segments[segments.length - 1] = start;
    else segments.push(end, start);
  };
  const opened: Variable[] = [];
  for (let index = blocks.length - 1; index >= 0; index--) {
    const { nodes, start, end } = blocks[index];
    const out = liveOut[index];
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
  for (let id = 0; id < variables.length; id++) variables[id].segments.reverse();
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
