/** Small TeraScale kernels from text, with their clauses written in place. */
import { assemble } from "../../src/assembly/assemble.ts";
import type { EmulatorOptions } from "../../src/emulate/options.ts";
import { runObject } from "../../src/emulate/run.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { findSection } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { SourceText } from "../../src/support/diagnostics.ts";
import { resolveTarget } from "../../src/target/target.ts";

export function objectOf(cpu: string, text: string): Uint8Array {
  return assemble(new SourceText("test.s", text), resolveTarget({ cpu }));
}

export function codeOf(cpu: string, text: string): Uint8Array {
  return findSection(readElf(objectOf(cpu, text)), ".text")!.bytes;
}

/** Moves each `ALU { a; b } KC0[...]` and `TEX { a; b }` to a labelled clause after the control flow. */
export function hoistClauses(text: string): string {
  let clauses = "";
  let count = 0;
  const controlFlow = text.replace(/\{([^}]*)\}/g, (_, body: string) => {
    clauses += `.p2align 4\n.Lclause${count}:\n${body.replaceAll(";", "\n")}\n`;
    return `@.Lclause${count++}`;
  });
  return `${controlFlow}\n${clauses}`;
}

export interface Setup extends EmulatorOptions {
  cpu?: string;
  gprs?: number;
  stack?: number;
  ldsWords?: number;
  scratchWords?: number;
  /** More of the source file. */
  data?: string;
}

/**
 * Runs `body` with a work-item for each row of `inputs`, in one work-group. Its row is in T2 when the body starts, and
 * the result is what T2 holds afterwards. T0.X is its id, and T3.X the word address of its result. The kernel's third
 * argument, at KC0[3].X, is the 128 words from 1000 up. Throws the launch's error.
 */
export function runKernel(body: string, inputs: number[][], setup: Setup = {}): number[][] {
  const { cpu = "cypress", gprs = 12, stack = 2, ldsWords = 0, scratchWords = 0, data = "" } = setup;
  const program = `
    ALU { LSHL * T3.X, T0.X, 4; ADD_INT T3.X, PV.X, KC0[2].Y; ADD_INT * T3.Y, PV.X, KC0[2].Z; LSHR * T3.X, PV.X, 2 } KC0[CB0:0-16]
    TEX { VTX_READ_128 T2.XYZW, T3.Y, 0, #1 }
    ${body}
    MEM_RAT_CACHELESS ${cpu === "cayman" ? "STORE_DWORD" : "STORE_RAW"} T2.XYZW, T3.X
    CF_END`;
  const source = `
    .section .AMDGPU.config
    .long 0x288d4, ${gprs | (stack << 8)}, 0x288e8, ${ldsWords}, 0x28830, ${scratchWords}
    .text
    .type k,@function
    k:
    ${hoistClauses(program)}
    .size k, .-k
    ${data}`;
  const args = [
    { buffer: "u32", length: 4 * inputs.length },
    { buffer: "u32", data: inputs.flatMap((row) => [0, 1, 2, 3].map((channel) => (row[channel] ?? 0) >>> 0)) },
    { value: "u32", data: 0 },
    { value: "u32", data: Array.from({ length: 128 }, (_, index) => 1000 + index), align: 4 },
  ];
  const launch = { name: "test", kernel: "k", global: [inputs.length], local: [inputs.length], args };
  const [result] = runObject(objectOf(cpu, source), readLaunches({ launches: [launch] }, { file: "launch" }), setup);
  if (!result.ok) throw new Error(result.error);
  const words = new Int32Array(result.args[0]!.slice().buffer);
  return inputs.map((_, item) => [...words.subarray(4 * item, 4 * item + 4)]);
}

/** Channel X of each result, for a work-item for each of `values`. */
export function runX(body: string, values: number[], setup: Setup = {}): number[] {
  return runKernel(
    body,
    values.map((value) => [value]),
    setup,
  ).map((row) => row[0]);
}

export const floatBits = (value: number) => new Int32Array(Float32Array.of(value).buffer)[0];
export const doubleWords = (...values: number[]) => [...new Int32Array(Float64Array.from(values).buffer)];
export const range = (count: number) => Array.from({ length: count }, (_, index) => index);
