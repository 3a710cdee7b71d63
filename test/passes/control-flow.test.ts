import assert from "node:assert/strict";
import { test } from "node:test";
import { findLoops } from "../../src/ir/loops.ts";
import type { Func } from "../../src/ir/module.ts";
import { Op } from "../../src/ir/ops.ts";
import { checkShape } from "../../src/passes/shape/check.ts";
import { StepKind, structurise } from "../../src/passes/structurise.ts";
import { assertPreserved, instructions, kernel, prepare, randomInts } from "./harness.ts";
import { randomGraph } from "./random-graphs.ts";

const GRAPHS = Number(process.env.SKERRY_FUZZ ?? 25);

/** Sends lanes through the steps with random branches. Each must meet just the blocks that its edges lead to. */
function structuriseChecked(fn: Func) {
  const steps = structurise(fn);
  const random = randomInts(fn.blocks.length);
  const skipTo = (from: number, opens: StepKind[], closes: StepKind, wanted = closes, direction = 1) => {
    for (let at = from + direction, depth = 0; ; at += direction) {
      if (depth === 0 && steps[at].kind === wanted) return at;
      depth += opens.includes(steps[at].kind) ? 1 : steps[at].kind === closes ? -1 : 0;
    }
  };
  const IFS = [StepKind.If, StepKind.IfGoal];
  for (let lane = 0; lane < 20; lane++) {
    let [next, goal, edgesTaken, blocksRun] = [fn.blocks[0], NaN, 1, 0];
    for (let at = 0; at < steps.length && blocksRun < 300; at++) {
      const { kind, block, to, isTested } = steps[at];
      if (kind === StepKind.Run) {
        assert.deepEqual([block.index, ++blocksRun], [next.index, edgesTaken]);
        next = block.succs[random(block.succs.length)];
      }
      if (kind === StepKind.Follow || kind === StepKind.Aim) assert.equal(to.index, next.index);
      const breaks = kind === StepKind.Break && to === next;
      if (breaks || [StepKind.Follow, StepKind.Aim, StepKind.Choose].includes(kind)) {
        edgesTaken++;
        goal = isTested ? next.index : NaN;
      }
      if (kind === StepKind.IfGoal || kind === StepKind.BreakIfBeyond) assert.equal(goal, next.index);
      if (IFS.includes(kind) && to !== next) at = skipTo(at, IFS, StepKind.EndIf, StepKind.Else);
      else if (kind === StepKind.Else) at = skipTo(at, IFS, StepKind.EndIf);
      else if (kind === StepKind.EndLoop) at = skipTo(at, [StepKind.EndLoop], StepKind.Loop, StepKind.Loop, -1);
      else if (breaks || (kind === StepKind.BreakIfBeyond && goal > to.index))
        at = skipTo(at, [StepKind.Loop], StepKind.EndLoop);
    }
    assert.ok(blocksRun === 300 || next === undefined, "the lane reaches the return");
  }
}

test("random graphs keep their meaning in the fixed shape", () => {
  for (let seed = 0; seed < GRAPHS; seed++) assertPreserved(randomGraph(seed), { items: 8, optimise: seed % 3 > 0 });
});

test("random graphs keep their meaning as nested regions", () => {
  for (let seed = 0; seed < GRAPHS; seed++) {
    assertPreserved(randomGraph(~seed), {
      cpu: "cypress",
      items: 8,
      optimise: seed % 3 > 0,
      afterwards: structuriseChecked,
    });
  }
});

const NESTED = kernel(`
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %bit = lshr i32 %x, %i
  %odd = trunc i32 %bit to i1
  br i1 %odd, label %a, label %b
a:
  store volatile i32 %i, G %op
  %found = icmp eq i32 %i, 5
  br i1 %found, label %end, label %latch
b:
  store volatile i32 %i, G %ip
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %end
end:
  ret void`);

test("code that is structured already gains no test and notes no goal", () => {
  const steps = structurise(assertPreserved(NESTED, { cpu: "cypress", afterwards: structuriseChecked }));
  assert.equal(steps.filter(({ kind }) => kind === StepKind.Break).length, 2);
  assert.ok(!steps.some(({ kind, isTested }) => isTested || kind === StepKind.IfGoal));
});

test("the shape's checker sees a loop that is out of order", () => {
  const { fn } = prepare(NESTED);
  const [first, ...rest] = fn.blocks;
  fn.setBlocks([first, rest[0], rest.at(-1)!, ...rest.slice(1, -1)]);
  assert.throws(() => checkShape(fn), /block \d+ of @k/);
});

test("an endless loop and a trap both lead to the one return", () => {
  const source = kernel(`
  switch i32 %t, label %end [i32 70, label %spin  i32 71, label %die]
spin:
  store volatile i32 1, G %op
  br label %spin
die:
  call void @llvm.trap()
  unreachable
end:
  store i32 %x, G %op
  ret void`);
  const fn = assertPreserved(source, { afterwards: structuriseChecked });
  assert.equal(instructions(fn, Op.Intrinsic).filter((value) => value.intrinsic.name === "trap").length, 1);
});

test("functions with wide results and no way out still have one return", () => {
  const { module } = prepare(`
define i64 @two(i32 %c, ptr addrspace(1) %p) {
  %z = icmp eq i32 %c, 0
  br i1 %z, label %a, label %b
a:
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
b:
  ret i64 -5
}
define { i32, double } @none() {
  br label %spin
spin:
  br label %spin
}
define <3 x i16> @never() {
  unreachable
}`);
  for (const fn of module.functions) assert.equal(instructions(fn, Op.Return).length, 1);
});

