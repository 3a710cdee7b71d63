/** One trial: a random program, run by the interpreter and in some other way, with the results compared byte for byte. */
import { spawnSync } from "node:child_process";
import { compile } from "../../src/api/index.ts";
import { runObject } from "../../src/emulate/run.ts";
import { interpret, type InterpretOptions } from "../../src/interpret/interpret.ts";
import type { Module } from "../../src/ir/module.ts";
import type { Launch, LaunchResult } from "../../src/launch/launch.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { readModule } from "../../src/llvm/read.ts";
import { prepareFunction, prepareModule } from "../../src/passes/pipeline.ts";
import { Random } from "../../src/support/random.ts";
import { Family } from "../../src/target/chips.ts";
import { Abi, type Target } from "../../src/target/target.ts";
import { firstLine } from "../support/command.ts";
import { type FeatureLimits, launchFileOf } from "./generate.ts";
import { NOT_ON_HOST, runOnHost } from "./host.ts";
import type { Feature, Program } from "./program.ts";
import { writeProgram } from "./writer.ts";

/** Compiled code on the emulator; the IR after the shared passes; llc's code on the emulator; the CPU. */
export const SUBJECTS = ["skerry", "passes", "llc", "lli"] as const;

export interface Trial {
  readonly subject: (typeof SUBJECTS)[number];
  readonly target: Target;
  readonly optLevel: 0 | 2;
  /** Attributes that leave the kernel few registers, or none. */
  readonly budget: string;
}

export interface Failure {
  /** `oracle` means that the program itself, or the interpreter, is at fault. */
  readonly kind: "oracle" | "error" | "fault" | "mismatch";
  readonly message: string;
}

/** Lets LLVM's own tools go without a verdict: they fail on some valid programs. */
export const NO_VERDICT = "no verdict";

/** The level and the budget follow from the seed, so that it alone repeats a trial. */
export function planTrial(subject: Trial["subject"], target: Target, seed: number): Trial {
  const random = new Random(~seed);
  const optLevel = random.chance(0.3) ? 0 : 2;
  const tight = `"amdgpu-num-vgpr"="${random.pick([24, 28, 32, 48])}" "amdgpu-num-sgpr"="${random.pick([40, 48, 64])}" `;
  return { subject, target, optLevel, budget: subject === "skerry" && random.chance(0.3) ? tight : "" };
}

/** The features that mean nothing, or have no single right answer, in this trial. */
export function featureLimits({ subject, target }: Trial, unwanted: readonly Feature[]): FeatureLimits {
  if (subject === "lli") return { never: [...unwanted, ...NOT_ON_HOST] };
  if (target.family === Family.TeraScale) {
    return { never: [...unwanted, "flat", "indirect", "lanes", "wide-atomics", "float-division"], always: ["flush"] };
  }
  return { never: target.abi === Abi.Hsa ? unwanted : [...unwanted, "flat"] };
}

export function sourceOf(program: Program, { target, budget }: Trial): string {
  const kind = target.family === Family.TeraScale ? "r600" : "amdgcn";
  return writeProgram(program, {
    kind,
    triple: target.triple,
    cpu: target.chip.name,
    attributes: budget,
  });
}

const STRICT: InterpretOptions = { scramblePoison: true, checkClaims: true, maxSteps: 50_000_000 };
const BUFFER_NAMES = ["input", "output", "work"];

export function runTrial(program: Program, trial: Trial): Failure | typeof NO_VERDICT | null {
  const source = sourceOf(program, trial);
  const launches = readLaunches(launchFileOf(program));
  const { subject, target, optLevel } = trial;
  const cpu = target.chip.name;
  try {
    const module = readModule(source, { file: "fuzz.ll" });
    const [expected] = interpret(module, launches, STRICT);
    if (!expected.ok) return { kind: "oracle", message: expected.error };
    const emulate = (object: Uint8Array): Failure | null =>
      compare(expected.args, runObject(object, launches, { cpu, seed: program.seed })[0]);
    switch (subject) {
      case "skerry":
        return emulate(compile(source, { cpu, optLevel, verify: true, file: "fuzz.ll" }).bytes);
      case "passes":
        runSharedPasses(module, trial);
        return compare(expected.args, interpretAgain(module, launches));
      case "llc": {
        const llc = spawnSync("llc-22", [`-mcpu=${cpu}`, `-O${optLevel}`, "-filetype=obj", "-o", "-"], {
          input: source,
          timeout: 60_000,
        });
        return llc.status === 0 ? emulate(llc.stdout) : NO_VERDICT;
      }
      case "lli": {
        const buffers = runOnHost(program);
        return buffers === null ? NO_VERDICT : compareBuffers(expected.args, buffers);
      }
    }
  } catch (error) {
    return { kind: "error", message: firstLine(error).replace(/^fuzz\.ll:\d+:\d+: /, "") };
  }
}

/** Where a wrong result first shows, found by interpreting the program after each of the shared passes. */
export function blame(program: Program, trial: Trial): string {
  const launches = readLaunches(launchFileOf(program));
  const module = readModule(sourceOf(program, trial), { file: "fuzz.ll" });
  const [expected] = interpret(module, launches, STRICT);
  if (!expected.ok || compare(expected.args, interpretAgain(module, launches)) !== null) return "the generator";
  let culprit: string | null = null;
  runSharedPasses(module, trial, (pass) => {
    if (culprit === null && compare(expected.args, interpretAgain(module, launches)) !== null)
      culprit = `the pass ${pass}`;
  });
  return culprit ?? "the back end or the emulator";
}

function runSharedPasses(module: Module, { target, optLevel }: Trial, onDump?: (pass: string) => void): void {
  const options = { target, optimise: optLevel > 0, verify: true, onDump };
  prepareModule(module, options);
  for (const fn of module.functions) if (fn.blocks.length > 0) prepareFunction(fn, options);
}

/** With other garbage. Known bits go unchecked, since they need not hold of poison. */
function interpretAgain(module: Module, launches: readonly Launch[]): LaunchResult {
  return interpret(module, launches, { ...STRICT, checkClaims: false, seed: 1 })[0];
}

type Buffers = readonly (Uint8Array | null)[];

function compare(expected: Buffers, result: LaunchResult): Failure | null {
  return result.ok ? compareBuffers(expected, result.args) : { kind: "fault", message: result.error };
}

function compareBuffers(expected: Buffers, actual: Buffers): Failure | null {
  for (const [index, name] of BUFFER_NAMES.entries()) {
    const [want, got] = [Buffer.from(expected[index]!), Buffer.from(actual[index]!)];
    if (want.equals(got)) continue;
    const at = want.findIndex((byte, i) => byte !== got[i]) & ~3;
    const word = (bytes: Buffer): string => `0x${bytes.readUint32LE(at).toString(16).padStart(8, "0")}`;
    return { kind: "mismatch", message: `the word at byte ${at} of %${name} is ${word(got)}, expected ${word(want)}` };
  }
  return null;
}

/** Failures with the same signature are taken to have one cause. */
export function signatureOf({ kind, message }: Failure): string {
  return kind === "mismatch" ? kind : `${kind}: ${message.replace(/0x[\da-f]+|\d+/g, "N")}`;
}
