import assert from "node:assert/strict";
import { test } from "node:test";
import { Op } from "../../src/ir/ops.ts";
import { assertPreserved, instructions, kernel, prepare } from "./harness.ts";

const HELPERS = `
@table = internal addrspace(4) constant [2 x i32] [i32 3, i32 4]
@unused = internal addrspace(1) global i32 0
define internal i32 @spoil(P byval([2 x i32]) %pair, i32 %n) noinline {
  %old = load i32, P %pair
  store i32 0, P %pair
  %odd = trunc i32 %n to i1
  br i1 %odd, label %a, label %b
a:
  ret i32 %old
b:
  %f = call i32 @factorial(i32 4)
  ret i32 %f
}
define internal i32 @factorial(i32 %n) {
  %z = icmp eq i32 %n, 0
  br i1 %z, label %one, label %more
one:
  %first = load i32, ptr addrspace(4) @table
  ret i32 %first
more:
  %m = sub i32 %n, 1
  %r = call i32 @factorial(i32 %m)
  %p = mul i32 %r, %n
  ret i32 %p
}`;

const CALLER = kernel(
  `%pair = alloca [2 x i32], addrspace(5)
  store i32 %x, P %pair
  %a = call i32 @spoil(P byval([2 x i32]) %pair, i32 %t)
  %b = call i32 @spoil(P byval([2 x i32]) %pair, i32 1)
  %r = add i32 %a, %b
  store i32 %r, G %op
  ret void`,
  HELPERS,
);

test("a callee gets its own copy of a byval argument, and only the recursive call stays", () => {
  const fn = assertPreserved(CALLER);
  assert.equal(instructions(fn, Op.Call).length, 1);
  assert.equal(fn.frameBytes, 0);
});

test("what is no longer used is dropped", () => {
  const { module } = prepare(CALLER);
  assert.deepEqual([...module.functions, ...module.globals].map((each) => each.name).sort(), [
    "factorial",
    "k",
    "table",
  ]);
});

function chain(depth: number, callsEach: number) {
  const functions = Array.from({ length: depth }, (_, i) => {
    const calls =
      i === 0 ? "%old = atomicrmw add G %p, i32 1 monotonic\n" : `call void @f${i - 1}(G %p)\n`.repeat(callsEach);
    return `define internal void @f${i}(G %p) {\n${calls}ret void\n}`;
  });
  return kernel(`call void @f${depth - 1}(G %op)\nret void`, functions.join("\n"));
}

test("a long chain of calls is inlined to the end", () => {
  assert.equal(instructions(prepare(chain(1000, 1)).fn, Op.AtomicRmw).length, 1);
});

test("exponential growth is refused before it starts, where there are no calls", () => {
  assert.throws(() => prepare(chain(60, 2), { cpu: "cypress" }), /inlining would add more than \d+ instructions to @k/);
});

test("where there are calls, a function that has grown too large to copy is called", () => {
  const { module } = prepare(chain(14, 2));
  assert.ok(module.functions.some((fn) => instructions(fn, Op.Call).length > 0));
});

test("a function that is passed to itself does not inline for ever", () => {
  const { fn } = prepare(
    kernel(
      "call void @apply(ptr @apply)\nret void",
      "define internal void @apply(ptr %f) {\ncall void %f(ptr %f)\nret void\n}",
    ),
  );
  assert.equal(instructions(fn, Op.Call).length, 1);
});
