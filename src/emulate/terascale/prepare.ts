/**
 * Works out, once for each ALU clause, all that does not depend on the values in the lanes.
 *
 * A group's instructions all read before any writes. They are run from the last unit to the first, so a result may go
 * straight to its register unless a unit that runs later reads that. PV and PS are not copies: they name whichever rows
 * took the results.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { AluFlag } from "../../isa/terascale/alu-table.ts";
import { ExecMaskOp, IndexMode, PredicateSelect } from "../../isa/terascale/program.ts";
import { channelOf, isGpr, Select, selectOf, type Source, SourceBit } from "../../isa/terascale/source.ts";
import { Generation } from "../../target/chips.ts";
import { FIRST_CLAUSE_TEMPORARY } from "../../target/terascale-abi.ts";
import type { Kernel } from "./kernel.ts";
import type { Operation, Places } from "./lane-loop.ts";
import { type Flush, MIN_NORMAL_DOUBLE, MIN_NORMAL_SINGLE, operationOf, withError } from "./operations.ts";
import { addressChannelOf, onlyTrans, spanOf, TRANS, type Unit, type UnitGroup } from "./units.ts";
import { LANES, LaneState, Row, rowOf } from "./wave.ts";
import { type WideOperation, wideOperationOf } from "./wide-operations.ts";

export const NO_ROW = -1;
const WHOLE_ROW = LANES - 1;

/** The row of a register that is read without an index; `NO_ROW` for any other source. */
function registerRowOf(operand: Source): number {
  return isGpr(operand) && (operand & SourceBit.Relative) === 0 ? rowOf(selectOf(operand), channelOf(operand)) : NO_ROW;
}

/** The bits of a source that are known before the program runs; null if they are not. */
function fixedValueOf(operand: Source, literals: readonly number[]): number | null {
  switch (selectOf(operand) as Select) {
    case Select.Literal:
      return literals[channelOf(operand)];
    case Select.Zero:
    case Select.OneDoubleLow:
    case Select.HalfDoubleLow:
    case Select.SimdId:
    case Select.EngineId:
    case Select.HardwareGroupId:
      return 0;
    case Select.One:
      return 0x3f800000;
    case Select.OneInt:
      return 1;
    case Select.MinusOneInt:
      return -1;
    case Select.Half:
      return 0x3f000000;
    case Select.OneDoubleHigh:
      return 0x3ff00000;
    case Select.HalfDoubleHigh:
      return 0x3fe00000;
    default:
      return null;
  }
}

/** A source that has to be put in a place of its own on each run. */
export interface Fetched {
  readonly operand: Source;
  readonly place: number;
  readonly spread: number;
  /** The row that holds it before its modifiers, or `NO_ROW`. */
  readonly home: number;
  readonly value: number | null;
}

/** One instruction, ready to run. */
export class Step implements Places {
  a = 0;
  aSpread = 0;
  b = 0;
  bSpread = 0;
  c = 0;
  cSpread = 0;
  readonly fetched: Fetched[] = [];
  /** The rows that it reads, for the units that run before it to leave alone. */
  readonly homes: number[] = [];
  result: number;
  /** The row that must be given the result afterwards, or `NO_ROW`. With an index it is only where counting starts. */
  destination: number;
  /** What PV or PS goes on holding in the lanes that a predicate leaves out. */
  readonly previous: number;
  readonly loadsAddress: boolean;
  readonly modifiesOutput: boolean;
  readonly kills: boolean;
  readonly setsPredicate: boolean;
  /** What becomes of the lanes that it turns off. */
  readonly stateIfFalse: LaneState;
  /** Its source must lie between -π and π. */
  readonly limitsAngle: boolean;
  readonly span: number;
  readonly operation: Operation | undefined;
  readonly wide: WideOperation | undefined;
  /** The lanes that run it, if a predicate chooses them, and how many those are. */
  readonly chosen: Uint8Array | null;
  chosenCount = 0;

