import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "../../../src/api/index.ts";
import { agreesWithInterpreter, INPUT, ITEMS, kernel, listing, outputOf } from "./harness.ts";

function callOf(call, rest) {
  return kernel(`%r = call ${call}\nstore i32 %r, G %op\nret void`, { rest });
}

/** Two functions that count `%n` down between them, so that neither can be inlined. */
function pingPong(marker, count) {
  const half = (name, other, step) => `define internal i32 @${name}(i32 ${count} %n, i32 %sum) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %m = sub i32 %n, 1
  %next = ${step}
  %r = ${marker} call i32 @${other}(i32 ${count} %m, i32 %next)
  ${marker === "musttail" ? "ret i32 %r" : "br label %end"}
end:
  %all = phi i32 [ %sum, %entry ]${marker === "musttail" ? "" : ", [ %r, %more ]"}
  ret i32 %all
}\n`;
  return half("ping", "pong", "add i32 %sum, 3") + half("pong", "ping", "add i32 %sum, 4");
}

test("tail recursion to a depth that differs between lanes needs no stack", () => {
  const rest = `define internal i32 @swap(i32 %n, i32 %a, i32 %b) {
entry:
  %slot = alloca i32, addrspace(5)
  store i32 %a, ptr addrspace(5) %slot
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %m = sub i32 %n, 1
  %old = load i32, ptr addrspace(5) %slot
  %c = add i32 %old, 1
  %r = tail call i32 @swap(i32 %m, i32 %b, i32 %c)
  br label %end
end:
  %all = phi i32 [ %a, %entry ], [ %r, %more ]
  ret i32 %all
}`;
  const source = kernel(
    "%n = and i32 %x, 16383\n%r = call i32 @swap(i32 %n, i32 0, i32 %x)\nstore i32 %r, G %op\nret void",
    { rest },
  );
  const expected = INPUT.slice(0, ITEMS).map((x) => ((x & 1 ? x : 0) + ((x & 16383) >> 1)) >>> 0);
  const { bytes, report } = compile(source, { cpu: "gfx900", verify: true });
  assert.deepEqual(outputOf(bytes, { cpu: "gfx900" }), expected);
  assert.equal(report.functions[0].dynamicStack, false);
});

test("tail calls that all lanes make are jumps, however many follow each other", () => {
  const expected = INPUT.slice(0, ITEMS).map((x) => (x + 7 * 1000) >>> 0);
  for (const marker of ["tail", "musttail"]) {
    const source = callOf("i32 @ping(i32 inreg %u, i32 %x)", pingPong(marker, "inreg"));
    for (const cpu of ["tahiti", "gfx900"]) {
      assert.deepEqual(outputOf(compile(source, { cpu, verify: true }).bytes, { cpu }, 2000), expected, cpu);
    }
  }
});

test("a tail call that only some lanes make stays a call, or is refused if it must be a jump", () => {
  const source = (marker) =>
    kernel("%n = and i32 %x, 7\n%r = call i32 @ping(i32 %n, i32 %x)\nstore i32 %r, G %op\nret void", {
      rest: pingPong(marker, ""),
    });
  agreesWithInterpreter(source("tail"));
  assert.throws(() => compile(source("musttail"), { cpu: "gfx900" }), /a musttail call that only some lanes may make/);
});

test("a jump restores what the function saved, and passes the implicit arguments on", () => {
  const rest = `@table = addrspace(1) global [2 x ptr] [ptr @leaf, ptr @outer]
define internal i32 @leaf(i32 %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %m = mul i32 %a, 3
  %r = xor i32 %m, %id
  ret i32 %r
}
define internal i32 @outer(i32 %a, ptr inreg %f) {
  %first = call i32 %f(i32 %a)
  %sum = add i32 %first, %a
  %r = tail call i32 %f(i32 %sum)
  ret i32 %r
}`;
  const body = `%leaf = load ptr, G @table
  %outer = load ptr, G getelementptr (i8, G @table, i32 8)
  %r = call i32 %outer(i32 %x, ptr inreg %leaf)
  %s = sub i32 %r, %x
  store i32 %s, G %op
  ret void`;
  const source = kernel(body, { rest });
  assert.match(listing(source, "gfx900"), /s_setpc_b64 s\[42:43\]/);
  for (const triple of ["amdgcn-amd-amdhsa", "amdgcn--"]) agreesWithInterpreter(source, { triple });
});

test("what is not in return position, or is no longer a tail call once inlined, stays a call", () => {
  const calls = (body) =>
    listing(
      `declare i32 @far(ptr addrspace(5))
declare i8 @narrow()
define internal i32 @near(ptr addrspace(5) %p) {
  %r = tail call i32 @far(ptr addrspace(5) %p)
  ret i32 %r
}
define ${body}\n}`,
      "gfx900",
    ).includes("s_swappc_b64");
  assert.ok(!calls("i32 @f(ptr addrspace(5) %p) {\n%r = tail call i32 @near(ptr addrspace(5) %p)\nret i32 %r"));
  assert.ok(calls("i32 @f() {\n%p = alloca i32, addrspace(5)\n%r = call i32 @near(ptr addrspace(5) %p)\nret i32 %r"));
  assert.ok(calls("i32 @f(ptr addrspace(5) %p) {\n%r = tail call i32 @far(ptr addrspace(5) %p)\nret i32 1"));
  assert.ok(calls("zeroext i8 @f() {\n%r = tail call i8 @narrow()\nret i8 %r"));
});

test("a musttail call with arguments on the stack is refused", () => {
  const source = `declare void @far(<40 x i32>)
define void @f(<40 x i32> %a) {
  musttail call void @far(<40 x i32> %a)
  ret void
}`;
  assert.throws(() => compile(source, { cpu: "fiji" }), /a musttail call with arguments on the stack/);
});
