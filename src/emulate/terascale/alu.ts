/**
 * Runs ALU clauses. A group goes in two rounds, since all its instructions read before any writes: compute each result,
 * then finish those that `prepare.ts` could not send straight to their registers, or that set the predicate.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { IndexMode, KCacheMode, PredicateSelect } from "../../isa/terascale/program.ts";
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
import { fuse, type Run } from "./fuse.ts";
import type { ConstantWindow, Kernel } from "./kernel.ts";
import { reportAddress, runLds } from "./lds.ts";
import { readConstant } from "./memory.ts";
import { flushed } from "./operations.ts";
import { type Fetched, type Group, isQueue, NO_ROW, prepareClause, type Step } from "./prepare.ts";
import { TRANS, type Unit } from "./units.ts";
import { LANES, LaneState, Row, rowOf, type Wave } from "./wave.ts";
import type { WideOperation } from "./wide-operations.ts";

const OUT_OF_RANGE_CONSTANT = 0x7fffffff;
const CONSTANT_FILE_SIZE = 256;
/** A clause is fused once it has run for this many lanes. */
const HOT_LANES = 32 * LANES;
const OUTPUT_SCALES = [1, 2, 4, 0.5];

export class AluClause {
  /** It sets `nextStates`. */
  readonly changesLanes: boolean;
  private readonly isPredicated: boolean;
  private readonly groups: readonly Group[];
  private readonly isCayman: boolean;
  private readonly windows: readonly ConstantWindow[];
  private lanesRun = 0;
  private runs: readonly (Run | null)[] | null = null;

  constructor(
    private readonly kernel: Kernel,
    cfAddress: number,
  ) {
    this.windows = kernel.windowsOf(cfAddress);
    this.groups = prepareClause(kernel, kernel.clauseOf(cfAddress));
    this.isCayman = kernel.target.generation === Generation.Cayman;
    this.changesLanes = this.groups.some(({ finishing }) =>
      finishing.some(({ unit }) => unit.instruction.updateExecMask),
    );
    this.isPredicated = this.groups.some(({ steps }) => steps.some(({ chosen }) => chosen !== null));
  }

  /** Starts the clause, or goes on from `wave.nextGroup`. Returns false if it stops at a barrier. */
  run(wave: Wave): boolean {
    if (wave.nextGroup < 0) {
      wave.nextGroup = 0;
      if (this.isPredicated) wave.predicate.fill(1);
      if (this.changesLanes) wave.nextStates.fill(LaneState.Active);
      wave.ldsQueue.clear();
      if (this.runs === null && !this.isPredicated && (this.lanesRun += wave.activeCount) > HOT_LANES) {
        this.runs = fuse(this.kernel, this.groups);
      }
    }
    while (wave.nextGroup < this.groups.length) {
      const run = this.runs === null || wave.tracer !== null ? null : this.runs[wave.nextGroup];
      if (run !== null) {
        this.runFused(wave, run);
        continue;
      }
      const group = this.groups[wave.nextGroup++];
      const { steps, finishing } = group;
      wave.device.clock.issued++;
      wave.tracer?.group(group);
      // From the last down, for the operations that take a later slot's result or sources.
      for (let at = steps.length - 1; at >= 0; at--) this.compute(wave, group, steps[at]);
      if (group.pops) wave.ldsQueue.pop();
      // The transcendental unit writes last, and wins.
      for (let at = 0; at < finishing.length; at++) this.finish(wave, finishing[at]);
      if (group.barrier === null) continue;
      if (wave.activeCount < wave.states.length) {
        this.kernel.violate(group.barrier.address, "a barrier is reached by only some work-items of a wavefront");
      }
      return false;
    }
    wave.nextGroup = -1;
    return true;
  }

  private runFused(wave: Wave, { uniforms, ldsSteps, loop, end }: Run): void {
    for (let at = 0; at < uniforms.length; at++) {
      wave.words[Row.Sources + at] = this.uniform(wave, uniforms[at].step.unit, uniforms[at].source.operand);
    }
    loop(wave, (index, address) => reportAddress(wave, ldsSteps[index], address, 4));
    wave.device.clock.issued += end - wave.nextGroup;
    wave.nextGroup = end;
  }

