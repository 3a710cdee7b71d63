/** What `run` and `draw` share. */
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { RunOptions } from "../api/run.ts";
import type { Launch } from "../launch/launch.ts";
import { readLaunches } from "../launch/read.ts";
import { decodeText } from "../support/text.ts";
import type { Arguments, Option } from "./arguments.ts";
import { compileOptions, type PassTimes } from "./compile-options.ts";
import { displayName, failureCause, readInput } from "./files.ts";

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
