/** Cases of instruction selection that random programs do not reach. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile } from "../../../src/api/index.ts";
import { needs, scratchFolder, tool } from "../../object/llvm.ts";
import { agreesWithInterpreter, INPUT, ITEMS, kernel, listing, outputOf, repeat } from "./harness.ts";

test("a uniform, negative distance from a pointer that looks like an index stays out of the buffer descriptor", () => {
  const unpacked = `%address = ptrtoint G %ip to i64
  %handle = lshr i64 %address, 2
  %biased = add i64 %handle, 8
  %hidden = call i64 @llvm.umax.i64(i64 %biased, i64 1)
  %whole = shl i64 %hidden, 2
  %p = inttoptr i64 %whole to G
  %back = sub i32 0, %u
  %distance = sext i32 %back to i64`;
  for (const address of [
    "%q = getelementptr i32, G %p, i32 %back",
    "%q = getelementptr i32, G %p, i32 -5",
    "%bytes = shl i64 %distance, 2\n%sum = add i64 %bytes, %whole\n%q = inttoptr i64 %sum to G",
  ]) {
    const source = kernel(`${unpacked}\n${address}\n%v = load i32, G %q\nstore i32 %v, G %op\nret void`);
    for (const cpu of ["tahiti", "hawaii"]) {
      const { bytes } = compile(source, { cpu, triple: "amdgcn-mesa-mesa3d", verify: true });
      assert.deepEqual(outputOf(bytes, { cpu }), INPUT.slice(3, ITEMS + 3), `${cpu}: ${address}`);
    }
  }
});

// In memory these members are not a word each, and the second copy is less aligned than its type.
const RESULT = "{ i8, i16, i64, half, i1, <3 x i8>, <3 x i32>, [30 x i8] }";
const PARAMETERS = "P byval(i32) align 4 %first, P byval(<4 x i32>) align 4 %second";
const CALLEE = `define hidden ${RESULT} @callee(${PARAMETERS}) {
  %word = load i32, P %second
  %short = trunc i32 %word to i16
  %byte = trunc i32 %word to i8
  %r0 = insertvalue ${RESULT} zeroinitializer, i16 %short, 1
  %r1 = insertvalue ${RESULT} %r0, i1 true, 4
  %r2 = insertvalue ${RESULT} %r1, <3 x i32> <i32 1, i32 2, i32 300>, 6
  %r3 = insertvalue ${RESULT} %r2, i8 %byte, 7, 29
  ret ${RESULT} %r3
}`;
const CALLER = `%first = alloca i32, addrspace(5)
  %second = alloca <4 x i32>, align 4, addrspace(5)
  store i32 0, P %first
  store <4 x i32> zeroinitializer, P %second, align 4
  store i32 %x, P %second
  %r = call ${RESULT} @callee(${PARAMETERS})
  %short = extractvalue ${RESULT} %r, 1
  %flag = extractvalue ${RESULT} %r, 4
  %vector = extractvalue ${RESULT} %r, 6
  %byte = extractvalue ${RESULT} %r, 7, 29
  %v0 = zext i16 %short to i32
  %v1 = zext i1 %flag to i32
  %v2 = zext i8 %byte to i32
  %s0 = extractelement <3 x i32> %vector, i32 2
  ${repeat(3, (i) => `%s${i + 1} = add i32 %s${i}, %v${i}`)}
  store i32 %s3, G %op
  ret void`;

test("a result too large for registers comes back from a call through a pointer", () => {
  const call = CALLER.replace("%r = call", "%f = load volatile ptr, P %slot\n%r = call").replace("@callee", "%f");
  const body = `%slot = alloca ptr, addrspace(5)\nstore volatile ptr @callee, P %slot\n${call}`;
  agreesWithInterpreter(kernel(body, { rest: CALLEE }), { chips: ["tahiti", "gfx900", "gfx1201"] });
});

test("large results and byval copies lie where llc has them", needs("llc-22", "ld.lld-22"), () => {
  const triple = "amdgcn-amd-amdhsa";
  const caller = kernel(CALLER, {
    rest: `declare hidden ${RESULT} @callee(${PARAMETERS})`,
    attributes: '"amdgpu-flat-work-group-size"="1,256"',
  });
  const whole = kernel(CALLER, { rest: CALLEE });
  const callee = whole.slice(0, whole.indexOf("define amdgpu_kernel"));
  const expected = INPUT.slice(0, ITEMS).map((x) => 301 + (x & 0xffff) + (x & 0xff));
  const ours = (source, cpu) => compile(source, { cpu, triple, verify: true }).bytes;
  const theirs = (source, cpu) => tool("llc-22", [`-mtriple=${triple}`, `-mcpu=${cpu}`, "-filetype=obj"], source);
  const folder = scratchFolder();
  for (const [cpu, first, second] of [
    ["fiji", ours, theirs],
    ["gfx1100", theirs, ours],
  ] as const) {
    writeFileSync(join(folder, "a.o"), first(caller, cpu));
    writeFileSync(join(folder, "b.o"), second(callee, cpu));
    tool("ld.lld-22", ["-shared", join(folder, "a.o"), join(folder, "b.o"), "-o", join(folder, "k.so")]);
    // llc's kernel declares too few registers for a function that it cannot see.
    const options = { cpu, lenient: first === theirs };
    assert.deepEqual(outputOf(readFileSync(join(folder, "k.so")), options), expected, cpu);
  }
});

test("a musttail call with its result on the stack is refused", () => {
  const source = `declare <40 x i32> @g()
define <40 x i32> @f() {
  %r = musttail call <40 x i32> @g()
  ret <40 x i32> %r
}`;
  assert.throws(() => compile(source, { cpu: "fiji" }), /a musttail call with its result on the stack/);
});

test("on gfx12 a store of system scope waits for the stores before it", () => {
  for (const store of [
    "store volatile i32 2, G %ip",
    "call void @llvm.amdgcn.raw.buffer.store.i32(i32 2, <4 x i32> zeroinitializer, i32 0, i32 0, i32 24)",
  ]) {
    const text = listing(kernel(`store i32 1, G %op\n${store}\nret void`), "gfx1201");
    assert.match(text, /global_store_b32[^]*s_wait_storecnt 0[^]*_store_b32.*scope:SCOPE_SYS/, store);
  }
});

test("M0 bounds local memory again after inline assembly, however the clobber is spelt", () => {
  for (const name of ["m0", "M0"]) {
    const body = `%p = getelementptr i32, L @shared, i32 %t
  store volatile i32 %x, L %p
  call void asm sideeffect "s_mov_b32 m0, 0", "~{${name}}"()
  %v = load volatile i32, L %p
  store i32 %v, G %op
  ret void`;
    const source = kernel(body, { rest: `@shared = addrspace(3) global [${ITEMS} x i32] undef` });
    assert.deepEqual(outputOf(source, { cpu: "fiji", verify: true }), INPUT.slice(0, ITEMS), name);
  }
});

test("a DPP control that the chip lacks is refused", () => {
  const moved = (control) =>
    kernel(`%v = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 ${control}, i32 15, i32 15, i1 false)
  store i32 %v, G %op
  ret void`);
  assert.throws(() => listing(moved(0x151), "gfx900"), /the DPP control 0x151 is not supported on gfx900/);
  assert.throws(() => listing(moved(0x130), "gfx1030"), /the DPP control 0x130 is not supported on gfx1030/);
  assert.match(listing(moved(0x151), "gfx1030"), /row_share:1/);
  assert.match(listing(moved(0x130), "gfx900"), /wave_shl:1/);
});

test("the negative exponent of a half fills a result of 32 bits", () => {
  const source = kernel(`%h = uitofp i32 %t to half
  %next = fadd half %h, 1.0
  %small = fmul half %next, 0xH1C00
  %e = call i32 @llvm.amdgcn.frexp.exp.i32.f16(half %small)
  store i32 %e, G %op
  ret void`);
  // The factor is 2 to the power -8.
  const expected = Array.from({ length: ITEMS }, (_, t) => (32 - Math.clz32(t + 1) - 8) >>> 0);
  for (const cpu of ["fiji", "gfx1100"]) assert.deepEqual(outputOf(source, { cpu, verify: true }), expected, cpu);
});

test("an atomic that PCIe lacks is a loop where it may reach the host", needs("llvm-as-22"), () => {
  const updates = [
    ["xor", "monotonic", "cmpswap"],
    ["umax", 'syncscope("one-as") monotonic', "cmpswap"],
    ["add", "monotonic", "add"],
    ["xchg", "monotonic", "swap"],
    ["and", 'syncscope("agent") monotonic', "and"],
    ["or", "monotonic, !amdgpu.no.remote.memory !{}", "or"],
    ["sub", "monotonic, !amdgpu.no.fine.grained.memory !{}", "sub"],
  ];
  const source = `define void @f(ptr addrspace(1) %p, i32 %v) {
    ${updates.map(([name, rest]) => `atomicrmw ${name} ptr addrspace(1) %p, i32 %v ${rest}`).join("\n")}
    ret void }`;
  for (const input of [source, tool("llvm-as-22", [], source)]) {
    const used = listing(input, "gfx900").match(/(?<=global_atomic_)\w+/g);
    assert.deepEqual(
      used,
      updates.map((update) => update[2]),
    );
  }
});
