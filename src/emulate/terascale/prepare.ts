/** Works out, once for each ALU clause, all that does not depend on the values in the lanes. */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { AluFlag } from "../../isa/terascale/alu-table.ts";
import { type CfInstruction, IndexMode, PredicateSelect } from "../../isa/terascale/program.ts";
import { channelOf, isGpr, Select, selectOf, type Source, SourceBit } from "../../isa/terascale/source.ts";
import { Generation } from "../../target/chips.ts";
import { FIRST_CLAUSE_TEMPORARY } from "../../target/terascale-abi.ts";
import type { Kernel } from "./kernel.ts";
import {
  type Flush,
  MIN_NORMAL_DOUBLE,
  MIN_NORMAL_SINGLE,
  type Operation,
  operationOf,
  type WideOperation,
  wideOperationOf,
  withError,
} from "./operations.ts";
import { addressChannelOf, assignUnits, onlyTrans, spanOf, TRANS, type Unit } from "./units.ts";
import { LANES, Row, rowOf } from "./wave.ts";

export const NO_ROW = -1;

/** The row that always holds a source, before its modifiers; `NO_ROW` if it has to be fetched. */
export function homeOf(operand: Source): number {
  const select = selectOf(operand);
  if (isGpr(operand)) return (operand & SourceBit.Relative) === 0 ? rowOf(select, channelOf(operand)) : NO_ROW;
  if (select === Select.PreviousVector) return Row.Previous + channelOf(operand) * LANES;
  return select === Select.PreviousScalar ? Row.Previous + TRANS * LANES : NO_ROW;
}

/** One instruction, ready to run. */
export class Step {
  /** Where each source's row starts. */
  readonly rows = [0, 0, 0];
  /** The sources whose rows must be filled on each run. */
  readonly fetched: number[] = [];
  readonly result: number;
  /** The row of PV, PS or the address register that takes the result. */
  readonly forward: number;
  /** Whether a register takes it too. */
  readonly writes: boolean;
  readonly modifiesOutput: boolean;
  readonly kills: boolean;
  /** Its source must lie between -π and π. */
  readonly limitsAngle: boolean;
  readonly span: number;
  readonly operation: Operation | undefined;
  readonly wide: WideOperation | undefined;
  /** The lanes that run it, if a predicate chooses them. */
  readonly chosen: Uint8Array | null;
  lanes: Uint8Array;
  laneCount = 0;

  constructor(
    kernel: Kernel,
    readonly unit: Unit,
  ) {
    const { instruction, row, index, sources, address } = unit;
    const { dstGpr, indexMode } = instruction;
    const cayman = kernel.target.generation === Generation.Cayman;
    const loadsAddress = (row.flags & AluFlag.Address) !== 0;
    sources.forEach((operand, which) => {
      const direct = homeOf(operand) !== NO_ROW && (operand & (SourceBit.Negate | SourceBit.Absolute)) === 0;
      this.rows[which] = direct ? homeOf(operand) : Row.Sources + (3 * index + which) * LANES;
      if (!direct) this.fetched.push(which);
    });
    this.result = Row.Results + index * LANES;
    this.forward = loadsAddress ? Row.Address + addressChannelOf(kernel, unit) * LANES : Row.Previous + index * LANES;
    this.writes =
      instruction.write && !loadsAddress && (dstGpr < kernel.declared.gprs || dstGpr >= FIRST_CLAUSE_TEMPORARY);
    const givesFace = row.op === AluOp.CUBE && index === 3;
    const scales = instruction.outputModifier !== 0 && !(cayman && instruction.updateExecMask);
    this.modifiesOutput = (instruction.clamp || scales) && !givesFace;
    this.kills = (row.flags & AluFlag.Kill) !== 0;
    this.limitsAngle = kernel.isEarly && (row.op === AluOp.SIN || row.op === AluOp.COS);
    this.span = spanOf(kernel, row);
    const exact = operationOf(row.op, index === TRANS, kernel.target);
    const approximate = exact?.takesFloats === true && exact.givesFloat && onlyTrans(kernel, row) && row.sources === 1;
    this.operation = approximate && kernel.options.seed !== undefined ? withError(exact, kernel.options.seed) : exact;
    this.wide = wideOperationOf(row.op);
    this.chosen = instruction.predicate === PredicateSelect.Off ? null : new Uint8Array(LANES);
    this.lanes = this.chosen ?? new Uint8Array(0);

    const lacks = (what: string): never => {
      throw kernel.fault(address, `the emulator does not support ${what}`);
    };
    if (exact === undefined && this.wide === undefined && row.op !== AluOp.LDS_IDX_OP) lacks(row.names[0]);
    if (indexMode > IndexMode.Loop) lacks("this index mode");
    if (loadsAddress && cayman && dstGpr !== 0) lacks("MOVA_INT to an index register");
    if ((row.flags & AluFlag.Double) !== 0 && this.modifiesOutput) lacks("output modifiers on doubles");
  }
}

export interface Group {
  /** In the order of their units. */
  readonly steps: readonly Step[];
  readonly byUnit: readonly (Step | undefined)[];
  readonly literals: readonly number[];
  readonly flush: Flush;
  readonly barrier: Unit | undefined;
  readonly pops: boolean;
  /** The rows that the group before writes without an index. */
  readonly writtenBefore: readonly number[];
  /** The rows that the group after reads without one. */
  readAfter: readonly number[];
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

export function prepareClause(kernel: Kernel, clause: CfInstruction): Group[] {
  const groups: Group[] = [];
  let flush = flushOf(0, 0);
  let address = clause.address;
  let writtenBefore: number[] = [];
  for (const { slotCount, literals, instructions } of clause.groups ?? []) {
    const units = assignUnits(kernel, instructions, address);
    const byUnit = new Array<Step | undefined>(TRANS + 1).fill(undefined);
    for (const unit of units) {
      const { op, src0, src1 } = unit.instruction;
      if (op === AluOp.SET_MODE) {
        if (((src0 | src1) & 3) !== 0) throw kernel.fault(unit.address, "the emulator rounds only to nearest");
        flush = flushOf(src0, src1);
      } else if (op !== AluOp.NOP && op !== AluOp.GROUP_BARRIER) {
        byUnit[unit.index] = new Step(kernel, unit);
      }
    }
    const steps = byUnit.filter((step) => step !== undefined);
    const sources = units.flatMap((unit) => unit.sources);
    if (groups.length > 0) groups[groups.length - 1].readAfter = sources.map(homeOf);
    const barrier = units.find((unit) => unit.row.op === AluOp.GROUP_BARRIER);
    const pops = sources.map(selectOf).some((select) => select === Select.QueueAPop || select === Select.QueueBPop);
    groups.push({ steps, byUnit, literals, flush, barrier, pops, writtenBefore, readAfter: [] });
    writtenBefore = steps
      .filter((step) => step.writes && !step.unit.instruction.dstRelative)
      .map(({ unit }) => rowOf(unit.instruction.dstGpr, unit.instruction.dstChannel));
    address += slotCount;
  }
  return groups;
}
