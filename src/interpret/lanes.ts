/** The convergent intrinsics, whose results depend on the other lanes that run them. */
import type { Value } from "../ir/value.ts";
import { type Datum, unsigned } from "./datum.ts";
import type { WorkItem } from "./work-item.ts";

export function isBarrier(value: Value): boolean {
  return value.intrinsic.name === "amdgcn.s.barrier" || value.intrinsic.name === "r600.group.barrier";
}

/** By lane number: the operands of each active lane. */
type ActiveLanes = ReadonlyMap<number, readonly bigint[]>;

/** Gives one lane's result; undefined where it would come from the register of a lane that is not active. */
type LaneOperation = (own: readonly bigint[], lane: number, active: ActiveLanes) => Datum | undefined;

const LANE_OPERATIONS: Readonly<Record<string, LaneOperation | undefined>> = {
  "amdgcn.wave.barrier": () => 0n,
  "amdgcn.readfirstlane": (_own, _lane, active) => [...active.values()][0][0],
  "amdgcn.readlane": ([, from], _lane, active) => active.get(Number(from & 63n))?.[0],
  "amdgcn.writelane": ([datum, to, old], lane) => (lane === Number(to & 63n) ? datum : old),
  "amdgcn.ballot": (_own, _lane, active) =>
    [...active].reduce((mask, [lane, [condition]]) => mask | (condition << BigInt(lane)), 0n),
  "amdgcn.ds.bpermute": ([address], _lane, active) => active.get(laneAt(address))?.[1] ?? 0n,
  "amdgcn.ds.permute": (_own, lane, active) =>
    [...active.values()].findLast(([address]) => laneAt(address) === lane)?.[1] ?? 0n,
  "amdgcn.ds.swizzle": ([, pattern], lane, active) => active.get(swizzleSource(Number(pattern), lane))?.[0] ?? 0n,
};

function laneAt(byteAddress: bigint): number {
  return Number((byteAddress >> 2n) & 63n);
}

function swizzleSource(pattern: number, lane: number): number {
  if (pattern & 0x8000) return (lane & ~3) | ((pattern >> (2 * (lane & 3))) & 3);
  return (lane & 32) | ((((lane & pattern) | (pattern >> 5)) ^ (pattern >> 10)) & 31);
}

/** `items` wait at the same intrinsic, in order of lane. */
export function runTogether(items: readonly WorkItem[]): void {
  const value = items[0].instruction;
  const operation = LANE_OPERATIONS[value.intrinsic.name];
  if (operation === undefined) throw items[0].fault(`the interpreter cannot run llvm.${value.intrinsic.name}`);
  const active = new Map(items.map((item) => [item.lane, item.operands() as bigint[]]));
  const evaluator = items[0].routine.evaluator;
  for (const item of items) {
    const result = operation(active.get(item.lane)!, item.lane, active) ?? evaluator.garbage(value, value.type.bits);
    item.complete(typeof result === "bigint" ? evaluator.finish(value, unsigned(value.type.bits, result)) : result);
  }
}
