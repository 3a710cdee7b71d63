/** Drives the passes and a back end over a module, a function at a time, and gathers what they make into a program. */
import type { CompiledFunction } from "../codegen/shared/compiled-function.ts";
import {
  type Func,
  Global,
  type GlobalValue,
  isCallable,
  isOverridable,
  isWantedOutside,
  Linkage,
  type Module,
  stageOf,
} from "../ir/module.ts";
import { hiddenArgumentBytes } from "../object/program/setup.ts";
import { type FunctionReport, reportFunction } from "../object/program/report.ts";
import { layOutKernelArguments } from "../passes/kernel-arguments.ts";
import type { PipelineOptions } from "../passes/pass.ts";
import { prepareFunction, prepareModule } from "../passes/pipeline.ts";
import { AddressSpace } from "../support/address-space.ts";
import { inputError, SkerryError } from "../support/diagnostics.ts";
import {
  type Fixup,
  isEntryPoint,
  type KernelInterface,
  type Program,
  type ProgramData,
  type ProgramFunction,
  type ProgramSymbol,
  type ShaderInterface,
} from "../target/program.ts";
import type { Target } from "../target/target.ts";
import { type Caller, includeCallees } from "./call-resources.ts";

export type BackEnd = (fn: Func, options: PipelineOptions) => CompiledFunction;

/** Uses the module up. Unless `keepListings` is set, nothing of a function outlives its turn but its bytes. */
export function buildProgram(
  module: Module,
  backEnd: BackEnd,
  options: PipelineOptions,
  keepListings: boolean,
): { program: Program; reports: FunctionReport[] } {
  const { target } = options;
  const sharesDynamicLds = module.globals.some(({ space, size }) => space === AddressSpace.Local && size === 0);
  prepareModule(module, options);
  const functions: (ProgramFunction & Caller)[] = [];
  const sources: Func[] = [];
  for (const fn of module.functions) {
    if (fn.blocks.length === 0 || fn.linkage === Linkage.AvailableExternally) continue;
    prepareFunction(fn, options);
    const machine = backEnd(fn, options);
    const kernel = fn.isKernel ? kernelInterface(fn, machine, sharesDynamicLds, target) : null;
    const { code, fixups, resources } = machine;
    const listing = keepListings ? machine.listing : droppedListing;
    const { callees = new Set() } = machine;
    functions.push({
      ...symbolOf(fn),
      code,
      fixups,
      listing,
      resources,
      kernel,
      shader: shaderInterface(fn, machine),
      callees,
      isCallable: isCallable(fn.signature.convention),
    });
    sources.push(fn);
    // One empty block stays, so that later functions still see that this one is defined.
    fn.setBlocks([]);
    fn.newBlock();
  }
  includeCallees(functions, target);
  const reports = functions.map((compiled, i) => locatedAt(sources[i], () => reportFunction(compiled, target)));
  const { pipeline, printfFormats } = module;
  const program = { target, functions, pipeline, printfFormats, ...gatherSymbols(module, functions) };
  refuseForeignStack(module, program);
  return { program, reports };
}

function droppedListing(): string {
  throw new Error("the listing was not kept");
}

function locatedAt<Result>(fn: Func, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw error instanceof SkerryError ? fn.error(error.diagnostics[0].message) : error;
  }
}

function symbolOf({ name, linkage, visibility }: GlobalValue): ProgramSymbol {
  const binding = linkage === Linkage.Internal ? "local" : isOverridable(linkage) ? "weak" : "global";
  return { name, binding, visibility };
}

function kernelInterface(
  fn: Func,
  machine: CompiledFunction,
  sharesDynamicLds: boolean,
  target: Target,
): KernelInterface {
  const layout = layOutKernelArguments(fn, target);
  const sizes = (name: string): number[] | null => fn.metadata.get(name)?.map(Number) ?? null;
  return {
    arguments: layout.arguments,
    explicitBytes: layout.explicitBytes,
    hiddenOffset: layout.hiddenOffset,
    inputs: machine.inputs,
    hiddenBytes: machine.usesHiddenArguments ? hiddenArgumentBytes(target, fn.attributes) : 0,
    maxWorkGroupSize: machine.maxWorkGroupSize,
    requiredWorkGroupSize: sizes("reqd_work_group_size"),
    workGroupSizeHint: sizes("work_group_size_hint"),
    dynamicLds: sharesDynamicLds || layout.arguments.some(({ addressSpace }) => addressSpace === AddressSpace.Local),
    attributes: fn.attributes,
  };
}

