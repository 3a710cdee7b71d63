import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assemble, compile, run } from "../../src/api/index.ts";
import { findSymbol } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { needs, scratchFolder, tool } from "../object/llvm.ts";

const cpu = "gfx900";
const folder = scratchFolder();
const llc = (ir: string) => tool("llc-22", ["-mtriple=amdgcn-amd-amdhsa", `-mcpu=${cpu}`, "-filetype=obj"], ir);
const ours = (ir: string | Uint8Array) => compile(ir, { cpu, verify: true }).bytes;

function lld(...objects: Uint8Array[]) {
  const paths = objects.map((_, index) => join(folder, `${index}.o`));
  paths.forEach((path, index) => writeFileSync(path, objects[index]));
  tool("ld.lld-22", ["-shared", "-Bsymbolic", ...paths, "-o", join(folder, "linked")]);
  return readFileSync(join(folder, "linked"));
}

const CALLEE = `define i32 @sum(i32 %first, ...) {
  %list = alloca ptr, addrspace(5)
  %copy = alloca ptr, addrspace(5)
  call void @llvm.va_start.p5(ptr addrspace(5) %list)
  call void @llvm.va_copy.p5(ptr addrspace(5) %copy, ptr addrspace(5) %list)
  READ
  call void @llvm.va_end.p5(ptr addrspace(5) %list)
  %a = zext i8 %byte to i32
  %b = fptosi double %real to i32
  %c = extractvalue [3 x i32] %three, 2
  %d = add i32 %first, %a
  %e = add i32 %b, %c
  %f = add i32 %d, %e
  %g = add i32 %f, %last
  ret i32 %g }`;
const BY_VA_ARG = CALLEE.replace(
  "READ",
  `%byte = va_arg ptr addrspace(5) %copy, i8
  %real = va_arg ptr addrspace(5) %copy, double
  %three = va_arg ptr addrspace(5) %copy, [3 x i32]
  %last = va_arg ptr addrspace(5) %copy, i32`,
);
/** As clang writes it. */
const BY_HAND = CALLEE.replace(
  "READ",
  `%at = load ptr, ptr addrspace(5) %copy
  ${[
    ["byte", "i8", 0],
    ["real", "double", 4],
    ["three", "[3 x i32]", 12],
    ["last", "i32", 24],
  ]
    .map(
      ([name, type, offset]) =>
        `%${name}.at = getelementptr i8, ptr %at, i32 ${offset}\n%${name} = load ${type}, ptr %${name}.at, align 4`,
    )
    .join("\n")}`,
);
const CALLER = `define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = alloca [3 x i32], addrspace(5)
  store [3 x i32] [i32 7, i32 8, i32 4000], ptr addrspace(5) %own
  %sum = call i32 (i32, ...) @sum(i32 %id, i8 20, double 300.0, ptr addrspace(5) byval([3 x i32]) %own, i32 50000)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %to
  ret void }\n`;

function sums(program: string | Uint8Array, options = {}) {
  const launch = { kernel: "k", global: [2], args: [{ buffer: "i32", length: 2 }] };
  const [result] = run(program, { launches: [launch] }, options).launches;
  assert.ok(result.ok, result.error);
  return [...new Int32Array(result.args[0]!.slice().buffer)];
}

test("a variadic function finds each kind of argument, compiled and interpreted", () => {
  for (const options of [{ cpu }, { cpu, optLevel: 0 }, { cpu, interpret: true }, { cpu: "hawaii" }]) {
    assert.deepEqual(sums(CALLER + BY_VA_ARG, { ...options, verify: true }), [54320, 54321], JSON.stringify(options));
  }
  assert.throws(
    () => ours("define void @f(ptr %p) { call void @llvm.va_start(ptr %p)\n ret void }"),
    /only for variadic/,
  );
});

test("variadic calls cross between our objects and llc's", needs("llc-22", "ld.lld-22", "llvm-as-22"), () => {
  const caller = `${CALLER}declare i32 @sum(i32, ...)`;
  assert.deepEqual(sums(lld(ours(caller), llc(BY_HAND))), [54320, 54321]);
  assert.deepEqual(sums(lld(llc(caller), ours(tool("llvm-as-22", [], BY_VA_ARG)))), [54320, 54321]);
});

/** Each function appends its digit to @log. */
function constructors(ctors: number[][], dtors: number[][], linkage = "global i32 0") {
  const list = (name: string, rows: number[][]) =>
    `@llvm.global_${name} = appending addrspace(1) global [${rows.length} x { i32, ptr, ptr }] [${rows.map(([priority, digit]) => `{ i32, ptr, ptr } { i32 ${priority}, ptr @f${digit}, ptr null }`).join(", ")}]`;
  const functions = [...ctors, ...dtors].map(
    ([, digit]) => `define internal void @f${digit}() {
      %old = load i32, ptr addrspace(1) @log
      %shifted = mul i32 %old, 10
      %new = add i32 %shifted, ${digit}
      store i32 %new, ptr addrspace(1) @log
      ret void }`,
  );
  const log = linkage === "external" ? "external addrspace(1) global i32" : `addrspace(1) ${linkage}`;
  return [`@log = ${log}`, list("ctors", ctors), list("dtors", dtors), ...functions].join("\n");
}

function logOf(program: Uint8Array) {
  const launches = ["init", "fini"].map((phase) => ({
    kernel: `amdgcn.device.${phase}`,
    global: [1],
    args: [],
    keepGlobals: phase === "fini",
    globals: { log: { buffer: "i32" } },
  }));
  const results = run(program, { launches }).launches;
  for (const result of results) assert.ok(result.ok, result.error);
  return new Int32Array(results[1].globals.get("log").slice().buffer)[0];
}

// prettier-ignore
const ORDERED = constructors([[65535, 3], [100, 2], [65535, 4], [9, 1]], [[5, 7], [65535, 6], [65535, 5]]);

test("constructors run in order of priority, and destructors in reverse", () => {
  assert.equal(logOf(ours(ORDERED)), 1234567);
  assert.equal(logOf(compile(ORDERED, { cpu, emit: "hsaco" }).bytes), 1234567);
  assert.equal(logOf(assemble(compile(ORDERED, { cpu, emit: "asm" }).text!).bytes), 1234567);
});

test("our constructors and llc's take their turns together", needs("llc-22", "ld.lld-22"), () => {
  assert.equal(logOf(llc(ORDERED)), 1234567);
  const other = llc(constructors([[50, 8]], [[6, 9]], "external"));
  assert.equal(logOf(lld(ours(ORDERED), other)), 182345697);
});

test("visible aliases get llc's symbols, in the object and from the listing", needs("llc-22"), () => {
  const ir = `@pair = internal addrspace(1) global [2 x i32] [i32 1, i32 2]
    @second = weak alias i32, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @pair, i32 1)
    @call = protected alias void (), ptr @hidden
    define internal void @hidden() { ret void }`;
  const describe = (bytes: Uint8Array) => {
    const object = readElf(bytes);
    return ["second", "call"].map((name) => {
      const { section, value, type, binding, visibility } = findSymbol(object, name)!;
      return [object.sections[section].name, value, type, binding, visibility];
    });
  };
  const theirs = describe(llc(ir));
  assert.deepEqual(describe(ours(ir)), theirs);
  assert.deepEqual(describe(assemble(compile(ir, { cpu, emit: "asm" }).text!).bytes), theirs);
  const linked = compile(
    [
      { file: "a", content: ir },
      { file: "b", content: "" },
    ],
    { cpu },
  );
  assert.deepEqual(describe(linked.bytes), theirs);
});
