/**
 * Runs a launch: work-groups one after another, and the waves of each in turns.
 *
 * A wave runs until it ends, reaches a barrier or has used its turn, so one that spins on another's store sees it
 * come. The order is always the same, and so are the results.
 */
import { workGroups } from "../../launch/grid.ts";
import { LaunchFault, type LaunchStats } from "../../launch/launch.ts";
import { Region } from "../../launch/memory.ts";
import type { Dispatch } from "../../launch/run.ts";
import { SCRATCH_GRANULE } from "../../object/config.ts";
import { groupOccupancy, registerOccupancy } from "../../target/occupancy.ts";
import { checkDeclared } from "./checks/registers.ts";
import type { Machine } from "./machine.ts";
import { SCRATCH_BASE } from "./memory/access.ts";
import { fillWithGarbage, startWave, userSgprs } from "./start.ts";
import type { Step } from "./step.ts";
import { estimateCycles } from "./timing.ts";
import { Area, Wave, WaveState } from "./wave.ts";

const STEPS_IN_A_TURN = 10000;
/** After this many runs a step has cost about as much as compiling a block from it will. */
export const HOT_STEP = 100;

export class Execution {
  instructions = 0;
  onProgress: ((instructions: number) => void) | undefined;
  private issueCycles = 0;

  constructor(
    protected readonly machine: Machine,
    private readonly maxSteps: number,
  ) {}

  run(entry: number, dispatch: Dispatch, garbage: Int32Array): LaunchStats {
    const { machine } = this;
    const { kernel, target, waveSize } = machine;
    const { local, groups } = dispatch.grid;
    const groupSize = local[0] * local[1] * local[2];
    const waves = Array.from({ length: Math.ceil(groupSize / waveSize) }, (_, index) => this.makeWave(index));
    machine.pc = entry;
    const user = userSgprs(machine, dispatch);
    for (const group of workGroups(dispatch.grid)) {
      const used = waves.slice(0, Math.ceil(group.items / waveSize));
      fillWithGarbage(machine.lds.words, 0, garbage);
      for (const wave of used) startWave(wave, entry, group, user, garbage);
      this.runGroup(used);
    }
    const wavesTogether = Math.min(
      registerOccupancy(target, kernel.vgprs, kernel.sgprs),
      groupOccupancy(target, groupSize, dispatch.localBytes),
      waves.length * groups[0] * groups[1] * groups[2],
    );
    const elapsed = waves.reduce((sum, wave) => sum + wave.cycle, 0);
    const cycles = estimateCycles(this.issueCycles, elapsed, Math.max(wavesTogether, 1));
    return { instructions: this.instructions, cycles };
  }

  makeWave(index: number): Wave {
    const bytes = this.machine.kernel.scratchBytes * this.machine.waveSize;
    // No wave has offset zero, so code that forgets to add its offset is caught.
    const offset = (index + 1) * (Math.ceil(bytes / SCRATCH_GRANULE) + 1) * SCRATCH_GRANULE;
    return new Wave(this.machine, index, new Region("scratch", SCRATCH_BASE + offset, bytes, false));
  }

  runGroup(waves: readonly Wave[]): void {
    this.machine.waves = waves;
    for (;;) {
      for (const wave of waves) if (wave.state < WaveState.AtBarrier) this.runTurn(wave);
      this.onProgress?.(this.instructions);
      if (waves.some((wave) => wave.state < WaveState.AtBarrier)) continue;
      const waiting = waves.find((wave) => wave.state === WaveState.AtBarrier);
      if (waiting === undefined) return;
      const ended = waves.find((wave) => wave.state === WaveState.Ended);
      if (ended !== undefined) this.reportBarrier(waiting, ended);
      for (const wave of waves) if (wave.state === WaveState.AtBarrier) wave.state = WaveState.Running;
    }
  }

  /** Hardware stops counting a wave that has ended, but no language allows a program to rely on it. */
  private reportBarrier(waiting: Wave, ended: Wave): void {
    const { machine } = this;
    machine.pc = waiting.pc - 4;
    this.locatingFaults(() =>
      machine.breakRule(`wave ${waiting.index} waits at a barrier that wave ${ended.index} has ended without reaching`),
    );
  }

  private runTurn(wave: Wave): void {
    this.locatingFaults(() => {
      const allowed = Math.min(STEPS_IN_A_TURN, this.maxSteps - this.instructions);
      if (allowed > 0) return this.runSteps(wave, allowed);
      this.machine.pc = wave.pc;
      throw new LaunchFault(`the launch has not ended within the limit of ${this.maxSteps} steps`);
    });
  }

  locatingFaults(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (error instanceof LaunchFault)
        throw new LaunchFault(this.machine.program.describe(this.machine.pc, error.message));
      throw error;
    }
  }

  protected runSteps(wave: Wave, allowed: number): void {
    const { machine } = this;
    const { program } = machine;
    let count = 0;
    wave.state = WaveState.Running;
    while (count < allowed && wave.state === WaveState.Running) {
      let step = program.stepAt((machine.pc = wave.pc));
      const { block } = step;
      if (block !== null && block.mode === wave.mode && count + block.steps.length <= allowed) {
        for (let i = 0; i < block.steps.length; i++) this.issue(wave, block.steps[i]);
        block.run(wave);
        count += block.steps.length;
        continue;
      }
      if (step.relative !== 0 || (wave.indexing && step.isVectorAlu)) step = step.indexed(wave);
      else if (step.isVectorAlu && ++step.heat === HOT_STEP) {
        step.block = program.blockFrom(step, wave);
        continue;
      }
      this.issue(wave, step);
      wave.words[Area.Literal] = step.literal;
      step.run(wave);
      count++;
    }
    this.instructions += count;
  }

  /** All that a step does but its work: the checks and the clocks. None of it depends on the values in registers. */
  private issue(wave: Wave, step: Step): void {
    const { machine } = this;
    machine.pc = step.pc;
    if (step.checkedFor !== machine) {
      checkDeclared(machine, step.use);
      step.checkedFor = machine;
    }
    if (step.awaits !== null) wave.cycle = wave.counters.wait(step.awaits, wave.cycle);
    if (wave.counters.busy !== 0) wave.counters.check(machine, step.use, step.queue);
    wave.hazards.check(wave, step.hazards, step.use);
    this.issueCycles += step.cycles;
    wave.cycle += step.cycles;
    wave.pc = step.end;
  }
}
