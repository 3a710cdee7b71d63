/** Loads a GCN object for each launch and runs its kernel. Decoded code is kept from one launch to the next. */
import { launchAbiOf } from "../../launch/abi.ts";
import { type Launch, LaunchFault, type LaunchResult, type LaunchStats } from "../../launch/launch.ts";
import { lowWord } from "../../launch/memory.ts";
import { type Host, runLaunches } from "../../launch/run.ts";
import { type LoadedImage, loadObject } from "../../object/load.ts";
import { NoSection, type ObjectFile, SymbolType } from "../../object/object-file.ts";
import { isRdna } from "../../target/chips.ts";
import type { Target } from "../../target/target.ts";
import { DEFAULT_MAX_STEPS, type EmulatorOptions } from "../options.ts";
import { Execution } from "./execute.ts";
import { entryAddress, findKernel, type Kernel, targetOf } from "./kernel.ts";
import { Machine } from "./machine.ts";
import { SCRATCH_BASE } from "./memory/access.ts";
import { toRdna } from "./memory/rdna-descriptors.ts";
import { Program } from "./program.ts";
import { findShader } from "./shader/interface.ts";
import { ShaderRun } from "./shader/run.ts";
import { makeGarbage, scratchDescriptorHigh } from "./start.ts";
import { TracedExecution } from "./trace.ts";

export function runGcn(
  object: ObjectFile,
  target: Target,
  launches: readonly Launch[],
  options: EmulatorOptions,
): LaunchResult[] {
  const imageBytes = loadObject(object, 0, { resolve: () => 0 }).bytes.length;
  const hasLdsSymbols = object.symbols.some((symbol) => symbol.section === NoSection.Lds);
  const garbage = makeGarbage(options.seed ?? 0);
  const kernels = new Map<string, Kernel>();
  // The image is at the same address in every launch, so its code differs only by where the LDS symbols start, and by the wave mode.
  const programs = new Map<string, Program>();
  const warned = new Set<number>();

  const { seed = null, lenient, maxSteps = DEFAULT_MAX_STEPS } = options;

  const makeMachine = (program: Program, kernel: Kernel, host: Host, ldsBytes: number): Machine => {
    const warn = (pc: number, message: string): void => {
      if (!warned.has(pc)) options.onWarning?.(program.describe(pc, message));
      warned.add(pc);
    };
    return new Machine(program, kernel, host.memory, ldsBytes, seed, lenient ? warn : null);
  };

  const execution = (machine: Machine): Execution => {
    const { trace, onProgress } = options;
    const made = trace === undefined ? new Execution(machine, maxSteps) : new TracedExecution(machine, maxSteps, trace);
    made.onProgress = onProgress;
    return made;
  };

  const runShader = (host: Host): LaunchStats => {
    const shader = findShader(object, host.launch.kernel, target);
    const image = load(object, imageBytes, shader.stage === "cs" ? shader.ldsBytes : 0, host, target);
    const program = new Program(object, image, targetOf(shader, target));
    const entry = program.pcOf(image.symbolAddresses[shader.symbol]);
    const { size } = object.symbols[shader.symbol];
    if (size > 0) program.returnAt(entry + size);
    const machine = makeMachine(program, shader, host, Math.max(shader.ldsBytes, image.ldsEnd));
    const run = new ShaderRun(machine, shader, host.startShader(shader.stage));
    return run.run(execution(machine), entry, garbage);
  };

  const runLaunch = (host: Host): LaunchStats => {
    if (host.launch.shader !== null) return runShader(host);
    const name = host.launch.kernel;
    const kernel = kernels.get(name) ?? findKernel(object, name, target);
    kernels.set(name, kernel);
    const ldsStart = hasLdsSymbols ? kernel.ldsBytes : 0;
    const image = load(object, imageBytes, ldsStart, host, target);
    const own = targetOf(kernel, target);
    const key = `${ldsStart} ${own.features.waveSize} ${own.wgpMode}`;
    const program = programs.get(key) ?? new Program(object, image, own);
    programs.set(key, program);

    const dispatch = host.dispatch({
      ...kernel,
      abi: launchAbiOf(target.triple, target.codeObjectVersion),
      staticLocalBytes: Math.max(kernel.ldsBytes, image.ldsEnd),
      privateBytes: kernel.scratchBytes,
    });
    const { maxLdsBytes } = target.features;
    if (dispatch.localBytes > maxLdsBytes) {
      throw new LaunchFault(`the launch needs ${dispatch.localBytes} bytes of LDS, but the chip has ${maxLdsBytes}`);
    }
    const machine = makeMachine(program, kernel, host, dispatch.localBytes);
    const address = image.symbolAddresses[kernel.symbol];
    if (Number.isNaN(address)) throw new LaunchFault(`'${name}' is in a section that is not loaded`);
    const entry = program.pcOf(entryAddress(kernel, address, image.bytes.subarray(address - image.base)));
    return execution(machine).run(entry, dispatch, garbage);
  };
  const { generation } = target;
  return runLaunches(
    launches,
    64,
    runLaunch,
    isRdna(generation) ? (kind, words) => toRdna(kind, words, generation) : undefined,
  );
}

function load(object: ObjectFile, imageBytes: number, ldsStart: number, host: Host, target: Target): LoadedImage {
  const { memory } = host;
  const region = memory.allocate("the program", imageBytes);
  const resolve = (name: string): number => {
    // Outside amdhsa and mesa3d, the driver patches the scratch descriptor into the code.
    if (name === "SCRATCH_RSRC_DWORD0") return lowWord(SCRATCH_BASE) >>> 0;
    if (name === "SCRATCH_RSRC_DWORD1") return scratchDescriptorHigh(target.generation) >>> 0;
    // An undefined symbol is a fault only when it is used.
    return memory.allocate(`the undefined symbol '${name}'`, 0).base;
  };
  const image = loadObject(object, region.base, { resolve, ldsStart });
  region.bytes.set(image.bytes);
  object.symbols.forEach(({ name, type, section, size }, index) => {
    const address = image.symbolAddresses[index];
    const isLoaded = section === NoSection.Common || (section >= 0 && !Number.isNaN(address));
    if (type === SymbolType.Object && isLoaded) host.defineGlobal(name, address, size);
  });
  return image;
}
