/** Runs a few lines of IR on the interpreter before and after lowering, over many operands, and compares the results. */
import assert from "node:assert/strict";
import { interpret } from "../../src/interpret/interpret.ts";
import { opName } from "../../src/ir/op-names.ts";
import { IntPredicate, Op } from "../../src/ir/ops.ts";
import { printFunction } from "../../src/ir/print.ts";
import { I32 } from "../../src/ir/types.ts";
import { verifyFunction } from "../../src/ir/verify.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { readModule } from "../../src/llvm/read.ts";
import { simplify } from "../../src/passes/fold/index.ts";
import { lower } from "../../src/passes/lower/index.ts";
import { Random } from "../../src/support/random.ts";
import { Family } from "../../src/target/chips.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { checkLoweredForm } from "./lowered-form.ts";

/** The rounds of operands to try. With one, a case runs on just one of its chips, taken in turn. */
const EFFORT = Number(process.env.SKERRY_TEST_EFFORT ?? 1);
const SLOT = 64;
const NAMES = ["a", "b", "c"];
export const FLUSH = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"';

/** Total and fraction bits. */
const FLOATS = { half: [16, 10], bfloat: [16, 7], float: [32, 23], double: [64, 52] };

export interface Case {
  /** The types of `%a`, `%b` and `%c`. */
  operands: string[];
  /** The type of `%r`, which `body` defines. */
  result: string;
  body: string;
  cpus: string[];
  attributes?: string;
  /** Leaves out operands for which the result is poison. */
  where?: (...operands: bigint[]) => boolean;
  /** Tried before the edge and random values. */
  rows?: bigint[][];
  count?: number;
  ulp?: number;
  /** Moves every approximate result by one unit in the last place, up or down. */
  perturb?: boolean;
}

function shapeOf(type: string) {
  const [, length = "1", element = type] = /^<(\d+) x (.*)>$/.exec(type) ?? [];
  return { length: Number(length), element, bits: FLOATS[element]?.[0] ?? Number(element.slice(1)) };
}

function randomBits(random: Random, bits: number) {
  let value = 0n;
  for (let i = 0; i < bits; i += 32) value = (value << 32n) | BigInt(random.word() >>> 0);
  return BigInt.asUintN(bits, value);
}

/** Mostly values at or near a boundary: powers of two, runs of ones, and short numbers of either sign. */
export function edgeInteger(random: Random, bits: number) {
  const power = 1n << BigInt(random.chance(0.4) ? random.pick([0, bits - 1, bits >> 1]) : random.below(bits));
  const near = power + BigInt(random.between(-2, 1));
  const value = random.pick([near, near, randomBits(random, bits), randomBits(random, bits) % power]);
  return BigInt.asUintN(bits, random.chance(0.3) ? -value : value);
}

function edgeFloat(random: Random, bits: number, fraction: number) {
  const top = 2 ** (bits - fraction - 1) - 1;
  const middle = (top >> 1) + random.pick([random.between(-3, 8), random.between(-30, 66)]);
  const exponent = random.pick([0, random.pick([1, top - 1, top]), middle, middle, middle, random.below(top)]);
  const field = BigInt(Math.min(Math.max(exponent, 0), top));
  const digits = random.pick([
    0n,
    edgeInteger(random, fraction),
    edgeInteger(random, fraction),
    randomBits(random, fraction),
  ]);
  return (BigInt(random.below(2)) << BigInt(bits - 1)) | (field << BigInt(fraction)) | digits;
}

function edgeValue(random: Random, type: string) {
  const { length, element, bits } = shapeOf(type);
  let value = 0n;
  for (let i = 0; i < length; i++) {
    value =
      (value << BigInt(bits)) |
      (element in FLOATS ? edgeFloat(random, bits, FLOATS[element][1]) : edgeInteger(random, bits));
  }
  return value;
}

