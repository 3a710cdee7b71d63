import assert from "node:assert/strict";
import { compile, run } from "../../../src/api/index.ts";
import { kernel as plainKernel } from "../../passes/harness.ts";

export const CHIPS = ["tahiti", "hawaii", "fiji", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1201"];

/** The shared harness's kernel, with a uniform argument `%u`. */
export function kernel(body, { attributes = "", rest = "" } = {}) {
  return plainKernel(body, rest, "G %out, G %in, i32 %u").replace(
    "i32 %u) {\nentry:",
    `i32 %u) ${attributes} {\nentry:`,
  );
}

export function repeat(count, line) {
  return Array.from({ length: count }, (_, i) => line(i)).join("\n");
}

/** One and a half wavefronts, so that one has lanes that never run. */
export const ITEMS = 96;
export const INPUT = Array.from({ length: 512 }, (_, i) => Math.imul(i + 1, 0x9e3779b1) >>> 0);

export function launchFile(uniform = 5) {
  const args = [
    { buffer: "u32", length: ITEMS },
    { buffer: "u32", data: INPUT },
    { value: "u32", data: uniform },
  ];
  return { launches: [{ kernel: "k", global: [ITEMS], local: [ITEMS], args }] };
}

export function outputOf(program, options, uniform = 5) {
  const [result] = run(program, launchFile(uniform), options).launches;
  assert.ok(result.ok, `${options.cpu}: ${result.error}`);
  return [...new Uint32Array(result.args[0].slice().buffer)];
}

/** Compiles for each chip and checks the emulator's output against the interpreter's. Gives each chip's report of `@k`. */
export function agreesWithInterpreter(source, { chips = CHIPS, uniform = 5, ...options } = {}) {
  const expected = outputOf(source, { cpu: "gfx900", interpret: true }, uniform);
  return chips.map((cpu) => {
    const { bytes, report } = compile(source, { cpu, verify: true, ...options });
    assert.deepEqual(outputOf(bytes, { cpu }, uniform), expected, cpu);
    return report.functions.find(({ name }) => name === "k");
  });
}

export function listing(source, cpu) {
  return compile(source, { cpu, emit: "asm" }).text;
}
