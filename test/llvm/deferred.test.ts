import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "../../src/api/compile.ts";
import { readModule } from "../../src/llvm/read.ts";

const kernel = (name: string, body: string) =>
  `define amdgpu_kernel void @${name}(ptr addrspace(1) %out, ptr %f) {\n${body}\nret void\n}\n`;
const STORE_ID = "%t = call i32 @llvm.amdgcn.workitem.id.x()\nstore i32 %t, ptr addrspace(1) %out";

function unread(source: string) {
  const { functions } = readModule(source, { file: "test.ll", deferKernels: true });
  return functions.filter((fn) => fn.blocks[0]?.body.length === 0).map((fn) => fn.name);
}

/** With `verify`, everything is read at the start. */
function assertSameCode(source: string) {
  const [late, early] = [false, true].map((verify) => compile(source, { cpu: "gfx900", verify }).bytes);
  assert.deepEqual(late, early);
}

test("only a kernel that names nothing, and that nothing names, waits to be read", () => {
  const source =
    "@table = addrspace(1) global ptr @listed\n" +
    kernel("alone", STORE_ID) +
    kernel("listed", STORE_ID) +
    kernel("named", STORE_ID) +
    kernel("naming", "store ptr @named, ptr addrspace(1) %out") +
    "define void @callable() {\nret void\n}";
  assert.deepEqual(unread(source), ["alone"]);
  assertSameCode(source);
});

test("a variable that is named like an intrinsic is not taken for one", () => {
  const source =
    "@llvm.shared = internal addrspace(3) global i32 poison\n" +
    kernel("k", "store volatile i32 1, ptr addrspace(3) @llvm.shared");
  assert.deepEqual(unread(source), []);
  assertSameCode(source);
});

test("a kernel that is read late still packs variadic arguments, and makes room for its callees' local memory", () => {
  const caller = kernel("k", "call void (i32, ...) %f(i32 1, i64 2)");
  const callee =
    "@shared = internal addrspace(3) global [8 x i32] poison\n" +
    "define void @g() {\nstore volatile i32 1, ptr addrspace(3) @shared\nret void\n}";
  for (const source of [caller, caller + callee]) {
    assert.deepEqual(unread(source), ["k"]);
    assertSameCode(source);
  }
});

test("a fault in a body that is read late has its place", () => {
  const source = kernel("good", STORE_ID) + kernel("bad", "%x = add i32 %y, 1");
  assert.throws(() => compile(source, { cpu: "gfx900", file: "k.ll" }), /k\.ll:7:14: error: %y is not defined/);
});
