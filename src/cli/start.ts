/** Starts a subcommand. The build splits the product into parts, and only those that a run reaches are loaded. */
import { PartLoader } from "./part-loader.ts";

export const SUBCOMMANDS: readonly string[] = ["compile", "llc", "as", "dis", "run", "draw", "playground", "cpus"];

/** What a subcommand's part exports. Gives the exit code. */
export interface Main {
  readonly main: (words: readonly string[]) => number | Promise<number>;
}

/** `folder` holds the parts. V8 takes bytecode only under the flags that it was made with, so any are set here. */
export function loaderFor(folder: string, require: NodeJS.Require): PartLoader {
  // Node 20 starts optimising so early that a short run only pays for it. Later engines have a quick tier in between.
  if (process.versions.v8.startsWith("11.3."))
    (require("node:v8") as typeof import("node:v8")).setFlagsFromString("--interrupt-budget=400000");
  return new PartLoader(folder, require);
}

export function start(folder: string, words: readonly string[], require: NodeJS.Require): number | Promise<number> {
  if (words[0] === "help" && SUBCOMMANDS.includes(words[1])) words = [words[1], "--help"];
  const isKnown = SUBCOMMANDS.includes(words[0]);
  const { main } = loaderFor(folder, require).load(`${isKnown ? words[0] : "skerry"}.cjs`) as Main;
  return main(isKnown ? words.slice(1) : words);
}
