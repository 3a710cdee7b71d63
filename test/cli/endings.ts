/** However the command ends, what was there is kept, and nothing is left behind. Part of `command.test.ts`. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, node, read, skerry, write } from "./built-command.ts";

const SAXPY = "examples/saxpy.ll";
const onUnix = { skip: !existsSync("/dev/full") };

/** A folder that holds one earlier output. */
function earlier(name: string) {
  mkdirSync(join(folder, name));
  write(`${name}/k.o`, "earlier");
  return () => {
    assert.deepEqual(readdirSync(join(folder, name)), ["k.o"]);
    assert.equal(read(`${name}/k.o`).toString(), "earlier");
  };
}

/** The words for Node that run `script` first, in every thread. */
function after(script: string, line: string) {
  write("first.cjs", `const fs = require("node:fs"), { writeFileSync } = fs; ${script}`);
  return ["-r", "./first.cjs", "bin/skerry.js", ...line.split(" ")];
}

function start(words: string[]) {
  return spawn(process.execPath, words, { cwd: folder, env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined } });
}

test("when the disk fills up, no file is replaced", onUnix, () => {
  const isUnchanged = earlier("full");
  const fillsUp = `fs.writeFileSync = (path, bytes) => {
    writeFileSync(path, bytes.slice(0, 9));
    if (path.includes("r.json")) writeFileSync("/dev/full", "x");
  };`;
  const { status, err } = node(after(fillsUp, `compile ${SAXPY} -o full/k.o --report full/r.json`));
  assert.deepEqual([status, err], [1, "skerry: error: cannot write 'full/r.json': no space left on device\n"]);
  isUnchanged();
  assert.match(skerry(`compile ${SAXPY} -o /dev/full --report full/k.o`).err, /no space left on device/);
  isUnchanged();
});

test("a reader that has gone is no fault", async () => {
  const child = start(["bin/skerry.js", "compile", SAXPY]);
  child.stdout.destroy();
  const errors = child.stderr.toArray();
  assert.deepEqual(await once(child, "close"), [0, null]);
  assert.deepEqual(await errors, []);
});

test("an input that never ends is refused", onUnix, () => {
  assert.match(skerry("as /dev/zero -o zero.o").err, /too large: the limit is 256000000 bytes/);
});

test("Ctrl-C ends a long run at once", onUnix, async () => {
  write(
    "spin.ll",
    "define amdgpu_kernel void @k() { br label %a\na: call void @llvm.amdgcn.s.sleep(i32 1) br label %a }",
  );
  write("spin.json", '{"launches": [{"kernel": "k", "global": [1]}]}');
  const child = start("bin/skerry.js run spin.ll --cpu fiji --launch spin.json --trace".split(" "));
  await once(child.stderr, "data");
  child.kill("SIGINT");
  child.stderr.resume();
  assert.deepEqual(await once(child, "close"), [null, "SIGINT"]);
});

test("Ctrl-C while files are being written removes them, on any thread", onUnix, async () => {
  const interrupts = `fs.writeFileSync = (path, bytes) => {
    writeFileSync(path, bytes);
    if (!path.includes("stopped")) return;
    process.kill(process.pid, "SIGINT");
    for (const end = Date.now() + 20000; Date.now() < end; );
  };`;
  const isUnchanged = earlier("stopped");
  write("k.ll", read(SAXPY));
  write("l.ll", read(SAXPY));
  for (const line of [
    "compile k.ll -o stopped/k.o --report stopped/r.json",
    "compile k.ll l.ll --out-dir stopped -j 2",
  ]) {
    assert.deepEqual(await once(start(after(interrupts, line)), "close"), [null, "SIGINT"], line);
    isUnchanged();
  }
});

test("a fault of skerry's own exits with 70, names the pass and says how to report it", () => {
  const isUnchanged = earlier("faulty");
  const breaks = 'DataView.prototype.setUint16 = () => { throw new TypeError("broken"); };';
  const { status, err } = node(after(breaks, `compile ${SAXPY} -o faulty/k.o`));
  assert.equal(status, 70);
  assert.match(
    err,
    /^skerry: internal error: in the pass emit: broken\n.*Please report it .*SKERRY_TRACE=1 is set\.\n$/,
  );
  isUnchanged();
});

test("paths may be in any script, and a misspelt flag gets a suggestion", () => {
  write("ядро 値.ll", read(SAXPY));
  assert.equal(node(["bin/skerry.js", "compile", "ядро 値.ll", "-o", "größe.s"]).status, 0);
  assert.match(read("größe.s").toString(), /^saxpy:/m);
  assert.match(skerry(`compile ${SAXPY} --tripel x`).err, /did you mean '--triple'/);
});
