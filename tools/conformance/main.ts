/** `npm run conformance`: piglit's OpenCL programs, compiled and run, against the values that piglit expects. */
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { compile } from "../../src/api/index.ts";
import { runObject } from "../../src/emulate/run.ts";
import { interpret } from "../../src/interpret/interpret.ts";
import type { Module } from "../../src/ir/module.ts";
import { Op } from "../../src/ir/ops.ts";
import type { Launch, LaunchResult } from "../../src/launch/launch.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { readModule } from "../../src/llvm/read.ts";
import { Family } from "../../src/target/chips.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { Toolchain } from "../corpus/build.ts";
import { requireToolchain } from "../corpus/debian.ts";
import {
  choiceFlag,
  firstLine,
  mapInParallel,
  numberFlag,
  runCommand,
  select,
  UsageError,
} from "../support/command.ts";
import { judge } from "./expect.ts";
import { listPiglit, type PiglitEntry, PiglitProgram } from "./piglit.ts";

const USAGE = `usage: npm run conformance -- [flags]
  --cpu A,B        the chips (gfx900)
  --features LIST  as llc's -mattr, such as +wavefrontsize64 or +cumode
  --compiler NAME  skerry, llc to test the emulator, or interpreter to test the oracle (skerry)
  --filter TEXT    only programs whose names contain this; may be repeated
  --sample N       only N programs, evenly spread
  --opt N          skerry's optimisation level, 0 or 2 (2)
  --perturb SEED   let the approximate instructions err as far as they may
  --min-pass X     fail when a smaller share passes on any chip (1)
  --jobs N         how many clangs run at once
  --verbose        say why each skipped program is skipped`;

interface Settings {
  readonly compiler: "skerry" | "llc" | "interpreter";
  readonly features: string;
  readonly optLevel: 0 | 2;
  readonly seed: number | undefined;
}

interface Verdict {
  readonly kind: "pass" | "fail" | "skip";
  readonly detail: string;
}

async function main(): Promise<boolean> {
  const { values } = parseArgs({
    options: {
      cpu: { type: "string", default: "gfx900" },
      features: { type: "string", default: "" },
      compiler: { type: "string", default: "skerry" },
      filter: { type: "string", multiple: true, default: [] },
      sample: { type: "string", default: "Infinity" },
      opt: { type: "string", default: "2" },
      perturb: { type: "string" },
      "min-pass": { type: "string", default: "1" },
      jobs: { type: "string", default: String(availableParallelism()) },
      verbose: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (values.help === true) {
    console.log(USAGE);
    return true;
  }
  const settings: Settings = {
    compiler: choiceFlag("compiler", values.compiler, ["skerry", "llc", "interpreter"]),
    features: values.features,
    optLevel: choiceFlag("opt", values.opt, ["0", "2"]) === "0" ? 0 : 2,
    seed: values.perturb === undefined ? undefined : numberFlag("perturb", values.perturb, 0),
  };
  const minPass = numberFlag("min-pass", values["min-pass"], 0, 1);
  const jobs = numberFlag("jobs", values.jobs, 1, 1024);
  const sample = numberFlag("sample", values.sample, 1);
  const targets = values.cpu.split(",").map((cpu) => resolveTarget({ cpu, features: settings.features }));
  requireToolchain();
  const entries = select(await listPiglit(), values.filter, sample);
  if (entries.length === 0) throw new UsageError("no program matches --filter");

  let holds = true;
  for (const target of targets) {
    const label = `${target.chip.name} ${settings.features}`.trim();
    const toolchain = await Toolchain.create(target);
    const kinds = await mapInParallel(entries, jobs, async (entry) => {
      const { kind, detail } = await check(entry, toolchain, settings);
      if (kind === "fail" || (kind === "skip" && values.verbose === true)) {
        console.log(`${kind} ${label} ${entry.name}: ${detail}`);
      }
      return kind;
    });
    const [passed, failed, skipped] = ["pass", "fail", "skip"].map(
      (kind) => kinds.filter((each) => each === kind).length,
    );
    console.log(`${label}, ${settings.compiler}: ${passed} of ${passed + failed} programs pass; ${skipped} skipped`);
    holds &&= passed > 0 && passed / (passed + failed) >= minPass;
  }
  return holds;
}

async function check(entry: PiglitEntry, toolchain: Toolchain, settings: Settings): Promise<Verdict> {
  const { target } = toolchain;
  const program = new PiglitProgram(entry);
  const unfit = program.whyNot(target);
  if (unfit !== null) return { kind: "skip", detail: unfit };
  const ir = await toolchain.buildIr(program.source);
  if (ir.refusal !== undefined) return { kind: "skip", detail: ir.refusal };
  const peer = settings.compiler === "llc" ? await toolchain.buildWithLlc(ir.path) : null;
  if (peer?.refusal !== undefined) return { kind: "skip", detail: peer.refusal };

  const launchPath = ir.path.replace(/\.ll$/, ".launch.json");
  const fail = (detail: string): Verdict => ({
    kind: "fail",
    detail: `${detail}\n  ${peer?.path ?? ir.path} --launch ${launchPath}`,
  });
  try {
    const text = readFileSync(ir.path, "utf8");
    const module = readModule(text, { file: ir.path });
    if (settings.compiler === "interpreter" && hasAssembly(module))
      return { kind: "skip", detail: "has inline assembly" };
    const { launchFile, expectations } = program.launches(module);
    writeFileSync(launchPath, JSON.stringify(launchFile));
    const run = (launches: Launch[]): LaunchResult[] => {
      const { compiler, features, optLevel, seed } = settings;
      const { waveSize } = target.features;
      if (compiler === "interpreter") return interpret(module, launches, { seed, waveSize });
      const cpu = target.chip.name;
      const object =
        peer === null
          ? compile(text, { cpu, features, optLevel, verify: true, file: ir.path }).bytes
          : readFileSync(peer.path);
      return runObject(object, launches, { cpu, seed });
    };
    const faults = judge(run(readLaunches(launchFile)), expectations, target.family === Family.TeraScale);
    return faults.length === 0 ? { kind: "pass", detail: "" } : fail(faults[0]);
  } catch (error) {
    return fail(firstLine(error));
  }
}

function hasAssembly(module: Module): boolean {
  return module.functions.some((fn) =>
    fn.blocks.some((block) => block.body.some((value) => value.op === Op.InlineAsm)),
  );
}

await runCommand("conformance", main);
