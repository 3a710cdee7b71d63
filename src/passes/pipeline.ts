/** The shared half of the compiler: from the IR as read to lowered code in the fixed shape, for either family. */
import type { Func, Module } from "../ir/module.ts";
import { printFunction, printModule } from "../ir/print.ts";
import { verifyFunction } from "../ir/verify.ts";
import { withTables } from "../support/tables.ts";
import { inferAddressSpaces } from "./address-spaces.ts";
import { Contains, takeCensus } from "./census.ts";
import { lowerConstructors } from "./constructors.ts";
import { expandAtomics } from "./expand/atomics.ts";
import { expandMemoryIntrinsics } from "./expand/memory-intrinsics.ts";
import { describeResources } from "./expand/resources.ts";
import { expandSwitches } from "./expand/switches.ts";
import { expandWaveIntrinsics } from "./expand/wave-intrinsics.ts";
import { expandWideArithmetic } from "./expand/wide-integers.ts";
import { simplify } from "./fold/index.ts";
import { layOutFrame } from "./frame.ts";
import { hoistInvariants } from "./hoist.ts";
import { convertBranches } from "./if-convert.ts";
import { simplifyInductions } from "./induction.ts";
import { inlineCalls } from "./inline.ts";
import { markInvariantLoads } from "./invariant-loads.ts";
import { loadKernelArguments } from "./kernel-arguments.ts";
import { expandLargeResults } from "./large-results.ts";
import { layOutLocalMemory } from "./local-memory.ts";
import { lower } from "./lower/index.ts";
import { combineAccesses } from "./memory/index.ts";
import { type Form, type Pass, type PipelineOptions, runPasses, runStep } from "./pass.ts";
import { placeConstants } from "./place-constants.ts";
import { promoteAllocas } from "./promote/index.ts";
import { checkShape } from "./shape/check.ts";
import { fixShape } from "./shape/index.ts";
import { simplifyControlFlow } from "./simplify-cfg.ts";
import { sinkValues } from "./sink.ts";
import { confirmTailCalls, loopTailRecursion } from "./tail-calls.ts";
import { expandVariadics, expandVariadicsIn } from "./variadics.ts";

interface FunctionPass extends Pass<Func> {
  /** It runs only on a function that has one of these, a set of `Contains`. */
  readonly when?: number;
}

const MODULE_PASSES: readonly Pass<Module>[] = [
  { name: "constructors", run: lowerConstructors },
  { name: "variadics", run: expandVariadics },
  { name: "tail-recursion", run: loopTailRecursion },
  { name: "inline", run: inlineCalls },
  { name: "tail-calls", run: confirmTailCalls },
  { name: "place-constants", run: placeConstants },
  { name: "local-memory", run: layOutLocalMemory },
];

/** Promotion is not optional: on a chip without flat instructions, it is what lets a pointer's space be inferred. */
const BEFORE_LOWERING: readonly FunctionPass[] = [
  { name: "variadics", run: expandVariadicsIn, when: Contains.Variadics },
  { name: "large-results", run: expandLargeResults, when: Contains.LargeResults },
  { name: "resources", run: describeResources, when: Contains.Resources },
  { name: "simplify-cfg", run: simplifyControlFlow, when: Contains.Branches },
  { name: "promote", run: promoteAllocas, when: Contains.Allocas },
  { name: "simplify-cfg", run: simplifyControlFlow, when: Contains.Allocas },
  { name: "address-spaces", run: inferAddressSpaces, when: Contains.FlatAccesses },
  { name: "memory-intrinsics", run: expandMemoryIntrinsics, when: Contains.MemoryIntrinsics },
  { name: "switches", run: expandSwitches, when: Contains.Switches },
  { name: "atomics", run: expandAtomics, when: Contains.Atomics },
  { name: "wave-intrinsics", run: expandWaveIntrinsics, when: Contains.WaveIntrinsics },
  { name: "wide-integers", run: expandWideArithmetic, when: Contains.WideArithmetic },
  { name: "frame", run: layOutFrame, when: Contains.Allocas },
  { name: "invariant-loads", run: markInvariantLoads },
  { name: "kernel-arguments", run: loadKernelArguments, when: Contains.Kernel },
  { name: "lower", run: lower },
];

const AFTER_LOWERING: readonly FunctionPass[] = [
  { name: "simplify-cfg", run: simplifyControlFlow, when: Contains.Branches },
  { name: "if-convert", run: convertBranches, when: Contains.Branches, optional: true },
  { name: "memory", run: combineAccesses, optional: true },
  { name: "simplify", run: simplify, optional: true },
  { name: "simplify-cfg", run: simplifyControlFlow, when: Contains.Branches, optional: true },
];

const IN_FIXED_SHAPE: readonly FunctionPass[] = [
  { name: "shape", run: fixShape },
  { name: "hoist", run: hoistInvariants, when: Contains.Branches, optional: true },
  { name: "induction", run: simplifyInductions, when: Contains.Branches, optional: true },
  { name: "sink", run: sinkValues, when: Contains.Branches, optional: true },
];

const MODULE_FORM: Form<Module> = { print: printModule, verify: (module) => module.functions.forEach(verifyFunction) };
const FUNCTION_FORM: Form<Func> = { print: printFunction, verify: verifyFunction };
const SHAPED_FORM: Form<Func> = {
  print: printFunction,
  verify: (fn) => {
    verifyFunction(fn);
    checkShape(fn);
  },
};

/** Runs first. Afterwards the module holds only what must be compiled, and nothing in local memory. */
export function prepareModule(module: Module, options: PipelineOptions): void {
  runPasses(MODULE_PASSES, MODULE_FORM, module, options);
}

/** Readies one defined function of a prepared module for a back end. It looks at no other function's body. */
export function prepareFunction(fn: Func, options: PipelineOptions): void {
  withTables(() => {
    runStep("read", options, () => fn.readBody());
    const contents = runStep("census", options, () => takeCensus(fn));
    runNeeded(BEFORE_LOWERING, FUNCTION_FORM, fn, contents, options);
    runNeeded(AFTER_LOWERING, FUNCTION_FORM, fn, branchesOf(fn), options);
    runNeeded(IN_FIXED_SHAPE, SHAPED_FORM, fn, branchesOf(fn), options);
  });
}

function branchesOf({ blocks }: Func): number {
  return blocks.length > 1 ? Contains.Branches : 0;
}

function runNeeded(
  passes: readonly FunctionPass[],
  form: Form<Func>,
  fn: Func,
  contents: number,
  options: PipelineOptions,
): void {
  runPasses(
    passes.filter(({ when }) => when === undefined || (when & contents) !== 0),
    form,
    fn,
    options,
  );
}
