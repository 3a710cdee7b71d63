/** llc's kernels under each ABI: first registers, hidden arguments, scratch, calls, LDS and the program's variables. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runObject } from "../../../src/emulate/run.ts";
import { readLaunches } from "../../../src/launch/read.ts";
import { needs, scratchFolder, tool } from "../../object/llvm.ts";
import { each, wordsOf } from "./harness.ts";

/** Each work-item stores `body`'s %r at its place in a grid of 48 x 2 items a group and two groups along y. */
function program(body, declarations = "") {
  return `${declarations}
  define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
    %array = alloca [64 x i32], addrspace(5)
    %x = call i32 @llvm.amdgcn.workitem.id.x()
    %y = call i32 @llvm.amdgcn.workitem.id.y()
    %group = call i32 @llvm.amdgcn.workgroup.id.y()
    %row = mul i32 %y, 48
    %item = add i32 %row, %x
    %start = mul i32 %group, 96
    %id = add i32 %start, %item
    ${body}
    %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
    store i32 %r, ptr addrspace(1) %at
    ret void
  }`;
}

function compile(text, triple, cpu, ...flags) {
  return tool("llc-22", [`-mtriple=${triple}`, `-mcpu=${cpu}`, "-filetype=obj", "-o", "-", ...flags], text);
}

function launch(bytes, more = {}) {
  const args = [
    { buffer: "u32", length: 192 },
    { value: "i32", data: 5 },
  ];
  return runObject(
    bytes,
    readLaunches({ launches: [{ kernel: "k", global: [48, 4], local: [48, 2], args, ...more }] }),
  )[0];
}

const HSA = "amdgcn-amd-amdhsa";

const THROUGH_SCRATCH_AND_LDS = program(
  `%private = getelementptr i32, ptr addrspace(5) %array, i32 %x
   store volatile i32 %id, ptr addrspace(5) %private
   %back = load volatile i32, ptr addrspace(5) %private
   %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %item
   store i32 %back, ptr addrspace(3) %mine
   fence syncscope("workgroup") release
   call void @llvm.amdgcn.s.barrier()
   fence syncscope("workgroup") acquire
   %mirror = sub i32 95, %item
   %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
   %value = load i32, ptr addrspace(3) %theirs
   %r = mul i32 %value, %n`,
  "@shared = internal addrspace(3) global [96 x i32] poison",
);

for (const [triple, cpu] of [
  ["amdgcn--", "verde"],
  ["amdgcn--", "tonga"],
  ["amdgcn-mesa-mesa3d", "tahiti"],
  [HSA, "kaveri"],
]) {
  test(`ids, arguments, scratch and LDS on ${triple} for ${cpu}`, needs("llc-22"), () => {
    const expected = each(192, (id) => 5 * (id - (id % 96) + 95 - (id % 96)));
    assert.deepEqual(wordsOf(launch(compile(THROUGH_SCRATCH_AND_LDS, triple, cpu))), expected);
  });
}

const RECURSIVE = program(
  `%depth = and i32 %id, 7
   %callee = load volatile ptr, ptr addrspace(1) @table
   %flat = addrspacecast ptr addrspace(5) %array to ptr
   call void %callee(ptr %flat, i32 %depth)
   %r = load i32, ptr addrspace(5) %array
   atomicrmw add ptr addrspace(1) @total, i32 %r monotonic`,
  `@table = addrspace(1) global ptr @triangle
   @total = protected addrspace(1) global i32 1000
   define internal void @triangle(ptr %out, i32 %n) noinline {
     %slot = alloca i32, addrspace(5)
     store i32 0, ptr addrspace(5) %slot
     %done = icmp eq i32 %n, 0
     br i1 %done, label %end, label %deeper
   deeper:
     %less = sub i32 %n, 1
     %flat = addrspacecast ptr addrspace(5) %slot to ptr
     call void @triangle(ptr %flat, i32 %less)
     br label %end
   end:
     %rest = load i32, ptr addrspace(5) %slot
     %sum = add i32 %rest, %n
     store i32 %sum, ptr %out
     ret void
   }`,
);

function assertTriangles(bytes) {
  const result = launch(bytes, { globals: { total: { buffer: "u32", length: 0 } } });
  assert.deepEqual(
    wordsOf(result),
    each(192, (id) => ((id % 8) * ((id % 8) + 1)) / 2),
  );
  assert.equal(Buffer.from(result.globals.get("total")).readUInt32LE(), 1000 + 24 * 84);
}

// From version 5 on, llc's callees for gfx8 look for the apertures through a null pointer.
for (const [cpu, version] of [
  ["fiji", 400],
  ["gfx900", 500],
  ["gfx900", 600],
]) {
  test(`recursion through a pointer on ${cpu}, code object version ${version / 100}`, needs("llc-22"), () => {
    const flag = `!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdhsa_code_object_version", i32 ${version}}`;
    assertTriangles(compile(`${RECURSIVE}\n${flag}`, HSA, cpu));
  });
}

test("a linked code object runs as its object does", needs("llc-22", "ld.lld-22"), () => {
  const path = join(scratchFolder(), "k");
  writeFileSync(`${path}.o`, compile(RECURSIVE, HSA, "gfx906", "-mattr=+enable-flat-scratch"));
  tool("ld.lld-22", ["-shared", `${path}.o`, "-o", `${path}.hsaco`]);
  assertTriangles(readFileSync(`${path}.hsaco`));
});

test("dynamic LDS follows the kernel's own, and must be asked for", needs("llc-22"), () => {
  const text = THROUGH_SCRATCH_AND_LDS.replace(
    "internal addrspace(3) global [96 x i32] poison",
    "external addrspace(3) global [0 x i32]",
  );
  const bytes = compile(text, HSA, "gfx900");
  assert.equal(wordsOf(launch(bytes, { dynamicLocal: 384 }))[0], 5 * 95);
  assert.match(launch(bytes, { dynamicLocal: 380 }).error, /at 0x17c is outside the 380 bytes of LDS/);
  const small = compile(text, "amdgcn-mesa-mesa3d", "tahiti");
  assert.match(launch(small, { dynamicLocal: 32772 }).error, /needs 32772 bytes of LDS, but the chip has 32768/);
});

test("a missing kernel or callee is named", needs("llc-22"), () => {
  const bytes = compile(program("%r = call i32 @elsewhere()", "declare i32 @elsewhere()"), HSA, "gfx900");
  assert.match(launch(bytes).error, /the function 'elsewhere' is undefined, in: s_swappc_b64/);
  assert.match(launch(bytes, { kernel: "kk" }).error, /no kernel 'kk'/);
});
