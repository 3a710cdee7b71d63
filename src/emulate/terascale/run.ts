/**
 * Runs the kernels of an Evergreen or Cayman object, a work-group at a time. A work-group's wavefronts take turns,
 * changing at barriers and at the ends of loops. Whatever hardware leaves undefined at the start holds garbage.
 */
import { GPR_COUNT } from "../../isa/terascale/source.ts";
import { LaunchAbi } from "../../launch/abi.ts";
import { localId, type WorkGroup, workGroups } from "../../launch/grid.ts";
import { type Launch, LaunchFault, type LaunchResult } from "../../launch/launch.ts";
import { runLaunches } from "../../launch/run.ts";
import type { ObjectFile } from "../../object/object-file.ts";
import { scramble } from "../../support/random.ts";
import { Generation } from "../../target/chips.ts";
import type { Target } from "../../target/target.ts";
import { GROUP_ID_GPR, LOCAL_ID_GPR } from "../../target/terascale-abi.ts";
import { DEFAULT_MAX_STEPS, type EmulatorOptions } from "../options.ts";
import { checkKernel } from "./check.ts";
import { Sequencer, Stop } from "./control-flow.ts";
import { Kernel } from "./kernel.ts";
import { findKernel, loadSections } from "./load.ts";
import { type Device, LANES, LaneState, rowOf, Wave } from "./wave.ts";

/** What the 15 bits of SQ_LSTMP_RING_ITEMSIZE can hold. */
const MAX_SCRATCH_WORDS = 0x7fff;

export function runTeraScale(
  object: ObjectFile,
  target: Target,
  launches: readonly Launch[],
  options: EmulatorOptions,
): LaunchResult[] {
  // Sections keep their addresses from launch to launch, so relocated code does not change.
  const prepared = new Map<string, { kernel: Kernel; sequencer: Sequencer }>();
  return runLaunches(launches, 32, (host) => {
    if (target.generation < Generation.Evergreen)
      throw new LaunchFault(`${target.chip.name} cannot run compute kernels`);
    const { symbol, declared } = findKernel(object, host.launch.kernel);
    if (declared.scratchWords > MAX_SCRATCH_WORDS)
      throw new LaunchFault(`${symbol.name} declares more scratch memory than a work-item can have`);
    const text = loadSections(object, host)[symbol.section];
    if (text === null) throw new LaunchFault(`${symbol.name} is in a section that is not loaded`);
    if (!prepared.has(symbol.name)) {
      const code = text.bytes.subarray(symbol.value, symbol.size === 0 ? undefined : symbol.value + symbol.size);
      const kernel = new Kernel(symbol.name, target, code, declared, options);
      checkKernel(kernel);
      prepared.set(symbol.name, { kernel, sequencer: new Sequencer(kernel) });
    }
    const { kernel, sequencer } = prepared.get(symbol.name)!;

    const { grid, kernarg, localBytes } = host.dispatch({ abi: LaunchAbi.R600, staticLocalBytes: declared.ldsBytes });
    const { maxLdsBytes, waveSize } = target.features;
    if (localBytes > maxLdsBytes)
      throw new LaunchFault(`the launch needs ${localBytes} bytes of LDS; there are ${maxLdsBytes}`);
    const lds = new Int32Array(Math.ceil(localBytes / 4));
    const device: Device = {
      kernel,
      memory: host.memory,
      text,
      kernarg,
      lds: new DataView(lds.buffer),
      atomicReturns: null,
      issued: 0,
    };
    const items = grid.local[0] * grid.local[1] * grid.local[2];
    const waveCount = Math.ceil(items / waveSize);
    const waves = Array.from(
      { length: waveCount },
      (_, index) => new Wave(device, index, waveCount, Math.min(waveSize, items - index * waveSize)),
    );
    for (const group of workGroups(grid)) {
      fillWithGarbage(lds, options.seed ?? 0);
      for (const wave of waves) start(wave, group);
      runGroup(sequencer, waves, options.maxSteps ?? DEFAULT_MAX_STEPS);
    }
    return { instructions: device.issued };
  });
}

function fillWithGarbage(words: Int32Array, seed: number, from: number = 0, count: number = words.length): void {
  for (let at = from; at < from + count; at++) words[at] = scramble(~at ^ (seed << 16));
}

function start(wave: Wave, group: WorkGroup): void {
  const { declared, target, options } = wave.device.kernel;
  const seed = options.seed ?? 0;
  const end = rowOf(Math.min(declared.gprs, GPR_COUNT), 0);
  for (let row = 0; row < end; row += LANES) fillWithGarbage(wave.words, seed, row, wave.states.length);
  fillWithGarbage(wave.scratch.words, seed);
  wave.scratch.readyAt.fill(0);
  for (let axis = 0; axis < 3; axis++) {
    for (let lane = 0; lane < wave.states.length; lane++) {
      wave.words[rowOf(LOCAL_ID_GPR, axis) + lane] = localId(group, wave.index * target.features.waveSize + lane, axis);
      wave.words[rowOf(GROUP_ID_GPR, axis) + lane] = group.id[axis];
    }
  }
  wave.states.fill(LaneState.Active);
  wave.findActive();
  wave.stack.length = 0;
  wave.address = 0;
}

function runGroup(sequencer: Sequencer, waves: readonly Wave[], maxInstructions: number): void {
  const { device } = waves[0];
  const stops: Stop[] = waves.map(() => Stop.Yielded);
  for (;;) {
    waves.forEach((wave, index) => {
      if (stops[index] === Stop.Yielded) stops[index] = sequencer.run(wave);
      if (device.issued > maxInstructions) {
        throw device.kernel.fault(
          wave.address,
          `stopped after ${maxInstructions} instructions; the kernel may never end`,
        );
      }
    });
    if (stops.includes(Stop.Yielded)) continue;
    const waiting = stops.indexOf(Stop.Barrier);
    if (waiting < 0) return;
    if (stops.includes(Stop.Finished)) {
      device.kernel.violate(
        waves[waiting].address,
        "a wavefront waits at a barrier that another has ended without reaching",
      );
    }
    for (let index = 0; index < stops.length; index++) if (stops[index] === Stop.Barrier) stops[index] = Stop.Yielded;
  }
}
