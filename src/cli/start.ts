/**
 * Starts a subcommand. Each has a bundle of its own, so that none pays for another's code, and beside it V8's
 * bytecode for that bundle. V8 turns down bytecode made by another version of itself, and then parses the text.
 */
import { existsSync, readFileSync } from "node:fs";
import { Script } from "node:vm";

/** What a bundle exports. Returns the exit code. */
export type Main = (words: readonly string[]) => number;

/** A bundle's text is a function expression, all in ASCII. */
type Bundle = (module: { exports: { main?: Main } }, require: NodeJS.Require) => void;

export function compileBundle(path: string, cachedData?: Buffer): Script {
  return new Script(readFileSync(`${path}.js`, "latin1"), { filename: `${path}.js`, cachedData });
}

export function mainOf(script: Script, require: NodeJS.Require): Main {
  const module: Parameters<Bundle>[0] = { exports: {} };
  (script.runInThisContext() as Bundle)(module, require);
  return module.exports.main!;
}

/** `folder` holds the bundles. */
export function start(folder: string, words: readonly string[], require: NodeJS.Require): number {
  if (words[0] === "help" && words.length > 1) words = [words[1], "--help"];
  const named = /^(?!skerry$)[a-z]+$/.test(words[0] ?? "") && existsSync(`${folder}/${words[0]}.js`);
  const path = `${folder}/${named ? words[0] : "skerry"}`;
  const cache = existsSync(`${path}.cache`) ? readFileSync(`${path}.cache`) : undefined;
  return mainOf(compileBundle(path, cache), require)(named ? words.slice(1) : words);
}
