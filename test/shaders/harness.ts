/** Runs a shader on the interpreter and, compiled by skerry or by llc, on the emulator. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { compile } from "../../src/api/compile.ts";
import { run } from "../../src/api/run.ts";
import { unpackElements } from "../../src/launch/elements.ts";
import { Random } from "../../src/support/random.ts";
import { needs, tool } from "../object/llvm.ts";

export const MESA = "amdgcn-mesa-mesa3d";

export function input(name) {
  return readFileSync(new URL(`inputs/${name}.ll`, import.meta.url), "utf8");
}

/** Each gives an object, or with `emit: "asm"` the listing's bytes. */
const COMPILERS = {
  skerry: (source, options) => compile(source, { triple: MESA, verify: true, ...options }).bytes,
  llc: (source, { cpu, triple = MESA, features = "", emit = "obj" }) =>
    tool("llc-22", [`-mtriple=${triple}`, `-mcpu=${cpu}`, `-mattr=${features}`, `-filetype=${emit}`], source),
};

/** A test for each compiler. */
export function testCompilers(title, body) {
  test(`${title}, from skerry`, () => body(COMPILERS.skerry, "skerry"));
  test(`${title}, from llc`, needs("llc-22"), () => body(COMPILERS.llc, "llc"));
}

/** What each launch leaves behind. None may fault. */
export function outcomes(program, launches, options = {}) {
  return run(program, Array.isArray(launches) ? { launches } : launches, options).launches.map((result) => {
    assert.ok(result.ok, `${result.name}: ${result.error}`);
    const { name, args, buffers, shader } = result;
    return { name, args, buffers, ...shader };
  });
}

export function interpreted(source, launches, options = {}) {
  return outcomes(source, launches, { interpret: true, cpu: "gfx900", triple: MESA, ...options });
}

const interpretations = new Map();

/** Checks the compiled shader against the interpreter, and returns their outcomes. */
export function agree(compiler, source, launches, options) {
  const key = source + JSON.stringify(launches);
  const expected = interpretations.get(key) ?? interpreted(source, launches, options);
  interpretations.set(key, expected);
  const actual = outcomes(compiler(source, options), launches, { cpu: options.cpu, features: options.features });
  expected.forEach((outcome, index) => assert.deepEqual(actual[index], outcome, `${outcome.name} on ${options.cpu}`));
  return expected;
}

export function faultOf(program, launch, options = {}) {
  const [result] = run(program, { launches: [launch] }, options).launches;
  assert.equal(result.ok, false);
  return result.error;
}

export const floats = (bytes) => unpackElements("f32", bytes);
export const words = (bytes) => unpackElements("u32", bytes);
export const range = (length, make = (index) => index) => Array.from({ length }, (_, index) => make(index));

export function noise(length, seed) {
  const raw = new Int32Array(length);
  new Random(seed).fill(raw);
  return [...raw].map((word) => word >>> 24);
}

/** A texture of random bytes, with room for any of the tests' shapes. */
export function noiseTexture(description, seed = 1) {
  return {
    texture: { buffer: "u8", base64: Buffer.from(noise(2048, seed)).toString("base64") },
    format: "rgba8unorm",
    ...description,
  };
}
