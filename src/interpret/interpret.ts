/**
 * The IR interpreter: the oracle that compiled code and each pass are checked against. It runs the IR as read, lowered,
 * and at every stage between, from the same launches as the emulators. It shares no arithmetic with the constant
 * folder, and is written to be plainly right: it runs a few million instructions a second.
 */
import { type Func, type Global, type Module, ParameterFlag, stageOf } from "../ir/module.ts";
import { explicitOffset, launchAbiOf } from "../launch/abi.ts";
import { workGroups } from "../launch/grid.ts";
import { type Launch, LaunchFault, type LaunchResult } from "../launch/launch.ts";
import { type ArgumentSlot, runLaunches } from "../launch/run.ts";
import { alignUp } from "../support/numbers.ts";
import { didYouMean } from "../support/suggest.ts";
import { readDatum } from "./accesses.ts";
import { findLocalVariables, Image } from "./image.ts";
import { type InterpretOptions, Machine } from "./machine.ts";
import { runShader } from "./shader.ts";
import { MemoryMap } from "./spaces.ts";
import { runWorkGroup } from "./work-group.ts";

export type { InterpretOptions };

const FAR_DISPLACEMENT = 0x1230;

/** `stats.instructions` counts the IR instructions of all work-items. The module is left as it was. */
export function interpret(module: Module, launches: readonly Launch[], options: InterpretOptions = {}): LaunchResult[] {
  const wide = module.types.widePointers;
  const triple = wide ? (options.triple ?? (module.triple || "amdgcn-amd-amdhsa")) : "r600--";
  const version = options.codeObjectVersion ?? (module.flags.get("amdhsa_code_object_version") ?? 600) / 100;
  const abi = launchAbiOf(triple, version);
  const localVariables = new Map<Func, Global[]>();
  const displacement = options.takeLiberties === true && (options.seed ?? 0) % 5 === 0 ? FAR_DISPLACEMENT : 0;

  return runLaunches(launches, wide ? 64 : 32, (host) => {
    const kernel = findKernel(module, host.launch);
    if (!localVariables.has(kernel)) localVariables.set(kernel, findLocalVariables(kernel));
    const image = new Image(module, kernel, localVariables.get(kernel)!, host, displacement);
    const stage = stageOf(kernel.signature.convention);
    if (stage !== null) {
      const invocations = host.startShader(stage);
      const map = new MemoryMap(host.memory, host.memory.allocate("the kernel's arguments", 0));
      const machine = new Machine(image, null, map, options);
      runShader(machine, kernel, invocations, host.launch.place);
      return { instructions: machine.steps };
    }
    const slots = layOutParameters(kernel, explicitOffset(abi));
    const dispatch = host.dispatch({
      abi,
      staticLocalBytes: image.localBytes,
      parameters: slots,
      requiredWorkGroupSize: kernel.metadata.get("reqd_work_group_size")?.map(Number),
    });
    const map = new MemoryMap(host.memory, dispatch.kernarg);
    const args = kernel.signature.parameters.map(({ type, flags }, index) =>
      (flags & ParameterFlag.ByReference) !== 0
        ? map.argumentPointer(type.space, slots[index].offset)
        : readDatum({ view: dispatch.kernarg.view, at: slots[index].offset }, type),
    );
    const machine = new Machine(image, dispatch, map, options);
    for (const group of workGroups(dispatch.grid)) runWorkGroup(machine, group, kernel, args);
    return { instructions: machine.steps };
  });
}

function findKernel(module: Module, { kernel: name, shader, place }: Launch): Func {
  const key = shader === null ? "kernel" : "shader";
  const suits = (fn: Func): boolean => (shader === null ? fn.isKernel : stageOf(fn.signature.convention) !== null);
  const kernels = module.functions.filter((fn) => suits(fn) && fn.blocks.length > 0);
  const kernel = kernels.find((fn) => fn.name === name);
  if (kernel !== undefined) return kernel;
  const hint = didYouMean(
    name,
    kernels.map((fn) => fn.name),
  );
  throw new LaunchFault(`${place}.${key}: there is no ${key} '${name}'${hint}`);
}

function layOutParameters(kernel: Func, start: number): ArgumentSlot[] {
  let end = 0;
  return kernel.signature.parameters.map(({ type, flags, pointee, align }) => {
    const inPlace = (flags & ParameterFlag.ByReference) !== 0 ? pointee : null;
    const { size, align: natural } = inPlace ?? type;
    end = alignUp(end, inPlace !== null && align > 0 ? align : natural) + size;
    return { offset: start + end - size, size };
  });
}
