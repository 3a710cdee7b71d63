/**
 * Runs ALU clauses. A group goes in three steps, since all its instructions read before any writes: find each
 * source's row, compute each result into a row of its own, then write registers, PV, PS and the predicate.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { AluFlag } from "../../isa/terascale/alu-table.ts";
import { type CfInstruction, ExecMaskOp, IndexMode, KCacheMode, PredicateSelect } from "../../isa/terascale/program.ts";
import { channelOf, isGpr, Select, selectOf, type Source, SourceBit } from "../../isa/terascale/source.ts";
import { Generation } from "../../target/chips.ts";
import { ARGUMENT_BANK, FIRST_CLAUSE_TEMPORARY } from "../../target/terascale-abi.ts";
import { windowOf } from "./check.ts";
import type { ConstantWindow, Kernel } from "./kernel.ts";
import { runLds } from "./lds.ts";
import {
  type Flush,
  flushed,
  MIN_NORMAL_DOUBLE,
  MIN_NORMAL_SINGLE,
  type Operation,
  operationOf,
  type WideOperation,
  wideOperationOf,
  withError,
} from "./operations.ts";
import { assignUnits, onlyTrans, spanOf, TRANS, type Unit } from "./units.ts";
import { LANES, LaneState, Row, rowOf, type Wave } from "./wave.ts";

const QUIET_NAN = 0x7fc00000;
const OUT_OF_RANGE_CONSTANT = 0x7fffffff;
const OUTPUT_SCALES = [1, 2, 4, 0.5];

/** One instruction, ready to run. */
class Step {
  /** Where each source's row starts. */
  readonly rows = [0, 0, 0];
  readonly result: number;
  readonly operation: Operation | undefined;
  readonly wide: WideOperation | undefined;
  /** The lanes that run it, if a predicate chooses them. */
  readonly chosen: Uint8Array | null;
  lanes: Uint8Array;
  laneCount = 0;

  constructor(
    readonly unit: Unit,
    readonly span: number,
    seed: number | undefined,
  ) {
    this.result = Row.Results + unit.index * LANES;
    const exact = operationOf(unit.row.op, unit.index === TRANS);
    const approximate =
      exact?.takesFloats === true && exact.givesFloat && onlyTrans(unit.row) && unit.row.sources === 1;
    this.operation = approximate && seed !== undefined ? withError(exact, seed) : exact;
    this.wide = wideOperationOf(unit.row.op);
    this.chosen = unit.instruction.predicate === PredicateSelect.Off ? null : new Uint8Array(LANES);
    this.lanes = this.chosen ?? new Uint8Array(0);
  }
}

interface Group {
  /** By unit. */
  readonly steps: readonly (Step | undefined)[];
  readonly literals: readonly number[];
  readonly flush: Flush;
  readonly barrier: Unit | undefined;
  readonly pops: boolean;
  /** The rows that it reads and writes without an index. */
  readonly reads: readonly number[];
  readonly writes: readonly number[];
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

export class AluClause {
  private readonly groups: Group[] = [];
  private readonly windows: readonly ConstantWindow[];
  private readonly wideSources = new Int32Array(12);
  private readonly wideResults = new Int32Array(4);

  constructor(
    private readonly kernel: Kernel,
    clause: CfInstruction,
    cfAddress: number,
  ) {
    this.windows = kernel.windowsOf(cfAddress);
    let flush = flushOf(0, 0);
    let address = clause.address;
    for (const group of clause.groups ?? []) {
      const units = assignUnits(kernel, group, address);
      const steps: (Step | undefined)[] = [undefined, undefined, undefined, undefined, undefined];
      for (const unit of units) {
        const { op, src0, src1 } = unit.instruction;
        if (op === AluOp.SET_MODE) {
          if (((src0 | src1) & 3) !== 0) throw kernel.fault(unit.address, "the emulator rounds only to nearest");
          flush = flushOf(src0, src1);
        } else if (op !== AluOp.NOP && op !== AluOp.GROUP_BARRIER) {
          steps[unit.index] = this.prepare(unit);
        }
      }
      const sources = units.flatMap((unit) => unit.sources);
      const absolute = sources.filter((operand) => isGpr(operand) && (operand & SourceBit.Relative) === 0);
      const writers = steps
        .flatMap((step) => step?.unit.instruction ?? [])
        .filter((each) => each.write && !each.dstRelative);
      this.groups.push({
        steps,
        literals: group.literals,
        flush,
        barrier: units.find((unit) => unit.row.op === AluOp.GROUP_BARRIER),
        pops: sources.some(
          (operand) => selectOf(operand) === Select.QueueAPop || selectOf(operand) === Select.QueueBPop,
        ),
        reads: absolute.map((operand) => rowOf(selectOf(operand), channelOf(operand))),
        writes: writers.map((each) => rowOf(each.dstGpr, each.dstChannel)),
      });
      address += group.slotCount;
    }
  }

