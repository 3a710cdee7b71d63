import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { interpret } from "../../src/interpret/interpret.ts";
import type { Module } from "../../src/ir/module.ts";
import { printFunction } from "../../src/ir/print.ts";
import { verifyFunction } from "../../src/ir/verify.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { readModule, type ReadOptions } from "../../src/llvm/read.ts";

export function input(name: string): Buffer {
  return readFileSync(new URL(`inputs/${name}`, import.meta.url));
}

export function read(source: string | Uint8Array, options: Partial<ReadOptions> = {}): Module {
  const module = readModule(source, { file: "test.ll", ...options });
  module.functions.forEach(verifyFunction);
  return module;
}

/** The instructions of a module's last function, printed. */
export function instructions(source: string | Uint8Array, options: Partial<ReadOptions> = {}): string[] {
  const lines = printFunction(read(source, options).functions.at(-1)!, { renumber: true }).split("\n");
  return lines.filter((line) => line.startsWith("  ")).map((line) => line.trim());
}

/** Interprets the kernel `@k`, whose one argument is a buffer of words, and gives the buffer back. */
export function runKernel(module: Module, words: readonly number[], items = 1): number[] {
  const launch = { name: "test", kernel: "k", global: [items], args: [{ buffer: "i32", data: words }] };
  const [result] = interpret(module, readLaunches({ launches: [launch] }, {}));
  assert.ok(result.ok, result.ok ? "" : result.error);
  return [...new Int32Array(result.args[0]!.slice().buffer)];
}

/** Passes only if reading succeeds and verifies, or ends in a diagnostic. */
export function readsOrRefuses(source: string | Uint8Array): boolean {
  try {
    read(source);
    return true;
  } catch (error) {
    if ((error as Error).name !== "SkerryError") throw error;
    return false;
  }
}