/** The module declares whatever intrinsics the body calls. */
export function kernelText({ operands, result, body, attributes = "" }: Omit<Case, "cpus">, teraScale: boolean) {
  const id = teraScale ? "llvm.r600.read.tidig.x" : "llvm.amdgcn.workitem.id.x";
  const calls = body.matchAll(
    /call (?:afn |nnan |nsz |arcp |contract )*(\{[^}]*\}|<[^>]*>|\w+) (@llvm[\w.]+)\(([^)]*)\)/g,
  );
  const declarations = [...calls].map(([, type, name, args]) => {
    const types = args.split(/,\s*/).map((arg) => /^(<[^>]*>|\w+)/.exec(arg)![1]);
    return `declare ${type} ${name}(${types.join(", ")})`;
  });
  const loads = operands.map(
    (type, i) => `%p${i} = getelementptr [3 x [${SLOT} x i8]], ptr addrspace(1) %in, i32 %id, i32 ${i}
      %${NAMES[i]} = load ${type}, ptr addrspace(1) %p${i}, align 16`,
  );
  return `target triple = "${teraScale ? "r600--" : "amdgcn-amd-amdhsa"}"
    declare i32 @${id}()
    ${[...new Set(declarations)].join("\n")}
    define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) ${attributes} {
    entry:
      %id = call i32 @${id}()
      %to = getelementptr [${SLOT} x i8], ptr addrspace(1) %out, i32 %id
      ${loads.join("\n")}
      ${body}
      store ${result} %r, ptr addrspace(1) %to, align 16
      ret void
    }
    !1 = !{float 1.0}
    !2 = !{float 2.5}`;
}

/** The module, with its kernel lowered, simplified and checked. */
export function lowerText(text: string, cpu: string, { simplified = true } = {}) {
  const module = readModule(text, { file: "test.ll" });
  const target = resolveTarget({ cpu });
  for (const fn of module.functions.filter((each) => each.blocks.length > 0)) {
    lower(fn, target);
    verifyFunction(fn);
    if (simplified) simplify(fn, target);
    verifyFunction(fn);
    checkLoweredForm(fn, target);
  }
  return module;
}

/** The names of the operations that a body adds to those of a kernel that only copies its operands. */
export function operationsOf(test: Omit<Case, "cpus">, cpu = "gfx900") {
  const fn = lowerText(kernelText(test, isTeraScale(cpu)), cpu).functions.find((each) => each.isKernel)!;
  const depends = new Set();
  const names: string[] = [];
  for (const value of fn.blocks.flatMap((block) => [...block.phis, ...block.body])) {
    const computed = value.args.some((arg) => depends.has(arg));
    if (computed || value.op === Op.Load) depends.add(value);
    if (computed && value.op !== Op.Store && value.op !== Op.Tuple && value.op !== Op.Word)
      names.push(opName(value.op));
  }
  return names;
}

function isTeraScale(cpu: string) {
  return resolveTarget({ cpu }).family === Family.TeraScale;
}

/**
 * Adds `step` to the bits of each approximate float that is normal and stays so; for a double, 2^29 times as much.
 * Division on GCN relies on the exact inverse of a significand of nearly all ones, so those are left alone there.
 */
function perturb(module, step: number) {
  const fn = module.functions.find((each) => each.isKernel);
  for (const block of fn.blocks) {
    block.body = block.body.flatMap((value) => {
      if (value.op !== Op.Rcp && value.op !== Op.Rsq && value.op !== Op.SqrtApprox) return [value];
      const exact = fn.newValue(value.op, value.type, value.args);
      const integer = fn.types.int(value.type.bits);
      const moved = fn.newValue(Op.Add, integer, [exact, fn.constant(integer, integer === I32 ? step : step << 29)]);
      const tests = [exact, moved].map((each) => fn.newValue(Op.IsFpClass, fn.types.int(1), [each]));
      for (const each of tests) Object.assign(each, { imm: 0x108, data: value.type });
      const normal = fn.newValue(Op.And, tests[0].type, tests);
      const exempt = value.op === Op.Rcp && fn.types.widePointers;
      const digits = exempt ? (1n << BigInt(integer === I32 ? 23 : 52)) - 4n : 0n;
      const fraction = fn.newValue(Op.And, integer, [value.args[0], fn.bigConstant(integer, digits)]);
      const notAllOnes = fn.newValue(Op.ICmp, normal.type, [fraction, fn.bigConstant(integer, exempt ? digits : 1n)]);
      Object.assign(notAllOnes, { imm: IntPredicate.Ne, data: integer });
      const moves = fn.newValue(Op.And, normal.type, [normal, notAllOnes]);
      Object.assign(value, { op: Op.Select, args: [moves, moved, exact] });
      return [exact, moved, ...tests, normal, fraction, notAllOnes, moves, value].map((each) =>
        Object.assign(each, { block }),
      );
    });
  }
}

