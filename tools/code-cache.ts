/** Stores V8's bytecode for a bundle of the command. */
import { writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { compileBundle } from "../src/cli/start.ts";

/** `path` has no ending. Every function is compiled, where V8 would wait for each one's first call. */
export function writeCodeCache(path: string): void {
  setFlagsFromString("--no-lazy");
  const script = compileBundle(path);
  // The cache records the flags, and is turned down under any others.
  setFlagsFromString("--lazy");
  writeFileSync(`${path}.cache`, script.createCachedData());
}