  private compute(wave: Wave, group: Group, step: Step): void {
    const { fetched, operation, chosen } = step;
    const lanes = chosen ?? wave.active;
    const count = chosen === null ? wave.activeCount : this.chooseLanes(wave, step, chosen);
    for (let at = 0; at < fetched.length; at++) this.fetch(wave, step, fetched[at], lanes, count);
    if (step.limitsAngle) this.checkAngles(wave, step, lanes, count);
    if (operation !== undefined) operation.run(wave.words, wave.floats, lanes, count, step);
    else if (step.wide !== undefined) this.computeWide(wave, group, step, step.wide, lanes.subarray(0, count));
    else runLds(wave, step, lanes, count);
  }

  /** Gives their number. */
  private chooseLanes(wave: Wave, step: Step, chosen: Uint8Array): number {
    const wanted = step.unit.instruction.predicate === PredicateSelect.One ? 1 : 0;
    step.chosenCount = 0;
    for (let turn = 0; turn < wave.activeCount; turn++) {
      if (wave.predicate[wave.active[turn]] === wanted) chosen[step.chosenCount++] = wave.active[turn];
    }
    wave.words.copyWithin(step.result, step.previous, step.previous + LANES);
    return step.chosenCount;
  }

  private fetch(wave: Wave, step: Step, source: Fetched, lanes: Uint8Array, count: number): void {
    const { words } = wave;
    const { operand, place, home } = source;
    const keep = (operand & SourceBit.Absolute) === 0 ? -1 : 0x7fffffff;
    const flip = (operand & SourceBit.Negate) === 0 ? 0 : 1 << 31;
    if (source.spread === 0) {
      words[place] = ((source.value ?? this.uniform(wave, step.unit, operand)) & keep) ^ flip;
      return;
    }
    if (home === NO_ROW) this.fetchRow(wave, step.unit, source, lanes, count);
    if (keep === -1 && flip === 0) return;
    const from = home === NO_ROW ? place : home;
    for (let turn = 0; turn < count; turn++) words[place + lanes[turn]] = (words[from + lanes[turn]] & keep) ^ flip;
  }

  /** For a source that differs between lanes, and has no row of its own. */
  private fetchRow(wave: Wave, unit: Unit, { operand, place }: Fetched, lanes: Uint8Array, count: number): void {
    const { words } = wave;
    const select = selectOf(operand);
    if (isQueue(select)) {
      const { head } = wave.ldsQueue;
      if (head !== null) words.set(head[select === Select.QueueB || select === Select.QueueBPop ? 1 : 0], place);
      return;
    }
    const before = this.groups[wave.nextGroup - 2]?.writes ?? [];
    for (let turn = 0; turn < count; turn++) {
      const lane = lanes[turn];
      if (isGpr(operand)) {
        // Section 4.6.3: a read that strays gives register 0.
        const gpr = this.indexed(wave, unit, select, lane, channelOf(operand), before);
        words[place + lane] = words[rowOf(Math.max(gpr, 0), channelOf(operand)) + lane];
      } else {
        words[place + lane] = this.fromConstantFile(wave, unit, operand, lane);
      }
    }
  }

