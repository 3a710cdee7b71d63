/** The GCN back end: from a lowered function to its code and resources. */
import { type Func, stageOf } from "../../ir/module.ts";
import { floatModeOf } from "../../passes/float-mode.ts";
import { type Form, type Pass, type PipelineOptions, runPasses, runStep } from "../../passes/pass.ts";
import { withTables } from "../../support/tables.ts";
import type { CompiledFunction } from "../shared/compiled-function.ts";
import { allocateRegisters } from "./allocate/index.ts";
import { removeDeadCode } from "./dead-code.ts";
import { printMachineFunction } from "./dump.ts";
import { chooseEncodings } from "./encodings.ts";
import { insertHazardNops } from "./hazards.ts";
import { controlLanes } from "./lane-control.ts";
import { layOut } from "./layout.ts";
import { assemblyOf, originsOf } from "./listing.ts";
import { findLiveness } from "./liveness.ts";
import { MachineFunction } from "./machine.ts";
import { mergeScalarLoads } from "./merge-scalar-loads.ts";
import { pairInstructions } from "./rdna/dual-issue.ts";
import { avoidErrata } from "./rdna/errata.ts";
import { finishGraphics } from "./rdna/graphics.ts";
import { nameAddresses, scatterAddresses } from "./rdna/image-addresses.ts";
import { insertIssueHints } from "./rdna/issue-hints.ts";
import { schedule } from "./schedule/index.ts";
import { select } from "./select/index.ts";
import { type InlineAssembler, spliceAssembly } from "./splice-assembly.ts";
import { Shader, withNextPart } from "./shader-entry.ts";
import { tidyBranches } from "./tidy-branches.ts";
import { watchAllocation } from "./verify/allocation.ts";
import { verifyCode } from "./verify/code.ts";
import { verifyMachineFunction } from "./verify/form.ts";
import { insertWaits } from "./waits.ts";
import { assignWholeWave } from "./whole-wave-registers.ts";

const passes: readonly Pass<MachineFunction>[] = [
  { name: "select", run: select },
  { name: "machine-dead-code", run: removeDeadCode },
  { name: "whole-wave", run: assignWholeWave, runChecked: assignWholeWaveChecked },
  { name: "merge-scalar-loads", run: mergeScalarLoads, optional: true },
  { name: "scatter-addresses", run: scatterAddresses },
  { name: "liveness", run: findLiveness },
  { name: "schedule", run: schedule, optional: true },
  {
    name: "allocate",
    run: (fn) => allocateRegisters(fn),
    runChecked: (fn) => allocateRegisters(fn, watchAllocation(fn, "rest")),
  },
  { name: "name-addresses", run: nameAddresses },
  { name: "inline-assembly", run: spliceAssembly },
  { name: "tidy-branches", run: tidyBranches },
  { name: "encodings", run: chooseEncodings },
  { name: "waits", run: insertWaits },
  { name: "hazards", run: (fn) => withNextPart(fn, insertHazardNops) },
  { name: "dual-issue", run: pairInstructions, optional: true },
  { name: "errata", run: (fn) => withNextPart(fn, avoidErrata) },
  { name: "graphics", run: finishGraphics },
  { name: "issue-hints", run: insertIssueHints, optional: true },
];

function assignWholeWaveChecked(fn: MachineFunction): void {
  const check = fn.laneModes === null ? null : watchAllocation(fn, "whole-wave");
  assignWholeWave(fn);
  check?.();
}

const machineForm: Form<MachineFunction> = { print: printMachineFunction, verify: verifyMachineFunction };

export function compileFunction(source: Func, options: PipelineOptions, assemble: InlineAssembler): CompiledFunction {
  const fn = new MachineFunction(source, options.target, assemble);
  const stage = stageOf(source.signature.convention);
  if (stage !== null) fn.shader = new Shader(stage);
  const { code, fixups } = withTables(() => {
    runStep("lane-control", options, () => controlLanes(fn));
    runPasses(passes, machineForm, fn, options);
    return runStep("encode", options, () => layOut(fn, options.verify === true));
  });
  if (options.verify === true) runStep("encode", options, () => verifyCode(fn));
  return {
    code,
    fixups,
    listing: (showEncoding) => assemblyOf(fn, showEncoding),
    origins: () => originsOf(fn),
    resources: {
      vectorRegisters: fn.vectorRegisters,
      scalarRegisters: fn.scalarRegisters,
      usesVcc: fn.usesVcc,
      usesFlatScratch: fn.usesFlatScratch,
      vectorSpills: fn.vectorSpills,
      scalarSpills: fn.scalarSpills,
      scratchBytes: fn.scratchBytes,
      dynamicStack: fn.dynamicStack,
      ldsBytes: source.ldsBytes,
      stackEntries: 0,
      mode: floatModeOf(source, options.target),
    },
    callees: fn.callees,
    shader: fn.shader?.describe(),
    inputs: fn.enabledInputs,
    usesHiddenArguments: source.usesHiddenArguments,
    maxWorkGroupSize: fn.maxWorkGroupSize,
  };
}
