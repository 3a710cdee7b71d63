import assert from "node:assert/strict";
import { existsSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, node, read, skerry, write } from "./built-command.ts";

const BYTECODE = "dist/node/bytecode";
const [version] = readdirSync(join(folder, BYTECODE));

/** Runs the command, and gives the text that it loaded, and whether V8 took bytecode for all of it. */
function watch(line: string) {
  write(
    "watch.cjs",
    `const vm = require("vm"), seen = { text: "", cached: true };
    vm.Script = class extends vm.Script {
      constructor(text, options) {
        super(text, options);
        seen.text += text;
        seen.cached &&= this.cachedDataRejected === false;
      }
    };
    process.on("exit", () => require("fs").writeFileSync("seen.json", JSON.stringify(seen)));
    require("./bin/skerry.js");`,
  );
  const { status, out, err } = node(["watch.cjs", ...line.split(" ")]);
  assert.equal(status, 0, err);
  return { out, ...(JSON.parse(read("seen.json").toString()) as { text: string; cached: boolean }) };
}

test("a compile loads only its own family, and all of it from bytecode", () => {
  const marks = ["v_add_f32", "MULADD_IEEE", "function runGcn(object", "function openBitcode(bytes", "YAMLParseError"];
  const loaded = (line: string) => {
    const { text, cached } = watch(line);
    assert.ok(cached, line);
    return marks.filter((mark) => text.includes(mark));
  };
  assert.deepEqual(loaded("llc examples/saxpy.ll -filetype=obj -o a.o"), ["v_add_f32"]);
  assert.deepEqual(loaded("llc examples/collatz.ll -mcpu=cypress -march=r600 -filetype=obj -o b.o"), ["MULADD_IEEE"]);
  assert.deepEqual(loaded("run a.o --launch examples/saxpy.launch.json"), ["v_add_f32", "function runGcn(object"]);
});

test("bytecode that is broken or stale is not used, and is made again", () => {
  const [source, bytecode] = ["dist/node/cpus.cjs", `${BYTECODE}/${version}/cpus.cjs`];
  const { mtime } = statSync(join(folder, bytecode));
  write(bytecode, read(bytecode).subarray(0, 500));
  utimesSync(join(folder, bytecode), mtime, mtime);
  assert.match(skerry("cpus").out, /^gfx900 /m);
  assert.ok(watch("cpus").cached);

  // V8 itself would notice only another length.
  write(source, read(source).toString().replace("Lists the", "LISTS the"));
  utimesSync(join(folder, source), mtime, new Date(mtime.getTime() + 5000));
  assert.match(node(["--no-warnings", "bin/skerry.js", "cpus", "--help"]).out, /LISTS the/);
});

test("bytecode goes to the user's cache folder when it cannot go beside the parts", () => {
  renameSync(join(folder, BYTECODE), join(folder, "aside"));
  write(BYTECODE, "a file in the folder's place, which stops root too");
  try {
    assert.match(node(["bin/skerry.js", "cpus"], "", { XDG_CACHE_HOME: BYTECODE }).out, /^gfx900 /m);
    assert.ok(!watch("cpus").cached);
    assert.ok(watch("cpus").cached);
    assert.ok(existsSync(join(folder, "cache/skerry", version, "cpus.cjs")));
  } finally {
    rmSync(join(folder, BYTECODE));
    renameSync(join(folder, "aside"), join(folder, BYTECODE));
  }
});
