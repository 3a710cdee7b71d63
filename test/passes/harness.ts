/** Runs a kernel `@k(out, in)` in the interpreter before and after a change, and compares what it leaves in memory. */
import assert from "node:assert/strict";
import { interpret } from "../../src/interpret/interpret.ts";
import type { Func, Module } from "../../src/ir/module.ts";
import type { Op } from "../../src/ir/ops.ts";
import type { Value } from "../../src/ir/value.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { readModule } from "../../src/llvm/read.ts";
import { prepareFunction, prepareModule } from "../../src/passes/pipeline.ts";
import { Family } from "../../src/target/chips.ts";
import { resolveTarget } from "../../src/target/target.ts";

export interface Setup {
  readonly cpu?: string;
  readonly optimise?: boolean;
  readonly items?: number;
  /** The first words of `in`. The rest are scrambled. */
  readonly input?: readonly number[];
  /** The kernel's arguments after the two buffers, as in a launch file. */
  readonly args?: readonly object[];
  /** A further change, after the pipeline. */
  readonly afterwards?: (fn: Func) => void;
}

const WORDS = 256;

/** A seeded source of integers below a bound. */
export function randomInts(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (bound: number) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) % bound;
  };
}

/** Wraps a body, in which `%t` is the work-item's number and `%x` its word of `in`. `G`, `L` and `P` are pointer types. */
export function kernel(body: string, declarations = "", parameters = "G %out, G %in") {
  return `${declarations}
define amdgpu_kernel void @k(${parameters}) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %ip = getelementptr i32, G %in, i32 %t
  %op = getelementptr i32, G %out, i32 %t
  %x = load i32, G %ip
${body}
}`.replace(/\b[GLP]\b/g, (space) => `ptr addrspace(${{ G: 1, L: 3, P: 5 }[space]})`);
}

function read(source: string, cpu: string) {
  const target = resolveTarget({ cpu });
  const isGcn = target.family === Family.Gcn;
  const text = isGcn ? source : source.replaceAll("amdgcn.workitem.id", "r600.read.tidig");
  const module = readModule(text, { file: "test.ll", widePointers: isGcn });
  module.triple = target.triple;
  return { module, target };
}

export function prepare(source: string, { cpu = "gfx900", optimise = true, afterwards }: Setup = {}) {
  const { module, target } = read(source, cpu);
  const options = { target, optimise, verify: true };
  prepareModule(module, options);
  for (const fn of module.functions.filter((each) => each.blocks.length > 0)) {
    prepareFunction(fn, options);
    afterwards?.(fn);
  }
  return { module, fn: module.functions.find((each) => each.name === "k")! };
}

function run(module: Module, { items = 4, input = [], args = [] }: Setup, seed: number) {
  const random = randomInts(7);
  const data = Array.from({ length: WORDS }, (_, i) => (input[i] ?? random(2 ** 32)) >>> 0);
  const buffers = [
    { buffer: "u32", length: WORDS },
    { buffer: "u32", data },
  ];
  const launch = { kernel: "k", global: [items], local: [items], dynamicLocal: 64, args: [...buffers, ...args] };
  const [result] = interpret(module, readLaunches({ launches: [launch] }), { seed, checkClaims: true });
  if (!result.ok) assert.fail(result.error);
  return result.args.slice(0, 2).map((bytes) => Buffer.from(bytes!).toString("hex"));
}

/** Gives the prepared kernel. */
export function assertPreserved(source: string, setup: Setup = {}) {
  const expected = run(read(source, setup.cpu ?? "gfx900").module, setup, 1);
  const { module, fn } = prepare(source, setup);
  assert.deepEqual(run(module, setup, 2), expected, `the result changed for\n${source}`);
  return fn;
}

export function instructions(fn: Func, op: Op): Value[] {
  return fn.blocks.flatMap((block) => [...block.phis, ...block.body]).filter((value) => value.op === op);
}

/** What the kernel, as read, leaves in `out`, in hexadecimal. */
export function outputOf(source: string) {
  return run(read(source, "gfx900").module, {}, 1)[0];
}
