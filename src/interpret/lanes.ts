/** The convergent intrinsics, whose results depend on the other lanes that run them. */
import { IntPredicate, Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";
import { LaunchFault } from "../launch/launch.ts";
import { truth, unsigned } from "./datum.ts";
import type { FloatUnits } from "./floats.ts";
import { compareIntegers, integerOperation } from "./integers.ts";
import type { WorkItem } from "./work-item.ts";

export function isBarrier(value: Value): boolean {
  return value.intrinsic.name === "amdgcn.s.barrier" || value.intrinsic.name === "r600.group.barrier";
}

/** One run of an intrinsic by the lanes that are active together. */
interface Wave {
  /** By lane number: the operands of each active lane. */
  readonly active: ReadonlyMap<number, readonly bigint[]>;
  readonly size: number;
  readonly value: Value;
  readonly floats: FloatUnits;
}

/** Gives one lane's result; undefined where it would come from a register that nothing has set. */
type LaneOperation = (own: readonly bigint[], lane: number, wave: Wave) => bigint | undefined;

const LANE_OPERATIONS: Readonly<Record<string, LaneOperation | undefined>> = {
  "amdgcn.wave.barrier": () => 0n,
  "amdgcn.readfirstlane": (_own, _lane, { active }) => [...active.values()][0][0],
  "amdgcn.readlane": ([, from], _lane, { active, size }) => active.get(Number(from) % size)?.[0],
  "amdgcn.writelane": ([datum, to, old], lane, { size }) => (lane === Number(to) % size ? datum : old),
  "amdgcn.ballot": vote(([condition]) => condition !== 0n),
  "amdgcn.inverse.ballot": ([mask], lane) => mask >> BigInt(lane),
  "amdgcn.icmp": vote(([a, b, predicate], { value }) =>
    compareIntegers(INT_PREDICATES[Number(predicate) - 32], value.args[0].type.bits, a, b),
  ),
  "amdgcn.fcmp": vote(([a, b, predicate], { value, floats }) =>
    floats.of(value.args[0].type).compare(FLOAT_PREDICATES[Number(predicate)], a, b),
  ),
  "amdgcn.wave.reduce.add": reduction(Op.Add),
  "amdgcn.wave.reduce.and": reduction(Op.And),
  "amdgcn.wave.reduce.or": reduction(Op.Or),
  "amdgcn.wave.reduce.xor": reduction(Op.Xor),
  "amdgcn.wave.reduce.min": reduction(Op.SMin),
  "amdgcn.wave.reduce.max": reduction(Op.SMax),
  "amdgcn.wave.reduce.umin": reduction(Op.UMin),
  "amdgcn.wave.reduce.umax": reduction(Op.UMax),
  "amdgcn.ds.bpermute": ([address], _lane, { active, size }) => active.get(laneAt(address, size))?.[1] ?? 0n,
  "amdgcn.ds.permute": (_own, lane, { active, size }) =>
    [...active.values()].findLast(([address]) => laneAt(address, size) === lane)?.[1] ?? 0n,
  "amdgcn.ds.swizzle": ([, pattern], lane, { active }) => active.get(swizzleSource(Number(pattern), lane))?.[0] ?? 0n,
  "amdgcn.update.dpp": (own, lane, wave) => moveBetweenLanes(own, 1, lane, wave) ?? own[0],
  "amdgcn.mov.dpp": (own, lane, wave) => moveBetweenLanes(own, 0, lane, wave),
};

/** In the order in which LLVM numbers them: the integer ones from 32, and the float ones with "equal" as bit 0. */
const INT_PREDICATES = [
  IntPredicate.Eq,
  IntPredicate.Ne,
  IntPredicate.Ugt,
  IntPredicate.Uge,
  IntPredicate.Ult,
  IntPredicate.Ule,
  IntPredicate.Sgt,
  IntPredicate.Sge,
  IntPredicate.Slt,
  IntPredicate.Sle,
];
const FLOAT_PREDICATES = [0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15];

function vote(test: (operands: readonly bigint[], wave: Wave) => boolean): LaneOperation {
  return (_own, _lane, wave) =>
    [...wave.active].reduce((mask, [lane, operands]) => mask | (truth(test(operands, wave)) << BigInt(lane)), 0n);
}

function reduction(op: Op): LaneOperation {
  return (_own, _lane, { active, value }) =>
    [...active.values()].map(([operand]) => operand).reduce((a, b) => integerOperation(op, value.type.bits, a, b, 0n));
}

/** DPP. The operand at `position` is moved, and the controls follow it. Undefined where nothing is written. */
function moveBetweenLanes(
  own: readonly bigint[],
  position: number,
  lane: number,
  { active }: Wave,
): bigint | undefined {
  const [control, rows, banks, zeroWhenAbsent] = own.slice(position + 1).map(Number);
  if (((rows >> (lane >> 4)) & (banks >> ((lane >> 2) & 3)) & 1) === 0) return undefined;
  return active.get(dppSource(control, lane))?.[position] ?? (zeroWhenAbsent === 0 ? undefined : 0n);
}

/** A number that is no lane's when there is no source. */
function dppSource(control: number, lane: number): number {
  const row = lane & ~15;
  const withinRow = (source: number): number => ((source & ~15) === row ? source : -1);
  const distance = control & 15;
  if (control < 0x100) return quadSource(control, lane);
  if (control < 0x110) return withinRow(lane + distance);
  if (control < 0x120) return withinRow(lane - distance);
  if (control < 0x130) return row | ((lane - distance) & 15);
  if (control < 0x140) return [lane + 1, (lane + 1) & 63, lane - 1, (lane - 1) & 63][distance >> 2];
  if (control < 0x144) return [lane ^ 15, lane ^ 7, row - 1, lane < 32 ? -1 : 31][distance];
  throw new LaunchFault(`the interpreter has no DPP control 0x${control.toString(16)}`);
}

function quadSource(selectors: number, lane: number): number {
  return (lane & ~3) | ((selectors >> (2 * (lane & 3))) & 3);
}

function laneAt(byteAddress: bigint, waveSize: number): number {
  return Number(byteAddress >> 2n) % waveSize;
}

function swizzleSource(pattern: number, lane: number): number {
  if (pattern & 0x8000) return quadSource(pattern, lane);
  return (lane & 32) | ((((lane & pattern) | (pattern >> 5)) ^ (pattern >> 10)) & 31);
}

/** `items` wait at the same intrinsic, in order of lane. */
export function runTogether(items: readonly WorkItem[]): void {
  const value = items[0].instruction;
  const name = value.intrinsic.name;
  if (name === "amdgcn.endpgm") return items.forEach((item) => item.finish());
  const operation = LANE_OPERATIONS[name];
  if (operation === undefined) throw items[0].fault(`the interpreter cannot run llvm.${name}`);
  const active = new Map(items.map((item) => [item.lane, item.operands() as bigint[]]));
  const evaluator = items[0].routine.evaluator;
  const wave = { active, size: items[0].machine.waveSize, value, floats: evaluator.floats };
  for (const item of items) {
    const result = operation(active.get(item.lane)!, item.lane, wave) ?? evaluator.garbage(value, value.type.bits);
    item.complete(evaluator.finish(value, unsigned(value.type.bits, result)));
  }
}
