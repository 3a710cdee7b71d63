/** What `run` and `draw` share. */
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { SourceFile } from "../api/options.ts";
import { runLaunchList, type RunOptions, type RunResult } from "../api/run.ts";
import type { Launch, LaunchResult } from "../launch/launch.ts";
import { readLaunches } from "../launch/read.ts";
import { decodeText } from "../support/text.ts";
import type { Arguments, Option } from "./arguments.ts";
import { assembleFile } from "./assemble-file.ts";
import { aboutFile, showDiagnostics } from "./command.ts";
import { compileOptions, type PassTimes } from "./compile-options.ts";
import { displayName, failureCause, readInput } from "./files.ts";
import { isAssembly } from "./shared-options.ts";
import { readSources } from "./sources.ts";
import { Progress } from "./terminal.ts";

export const RUN_OPTIONS: readonly Option[] = [
  { name: "--interpret", help: "run the IR itself, with no compiler and no emulator" },
  { name: "--max-steps", value: "N", help: "the instructions that one launch may issue" },
  { name: "--seed", value: "N", help: "move v_rcp, v_sqrt and the like within their error; pick other garbage" },
  { name: "--lenient", help: "only warn when code breaks a rule that hardware does not enforce" },
];

export function runOptions(args: Arguments, times: PassTimes): RunOptions {
  return {
    ...compileOptions(args, times),
    interpret: args.has("--interpret"),
    maxSteps: args.count("--max-steps"),
    seed: args.count("--seed"),
    lenient: args.has("--lenient"),
  };
}

/** The paths in it count from its folder. */
export function readLaunchFile(file: string): Launch[] {
  const readFile = (path: string): Uint8Array => {
    try {
      return new Uint8Array(readFileSync(resolve(dirname(file), path)));
    } catch (error) {
      throw new Error(failureCause(error), { cause: error });
    }
  };
  return readLaunches(decodeText(readInput(file)), { file: displayName(file), readFile });
}

export function readProgram(args: Arguments, options: RunOptions): SourceFile[] {
  const [file] = args.inputs;
  if (args.inputs.length > 1 || !isAssembly(file)) return readSources(args, options);
  return [{ file, content: assembleFile(file, args) }];
}

/** Shows progress and warnings. `launchesOf` may look at the program, and so may fail as running it does. */
export function runWatched(
  program: readonly SourceFile[],
  launchesOf: () => readonly Launch[],
  options: RunOptions,
): readonly LaunchResult[] {
  const progress = new Progress();
  const onProgress = (instructions: number): void => progress.show(`running: ${instructions} instructions`);
  // A trace shows by itself that work goes on.
  const isWatched = progress.isWatched && options.onTrace === undefined;
  const running = (): RunResult => {
    try {
      return runLaunchList(program, launchesOf(), isWatched ? { ...options, onProgress } : options);
    } finally {
      progress.clear();
    }
  };
  const { launches, warnings } = program.length === 1 ? aboutFile(program[0].file, running) : running();
  showDiagnostics(warnings);
  return launches;
}