  /** `forwards` are the rows of PV and PS. */
  constructor(
    kernel: Kernel,
    readonly unit: Unit,
    readonly flush: Flush,
    literals: readonly number[],
    forwards: readonly number[],
  ) {
    const { instruction, row, index, sources } = unit;
    const { dstGpr } = instruction;
    for (let which = 0; which < sources.length; which++) this.placeSource(kernel, which, literals, forwards);
    this.previous = forwards[index];
    const own = Row.Results + 2 * index * LANES;
    this.result = this.previous === own ? own + LANES : own;
    this.loadsAddress = (row.flags & AluFlag.Address) !== 0;
    const writes = instruction.write && (dstGpr < kernel.declared.gprs || dstGpr >= FIRST_CLAUSE_TEMPORARY);
    if (this.loadsAddress) this.destination = Row.Address + addressChannelOf(kernel, unit) * LANES;
    else this.destination = writes ? rowOf(dstGpr, instruction.dstChannel) : NO_ROW;
    const givesFace = row.op === AluOp.CUBE && index === 3;
    const isCayman = kernel.target.generation === Generation.Cayman;
    const scales = instruction.outputModifier !== 0 && !(isCayman && instruction.updateExecMask);
    this.modifiesOutput = (instruction.clamp || scales) && !givesFace;
    this.kills = (row.flags & AluFlag.Kill) !== 0;
    this.setsPredicate = instruction.updatePredicate || instruction.updateExecMask;
    const exit: ExecMaskOp = isCayman ? instruction.outputModifier : ExecMaskOp.Deactivate;
    this.stateIfFalse =
      exit === ExecMaskOp.Break
        ? LaneState.Broken
        : exit === ExecMaskOp.Continue
          ? LaneState.Continued
          : LaneState.Branched;
    this.limitsAngle = kernel.isEarly && (row.op === AluOp.SIN || row.op === AluOp.COS);
    this.span = spanOf(kernel, row);
    const exact = operationOf(row.op, index === TRANS, kernel.target);
    const approximate = exact?.takesFloats === true && exact.givesFloat && onlyTrans(kernel, row) && row.sources === 1;
    this.operation = approximate && kernel.options.seed !== undefined ? withError(exact, kernel.options.seed) : exact;
    this.wide = wideOperationOf(row.op);
    this.chosen = instruction.predicate === PredicateSelect.Off ? null : new Uint8Array(LANES);

    const missing = this.unsupported(isCayman);
    if (missing !== null) throw kernel.fault(unit.address, `the emulator does not support ${missing}`);
  }

  /** Where source `which` is, for one lane. */
  placeOf(which: number, lane: number): number {
    if (which === 0) return this.a + (lane & this.aSpread);
    return which === 1 ? this.b + (lane & this.bSpread) : this.c + (lane & this.cSpread);
  }

  setPlace(which: number, place: number, spread: number = WHOLE_ROW): void {
    if (which === 0) this.a = place;
    else if (which === 1) this.b = place;
    else this.c = place;
    if (which === 0) this.aSpread = spread;
    else if (which === 1) this.bSpread = spread;
    else this.cSpread = spread;
  }

  private placeSource(kernel: Kernel, which: number, literals: readonly number[], forwards: readonly number[]): void {
    const operand = this.unit.sources[which];
    const select = selectOf(operand);
    let home = registerRowOf(operand);
    if (select === Select.PreviousVector) home = forwards[channelOf(operand)];
    if (select === Select.PreviousScalar) home = forwards[TRANS];
    if (home !== NO_ROW) this.homes.push(home);
    if (home !== NO_ROW && (operand & (SourceBit.Negate | SourceBit.Absolute)) === 0) return this.setPlace(which, home);
    const differs = home !== NO_ROW || isGpr(operand) || isQueue(select) || kernel.isInConstantFile(select);
    const place = Row.Sources + (3 * this.unit.index + which) * LANES;
    const spread = differs ? WHOLE_ROW : 0;
    this.fetched.push({ operand, place, spread, home, value: fixedValueOf(operand, literals) });
    this.setPlace(which, place, spread);
  }

  private unsupported(isCayman: boolean): string | null {
    const { instruction, row } = this.unit;
    if (this.operation === undefined && this.wide === undefined && row.op !== AluOp.LDS_IDX_OP) return row.names[0];
    if (instruction.indexMode > IndexMode.Loop) return "this index mode";
    if (isCayman && instruction.updateExecMask && instruction.outputModifier === (ExecMaskOp.Kill as number))
      return "EXEC:KILL";
    if (this.loadsAddress && isCayman && instruction.dstGpr !== 0) return "MOVA_INT to an index register";
    return (row.flags & AluFlag.Double) !== 0 && this.modifiesOutput ? "output modifiers on doubles" : null;
  }
}

