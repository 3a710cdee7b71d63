/**
 * Starts a subcommand from its bundle, with V8's bytecode for that bundle. Bytecode suits only the V8 that made it, so
 * the package brings none: the first run stores it beside the bundle, if it may write there.
 */
import { accessSync, constants, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { Script } from "node:vm";

/** Reading a bundle takes time, so the commands that builds call share one only with each other. */
export const BUNDLES: Readonly<Record<string, readonly string[]>> = {
  compiler: ["compile", "llc"],
  tools: ["as", "dis", "run"],
  pictures: ["draw"],
  basics: ["skerry", "cpus", "playground"],
};

/** What a bundle exports. Gives the exit code. */
export type Main = (command: string, words: readonly string[]) => number | Promise<number>;

/** A bundle's text is a function expression, all in ASCII. `folder` is its `__dirname`. */
type Bundle = (module: { exports: { main?: Main } }, require: NodeJS.Require, folder: string) => void;

/** `path` has no ending. */
function compileBundle(path: string, cachedData?: Buffer): Script {
  return new Script(readFileSync(`${path}.js`, "latin1"), { filename: `${path}.js`, cachedData });
}

function cachePath(path: string): string {
  return `${path}.${process.versions.v8}.${process.arch}.cache`;
}

/** Every function is compiled, where V8 would wait for each one's first call. */
export function compileAndStore(path: string, { setFlagsFromString }: typeof import("node:v8")): Script {
  setFlagsFromString("--no-lazy");
  const script = compileBundle(path);
  // The cache records the flags, and is turned down under any others.
  setFlagsFromString("--lazy");
  const staged = `${path}.${process.pid}.cache`;
  try {
    writeFileSync(staged, script.createCachedData());
    renameSync(staged, cachePath(path));
  } catch {
    // A full disk costs only speed.
    rmSync(staged, { force: true });
  }
  return script;
}

/** Bytecode that was made under unusual flags would be of no use to later runs. */
function mayStore(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return process.execArgv.length === 0 && !process.env.NODE_OPTIONS;
  } catch {
    return false;
  }
}

function loadBundle(folder: string, name: string, require: NodeJS.Require): Script {
  const path = `${folder}/${name}`;
  if (existsSync(cachePath(path))) return compileBundle(path, readFileSync(cachePath(path)));
  return mayStore(folder) ? compileAndStore(path, require("node:v8")) : compileBundle(path);
}

/** `folder` holds the bundles. */
export function start(folder: string, words: readonly string[], require: NodeJS.Require): number | Promise<number> {
  if (words[0] === "help" && words.length > 1) words = [words[1], "--help"];
  const name =
    words[0] === "skerry" ? undefined : Object.keys(BUNDLES).find((each) => BUNDLES[each].includes(words[0]));
  const module: Parameters<Bundle>[0] = { exports: {} };
  (loadBundle(folder, name ?? "basics", require).runInThisContext() as Bundle)(module, require, folder);
  return name === undefined ? module.exports.main!("skerry", words) : module.exports.main!(words[0], words.slice(1));
}
