/**
 * Removes copies by making their two variables one, where their segments do not overlap and their places agree. That is
 * how a phi comes to need no move, and how a vector is built in the register that its store reads. Copies in inner
 * loops go first. The shorter list of segments is always merged into the longer.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { findLiveOut, findSegments, overlaps, segmentAfter } from "./liveness.ts";
import {
  Entry,
  Kind,
  type MachineBlock,
  type MachineFunction,
  NO_SEGMENTS,
  type Node,
  NONE,
  numberNodes,
  rootOf,
  Trait,
  type Variable,
} from "./machine.ts";

/** A value that lives longer than this many nodes is not worth tying to the channel or the register of one store. */
const LONGEST_CARRIED = 64;

export function coalesce(fn: MachineFunction): void {
  numberNodes(fn);
  findLiveOut(fn);
  findSegments(fn);
  for (const { nodes } of fn.blocks.toSorted((a, b) => b.loopDepth - a.loopDepth)) {
    for (let i = 0; i < nodes.length; i++) {
      const { traits, results, sources, unread } = nodes[i];
      if ((traits & Trait.Copy) !== 0 && unread === 0) tryMerge(results[0], sources[0].variable!);
    }
  }
  for (const block of fn.blocks) rename(block);
  for (const block of fn.blocks) if (block.entry === Entry.Else) hoistCopies(block, fn.blocks[block.index + 1]);
}

function tryMerge(target: Variable, source: Variable): void {
  const a = rootOf(target);
  const b = rootOf(source);
  if (a === b || (a.pack !== null && b.pack !== null)) return;
  if (a.channel !== b.channel && (!mayTake(a, b.channel) || !mayTake(b, a.channel))) return;
  const isLong = b.segments[b.segments.length - 1] - b.segments[0] > LONGEST_CARRIED;
  if (target.isCarrier && a.channel !== b.channel && a.pack === null && a.channel !== NONE && isLong) return;

  const [kept, gone] = a.segments.length >= b.segments.length ? [a, b] : [b, a];
  const { segments } = gone;
  for (let at = 0; at < segments.length; at += 2) if (overlaps(kept.segments, segments[at], segments[at + 1])) return;
  for (let at = 0; at < segments.length; at += 2) {
    const place = segmentAfter(kept.segments, segments[at]);
    if (place === kept.segments.length) kept.segments.push(segments[at], segments[at + 1]);
    else kept.segments.splice(place, 0, segments[at], segments[at + 1]);
  }
  gone.segments = NO_SEGMENTS;
  gone.merged = kept;
  if (gone.channel !== NONE) kept.channel = gone.channel;
  if (gone.pack !== null) {
    kept.pack = gone.pack;
    gone.pack.members[gone.pack.members.indexOf(gone)] = kept;
  }
}

function mayTake({ channel: has, pack }: Variable, channel: number): boolean {
  if (channel === NONE) return true;
  return has === NONE && (pack === null || pack.members.every((member) => member.channel !== channel));
}

function rename({ nodes, liveOut }: MachineBlock): void {
  for (let i = 0; i < liveOut.length; i++) liveOut[i] = rootOf(liveOut[i]);
  let kept = 0;
  for (let i = 0; i < nodes.length; i++) {
    const node = nodes[i];
    const { sources, results } = node;
    for (let at = 0; at < results.length; at++) results[at] = rootOf(results[at]);
    for (let at = 0; at < sources.length; at++) {
      const operand = sources[at];
      if (operand.variable !== null) operand.variable = rootOf(operand.variable);
    }
    if (!isMove(node) || (node.unread === 0 && results[0] !== sources[0].variable)) nodes[kept++] = node;
  }
  if (kept < nodes.length) nodes.length = kept;
}

function isMove({ kind, op, traits, sources }: Node): boolean {
  return kind === Kind.Alu && op === AluOp.MOV && (traits & Trait.Clamp) === 0 && sources[0].modifiers === 0;
}

/** A second arm that only copies needs no clause of its own, if the other lanes do not mind the copies too. */
function hoistCopies(arm: MachineBlock, next: MachineBlock): void {
  if (next.entry !== Entry.Join || arm.nodes.length === 0) return;
  const head = arm.preds[0];
  const isHarmless = (node: Node): boolean =>
    node.kind === Kind.Define || (isMove(node) && !overlaps(node.results[0].segments, head.end - 2, head.end));
  if (!arm.nodes.every(isHarmless)) return;
  const predicate = head.nodes.pop()!;
  for (const node of arm.nodes) {
    if (node.kind === Kind.Define) continue;
    node.time = predicate.time;
    head.nodes.push(node);
    head.liveOut.push(node.results[0]);
  }
  head.nodes.push(predicate);
  arm.nodes = arm.nodes.filter((node) => node.kind === Kind.Define);
}