  private prepare(unit: Unit): Step {
    const { instruction, row, address } = unit;
    const step = new Step(unit, spanOf(this.kernel, row), this.kernel.options.seed);
    const lacks = (what: string): never => {
      throw this.kernel.fault(address, `the emulator does not support ${what}`);
    };
    if (step.operation === undefined && step.wide === undefined && row.op !== AluOp.LDS_IDX_OP) lacks(row.names[0]);
    if (instruction.indexMode !== IndexMode.ArX && instruction.indexMode !== IndexMode.Loop) lacks("this index mode");
    if (row.op === AluOp.MOVA_INT && this.isCayman && instruction.dstGpr !== 0) lacks("MOVA_INT to an index register");
    if ((row.flags & AluFlag.Double) !== 0 && this.modifiesOutput(unit)) lacks("output modifiers on doubles");
    return step;
  }

  private get isCayman(): boolean {
    return this.kernel.target.generation === Generation.Cayman;
  }

  private modifiesOutput({ instruction }: Unit): boolean {
    return instruction.clamp || (instruction.outputModifier !== 0 && !(this.isCayman && instruction.updateExecMask));
  }

  /** Starts the clause, or goes on from `wave.nextGroup`. Returns false if it stops at a barrier. */
  run(wave: Wave): boolean {
    if (wave.nextGroup < 0) {
      wave.nextGroup = 0;
      wave.predicate.fill(1);
      wave.nextStates.fill(LaneState.Active);
      wave.ldsQueue.length = 0;
    }
    while (wave.nextGroup < this.groups.length) {
      const position = wave.nextGroup++;
      const group = this.groups[position];
      wave.device.issued++;
      for (const step of group.steps) if (step !== undefined) this.gather(wave, step, position);
      if (group.pops) wave.ldsQueue.shift();
      // From W down, for the operations that take a later slot's result.
      for (let index = TRANS; index >= 0; index--) this.compute(wave, group, index);
      // The transcendental unit writes last, and wins.
      for (const step of group.steps) if (step !== undefined) this.retire(wave, step, position);
      if (group.barrier === undefined) continue;
      if (wave.activeCount < wave.states.length) {
        this.kernel.violate(group.barrier.address, "a barrier is reached by only some work-items of a wavefront");
      }
      return false;
    }
    wave.nextGroup = -1;
    return true;
  }

  private gather(wave: Wave, step: Step, position: number): void {
    const { instruction, sources, index } = step.unit;
    if (step.chosen === null) {
      step.lanes = wave.active;
      step.laneCount = wave.activeCount;
    } else {
      const wanted = instruction.predicate === PredicateSelect.One ? 1 : 0;
      step.laneCount = 0;
      for (let at = 0; at < wave.activeCount; at++) {
        if (wave.predicate[wave.active[at]] === wanted) step.chosen[step.laneCount++] = wave.active[at];
      }
    }
    const { words } = wave;
    for (let which = 0; which < sources.length; which++) {
      const operand = sources[which];
      const own = Row.Sources + (3 * index + which) * LANES;
      let row = this.locate(wave, step, operand, own, position);
      if ((operand & (SourceBit.Negate | SourceBit.Absolute)) !== 0) {
        const keep = (operand & SourceBit.Absolute) === 0 ? -1 : 0x7fffffff;
        const flip = (operand & SourceBit.Negate) === 0 ? 0 : 1 << 31;
        for (let lane = 0; lane < wave.states.length; lane++) words[own + lane] = (words[row + lane] & keep) ^ flip;
        row = own;
      }
      step.rows[which] = row;
    }
  }

  /** The row that holds a source: its home, or else `own`, filled here. */
  private locate(wave: Wave, step: Step, operand: Source, own: number, position: number): number {
    const { words } = wave;
    const select = selectOf(operand);
    const channel = channelOf(operand);
    if (isGpr(operand)) {
      if ((operand & SourceBit.Relative) === 0) return rowOf(select, channel);
      for (let at = 0; at < step.laneCount; at++) {
        const lane = step.lanes[at];
        // Section 4.6.3: a read that strays gives register 0.
        const gpr = this.indexed(wave, step, select, lane, channel, this.groups[position - 1]?.writes);
        words[own + lane] = words[rowOf(Math.max(gpr, 0), channel) + lane];
      }
      return own;
    }
    if (select === Select.PreviousVector) return Row.Previous + channel * LANES;
    if (select === Select.PreviousScalar) return Row.Previous + TRANS * LANES;
    if (select >= Select.QueueA && select <= Select.QueueBPop) {
      const from = select === Select.QueueB || select === Select.QueueBPop ? LANES : 0;
      if (wave.ldsQueue.length > 0) words.set(wave.ldsQueue[0].subarray(from, from + LANES), own);
      return own;
    }
    const value =
      select === Select.Literal ? this.groups[position].literals[channel] : this.uniform(wave, step.unit, operand);
    for (let lane = 0; lane < wave.states.length; lane++) words[own + lane] = value;
    return own;
  }