function run(module, launches, options) {
  const [result] = interpret(module, launches, options);
  if (!result.ok) assert.fail(result.error);
  return Buffer.from(result.args[0]!);
}

function littleEndian(bytes: Buffer) {
  return BigInt(`0x${Buffer.from(bytes).reverse().toString("hex")}`);
}

function agree(got: bigint, want: bigint, element: string, ulp: number) {
  if (!(element in FLOATS) || got === want) return got === want;
  const [bits, fraction] = FLOATS[element];
  const infinity = (1n << BigInt(bits - 1)) - (1n << BigInt(fraction));
  const [x, y] = [got, want].map((each) => BigInt.asUintN(bits - 1, each));
  if (x > infinity || y > infinity) return x > infinity && y > infinity;
  return got - x === want - y && Math.abs(Number(x - y)) <= ulp;
}

let turn = 0;

export function check(test: Case) {
  const { operands, result, where = () => true, count = 16, ulp = 0 } = test;
  const cpus = EFFORT > 1 ? test.cpus : [test.cpus[turn++ % test.cpus.length]];
  for (let round = 0; round < EFFORT; round++) {
    const random = new Random(round * 7919 + test.body.length);
    const rows = [...(test.rows ?? [])];
    while (rows.length < count + (test.rows?.length ?? 0)) {
      const row = operands.map((type) => edgeValue(random, type));
      if (row.length > 1 && operands[0] === operands[1] && random.chance(0.1)) row[1] = row[0];
      if (where(...row)) rows.push(row);
    }
    const input = Buffer.alloc(rows.length * 3 * SLOT);
    rows.forEach((row, i) =>
      row.forEach((value, j) =>
        Buffer.from(value.toString(16).padStart(SLOT * 2, "0"), "hex")
          .reverse()
          .copy(input, (i * 3 + j) * SLOT),
      ),
    );
    const args = [
      { buffer: "u8", base64: Buffer.alloc(rows.length * SLOT).toString("base64") },
      { buffer: "u8", base64: input.toString("base64") },
    ];
    const launches = readLaunches({ launches: [{ kernel: "k", global: [rows.length], local: [rows.length], args }] });
    const expected = new Map<string, Buffer>();
    for (const cpu of cpus) {
      const text = kernelText(test, isTeraScale(cpu));
      if (!expected.has(text)) expected.set(text, run(readModule(text, { file: "test.ll" }), launches, {}));
      for (const step of test.perturb ? [1, -1] : [0]) {
        const module = lowerText(text, cpu, { simplified: round % 2 === 0 });
        if (step !== 0) perturb(module, step);
        const actual = run(module, launches, { seed: round + 1, checkClaims: true, scramblePoison: true });
        const { length, element, bits } = shapeOf(result);
        rows.forEach((row, i) => {
          const [got, want] = [actual, expected.get(text)!].map((bytes) =>
            littleEndian(bytes.subarray(i * SLOT, (i + 1) * SLOT)),
          );
          for (let lane = 0; lane < length; lane++) {
            const [x, y] = [got, want].map((each) => BigInt.asUintN(bits, each >> BigInt(lane * bits)));
            if (agree(x, y, element, ulp)) continue;
            const listing = printFunction(module.functions.find((each) => each.isKernel)!)
              .split("\n")
              .slice(0, 40)
              .join("\n");
            const hex = (value: bigint) => `0x${value.toString(16)}`;
            assert.fail(
              `${cpu}, step ${step}: ${test.body}\non ${row.map(hex).join(", ")} gives ${hex(x)}, not ${hex(y)}\n${listing}`,
            );
          }
        });
      }
    }
  }
}
