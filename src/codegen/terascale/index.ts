/**
 * The TeraScale back end: from a lowered function to its code and resources.
 *
 * A variable keeps one channel and one register, so whether a function fits is known only once it is bundled. Most fit
 * at once. One that does not is selected again, with a smaller number of words allowed to be live and the rest spilled.
 */
import type { Func } from "../../ir/module.ts";
import type { TeraScaleIsa } from "../../isa/terascale/isa.ts";
import { listProgram, printProgram } from "../../isa/terascale/print.ts";
import { floatModeOf } from "../../passes/float-mode.ts";
import { type Form, type Pass, type PipelineOptions, runPasses, runStep } from "../../passes/pass.ts";
import { structurise } from "../../passes/structurise.ts";
import { NO_POSITION } from "../../support/diagnostics.ts";
import { withTables } from "../../support/tables.ts";
import { FIRST_CLAUSE_TEMPORARY } from "../../target/terascale-abi.ts";
import type { CompiledFunction } from "../shared/compiled-function.ts";
import { maxWorkGroupSize } from "../shared/work-group.ts";
import { assignRegisters } from "./assign.ts";
import { bundle } from "./bundle.ts";
import { coalesce } from "./coalesce.ts";
import { buildControlFlow } from "./control-flow.ts";
import { removeDeadCode } from "./dead-code.ts";
import { Encoder } from "./encode.ts";
import { printMachineFunction } from "./listing.ts";
import { type Budget, CHANNELS, MachineFunction } from "./machine.ts";
import { orderNodes } from "./order.ts";
import { select } from "./select/index.ts";
import { spill } from "./spill.ts";
import { watchAllocation } from "./verify/allocation.ts";
import { verifyMachineFunction } from "./verify/form.ts";
import { insertWaits } from "./waits.ts";

const AFTER_SELECTION: readonly Pass<MachineFunction>[] = [
  { name: "spill", run: spill },
  { name: "order", run: orderNodes, optional: true },
  { name: "coalesce", run: coalesce },
  { name: "waits", run: insertWaits },
  { name: "bundle", run: bundle },
  { name: "assign", run: assignRegisters },
];

const machineForm: Form<MachineFunction> = { print: printMachineFunction, verify: verifyMachineFunction };

/** The parts of the registers' words that successive attempts may keep live. Packs and channels waste the rest. */
const LIVE_SHARES = [0.85, 0.7, 0.45, 0.2];
const FEWEST_LIVE_WORDS = 8;

export function compileFunction(source: Func, options: PipelineOptions): CompiledFunction {
  return withTables(() => finish(fit(source, options), options));
}

function finish(fn: MachineFunction, options: PipelineOptions): CompiledFunction {
  const { isa, source } = fn;
  const { encoder, stackEntries } = runStep("encode", options, () => {
    const { program, stackEntries } = buildControlFlow(fn);
    return { encoder: new Encoder(fn, program), stackEntries };
  });
  const { code, fixups, origins } = encoder;
  return {
    code,
    fixups,
    listing: (showEncoding) => printProgram(isa, code, { fixups, showEncoding }),
    origins: () => originsOfLines(isa, code, origins),
    resources: {
      vectorRegisters: fn.registers,
      scalarRegisters: 0,
      usesVcc: false,
      usesFlatScratch: false,
      vectorSpills: fn.spills,
      scalarSpills: 0,
      scratchBytes: 16 * fn.scratchElements,
      dynamicStack: false,
      ldsBytes: source.ldsBytes,
      stackEntries,
      mode: floatModeOf(source, options.target),
    },
    inputs: 0,
    usesHiddenArguments: source.usesHiddenArguments,
    maxWorkGroupSize: maxWorkGroupSize(source),
    shader: { kills: fn.kills },
  };
}

/** Which part of the source each line of a listing was made for. A fetch has one line, and all else one for each slot. */
function originsOfLines(isa: TeraScaleIsa, code: Uint8Array, bySlot: Int32Array): number[] {
  return listProgram(isa, code, new Map()).flatMap(({ slot, heading, print }) => [
    ...(heading === "" ? [] : [NO_POSITION]),
    ...print()
      .trimEnd()
      .split("\n")
      .map((_, line) => bySlot[slot + line]),
  ]);
}

function fit(source: Func, options: PipelineOptions): MachineFunction {
  const steps = runStep("structurise", options, () => structurise(source));
  const selection: Pass<MachineFunction> = { name: "select", run: (fn) => select(fn, steps) };
  for (const budget of budgetsFor(source)) {
    const fn = new MachineFunction(source, options.target, budget);
    runPasses([selection, { name: "machine-dead-code", run: removeDeadCode }], machineForm, fn, options);
    const check = options.verify === true ? watchAllocation(fn) : null;
    runPasses(AFTER_SELECTION, machineForm, fn, options);
    if (fn.registers > budget.registers) continue;
    if (check !== null) runStep("assign", options, check);
    return fn;
  }
  throw source.error(`@${source.name} does not fit in ${FIRST_CLAUSE_TEMPORARY} registers`);
}

/** `"amdgpu-num-vgpr"` asks for fewer registers. As a last resort the function gets more than it asked for. */
function budgetsFor(source: Func): Budget[] {
  const asked = Number(source.attributes.get("amdgpu-num-vgpr"));
  const registers = asked >= 1 ? Math.min(asked, FIRST_CLAUSE_TEMPORARY) : FIRST_CLAUSE_TEMPORARY;
  const budgets: Budget[] = [{ registers, words: Infinity, frameWords: Math.floor(registers / 2) + 2 }];
  for (const share of LIVE_SHARES) {
    budgets.push({
      registers,
      words: Math.max(FEWEST_LIVE_WORDS, Math.floor(share * CHANNELS * registers)),
      frameWords: 0,
    });
  }
  if (registers < FIRST_CLAUSE_TEMPORARY)
    budgets.push({ ...budgets[budgets.length - 1], registers: FIRST_CLAUSE_TEMPORARY });
  return budgets;
}
