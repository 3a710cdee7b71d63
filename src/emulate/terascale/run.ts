/**
 * Runs the launches of a TeraScale object. A kernel runs a work-group at a time, whose wavefronts take turns,
 * changing at barriers and at the ends of loops. Whatever hardware leaves undefined at the start holds garbage.
 */
import { LaunchAbi } from "../../launch/abi.ts";
import { localId, type WorkGroup, workGroups } from "../../launch/grid.ts";
import { type Launch, LaunchFault, type LaunchResult, type LaunchStats } from "../../launch/launch.ts";
import type { Region } from "../../launch/memory.ts";
import { type Host, runLaunches } from "../../launch/run.ts";
import type { ObjectFile } from "../../object/object-file.ts";
import { Generation } from "../../target/chips.ts";
import type { Target } from "../../target/target.ts";
import { GROUP_ID_GPR, LOCAL_ID_GPR } from "../../target/terascale-abi.ts";
import { DEFAULT_MAX_STEPS, type EmulatorOptions } from "../options.ts";
import { checkKernel } from "./check.ts";
import { Sequencer, Stop } from "./control-flow.ts";
import { Kernel } from "./kernel.ts";
import { findKernel, loadSections } from "./load.ts";
import { runShader, ShaderDevice } from "./shader.ts";
import { Clock } from "./timing.ts";
import { type Device, fillWithGarbage, rowOf, Wave } from "./wave.ts";

/** What the 15 bits of SQ_*TMP_RING_ITEMSIZE can hold. */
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
    const isShader = host.launch.shader !== null;
    if (!isShader && target.generation < Generation.Evergreen)
      throw new LaunchFault(`${target.chip.name} cannot run compute kernels`);
    const { symbol, declared } = findKernel(object, host.launch.kernel, isShader);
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
    if (!isShader) return dispatchKernel(host, kernel, sequencer, text);

    const shader = new ShaderDevice(host.startShader(declared.stage === "pixel" ? "ps" : "vs"));
    const device: Device = {
      kernel,
      memory: host.memory,
      text,
      constants: shader.constantBuffers(),
      shader,
      lds: new Int32Array(0),
      ldsFloats: new Float32Array(0),
      atomicReturns: null,
      clock: new Clock(),
      wavesStarted: 0,
    };
    runShader(device, shader, sequencer);
    return { instructions: device.clock.issued, cycles: device.clock.cycles(kernel, 1, 0) };
  });
}

function dispatchKernel(host: Host, kernel: Kernel, sequencer: Sequencer, text: Region): LaunchStats {
  const { declared, target, options } = kernel;
  const { grid, kernarg, localBytes } = host.dispatch({ abi: LaunchAbi.R600, staticLocalBytes: declared.ldsBytes });
  const { maxLdsBytes, waveSize } = target.features;
  if (localBytes > maxLdsBytes)
    throw new LaunchFault(`the launch needs ${localBytes} bytes of LDS; there are ${maxLdsBytes}`);
  const lds = new Int32Array(Math.ceil(localBytes / 4));
  const device: Device = {
    kernel,
    memory: host.memory,
    text,
    constants: [kernarg],
    shader: null,
    lds,
    ldsFloats: new Float32Array(lds.buffer),
    atomicReturns: null,
    clock: new Clock(),
    wavesStarted: 0,
  };
  const items = grid.local[0] * grid.local[1] * grid.local[2];
  const waveCount = Math.ceil(items / waveSize);
  const waves = Array.from(
    { length: waveCount },
    (_, index) => new Wave(device, index, waveCount, Math.min(waveSize, items - index * waveSize)),
  );
  fillWithGarbage(lds, options.seed ?? 0);
  const garbage = lds.slice();
  for (const group of workGroups(grid)) {
    lds.set(garbage);
    for (const wave of waves) start(wave, group);
    runGroup(sequencer, waves, options.maxSteps ?? DEFAULT_MAX_STEPS);
  }
  return { instructions: device.clock.issued, cycles: device.clock.cycles(kernel, waveCount, localBytes) };
}

function start(wave: Wave, group: WorkGroup): void {
  const { waveSize } = wave.device.kernel.target.features;
  wave.reset();
  for (let axis = 0; axis < 3; axis++) {
    const row = rowOf(GROUP_ID_GPR, axis);
    wave.words.fill(group.id[axis], row, row + waveSize);
    for (let lane = 0; lane < wave.states.length; lane++) {
      wave.words[rowOf(LOCAL_ID_GPR, axis) + lane] = localId(group, wave.index * waveSize + lane, axis);
    }
  }
}

function runGroup(sequencer: Sequencer, waves: readonly Wave[], maxInstructions: number): void {
  const { device } = waves[0];
  const stops: Stop[] = waves.map(() => Stop.Yielded);
  for (;;) {
    waves.forEach((wave, index) => {
      if (stops[index] === Stop.Yielded) stops[index] = sequencer.run(wave);
      device.kernel.options.onProgress?.(device.clock.issued);
      if (device.clock.issued > maxInstructions) {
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
