import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "../../src/api/index.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { describe, WORKLOADS } from "../../tools/bench/workloads.ts";
import { judge, readExpectations } from "../../tools/conformance/expect.ts";
import { Toolchain } from "../../tools/corpus/build.ts";
import { LIBCLC_FOLDER } from "../../tools/corpus/debian.ts";
import { needs, scratchFolder } from "../object/llvm.ts";

const names = readdirSync("examples").flatMap((file) => (file.endsWith(".cl") ? [file.slice(0, -3)] : []));
const read = (name: string, ending: string) => readFileSync(`examples/${name}.${ending}`, "utf8");

test("each OpenCL example has the launch and the results that the host computes", () => {
  assert.deepEqual(names.toSorted(), Object.keys(WORKLOADS));
  for (const name of names) {
    const { launch, expect } = describe(name, WORKLOADS[name](1));
    assert.deepEqual(JSON.parse(read(name, "launch.json")), JSON.parse(launch), name);
    assert.deepEqual(JSON.parse(read(name, "expect.json")), JSON.parse(expect), name);
  }
});

const skip = needs("clang-22", "opt-22").skip || (!existsSync(LIBCLC_FOLDER) && "libclc is not installed");

for (const cpu of ["gfx900", "cypress"]) {
  test(`the OpenCL examples give those results on ${cpu}`, { skip }, async () => {
    // One file for all, since clang takes longer to start than to compile them.
    const path = join(scratchFolder(), "examples.cl");
    writeFileSync(path, names.map((name) => read(name, "cl")).join(""));
    const toolchain = await Toolchain.create(resolveTarget({ cpu }));
    const ir = await toolchain.buildIr({ name: "examples", path, flags: [] });
    if (ir.refusal !== undefined) assert.fail(ir.refusal);
    const all = (ending: string) =>
      JSON.stringify({ launches: names.flatMap((name) => JSON.parse(read(name, ending)).launches) });
    const { launches } = run(readFileSync(ir.path, "utf8"), all("launch.json"), { cpu, verify: true });
    assert.deepEqual(judge(launches, readExpectations(all("expect.json"))), []);
  });
}
