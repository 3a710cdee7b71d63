/** One trial: a random program, run by the interpreter and in some other way, with the results compared byte for byte. */
import { spawnSync } from "node:child_process";
import { compileModule, readSource } from "../../src/api/compile.ts";
import { runObject } from "../../src/emulate/run.ts";
import { interpret, type InterpretOptions } from "../../src/interpret/interpret.ts";
import type { Module } from "../../src/ir/module.ts";
import type { Launch, LaunchResult, LaunchSuccess } from "../../src/launch/launch.ts";
import { prepareFunction, prepareModule } from "../../src/passes/pipeline.ts";
import { firstLine } from "../support/command.ts";
import { runOnHost } from "./host.ts";
import { launchesOf } from "./launch.ts";
import { sourceOf, type Trial } from "./plan.ts";
import type { Program } from "./program.ts";

export interface Failure {
  /** `oracle` means that the program itself, or the interpreter, is at fault. */
  readonly kind: "oracle" | "error" | "fault" | "mismatch";
  readonly message: string;
  /** Left out when nothing was compiled. */
  readonly optLevel?: 0 | 2;
}

/** Lets LLVM's own tools go without a verdict: they fail on some valid programs. */
export const NO_VERDICT = "no verdict";

export type Verdict = Failure | typeof NO_VERDICT | null;

const BUFFER_NAMES = ["%input", "%output", "%work"];

export function runTrial(program: Program, trial: Trial, source = sourceOf(program, trial)): Verdict {
  const launches = launchesOf(program);
  const cpu = trial.target.chip.name;
  let optLevel: 0 | 2 | undefined;
  try {
    let unused: Module | null = read(source);
    const expected = interpretStrictly(unused, launches, trial);
    if (!expected.ok) return { kind: "oracle", message: expected.error };
    if (trial.subject === "lli") {
      const buffers = runOnHost(program);
      return buffers === null ? NO_VERDICT : compareResults(resultsOf(expected), nameBuffers(buffers));
    }
    for (optLevel of trial.optLevels) {
      // Compiling uses a module up.
      const module = unused ?? read(source);
      unused = null;
      let actual: LaunchResult;
      if (trial.subject === "passes") {
        runSharedPasses(module, trial, optLevel);
        actual = interpretAgain(module, launches, trial);
      } else {
        const object =
          trial.subject === "llc"
            ? compileWithLlc(source, cpu, optLevel)
            : compileModule(module, { optLevel, verify: trial.verify }).bytes;
        if (object === null) return NO_VERDICT;
        [actual] = runObject(object, launches, { cpu, seed: program.seed + optLevel });
      }
      const failure = compare(expected, actual);
      if (failure !== null) return { ...failure, optLevel };
    }
    return null;
  } catch (error) {
    return { kind: "error", message: firstLine(error).replace(/^fuzz\.ll:\d+:\d+: /, ""), optLevel };
  }
}

/** Where a wrong result first shows, found by interpreting the program after each of the shared passes. */
export function blame(program: Program, trial: Trial, optLevel: 0 | 2): string {
  const launches = launchesOf(program);
  const module = read(sourceOf(program, trial));
  const expected = interpretStrictly(module, launches, trial);
  const differs = (): boolean => !expected.ok || compare(expected, interpretAgain(module, launches, trial)) !== null;
  if (differs()) return "the generator";
  let culprit: string | null = null;
  runSharedPasses(module, trial, optLevel, (pass) => {
    if (culprit === null && differs()) culprit = `the pass ${pass}`;
  });
  return culprit ?? "the back end or the emulator";
}

/** Failures with the same signature are taken to have one cause. */
export function signatureOf({ kind, message }: Failure): string {
  return kind === "mismatch" ? kind : `${kind}: ${message.replace(/0x[\da-f]+|\d+/g, "N")}`;
}

function read(source: string): Module {
  return readSource(source, { file: "fuzz.ll", legacyIr: false });
}

function compileWithLlc(input: string, cpu: string, optLevel: number): Uint8Array | null {
  const flags = [`-mcpu=${cpu}`, `-O${optLevel}`, "-filetype=obj", "-o", "-"];
  const { status, stdout } = spawnSync("llc-22", flags, { input, timeout: 30_000 });
  return status === 0 ? stdout : null;
}

function runSharedPasses(module: Module, trial: Trial, optLevel: number, onDump?: (pass: string) => void): void {
  const options = { target: trial.target, optimise: optLevel > 0, verify: trial.verify, onDump };
  prepareModule(module, options);
  for (const fn of module.functions) if (fn.blocks.length > 0) prepareFunction(fn, options);
}

function interpretStrictly(
  module: Module,
  launches: readonly Launch[],
  { target }: Trial,
  changes: InterpretOptions = {},
): LaunchResult {
  const { waveSize } = target.features;
  const options = { scramblePoison: true, checkClaims: true, maxSteps: 50_000_000, waveSize, ...changes };
  return interpret(module, launches, options)[0];
}

/** With other garbage. Known bits go unchecked, since they need not hold of poison. */
function interpretAgain(module: Module, launches: readonly Launch[], trial: Trial): LaunchResult {
  return interpretStrictly(module, launches, trial, { checkClaims: false, seed: 1 });
}

/** By name: a kernel's buffers, or a shader's parameters. */
type Results = ReadonlyMap<string, Uint8Array>;

function nameBuffers(buffers: readonly (Uint8Array | null)[]): Results {
  return new Map(BUFFER_NAMES.map((name, index) => [name, buffers[index]!]));
}

function resultsOf({ args, shader }: LaunchSuccess): Results {
  return shader === undefined
    ? nameBuffers(args)
    : new Map([...shader.exports].map(([name, { bytes }]) => [name, bytes]));
}

function compare(expected: LaunchSuccess, actual: LaunchResult): Failure | null {
  return actual.ok ? compareResults(resultsOf(expected), resultsOf(actual)) : { kind: "fault", message: actual.error };
}

function compareResults(expected: Results, actual: Results): Failure | null {
  for (const [name, bytes] of expected) {
    const other = actual.get(name);
    if (other === undefined) return { kind: "mismatch", message: `${name} is not exported` };
    if (Buffer.compare(bytes, other) === 0) continue;
    const at = bytes.findIndex((byte, i) => byte !== other[i]) & ~3;
    const word = (of: Uint8Array): string => `0x${Buffer.from(of).readUint32LE(at).toString(16).padStart(8, "0")}`;
    return {
      kind: "mismatch",
      message: `the word at byte ${at} of ${name} is ${word(other)}, expected ${word(bytes)}`,
    };
  }
  return null;
}