function shaderInterface(fn: Func, machine: CompiledFunction): ShaderInterface | null {
  const stage = stageOf(fn.signature.convention);
  if (stage === null) return null;
  return { stage, kills: false, inputsEnabled: 0, inputsAddressed: 0, ...machine.shader };
}

/** Keeps the variables that other objects or the host can see, and all that these and the code refer to. */
function gatherSymbols(
  module: Module,
  functions: readonly ProgramFunction[],
): Pick<Program, "data" | "externals" | "aliases"> {
  const variables = module.globals.filter(isStored);
  const wanted = new Set(functions.flatMap(({ fixups }) => fixups.map(({ symbol }) => symbol)));
  for (const variable of variables) if (isWantedOutside(variable)) wanted.add(variable.name);
  const aliases = module.aliases
    .filter(({ symbol }) => !isOnChip(symbol.space))
    .map(({ name, symbol, offset }) => ({ ...symbolOf(name), symbol: symbol.name, offset }));
  for (const { symbol } of aliases) wanted.add(symbol);
  const byName = new Map(variables.map((variable) => [variable.name, variable]));
  // The loop also visits what it adds.
  for (const name of wanted) for (const { symbol } of byName.get(name)?.addresses ?? []) wanted.add(symbol.name);

  const data = variables.filter(({ name }) => wanted.has(name)).map(dataOf);
  for (const { name } of [...functions, ...data]) wanted.delete(name);
  const dangling = module.aliases.find(({ symbol }) => wanted.has(symbol.name) && !isOnChip(symbol.space))?.name;
  if (dangling !== undefined)
    throw inputError(`the alias @${dangling.name} must name a definition`, dangling.source, dangling.position);
  const externals = [...module.functions, ...module.globals].filter(({ name }) => wanted.has(name)).map(symbolOf);
  return { data, aliases, externals: externals.filter(({ binding }) => binding !== "local") };
}

function isStored({ defined, linkage, space }: Global): boolean {
  return defined && linkage !== Linkage.AvailableExternally && !isOnChip(space);
}

function isOnChip(space: AddressSpace): boolean {
  return space === AddressSpace.Local || space === AddressSpace.Region;
}

function dataOf(variable: Global): ProgramData {
  const { name, size, align, bytes } = variable;
  const refuse = (cause: string): SkerryError => inputError(`@${name} ${cause}`, variable.source, variable.position);
  const fixups = variable.addresses.map(({ offset, bytes: width, symbol, addend }): Fixup => {
    if (symbol instanceof Global && isOnChip(symbol.space)) {
      throw refuse(`starts with the address of @${symbol.name}, which is in local memory and has no fixed one`);
    }
    if (width !== 4 && width !== 8) throw refuse(`starts with an address of ${width} bytes`);
    return { offset, kind: width === 8 ? "abs64" : "abs32", symbol: symbol.name, addend };
  });
  return {
    ...symbolOf(variable),
    writable: !variable.constant,
    section: variable.section ?? undefined,
    align,
    size,
    bytes,
    fixups,
  };
}

/** Flat scratch changes how caller and callee share the stack. A kernel that calls nothing cannot tell. */
function refuseForeignStack(module: Module, { target, functions, externals }: Program): void {
  if (target.features.hasArchitectedScratch || target.switches.get("enable-flat-scratch") !== true) return;
  const called = new Set([...functions.filter((fn) => !isEntryPoint(fn)), ...externals].map(({ name }) => name));
  const fn = module.functions.find(({ name }) => called.has(name));
  if (fn !== undefined) throw fn.error("the calling convention of +enable-flat-scratch is not supported");
}
