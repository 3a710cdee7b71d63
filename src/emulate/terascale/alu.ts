/**
 * Runs ALU clauses. A group goes in two steps, since all its instructions read before any writes: compute each
 * result into a row of its own, then write registers, PV, PS and the predicate.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { type CfInstruction, ExecMaskOp, IndexMode, KCacheMode, PredicateSelect } from "../../isa/terascale/program.ts";
import {
  channelOf,
  CONSTANT_FILE,
  isGpr,
  Select,
  selectOf,
  type Source,
  SourceBit,
} from "../../isa/terascale/source.ts";
import { Generation } from "../../target/chips.ts";
import type { ConstantWindow, Kernel } from "./kernel.ts";
import { runLds } from "./lds.ts";
import { readConstant } from "./memory.ts";
import { type Flush, flushed, type WideOperation } from "./operations.ts";
import { type Group, homeOf, NO_ROW, prepareClause, type Step } from "./prepare.ts";
import { TRANS, type Unit } from "./units.ts";
import { LANES, LaneState, Row, rowOf, type Wave } from "./wave.ts";

const QUIET_NAN = 0x7fc00000;
const OUT_OF_RANGE_CONSTANT = 0x7fffffff;
const CONSTANT_FILE_SIZE = 256;
const OUTPUT_SCALES = [1, 2, 4, 0.5];

export class AluClause {
  private readonly groups: readonly Group[];
  private readonly isCayman: boolean;
  private readonly windows: readonly ConstantWindow[];
  private readonly wideSources = new Int32Array(12);
  private readonly wideResults = new Int32Array(4);

  constructor(
    private readonly kernel: Kernel,
    clause: CfInstruction,
    cfAddress: number,
  ) {
    this.windows = kernel.windowsOf(cfAddress);
    this.groups = prepareClause(kernel, clause);
    this.isCayman = kernel.target.generation === Generation.Cayman;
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
      const group = this.groups[wave.nextGroup++];
      const { steps } = group;
      wave.device.issued++;
      wave.tracer?.group(group);
      // From W down, for the operations that take a later slot's result or sources.
      for (let at = steps.length - 1; at >= 0; at--) {
        this.gather(wave, group, steps[at]);
        this.compute(wave, group, steps[at]);
      }
      if (group.pops) wave.ldsQueue.shift();
      // The transcendental unit writes last, and wins.
      for (let at = 0; at < steps.length; at++) this.retire(wave, group, steps[at]);
      if (group.barrier === undefined) continue;
      if (wave.activeCount < wave.states.length) {
        this.kernel.violate(group.barrier.address, "a barrier is reached by only some work-items of a wavefront");
      }
      return false;
    }
    wave.nextGroup = -1;
    return true;
  }

  private gather(wave: Wave, group: Group, step: Step): void {
    const { instruction, sources } = step.unit;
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
    for (let at = 0; at < step.fetched.length; at++) {
      const operand = sources[step.fetched[at]];
      const own = step.rows[step.fetched[at]];
      const home = homeOf(operand);
      if (home === NO_ROW) this.fetch(wave, group, step, operand, own);
      if ((operand & (SourceBit.Negate | SourceBit.Absolute)) === 0) continue;
      const from = home === NO_ROW ? own : home;
      const keep = (operand & SourceBit.Absolute) === 0 ? -1 : 0x7fffffff;
      const flip = (operand & SourceBit.Negate) === 0 ? 0 : 1 << 31;
      for (let lane = 0; lane < wave.states.length; lane++) words[own + lane] = (words[from + lane] & keep) ^ flip;
    }
  }

  /** Fills the row `own` with a source that has no row of its own. */
  private fetch(wave: Wave, group: Group, step: Step, operand: Source, own: number): void {
    const { words } = wave;
    const select = selectOf(operand);
    const channel = channelOf(operand);
    if (isGpr(operand)) {
      for (let at = 0; at < step.laneCount; at++) {
        const lane = step.lanes[at];
        // Section 4.6.3: a read that strays gives register 0.
        const gpr = this.indexed(wave, step, select, lane, channel, group.writtenBefore);
        words[own + lane] = words[rowOf(Math.max(gpr, 0), channel) + lane];
      }
    } else if (this.kernel.isInConstantFile(select)) {
      for (let at = 0; at < step.laneCount; at++) {
        words[own + step.lanes[at]] = this.fromConstantFile(wave, step.unit, operand, step.lanes[at]);
      }
    } else if (select >= Select.QueueA && select <= Select.QueueBPop) {
      const from = select === Select.QueueB || select === Select.QueueBPop ? LANES : 0;
      if (wave.ldsQueue.length > 0) words.set(wave.ldsQueue[0].subarray(from, from + LANES), own);
    } else {
      const value = select === Select.Literal ? group.literals[channel] : this.uniform(wave, step.unit, operand);
      for (let lane = wave.states.length - 1; lane >= 0; lane--) words[own + lane] = value;
    }
  }

  /** The register that a relative operand names in one lane; -1 if it is not one of those declared. */
  private indexed(
    wave: Wave,
    step: Step,
    base: number,
    lane: number,
    channel: number,
    adjacent: readonly number[],
  ): number {
    const { instruction, address } = step.unit;
    const byLoop = instruction.indexMode === IndexMode.Loop;
    const gpr = base + (byLoop ? wave.loopIndexAt(address) : wave.words[Row.Address + lane]);
    if (gpr < 0 || gpr >= this.kernel.declared.gprs) return -1;
    if (!byLoop && adjacent.includes(rowOf(gpr, channel))) {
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
    if (this.kernel.windowOf(select) >= 0) return this.fromCache(wave, unit, operand);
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

  private fromCache(wave: Wave, { address }: Unit, operand: Source): number {
    const { bank, line, indexMode, mode } = this.windows[this.kernel.windowOf(selectOf(operand))];
    if (indexMode !== 0) throw this.kernel.fault(address, "the emulator does not support indexed constant buffers");
    let index = operand & 31;
    if ((operand & SourceBit.Relative) !== 0) {
      index += wave.loopIndexAt(address);
      if (index >= (mode === (KCacheMode.OneLine as number) ? 16 : 32)) return OUT_OF_RANGE_CONSTANT;
    }
    const first = line + (mode === (KCacheMode.LoopIndexed as number) ? wave.loopIndexAt(address) >> 4 : 0);
    return readConstant(wave, address, bank, 4 * (16 * first + index) + channelOf(operand));
  }

  /** Sections 4.6.1 and 4.6.3 of the R600 manual. The file holds the start of constant buffer 0. */
  private fromConstantFile(wave: Wave, { instruction, address }: Unit, operand: Source, lane: number): number {
    const { indexMode } = instruction;
    let index = selectOf(operand) - CONSTANT_FILE;
    if ((operand & SourceBit.Relative) !== 0) {
      index +=
        indexMode === IndexMode.Loop ? wave.loopIndexAt(address) : wave.words[Row.Address + indexMode * LANES + lane];
    }
    if (index < 0 || index >= CONSTANT_FILE_SIZE) return OUT_OF_RANGE_CONSTANT;
    return readConstant(wave, address, 0, 4 * index + channelOf(operand));
  }

  private compute(wave: Wave, group: Group, step: Step): void {
    if (step.wide !== undefined) return this.computeWide(wave, group, step, step.wide);
    if (step.operation === undefined) return runLds(wave, step.unit, step.rows, step.lanes, step.laneCount);

    if (step.limitsAngle) this.checkAngles(wave, step);

    const { compute, takesFloats, givesFloat, neighbour } = step.operation;
    if (neighbour !== 0) {
      const index = step.unit.index + neighbour;
      const other = index < TRANS ? group.byUnit[index] : undefined;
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

  private checkAngles(wave: Wave, { unit, rows, lanes, laneCount }: Step): void {
    for (let at = 0; at < laneCount; at++) {
      const angle = wave.floats[rows[0] + lanes[at]];
      if (Math.abs(angle) > Math.fround(Math.PI)) {
        this.kernel.violate(unit.address, `${unit.row.names[0]} of ${angle} is outside its domain, -pi to pi`);
      }
    }
  }

  /** `CUBE` is defined only for ZZXY and YXZZ of one vector. Each may come from anywhere, so the values are compared. */
  private checkCubeSources(unit: Unit): void {
    const [z0, y0, , z1, x0, , x1, z2, , y1, z3] = this.wideSources;
    if (x0 !== x1 || y0 !== y1 || z0 !== z1 || z0 !== z2 || z0 !== z3) {
      this.kernel.violate(unit.address, "the sources of CUBE are not ZZXY and YXZZ of one vector");
    }
  }

  /** The operation's first slot computes for all of them. */
  private computeWide(wave: Wave, group: Group, step: Step, operation: WideOperation): void {
    const first = step.unit.index;
    if (step.span > 1 && first !== (step.span === 2 ? first & 2 : 0)) return;
    const parts = group.byUnit.slice(first, first + (step.span === 3 ? 4 : step.span));
    const { words } = wave;
    for (let at = 0; at < step.laneCount; at++) {
      const lane = step.lanes[at];
      for (let source = 0; source < 3 * parts.length; source++) {
        this.wideSources[source] = words[(parts[Math.floor(source / 3)]?.rows[source % 3] ?? 0) + lane];
      }
      if (step.unit.row.op === AluOp.CUBE) this.checkCubeSources(step.unit);
      operation(this.wideSources, this.wideResults, group.flush);
      for (let slot = 0; slot < parts.length; slot++) {
        if (parts[slot]?.wide !== operation) continue;
        // The transcendental unit alone gives the high word.
        words[step.result + slot * LANES + lane] = this.wideResults[first === TRANS ? 1 : slot];
      }
    }
  }

  private retire(wave: Wave, group: Group, step: Step): void {
    if (step.operation === undefined && step.wide === undefined) return;
    const { words } = wave;
    const { lanes, laneCount, result, forward, writes } = step;
    const { dstGpr, dstChannel, dstRelative, updatePredicate, updateExecMask } = step.unit.instruction;
    if (updatePredicate || updateExecMask) this.updatePredicate(wave, step);
    for (let at = 0; step.kills && at < laneCount; at++) {
      if (words[result + lanes[at]] !== 0) wave.valid[lanes[at]] = 0;
    }
    if (step.modifiesOutput) this.modifyOutput(wave, step, group.flush);
    for (let at = 0; at < laneCount; at++) {
      const lane = lanes[at];
      const value = words[result + lane];
      words[forward + lane] = value;
      if (!writes) continue;
      const gpr = dstRelative ? this.indexed(wave, step, dstGpr, lane, dstChannel, group.readAfter) : dstGpr;
      if (gpr >= 0) words[rowOf(gpr, dstChannel) + lane] = value;
    }
  }

  private updatePredicate(wave: Wave, { unit, lanes, laneCount, result }: Step): void {
    const { updatePredicate, updateExecMask, outputModifier } = unit.instruction;
    const op: ExecMaskOp = this.isCayman ? outputModifier : ExecMaskOp.Deactivate;
    if (updateExecMask && op === ExecMaskOp.Kill)
      throw this.kernel.fault(unit.address, "the emulator does not support EXEC:KILL");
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
