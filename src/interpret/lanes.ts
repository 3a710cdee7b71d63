/** The convergent intrinsics, whose results depend on the other lanes that run them. */
import { IntPredicate, isPure, Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";
import { LaunchFault } from "../launch/launch.ts";
import { type Datum, elementAt, truth, unsigned } from "./datum.ts";
import type { FloatUnits } from "./floats.ts";
import { compareIntegers, integerOperation } from "./integers.ts";
import { callIntrinsic, countBelow, textureIntrinsic } from "./intrinsics.ts";
import { demote } from "./shader-intrinsics.ts";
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
  "amdgcn.wave.reduce.sub": (own, lane, wave) => -reduction(Op.Add)(own, lane, wave)!,
  "amdgcn.wave.reduce.and": reduction(Op.And),
  "amdgcn.wave.reduce.or": reduction(Op.Or),
  "amdgcn.wave.reduce.xor": reduction(Op.Xor),
  "amdgcn.wave.reduce.min": reduction(Op.SMin),
  "amdgcn.wave.reduce.max": reduction(Op.SMax),
  "amdgcn.wave.reduce.umin": reduction(Op.UMin),
  "amdgcn.wave.reduce.umax": reduction(Op.UMax),
  "amdgcn.wqm": ([datum]) => datum,
  "amdgcn.softwqm": ([datum]) => datum,
  "amdgcn.strict.wqm": ([datum]) => datum,
  "amdgcn.set.inactive": ([datum]) => datum,
  "amdgcn.wqm.vote": (_own, lane, { active }) =>
    truth([0, 1, 2, 3].some((i) => active.get((lane & ~3) + i)?.[0] === 1n)),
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

/** Whether each of these leaves a lane running. */
const SURVIVAL: Readonly<Record<string, ((operands: readonly bigint[], lane: number) => boolean) | undefined>> = {
  "amdgcn.endpgm": () => false,
  "amdgcn.kill": ([lives]) => lives !== 0n,
  "amdgcn.init.exec": ([mask], lane) => elementAt(mask, 1, lane) !== 0n,
  "amdgcn.init.exec.from.input": ([counts, start], lane) => lane < unsigned(7, counts >> start),
};

/** `items` wait at the same intrinsic, in order of lane. */
export function runTogether(items: readonly WorkItem[]): void {
  const value = items[0].instruction;
  const { machine, routine } = items[0];
  const active = new Map(items.map((item) => [item.lane, item.operands() as bigint[]]));
  const wave = { active, size: machine.waveSize, value, floats: routine.evaluator.floats };
  const isWholeWave = /^amdgcn\.(strict\.)?wwm$/.test(value.intrinsic.name);
  const whole = isWholeWave ? overWholeWave(value.args[0], items, new Map()) : null;
  for (const item of items) {
    try {
      item.complete(whole?.[item.lane] ?? resultFor(item, wave));
    } catch (error) {
      throw error instanceof LaunchFault ? item.fault(error.message) : error;
    }
  }
}

function resultFor(item: WorkItem, wave: Wave): Datum {
  const { value, active } = wave;
  const { name } = value.intrinsic;
  const { evaluator } = item.routine;
  const own = active.get(item.lane)!;
  if (name === "amdgcn.live.mask") return truth(!item.isHelper);
  if (name === "amdgcn.wqm.demote" || SURVIVAL[name] !== undefined) {
    if (SURVIVAL[name]?.(own, item.lane) ?? own[0] !== 0n) return 0n;
    if (name === "amdgcn.wqm.demote" || (name === "amdgcn.kill" && item.invocation.invocations.shader.pixels))
      demote(item);
    if (name !== "amdgcn.wqm.demote") item.finish();
    return 0n;
  }
  if (textureIntrinsic(name) !== undefined) {
    const absent = (): bigint[] => value.args.map((operand) => evaluator.garbage(value, operand.type.bits));
    return callIntrinsic(item, value, own, (corner) => active.get((item.lane & ~3) + corner) ?? absent());
  }
  const operation = LANE_OPERATIONS[name];
  if (operation === undefined) throw new LaunchFault(`the interpreter cannot run llvm.${name}`);
  const result = operation(own, item.lane, wave) ?? evaluator.garbage(value, value.type.bits);
  return evaluator.finish(value, unsigned(value.type.bits, result));
}

/**
 * Computes a value again with every lane of the wavefront on, back to where `set.inactive` or an instruction that is
 * not plain arithmetic gives its operands. Of those, a lane that is off has what all others agree on, or else garbage.
 */
function overWholeWave(value: Value, items: readonly WorkItem[], known: Map<Value, Datum[]>): Datum[] {
  const { machine, routine } = items[0];
  const { evaluator } = routine;
  const name = value.op === Op.Intrinsic ? value.intrinsic.name : "";
  const operation = LANE_OPERATIONS[name];
  const lanes = Array.from({ length: machine.waveSize }, (_, lane) => lane);
  const read = (operand: Value, lane: number): Datum | undefined =>
    items.find((item) => item.lane === lane)?.read(operand);
  const compute = (): Datum[] => {
    if (name === "amdgcn.set.inactive") {
      const inactive = overWholeWave(value.args[1], items, known);
      return lanes.map((lane) => read(value.args[0], lane) ?? inactive[lane]);
    }
    const counts = name.startsWith("amdgcn.mbcnt.");
    if (operation === undefined && !counts && !(isPure(value.op) && value.args.length > 0)) {
      const first = items[0].read(value);
      const isUniform = items.every((item) => item.read(value) === first);
      return lanes.map((lane) => read(value, lane) ?? (isUniform ? first : evaluator.garbage(value, value.type.bits)));
    }
    const columns = value.args.map((operand) => overWholeWave(operand, items, known));
    const active = new Map(lanes.map((lane) => [lane, columns.map((column) => column[lane] as bigint)]));
    const wave = { active, size: machine.waveSize, value, floats: evaluator.floats };
    return [...active].map(([lane, own]) => {
      if (counts) return countBelow(name.endsWith("hi") ? lane - 32 : lane, own);
      if (operation === undefined) return evaluator.evaluate(value, own);
      return unsigned(value.type.bits, operation(own, lane, wave) ?? evaluator.garbage(value, value.type.bits));
    });
  };
  if (!known.has(value)) known.set(value, compute());
  return known.get(value)!;
}
