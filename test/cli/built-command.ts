/** The command as a user gets it: built from the present source into a folder of its own, and run as a process. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../object/llvm.ts";

export const folder = scratchFolder();
const build = spawnSync(process.execPath, ["--import", "tsx", "tools/build.ts", join(folder, "dist")]);
assert.deepEqual([build.status, build.stderr.toString()], [0, ""]);
for (const path of ["bin", "examples", "package.json"]) cpSync(path, join(folder, path), { recursive: true });

export function node(words: string[], input: string | Uint8Array = "", variables = {}) {
  // Reading extra certificates would take longer than the command.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, XDG_CACHE_HOME: join(folder, "cache"), ...variables };
  const { status, stdout, stderr } = spawnSync(process.execPath, words, { cwd: folder, input, env });
  return { status, bytes: stdout, out: stdout.toString(), err: stderr.toString() };
}

export const skerry = (line: string, input?: string | Uint8Array) =>
  node(["bin/skerry.js", ...line.split(" ").filter(Boolean)], input);
export const read = (path: string) => readFileSync(join(folder, path));
export const write = (path: string, contents: string | Uint8Array) => writeFileSync(join(folder, path), contents);
