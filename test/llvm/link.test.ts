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

/** The same test on text, and on its bitcode. */
function inBothForms(name: string, check: (form: (text: string) => string | Uint8Array) => void) {
  test(name, () => check((text) => text));
  test(`${name}, in bitcode`, needs("llvm-as-22"), () => check((text) => tool("llvm-as-22", ["-"], text)));
}

inBothForms("a common variable is as large and as aligned as any of its definitions", (form) => {
  const weak = form("@c = weak addrspace(1) global i32 5");
  const small = form("@c = common addrspace(1) global i32 0, align 16");
  const large = form("@c = common addrspace(1) global [8 x i32] zeroinitializer, align 4");
  for (const inputs of [files(weak, small, large), files(large, small, weak)]) {
    const linked = linkModules(inputs).globals.map(({ size, align, bytes }) => [size, align, bytes]);
    assert.deepEqual(linked, [[32, 16, null]]);
  }
  assert.equal(linkModules(files(large, "@c = addrspace(1) global i32 1")).globals[0].size, 4);
});

inBothForms("a weak alias gives way, within its own module too", (form) => {
  const unit = form(`${constant("fallback", 1, "internal")}@hook = weak alias i32 (), ptr @fallback
    @table = addrspace(1) global ptr @hook
    define i32 @f() { %x = call i32 @hook()  %p = load ptr, ptr addrspace(1) @table  %y = call i32 %p()
      %z = add i32 %x, %y  ret i32 %z }`);
  const hook = constant("hook", 20);
  assert.deepEqual(runKernel(linkModules(files(KERNEL, unit)), [0]), [2]);
  assert.deepEqual(runKernel(linkModules(files(KERNEL, unit, hook)), [0]), [40]);
  assert.deepEqual(runKernel(linkModules(files(KERNEL), { libraries: files(unit) }), [0]), [2]);
  assert.deepEqual(runKernel(linkModules(files(KERNEL + hook), { libraries: files(unit) }), [0]), [40]);
});

test("an alias follows what overrides its target, and no two symbols share a name", () => {
  const aliased = `${constant("g", 1, "weak")}@f = alias i32 (), ptr @g`;
  const module = linkModules(files(KERNEL, aliased, constant("g", 2) + constant("f", 3, "internal")));
  assert.deepEqual(runKernel(module, [0]), [2]);
  assert.deepEqual(module.functions.map((fn) => fn.name).sort(), ["f.1", "g", "k"]);
  const reverse = `${constant("f", 1, "weak")}@g = alias i32 (), ptr @f`;
  assert.throws(() => linkModules(files(aliased, reverse)), /aliases are nested/);
});

test("a variable that two modules construct is constructed once", () => {
  const unit = (name: string) => `define internal void @${name}() { ret void }
    @data = linkonce_odr global i32 0
    @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @${name}, ptr @data }]`;
  const list = linkModules(files(unit("a"), unit("b"))).globals.find(({ name }) => name === "llvm.global_ctors")!;
  assert.deepEqual(
    list.addresses.map(({ symbol }) => symbol.name),
    ["a", "data"],
  );
});

test("a variable that is only declared is constant if every module says so, and has the greatest alignment", () => {
  const unit = (name: string, kind: string, align: number) =>
    `@d = external addrspace(1) ${kind} i32, align ${align}\n@${name} = addrspace(1) global ptr addrspace(1) @d`;
  const { globals } = linkModules(files(unit("p", "constant", 4), unit("q", "global", 16)));
  const declared = globals.find(({ name }) => name === "d")!;
  assert.deepEqual([declared.constant, declared.align], [false, 16]);
});
