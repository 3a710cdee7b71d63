import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "../../src/api/index.ts";
import { Arguments } from "../../src/cli/arguments.ts";
import { readSources, SOURCE_OPTIONS } from "../../src/cli/sources.ts";
import { needs, scratchFolder } from "../object/llvm.ts";

const path = join(scratchFolder(), "grid.cl");
writeFileSync(
  path,
  `kernel void k(global int *out, global int *in) {
    local int copied[4];
    event_t done = async_work_group_strided_copy(copied, in, 4, STRIDE, 0);
    wait_group_events(1, &done);
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    int8 seen = (int8)(get_work_dim(), get_num_groups(0), get_local_size(0), get_global_size(1),
                       get_global_id(0), get_global_id(1), get_global_id(2), copied[x & 3]);
    vstore8(seen, y * get_global_size(0) + x, out);
  }`,
);
const sources = (options: object) => readSources(new Arguments([path, "-DSTRIDE=2"], SOURCE_OPTIONS), options);
const skip = needs("clang-22").skip || (!existsSync("/usr/lib/clc") && "libclc is not installed");

test("OpenCL's work-item functions are right on every ABI", { skip }, () => {
  const args = [
    { buffer: "i32", length: 96 },
    { buffer: "i32", data: [1, 0, 2, 0, 3, 0, 4, 0] },
  ];
  const launches = [{ name: "grid", kernel: "k", global: [6, 2], local: [2, 1], offset: [10, 3], args }];
  const expected = [0, 1].flatMap((y) =>
    [0, 1, 2, 3, 4, 5].flatMap((x) => [2, 3, 2, 2, 10 + x, 3 + y, 0, 1 + (x & 3)]),
  );
  for (const target of [
    { cpu: "gfx900" },
    { cpu: "fiji", codeObjectVersion: 4 },
    { cpu: "tahiti" },
    { cpu: "cypress" },
  ]) {
    const [result] = run(sources(target), { launches }, { ...target, interpret: target.cpu === "cypress" }).launches;
    assert.ok(result.ok, result.ok ? "" : result.error);
    assert.deepEqual([...new Int32Array(result.args[0]!.slice().buffer)], expected, target.cpu);
  }
});

test("two OpenCL sources link", { skip }, () => {
  const [caller, callee] = [`${path}.caller.cl`, `${path}.callee.cl`];
  writeFileSync(caller, "int square(void); kernel void k(global int *out) { out[get_global_id(0)] = square(); }");
  writeFileSync(callee, "int square(void) { return get_global_id(0) * get_global_id(0); }");
  const options = { cpu: "gfx900", interpret: true };
  const launches = [{ name: "squares", kernel: "k", global: [4], args: [{ buffer: "i32", length: 4 }] }];
  const [result] = run(
    readSources(new Arguments([caller, callee], SOURCE_OPTIONS), options),
    { launches },
    options,
  ).launches;
  assert.ok(result.ok, result.ok ? "" : result.error);
  assert.deepEqual([...new Int32Array(result.args[0]!.slice().buffer)], [0, 1, 4, 9]);
});

test("a missing clang or libclc is named, with what to install", (context) => {
  const saved = { ...process.env };
  context.after(() => void (process.env = saved));
  assert.throws(() => sources({}), /--cpu/);
  process.env = { PATH: "" };
  assert.throws(() => sources({ cpu: "gfx900" }), /needs clang: install/);
  process.env = { SKERRY_CLANG: "clang", SKERRY_LIBCLC: path };
  assert.throws(() => sources({ cpu: "cayman" }), /needs libclc's cayman-r600--.bc: install/);
});
