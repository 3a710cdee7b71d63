/**
 * The package as a new user gets it: from a tarball and from a git URL, each into an empty folder. SKERRY_NODES lists
 * further builds of Node to try it with, separated as on the PATH.
 */
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { scratchFolder } from "../object/llvm.ts";
import { Shell } from "./new-user.ts";

const MAX_PACKED_BYTES = 3_000_000;
const scratch = scratchFolder();
const nodes = [process.execPath, ...(process.env.SKERRY_NODES ?? "").split(delimiter).filter(Boolean)];
const shells = nodes.map((node) => new Shell(node));

shells[0].run(".", "npm", "pack", "--pack-destination", scratch);
const tarball = join(scratch, readdirSync(scratch)[0]);
const repository = shells[0].clone(join(scratch, "repository"));

function installAndUse(shell: Shell, source: string) {
  const folder = mkdtempSync(join(scratch, "project-"));
  writeFileSync(join(folder, "package.json"), "{}");
  shell.run(folder, "npm", "install", source);
  const installed = readdirSync(join(folder, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(installed, ["skerry"]);
  useCommand(shell, folder);
  useLibrary(shell, folder);
}

const examples = "node_modules/skerry/examples";

function useCommand(shell: Shell, folder: string) {
  const npx = (...words: string[]) => shell.run(folder, "npx", "--no", "--", ...words);
  npx("skerry", "compile", `${examples}/saxpy.ll`, "-o", "saxpy.hsaco");
  const bytecode = join(folder, "node_modules/skerry/dist/node/bytecode");
  const stored = () => statSync(join(bytecode, readdirSync(bytecode)[0], "run.cjs")).ino;
  const first = stored();
  assert.match(npx("skerry", "run", "saxpy.hsaco", "--launch", `${examples}/saxpy.launch.json`), /102\.5 205 307\.5/);
  npx("skerry-llc", "-filetype=obj", `${examples}/saxpy.ll`, "-o", "saxpy.o");
  npx("skerry", "compile", `${examples}/saxpy.ll`, `${examples}/rotate.ll`, "--cpu", "gfx900", "--out-dir", "o", "-j2");
  assert.deepEqual(readFileSync(join(folder, "o/saxpy.o")), readFileSync(join(folder, "saxpy.o")));
  npx("skerry", "playground", "--out-dir", "site");
  const site = readdirSync(join(folder, "site")).sort();
  assert.deepEqual(site, ["LICENSES.txt", "index.html", "page.js", "style.css", "worker.js"]);
  assert.equal(stored(), first, "the first run's bytecode serves the later ones");
}

function useLibrary(shell: Shell, folder: string) {
  const script = `fs.writeFileSync("library.o", compile(fs.readFileSync("${examples}/saxpy.ll")).bytes)`;
  for (const [type, load] of [
    ["module", 'import fs from "node:fs"; import { compile } from "skerry";'],
    ["commonjs", 'const { compile } = require("skerry"); require("skerry/launch.schema.json");'],
  ]) {
    writeFileSync(join(folder, "library.o"), "");
    shell.run(folder, "node", `--input-type=${type}`, "-e", load + script);
    assert.deepEqual(readFileSync(join(folder, "library.o")), readFileSync(join(folder, "saxpy.o")));
  }

  const typed = `import { compile, run, type Diagnostic } from "skerry";
    export const size: number = compile("", { emit: "hsaco" }).report.functions[0].codeBytes;
    export const warnings: readonly Diagnostic[] = run("", {}).warnings;
    export const text: string = compile("", { emit: "asm" }).text;
    // @ts-expect-error
    compile("", { emit: "exe" });`;
  for (const file of ["user.mts", "user.cts"]) writeFileSync(join(folder, file), typed);
  const flags = "--noEmit --strict --module node16 --target es2022 --lib es2022 user.mts user.cts";
  shell.run(folder, resolve("node_modules/.bin/tsc"), ...flags.split(" "));
}

test("the tarball is small", () => {
  console.log(`packed: ${statSync(tarball).size} bytes`);
  assert.ok(statSync(tarball).size < MAX_PACKED_BYTES);
});

for (const shell of shells) {
  const version = shell.run(".", "node", "--version").trim();
  test(`the tarball stands alone and works on Node ${version}`, () => installAndUse(shell, tarball));
  test(`a git URL builds and works on Node ${version}`, () =>
    installAndUse(shell, `git+${pathToFileURL(repository).href}`));
}