  /** The register that a relative operand names in one lane; -1 if it is not one of those declared. */
  private indexed(
    wave: Wave,
    { instruction, address }: Unit,
    base: number,
    lane: number,
    channel: number,
    adjacent: readonly number[],
  ): number {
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
      case Select.HardwareWaveId:
      case Select.WaveIdInGroup:
        return wave.index;
      case Select.WavesInGroup:
        return wave.wavesInGroup;
      case Select.LoopIndex:
        return wave.loopIndexAt(unit.address);
      case Select.TimeLow:
        return wave.device.clock.issued;
      case Select.TimeHigh:
        return Math.floor(wave.device.clock.issued / 2 ** 32);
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

  private checkAngles(wave: Wave, step: Step, lanes: Uint8Array, count: number): void {
    const { address, row } = step.unit;
    for (let turn = 0; turn < count; turn++) {
      const angle = wave.floats[step.placeOf(0, lanes[turn])];
      if (Math.abs(angle) > Math.fround(Math.PI)) {
        this.kernel.violate(address, `${row.names[0]} of ${angle} is outside its domain, -pi to pi`);
      }
    }
  }

  /** `CUBE` is defined only for ZZXY and YXZZ of one vector. Each may come from anywhere, so the values are compared. */
  private checkCubeSources(unit: Unit, [z0, y0, , z1, x0, , x1, z2, , y1, z3]: Int32Array): void {
    if (x0 !== x1 || y0 !== y1 || z0 !== z1 || z0 !== z2 || z0 !== z3) {
      this.kernel.violate(unit.address, "the sources of CUBE are not ZZXY and YXZZ of one vector");
    }
  }

  /** The operation's first slot computes for all of them. */
  private computeWide(wave: Wave, group: Group, step: Step, operation: WideOperation, lanes: Uint8Array): void {
    const first = step.unit.index;
    if (step.span > 1 && first !== (step.span === 2 ? first & 2 : 0)) return;
    const parts = group.steps.filter(
      ({ unit, wide }) =>
        wide === operation && unit.index >= first && unit.index < first + (step.span === 3 ? 4 : step.span),
    );
    const { words } = wave;
    const sources = new Int32Array(12);
    const results = new Int32Array(4);
    for (const lane of lanes) {
      for (const part of parts) {
        for (let which = 0; which < 3; which++)
          sources[3 * (part.unit.index - first) + which] = words[part.placeOf(which, lane)];
      }
      if (step.unit.row.op === AluOp.CUBE) this.checkCubeSources(step.unit, sources);
      operation(sources, results, step.flush);
      // The transcendental unit alone gives the high word.
      for (const { result, unit } of parts) words[result + lane] = results[first === TRANS ? 1 : unit.index - first];
    }
  }

  private finish(wave: Wave, step: Step): void {
    const { words } = wave;
    const { result, destination, unit } = step;
    const lanes = step.chosen ?? wave.active;
    const count = step.chosen === null ? wave.activeCount : step.chosenCount;
    if (step.setsPredicate) this.updatePredicate(wave, step, lanes, count);
    for (let turn = 0; step.kills && turn < count; turn++) {
      if (words[result + lanes[turn]] !== 0) wave.valid[lanes[turn]] = 0;
    }
    if (step.modifiesOutput) this.modifyOutput(wave, step, lanes, count);
    if (destination === NO_ROW) return;
    if (unit.instruction.dstRelative && !step.loadsAddress) this.writeIndexed(wave, step, lanes, count);
    else if (count === LANES) words.copyWithin(destination, result, result + LANES);
    else for (let turn = 0; turn < count; turn++) words[destination + lanes[turn]] = words[result + lanes[turn]];
  }

  private writeIndexed(wave: Wave, { unit, result }: Step, lanes: Uint8Array, count: number): void {
    const { dstGpr, dstChannel } = unit.instruction;
    const after = this.groups[wave.nextGroup]?.reads ?? [];
    for (let turn = 0; turn < count; turn++) {
      const gpr = this.indexed(wave, unit, dstGpr, lanes[turn], dstChannel, after);
      if (gpr >= 0) wave.words[rowOf(gpr, dstChannel) + lanes[turn]] = wave.words[result + lanes[turn]];
    }
  }

  private updatePredicate(
    wave: Wave,
    { unit, result, stateIfFalse: off }: Step,
    lanes: Uint8Array,
    count: number,
  ): void {
    const { updatePredicate, updateExecMask } = unit.instruction;
    // Cayman also turns off the lanes that do not run the instruction.
    if (updateExecMask && this.isCayman) wave.nextStates.fill(off);
    const { words, predicate, nextStates } = wave;
    for (let turn = 0; updateExecMask && turn < count; turn++) {
      nextStates[lanes[turn]] = words[result + lanes[turn]] === 0 ? LaneState.Active : off;
    }
    for (let turn = 0; updatePredicate && this.isPredicated && turn < count; turn++) {
      predicate[lanes[turn]] = words[result + lanes[turn]] === 0 ? 1 : 0;
    }
  }

  private modifyOutput({ floats }: Wave, { unit, result, flush }: Step, lanes: Uint8Array, count: number): void {
    const { outputModifier, clamp } = unit.instruction;
    for (let turn = 0; turn < count; turn++) {
      const value = flushed(Math.fround(floats[result + lanes[turn]] * OUTPUT_SCALES[outputModifier]), flush.singleOut);
      // The driver sets DX10_CLAMP, under which a NaN clamps to zero.
      floats[result + lanes[turn]] = !clamp ? value : value > 0 ? Math.min(value, 1) : 0;
    }
  }
}
