import assert from "node:assert/strict";
import { test } from "node:test";
import { Linkage } from "../../src/ir/module.ts";
import { linkModules } from "../../src/llvm/link.ts";
import { needs, tool } from "../object/llvm.ts";
import { runKernel } from "./harness.ts";

const files = (...texts: (string | Uint8Array)[]) => texts.map((content, i) => ({ file: `${i}.ll`, content }));
const constant = (name: string, value: number, linkage = "") =>
  `define ${linkage} i32 @${name}() { ret i32 ${value} }\n`;
const KERNEL = `declare i32 @f()
  define amdgpu_kernel void @k(ptr addrspace(1) %p) { %x = call i32 @f()  store i32 %x, ptr addrspace(1) %p  ret void }\n`;

test("the strongest definition wins, in any order", () => {
  const [once, weak, strong] = [constant("f", 1, "linkonce"), constant("f", 2, "weak"), constant("f", 3)];
  assert.deepEqual(runKernel(linkModules(files(once, KERNEL, weak)), [0]), [2]);
  assert.deepEqual(runKernel(linkModules(files(weak, strong, KERNEL, once)), [0]), [3]);
  assert.throws(() => linkModules(files(strong, strong)), /1.ll:1:1: error: @f: it is already defined in 0.ll/);
});

test("internal symbols of one name stay apart", () => {
  const second = `${constant("g", 20, "internal")}define i32 @f() { %x = call i32 @g()  ret i32 %x }`;
  const module = linkModules(files(KERNEL + constant("g", 10, "internal"), second, constant("g", 30)));
  assert.deepEqual(runKernel(module, [0]), [20]);
  assert.deepEqual(module.functions.map((fn) => fn.name).sort(), ["f", "g", "g.1", "g.2", "k"]);
});

test("a variable must be in one address space", () => {
  const user = "@g = external addrspace(1) global i32\n@p = global ptr addrspace(1) @g";
  assert.throws(() => linkModules(files(user, "@g = addrspace(4) constant i32 1")), /another address space/);
});

test("lists of constructors are joined", () => {
  const unit = (name: string) => `define void @${name}() { ret void }
    @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @${name}, ptr null }]`;
  const [list, ...rest] = linkModules(files(unit("a"), unit("b"))).globals;
  assert.deepEqual(rest, []);
  assert.deepEqual(
    list.addresses.map(({ offset, symbol }) => [offset, symbol.name]),
    [
      [8, "a"],
      [32, "b"],
    ],
  );
  assert.deepEqual([list.size, list.bytes![24]], [48, 7]);
});

const LIBRARY = `@numbers = addrspace(4) constant [2 x i32] [i32 5, i32 6]
  @second = alias i32, getelementptr (i32, ptr addrspace(4) @numbers, i32 1)
  @f = alias i32 (), ptr @sum
  declare i32 @hook()
  define i32 @sum() "target-cpu"="tahiti" {
    %a = load i32, ptr addrspace(4) @second  %b = call i32 @hook()  %c = add i32 %a, %b  ret i32 %c }
  define i32 @unused() { %x = call i32 @llvm.get.rounding()  ret i32 %x }`;

function checkLibrary(library: string | Uint8Array) {
  const libraries = files(library, constant("hook", 100) + constant("f", 0));
  const module = linkModules(files(KERNEL), { libraries });
  assert.deepEqual(runKernel(module, [0]), [106]);
  const described = module.functions.map((fn) => [fn.name, fn.linkage, fn.attributes.size]);
  assert.deepEqual(described, [
    ["k", Linkage.External, 0],
    ["sum", Linkage.Internal, 0],
    ["hook", Linkage.Internal, 0],
  ]);
  assert.deepEqual(runKernel(linkModules(files(KERNEL + constant("hook", 200)), { libraries }), [0]), [206]);
}

test("a library gives what is used, and the rest is never read", () => checkLibrary(LIBRARY));
test("so does one in bitcode", needs("llvm-as-22"), () => checkLibrary(tool("llvm-as-22", ["-"], LIBRARY)));
