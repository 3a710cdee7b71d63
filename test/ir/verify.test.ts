import assert from "node:assert/strict";
import { test } from "node:test";
import type { Func } from "../../src/ir/module.ts";
import { Op } from "../../src/ir/ops.ts";
import { printFunction } from "../../src/ir/print.ts";
import { F32, I16, I64 } from "../../src/ir/types.ts";
import { verifyFunction } from "../../src/ir/verify.ts";
import { readModule } from "../../src/llvm/read.ts";

const DIAMOND = `define i32 @f(i32 %a, i1 %c) {
  entry: %x = add i32 %a, 1  %y = mul i32 %x, %x  br i1 %c, label %side, label %join
  side: %z = xor i32 %y, 3  br label %join
  join: %r = phi i32 [ %y, %entry ], [ %z, %side ]  ret i32 %r }`;

const diamond = () => readModule(DIAMOND, { file: "test.ll" }).functions[0];
const first = (fn: Func, block: number) => fn.blocks[block].body[0];

const BREAKAGES: [string, (fn: Func) => unknown, RegExp][] = [
  ["a one-sided edge", (fn) => fn.blocks[0].succs.pop(), /successors|one end only/],
  ["a double edge", (fn) => (fn.blocks[0].succs[1] = fn.blocks[1]), /two edges/],
  ["a short phi", (fn) => fn.blocks[2].phis[0].args.pop(), /2 predecessors/],
  ["a phi out of order", (fn) => fn.blocks[2].phis[0].args.reverse(), /operand 0 .* does not dominate/],
  ["a use from a side block", (fn) => (first(fn, 2).args[0] = first(fn, 1)), /does not dominate/],
  ["a use before its definition", (fn) => (first(fn, 0).args[0] = fn.blocks[0].body[1]), /does not dominate/],
  ["a use of a removed value", (fn) => fn.blocks[0].body.shift(), /in no block/],
  ["a pending replacement", (fn) => (first(fn, 0).replacement = fn.i32(0)), /has been replaced/],
  ["another function's value", (fn) => (first(fn, 1).args[1] = diamond().arguments[0]), /not this value's own/],
  ["a missing terminator", (fn) => fn.blocks[1].body.pop(), /terminator/],
  ["a missing operand", (fn) => first(fn, 0).args.pop(), /1 operands, not 2/],
  ["mixed types", (fn) => (first(fn, 0).args[1] = fn.constant(I64, 1)), /types do not agree/],
  ["a float operation on integers", (fn) => (first(fn, 0).op = Op.FAdd), /types do not agree/],
];

for (const [name, damage, message] of BREAKAGES) {
  test(`the verifier finds ${name}, in either form`, () => {
    for (const lowered of [false, true]) {
      const fn = diamond();
      fn.lowered = lowered;
      verifyFunction(fn);
      damage(fn);
      assert.throws(() => verifyFunction(fn), message);
    }
  });
}

test("only in lowered code does one word stand for another", () => {
  const fn = diamond();
  Object.assign(first(fn, 1), { op: Op.FAdd, type: F32 });
  assert.throws(() => verifyFunction(fn), /types do not agree/);
  fn.lowered = true;
  verifyFunction(fn);
  assert.match(printFunction(fn, { renumber: true }), /%v4 = fadd float %v3, 3\n/);
  first(fn, 1).type = I16;
  assert.throws(() => verifyFunction(fn), /does not fit registers/);
});
