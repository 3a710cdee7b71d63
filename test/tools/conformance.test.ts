import assert from "node:assert/strict";
import { test } from "node:test";
import { packElements, unpackElements } from "../../src/launch/elements.ts";
import { judge, type Rule } from "../../tools/conformance/expect.ts";
import { parseArgument, parsePiglitFile } from "../../tools/conformance/piglit-file.ts";

function passes(got: (number | bigint)[], rule: Rule, flushes = false) {
  const args = [packElements(rule.type!, got)];
  const result = {
    name: "k",
    ok: true as const,
    args,
    buffers: new Map(),
    globals: new Map(),
    files: [],
    stats: { instructions: 0 },
  };
  return judge([result], { launches: [{ args: [rule] }] }, flushes).length === 0;
}

test("a float passes within its tolerance and not beyond", () => {
  assert.ok(passes([1 + 2 ** -22], { type: "f32", data: [1], ulp: 2 }));
  assert.ok(!passes([1 + 3 * 2 ** -23], { type: "f32", data: [1], ulp: 2 }));
  assert.ok(passes([-(2 ** -149)], { type: "f32", data: [2 ** -149], ulp: 2 }));
  assert.ok(passes([101], { type: "f64", data: [100], rel: 0.01 }));
  assert.ok(!passes([102], { type: "f64", data: [100], rel: 0.01 }));
});

test("NaNs, infinities and denormals pass only where a rule allows", () => {
  assert.ok(passes([NaN], { type: "f32", data: [NaN] }));
  assert.ok(!passes([NaN], { type: "f32", data: [1], finite_only: true, ulp: 1e12 }));
  assert.ok(!passes([0], { type: "f32", data: [Infinity] }));
  assert.ok(passes([0], { type: "f32", data: [Infinity], finite_only: true }));
  assert.ok(!passes([0], { type: "f32", data: [1e-40] }));
  assert.ok(passes([0], { type: "f32", data: [1e-40] }, true));
});

test("integers compare exactly, but for the padding of a vector of three", () => {
  assert.ok(!passes([2n ** 60n + 1n], { type: "u64", data: [2n ** 60n] }));
  assert.ok(passes([1, 2, 3, 9], { type: "u8", data: [1, 2, 3, 0], lanes: 3 }));
  assert.ok(!passes([1], { type: "u8", data: [1, 2] }));
});

test("a piglit test inherits the configuration, and lines may continue", () => {
  const text =
    "/*!\n[config]\nkernel_name: a # why\n[test]\narg_in: 0 int2 1 \\\n 2\n[test]\nkernel_name: b\n!*/\nlabel: x";
  const { tests } = parsePiglitFile(text, true);
  assert.deepEqual(
    tests.map(({ settings }) => [...settings]),
    [[["kernel_name", "a"]], [["kernel_name", "b"]]],
  );
  assert.deepEqual(unpackElements("i32", parseArgument(tests[0].inputs[0]).bytes), [1, 2]);
});

test("piglit's values are read as C reads them", () => {
  const floats = parseArgument("1 buffer float3[1] -nan 0x1.8p-1 -inf tolerance 2 ulp");
  assert.deepEqual(unpackElements("u32", floats.bytes), [0xffc00000, 0x3f400000, 0xff800000, 0]);
  assert.deepEqual(floats.tolerance, { ulp: 2 });
  assert.deepEqual(unpackElements("i8", parseArgument("0 buffer char[4] repeat 010 -0x10").bytes), [8, -16, 8, -16]);
});