  /** The register that a relative operand names in one lane; -1 if it is not one of those declared. */
  private indexed(
    wave: Wave,
    step: Step,
    base: number,
    lane: number,
    channel: number,
    adjacent: readonly number[] | undefined,
  ): number {
    const { instruction, address } = step.unit;
    const byLoop = instruction.indexMode === IndexMode.Loop;
    const gpr = base + (byLoop ? wave.loopIndexAt(address) : wave.words[Row.Address + lane]);
    if (gpr < 0 || gpr >= this.kernel.declared.gprs) return -1;
    if (!byLoop && adjacent?.includes(rowOf(gpr, channel)) === true) {
      // Section 4.11: the hardware forwards a result to the next group only when it can see that they match.
      this.kernel.violate(
        address,
        `T${gpr}.${"XYZW"[channel]} is written in one group and read in the next, once through the address register`,
      );
    }
    return gpr;
  }

  private uniform(wave: Wave, unit: Unit, operand: Source): number {
    const select = selectOf(operand);
    if (windowOf(select) >= 0) return this.constant(wave, unit, operand);
    switch (select as Select) {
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
      case Select.HardwareWaveId:
      case Select.WaveIdInGroup:
        return wave.index;
      case Select.WavesInGroup:
        return wave.wavesInGroup;
      case Select.LoopIndex:
        return wave.loopIndexAt(unit.address);
      case Select.TimeLow:
        return wave.device.issued;
      case Select.TimeHigh:
        return Math.floor(wave.device.issued / 2 ** 32);
      case Select.MaskLow:
      case Select.MaskHigh: {
        const half = select === Select.MaskHigh ? 1 : 0;
        return wave.active
          .subarray(0, wave.activeCount)
          .reduce((mask, lane) => (lane >> 5 === half ? mask | (1 << lane) : mask), 0);
      }
      default:
        throw this.kernel.fault(unit.address, `the emulator does not support source ${select}`);
    }
  }

  private constant(wave: Wave, { address }: Unit, operand: Source): number {
    const { bank, line, indexMode, mode } = this.windows[windowOf(selectOf(operand))];
    if (indexMode !== 0) throw this.kernel.fault(address, "the emulator does not support indexed constant buffers");
    if (bank !== ARGUMENT_BANK) throw this.kernel.fault(address, `nothing is bound to constant buffer ${bank}`);
    let index = operand & 31;
    if ((operand & SourceBit.Relative) !== 0) {
      index += wave.loopIndexAt(address);
      if (index >= (mode === (KCacheMode.OneLine as number) ? 16 : 32)) return OUT_OF_RANGE_CONSTANT;
    }
    const first = line + (mode === (KCacheMode.LoopIndexed as number) ? wave.loopIndexAt(address) >> 4 : 0);
    const word = 4 * (16 * first + index) + channelOf(operand);
    const { kernarg } = wave.device;
    if (4 * word < kernarg.size) return kernarg.words[word];
    this.kernel.violate(address, `constant ${word >> 2} is beyond the kernel's arguments`);
    return 0;
  }

  private compute(wave: Wave, group: Group, index: number): void {
    const step = group.steps[index];
    if (step === undefined) return;
    if (step.wide !== undefined) return this.computeWide(wave, group, step, step.wide);
    if (step.operation === undefined) return runLds(wave, step.unit, step.rows, step.lanes, step.laneCount);

    const { compute, takesFloats, givesFloat, neighbour } = step.operation;
    if (neighbour !== 0) {
      const other = index + neighbour < TRANS ? group.steps[index + neighbour] : undefined;
      if (other === undefined)
        throw this.kernel.fault(step.unit.address, `${step.unit.row.names[0]} has no slot to take a result from`);
      step.rows[2] = other.result;
    }
    const { words, floats } = wave;
    const { lanes, laneCount, result, rows } = step;
    const { singleIn, singleOut } = group.flush;
    const a = rows[0];
    const b = rows[1];
    const c = rows[2];
    for (let at = 0; at < laneCount; at++) {
      const lane = lanes[at];
      const value = takesFloats
        ? compute(
            flushed(floats[a + lane], singleIn),
            flushed(floats[b + lane], singleIn),
            flushed(floats[c + lane], singleIn),
            lane,
          )
        : compute(words[a + lane], words[b + lane], words[c + lane], lane);
      if (!givesFloat) words[result + lane] = value;
      else if (Number.isNaN(value)) words[result + lane] = QUIET_NAN;
      else floats[result + lane] = flushed(Math.fround(value), singleOut);
    }
  }