export function isQueue(select: Select): boolean {
  return select >= Select.QueueA && select <= Select.QueueBPop;
}

export class Group {
  /** In the order of their units. */
  readonly steps: Step[] = [];
  /** Those that have more to do once all have computed. */
  readonly finishing: Step[] = [];
  barrier: Unit | null = null;
  pops = false;
  /** The rows of registers that it reads, and writes, without an index. */
  readonly reads: number[] = [];
  readonly writes: number[] = [];

  stepOf(unit: number): Step | undefined {
    return this.steps.find((step) => step.unit.index === unit);
  }
}

/** `single` and `double` are modes as `SET_MODE` takes them. */
function flushOf(single: number, double: number): Flush {
  return {
    singleIn: (single & 4) === 0 ? MIN_NORMAL_SINGLE : 0,
    singleOut: (single & 8) === 0 ? MIN_NORMAL_SINGLE : 0,
    doubleIn: (double & 4) === 0 ? MIN_NORMAL_DOUBLE : 0,
    doubleOut: (double & 8) === 0 ? MIN_NORMAL_DOUBLE : 0,
  };
}

export function prepareClause(kernel: Kernel, clause: readonly UnitGroup[]): Group[] {
  const groups: Group[] = [];
  const forwards = [0, 1, 2, 3, TRANS].map((unit) => Row.Results + 2 * unit * LANES);
  let flush = flushOf(0, 0);
  for (const { units, literals } of clause) {
    const group = new Group();
    for (const unit of units) {
      const { op, src0, src1 } = unit.instruction;
      if (op !== AluOp.SET_MODE) continue;
      if (((src0 | src1) & 3) !== 0) throw kernel.fault(unit.address, "the emulator rounds only to nearest");
      flush = flushOf(src0, src1);
    }
    let isIndexed = false;
    for (const unit of units) {
      const { op, dstRelative } = unit.instruction;
      isIndexed ||= dstRelative;
      for (const operand of unit.sources) {
        isIndexed ||= (operand & SourceBit.Relative) !== 0;
        group.pops ||= selectOf(operand) === Select.QueueAPop || selectOf(operand) === Select.QueueBPop;
        if (registerRowOf(operand) !== NO_ROW) group.reads.push(registerRowOf(operand));
      }
      if (op === AluOp.GROUP_BARRIER) group.barrier = unit;
      else if (op !== AluOp.NOP && op !== AluOp.SET_MODE)
        addStep(group, new Step(kernel, unit, flush, literals, forwards));
    }
    placeResults(kernel, group, isIndexed, forwards);
    groups.push(group);
  }
  return groups;
}

function addStep({ steps, writes }: Group, step: Step): void {
  let at = steps.length;
  for (; at > 0 && steps[at - 1].unit.index > step.unit.index; at--) steps[at] = steps[at - 1];
  steps[at] = step;
  if (step.destination !== NO_ROW && !step.unit.instruction.dstRelative) writes.push(step.destination);
}

function placeResults(kernel: Kernel, group: Group, isIndexed: boolean, forwards: number[]): void {
  const { steps, writes } = group;
  for (let at = 0; at < steps.length; at++) {
    const step = steps[at];
    const { destination } = step;
    let isDirect =
      destination !== NO_ROW && !isIndexed && writes.indexOf(destination) === writes.lastIndexOf(destination);
    isDirect &&= step.chosen === null && step.wide === undefined && !step.loadsAddress;
    for (let other = 0; other < at && isDirect; other++) {
      const { homes, wide, chosen } = steps[other];
      isDirect = !homes.includes(destination) && wide === undefined && chosen === null;
    }
    if (isDirect) [step.result, step.destination] = [destination, NO_ROW];
    if (step.destination !== NO_ROW || step.setsPredicate || step.kills || step.modifiesOutput)
      group.finishing.push(step);
    if (!step.loadsAddress && step.unit.row.op !== AluOp.LDS_IDX_OP) forwards[step.unit.index] = step.result;
  }
  for (const step of steps) {
    const neighbour = step.operation?.neighbour ?? 0;
    if (neighbour === 0) continue;
    const other = step.unit.index + neighbour < TRANS ? group.stepOf(step.unit.index + neighbour) : undefined;
    if (other === undefined)
      throw kernel.fault(step.unit.address, `${step.unit.row.names[0]} has no slot to take a result from`);
    step.setPlace(2, other.result);
  }
}
