/** The shaders of `shaders/`, compiled by skerry and by llc, against the interpreter. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { run } from "../../src/api/run.ts";
import { Random } from "../../src/support/random.ts";
import { needs, tool } from "../object/llvm.ts";
import { range } from "./harness.ts";
import { GENERATIONS, lanes } from "./shader-harness.ts";

const FOLDER = new URL("shaders/", import.meta.url);
/** More than a wavefront, with helpers along two edges. */
const PIXELS = [9, 7];
const ITEMS = 63;
const VERTICES = 70;

/** Those that use approximate instructions, with the error allowed. The rest must agree in every bit. */
const TOLERANCES = { ps_light: 1e-5, ps_angles: 1e-5 };
/** It has only two of the ten texture intrinsics, and no scratch memory, and it exports -0.0 as 0.0. */
const BEYOND_LLC = /^ps_(dd[xy]|tx\w+|scratch|constants)$/;
/** Where llc's code is wrong, and how the emulator finds it. */
const LLC_FAULTS = {
  "ps_dyn_vector redwood": /once through the address register/,
  "ps_dyn_vector cayman": /once through the address register/,
  "vs_const_indexed cayman": /fetches into the LDS/,
};

function launchOf(name: string) {
  const random = new Random(1);
  const count = name.startsWith("vs") ? VERTICES : ITEMS;
  // Multiples of 1/64, so that sums of products are exact in any order.
  const between = (low, high) => low + random.below(64 * (high - low)) / 64;
  const floats = (low, high) => lanes(range(count).map(() => range(4).map(() => between(low, high))));
  const words = (low, high) =>
    lanes(
      range(count).map(() => range(4).map(() => low + random.below(high - low))),
      "i32",
    );
  const buffer = (length) => ({ buffer: "f32", data: range(length).map(() => between(0, 1)) });
  // A warped grid, so that the level of detail differs from quad to quad.
  const grid = range(count).map((item) => [
    (item % 9) ** 2 / 32,
    Math.floor(item / 9) / 16,
    between(0, 1),
    between(0, 2),
  ]);
  // The major axis is a power of two, so that its reciprocal is exact.
  const directions = range(count).map((item) =>
    range(4).map((axis) => (axis === item % 3 ? (item & 4 ? 2 : -2) : between(-1, 1))),
  );
  const special = {
    ps_cube: [lanes(directions)],
    ps_dyn_array: [floats(0, 1), floats(0, 6)],
    ps_dyn_vector: [floats(0, 1), floats(0, 4)],
    ps_int: [
      lanes(
        range(count).map((item) => [
          random.below(2 ** 30) - 2 ** 29,
          1 + random.below(8 ** (1 + (item % 9))),
          item % 32,
          item,
        ]),
        "i32",
      ),
    ],
    ps_light: [floats(1, 2), floats(0, 4)],
    ps_loop: [floats(0, 1)],
    ps_shifts: [words(-(2 ** 30), 2 ** 30), words(0, 256)],
    ps_txf: [floats(0, 1), words(0, 3)],
    ps_txq: [floats(0, 1), words(0, 4)],
  };
  const args = Object.assign([lanes(grid), floats(0, 1), floats(0, 4)], special[name]);
  const shared = { name, shader: "main", args };
  if (name.startsWith("vs")) {
    const constantBuffers = { 0: buffer(16), 1: buffer(4 * 41), 2: buffer(4 * 301), 15: buffer(4 * 1001) };
    return { ...shared, count, constantBuffers };
  }
  const faces = name === "ps_cube" ? 6 : 1;
  const texture = () => ({
    texture: buffer(4 * 85 * faces),
    format: "rgba32float",
    size: [8, 8],
    levels: 4,
    dimension: faces === 6 ? "cube" : "2d",
  });
  const sampler = (slot) => ({
    sampler: slot % 3 === 2 ? "point" : "linear",
    mipFilter: "linear",
    wrap: slot % 2 ? "clamp" : "repeat",
  });
  const slots = range(name.startsWith("ps_tex_") ? 10 : 1);
  return {
    ...shared,
    pixels: PIXELS,
    constantBuffers: { 0: buffer(12) },
    textures: Object.fromEntries(slots.map((slot) => [16 + slot, texture()])),
    samplers: Object.fromEntries(slots.map((slot) => [slot, sampler(slot)])),
  };
}

function outputsOf(program, launch, options) {
  const [result] = run(program, { launches: [launch] }, options).launches;
  assert.ok(result.ok, `${options.cpu}: ${result.error}`);
  return result.shader;
}

function assertAgrees(actual, expected, tolerance, cpu) {
  assert.deepEqual(actual.discarded, expected.discarded, cpu);
  assert.deepEqual([...actual.exports.keys()], [...expected.exports.keys()], cpu);
  for (const [target, { bytes, channels }] of expected.exports) {
    assert.deepEqual(actual.exports.get(target).channels, channels, `${cpu}: ${target}`);
    const Elements = tolerance === undefined ? Int32Array : Float32Array;
    const ours = new Elements(actual.exports.get(target).bytes.slice().buffer);
    new Elements(bytes.slice().buffer).forEach((value, at) => {
      const place = `${cpu}: ${target} of item ${at >> 2}, channel ${at & 3}`;
      assert.ok(Math.abs(ours[at] - value) <= (tolerance ?? 0), `${place} is ${ours[at]}, not ${value}`);
    });
  }
}

for (const file of readdirSync(FOLDER)) {
  const name = file.replace(".ll", "");
  const source = readFileSync(new URL(file, FOLDER), "utf8");
  const launch = launchOf(name);
  let expected;
  const check = (program, cpu) => {
    expected ??= outputsOf(source, launch, { cpu: "redwood", interpret: true });
    assert.notEqual(expected.exports.size, 0);
    assertAgrees(outputsOf(program, launch, { cpu, verify: true }), expected, TOLERANCES[name], cpu);
  };

  for (const cpu of [...GENERATIONS, "rs880"])
    test(`${name} agrees with the interpreter on ${cpu}`, () => check(source, cpu));
  if (BEYOND_LLC.test(name)) continue;
  for (const cpu of ["redwood", "cayman"]) {
    const fault = LLC_FAULTS[`${name} ${cpu}`];
    test(`llc's ${name} ${fault ? "is refused" : "agrees with the interpreter"} on ${cpu}`, needs("llc-22"), () => {
      const object = new Uint8Array(tool("llc-22", ["-mtriple=r600--", `-mcpu=${cpu}`, "-filetype=obj"], source));
      if (fault) assert.throws(() => check(object, cpu), fault);
      else check(object, cpu);
    });
  }
}
