/** The package as a new user gets it: from a tarball and from a git URL, each into an empty folder. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { scratchFolder } from "../object/llvm.ts";

const MAX_PACKED_BYTES = 3_000_000;
const scratch = scratchFolder();

function command(cwd: string, ...[name, ...args]: string[]) {
  // The test runner tells its children to report to it.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const { status, stdout, stderr } = spawnSync(name, args, { cwd, env, encoding: "utf8", maxBuffer: Infinity });
  assert.equal(status, 0, `${name} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

function install(name: string, source: string) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  command(folder, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", source);
  return folder;
}

function use(folder: string) {
  const examples = "node_modules/skerry/examples";
  const npx = (...words: string[]) => command(folder, "npx", "--no", "--", ...words);
  npx("skerry", "compile", `${examples}/saxpy.ll`, "-o", "saxpy.hsaco");
  assert.match(npx("skerry", "run", "saxpy.hsaco", "--launch", `${examples}/saxpy.launch.json`), /102\.5 205 307\.5/);
  npx("skerry-llc", "-filetype=obj", `${examples}/saxpy.ll`, "-o", "saxpy.o");
  npx("skerry", "playground", "--out-dir", "site");
  assert.deepEqual(readdirSync(join(folder, "site")).sort(), [
    "LICENSES.txt",
    "index.html",
    "page.js",
    "style.css",
    "worker.js",
  ]);

  const script = `fs.writeFileSync("library.o", compile(fs.readFileSync("${examples}/saxpy.ll")).bytes)`;
  for (const [type, load] of [
    ["module", 'import fs from "node:fs"; import { compile } from "skerry";'],
    ["commonjs", 'const { compile } = require("skerry"); require("skerry/launch.schema.json");'],
  ]) {
    writeFileSync(join(folder, "library.o"), "");
    command(folder, process.execPath, `--input-type=${type}`, "-e", load + script);
    assert.deepEqual(readFileSync(join(folder, "library.o")), readFileSync(join(folder, "saxpy.o")));
  }

  const typed = `import { compile, run, type Diagnostic } from "skerry";
    export const size: number = compile("", { emit: "hsaco" }).report.functions[0].codeBytes;
    export const warnings: readonly Diagnostic[] = run("", {}).warnings;
    // @ts-expect-error
    compile("", { emit: "exe" });`;
  for (const file of ["user.mts", "user.cts"]) writeFileSync(join(folder, file), typed);
  const flags = "--noEmit --strict --module node16 --target es2022 --lib es2022 user.mts user.cts";
  command(folder, resolve("node_modules/.bin/tsc"), ...flags.split(" "));
}

test("the tarball is small, stands alone and works", () => {
  command(".", "npm", "pack", "--pack-destination", scratch);
  const tarball = join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith(".tgz"))!,
  );
  console.log(`packed: ${statSync(tarball).size} bytes`);
  assert.ok(statSync(tarball).size < MAX_PACKED_BYTES);
  const folder = install("from-tarball", tarball);
  assert.deepEqual(
    readdirSync(join(folder, "node_modules")).filter((name) => !name.startsWith(".")),
    ["skerry"],
  );
  use(folder);
});

test("a git URL builds and works", () => {
  // A repository of the working tree, so that what is not committed yet is tested too.
  const repository = join(scratch, "repository");
  const files = command(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((each) => each !== "" && existsSync(each))) cpSync(file, join(repository, file));
  const git = (...words: string[]) =>
    command(repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...words);
  git("init", "-q");
  git("add", "-A");
  git("commit", "-qm", "Test");
  use(install("from-git", `git+${pathToFileURL(repository).href}`));
});