test("a switch finds every case, at both ends of the range and between cases", () => {
  const values = [0, 1, 2, 3, 7, 8, 100, 126, 127, -128, -127, -3, -2, -1];
  for (const fallback of ["br label %end", "unreachable"]) {
    const source = kernel(`
  %b = trunc i32 %x to i8
  switch i8 %b, label %other [${values.map((value, i) => `i8 ${value}, label %c${(i >> 1) % 5}`).join(" ")}]
${[0, 1, 2, 3, 4].map((i) => `c${i}:\n  store i32 ${i + 1}, G %op\n  br label %end`).join("\n")}
other:
  ${fallback}
end:
  ret void`);
    const input = fallback === "unreachable" ? values : Array.from({ length: 256 }, (_, i) => i);
    assertPreserved(source, { input, items: input.length });
  }
});

test("small nested conditions become selects, but a load stays under its condition", () => {
  const source = (inner: string) =>
    kernel(`
  %c = icmp slt i32 %x, 0
  br i1 %c, label %a, label %end
a:
  %d = trunc i32 %x to i1
  br i1 %d, label %b, label %join
b:
  %v = ${inner}
  br label %join
join:
  %w = phi i32 [%v, %b], [7, %a]
  br label %end
end:
  %r = phi i32 [%w, %join], [%t, %entry]
  store i32 %r, G %op
  ret void`);
  assert.equal(assertPreserved(source("xor i32 %x, 99"), { items: 16 }).blocks.length, 1);
  assert.equal(instructions(assertPreserved(source("load i32, G %in"), { items: 16 }), Op.Branch).length, 2);
});

test("the reciprocal of an unchanging divisor leaves the loop, and one of many arguments is loaded only where it is used", () => {
  const body = `
  %d = or i32 %x, 1
  br label %loop
loop:
  %i = phi i32 [-1, %entry], [%q, %loop]
  %quotient = udiv i32 %i, %d
  %q = lshr i32 %quotient, 1
  %more = icmp ne i32 %q, 0
  br i1 %more, label %loop, label %end
end:
  store <64 x i32> %many, G %out
  %r = add i32 %i, %late
  store i32 %r, G %op
  ret void`;
  const source = kernel(body, "", "G %out, G %in, i32 %late, <64 x i32> %many");
  const args = [5, new Array(64).fill(6)].map((data) => ({ value: "i32", data }));
  const fn = assertPreserved(source, { input: [3], items: 1, args });
  const loops = findLoops(fn);
  assert.deepEqual(
    instructions(fn, Op.Rcp).map((value) => loops[value.block!.index]),
    [null],
  );
  assert.ok(instructions(fn, Op.Load).some((load) => load.block === fn.blocks.at(-1)));
});

test("two cheap conditions with a target in common become one branch, whichever way they face", () => {
  for (const first of ["label %second, label %end", "label %end, label %second"]) {
    for (const second of ["label %work, label %end", "label %end, label %work"]) {
      const source = kernel(`
  %a = icmp slt i32 %x, 0
  br i1 %a, ${first}
second:
  %b = trunc i32 %x to i1
  br i1 %b, ${second}
work:
  store i32 1, G %op
  br label %end
end:
  ret void`);
      assert.equal(instructions(assertPreserved(source, { input: [0, 1, -1, -2] }), Op.Branch).length, 1);
    }
  }
});

test("a join of many edges keeps each edge's value as cases are skipped and turned into selects", () => {
  const numbers = Array.from({ length: 90 }, (_, i) => i);
  const work = (i: number) => (i % 3 === 0 ? "" : `%v${i} = mul i32 %x, ${i}`);
  for (const count of [40, 90]) {
    const cases = numbers.slice(0, count);
    const source = kernel(`
  switch i32 %t, label %end [ ${cases.map((i) => `i32 ${i}, label %c${i}`).join(" ")} ]
${cases.map((i) => `c${i}:\n${work(i)}\nbr label %end`).join("\n")}
end:
  %r = phi i32 [ -1, %entry ], ${cases.map((i) => `[ ${i % 3 === 0 ? i : `%v${i}`}, %c${i} ]`).join(", ")}
  store i32 %r, G %op
  ret void`);
    assertPreserved(source, { items: 96 });
  }
});

test("a load after a deep nest of loops sees the store in the innermost", () => {
  for (const depth of [3, 40]) {
    const levels = Array.from({ length: depth }, (_, i) => i);
    const source = kernel(`
  br label %h0
${levels
  .map(
    (i) => `h${i}:
  %first${i} = phi i1 [ true, %${i === 0 ? "entry" : `h${i - 1}`} ], [ false, %x${i + 1} ]
  br i1 %first${i}, label %${i + 1 < depth ? `h${i + 1}` : `x${depth}`}, label %x${i}
x${i + 1}:
  ${i + 1 < depth ? "" : "store i32 7, G %ip"}
  br label %h${i}`,
  )
  .join("\n")}
x0:
  %y = load i32, G %ip
  store i32 %y, G %op
  ret void`);
    const loads = instructions(assertPreserved(source), Op.Load).filter(({ access }) => access.space === 1);
    assert.ok(loads.some(({ access }) => !access.invariant));
  }
});