  /** The operation's first slot computes for all of them. */
  private computeWide(wave: Wave, group: Group, step: Step, operation: WideOperation): void {
    const first = step.unit.index;
    if (step.span > 1 && first !== (step.span === 2 ? first & 2 : 0)) return;
    const parts = group.steps.slice(first, first + (step.span === 3 ? 4 : step.span));
    const { words } = wave;
    for (let at = 0; at < step.laneCount; at++) {
      const lane = step.lanes[at];
      for (let source = 0; source < 3 * parts.length; source++) {
        this.wideSources[source] = words[(parts[Math.floor(source / 3)]?.rows[source % 3] ?? 0) + lane];
      }
      operation(this.wideSources, this.wideResults, group.flush);
      for (let slot = 0; slot < parts.length; slot++) {
        if (parts[slot]?.wide !== operation) continue;
        // The transcendental unit alone gives the high word.
        words[step.result + slot * LANES + lane] = this.wideResults[first === TRANS ? 1 : slot];
      }
    }
  }

  private retire(wave: Wave, step: Step, position: number): void {
    const { instruction, row, index } = step.unit;
    if (row.op === AluOp.LDS_IDX_OP) return;
    const { words } = wave;
    const { lanes, laneCount, result } = step;
    if (instruction.updatePredicate || instruction.updateExecMask) this.updatePredicate(wave, step);
    if (this.modifiesOutput(step.unit)) this.modifyOutput(wave, step, this.groups[position].flush);

    const { dstGpr, dstChannel, dstRelative } = instruction;
    const loadsAddress = row.op === AluOp.MOVA_INT;
    const previous = loadsAddress ? Row.Address : Row.Previous + index * LANES;
    const exists = dstGpr < this.kernel.declared.gprs || dstGpr >= FIRST_CLAUSE_TEMPORARY;
    const write = instruction.write && exists && !loadsAddress;
    const nextReads = this.groups[position + 1]?.reads;
    for (let at = 0; at < laneCount; at++) {
      const lane = lanes[at];
      const value = words[result + lane];
      words[previous + lane] = value;
      if (!write) continue;
      const gpr = dstRelative ? this.indexed(wave, step, dstGpr, lane, dstChannel, nextReads) : dstGpr;
      if (gpr >= 0) words[rowOf(gpr, dstChannel) + lane] = value;
    }
  }

  private updatePredicate(wave: Wave, { unit, lanes, laneCount, result }: Step): void {
    const { updatePredicate, updateExecMask, outputModifier } = unit.instruction;
    const op: ExecMaskOp = this.isCayman ? outputModifier : ExecMaskOp.Deactivate;
    if (updateExecMask && op === ExecMaskOp.Kill) throw this.kernel.fault(unit.address, "only a pixel shader can kill");
    const off =
      op === ExecMaskOp.Break
        ? LaneState.Broken
        : op === ExecMaskOp.Continue
          ? LaneState.Continued
          : LaneState.Branched;
    // Cayman also turns off the lanes that do not run the instruction.
    if (updateExecMask && this.isCayman) wave.nextStates.fill(off);
    for (let at = 0; at < laneCount; at++) {
      const lane = lanes[at];
      const holds = wave.words[result + lane] === 0;
      if (updatePredicate) wave.predicate[lane] = holds ? 1 : 0;
      if (updateExecMask) wave.nextStates[lane] = holds ? LaneState.Active : off;
    }
  }

  private modifyOutput({ floats }: Wave, { unit, lanes, laneCount, result }: Step, flush: Flush): void {
    const { outputModifier, clamp } = unit.instruction;
    for (let at = 0; at < laneCount; at++) {
      const value = flushed(Math.fround(floats[result + lanes[at]] * OUTPUT_SCALES[outputModifier]), flush.singleOut);
      // The driver sets DX10_CLAMP, under which a NaN clamps to zero.
      floats[result + lanes[at]] = !clamp ? value : value > 0 ? Math.min(value, 1) : 0;
    }
  }
}
