/** Kinds of malformed input that a reader could let through to a part that cannot cope with them. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { assemble, compile, disassemble, run } from "../../src/api/index.ts";
import { packMetadata } from "../../src/object/message-pack.ts";
import { findSection, SectionType } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { writeElf } from "../../src/object/write-elf.ts";

const refusal = (message: RegExp) => ({ name: "SkerryError", message });
const inKernel =
  (body: string, cpu = "gfx900") =>
  () =>
    compile(`define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {\n${body}\nret void\n}`, { cpu });
const reverse = readFileSync("examples/reverse.s", "utf8");
const launches = readFileSync("examples/reverse.launch.json", "utf8");
const assembled = (source: string, cpu = "gfx900") => assemble(source, { cpu }).bytes;

test("an intrinsic is called with its own types, or refused", () => {
  for (const call of [
    "%v = call i32 @llvm.amdgcn.mbcnt.lo(i32 %n)",
    "%v = call <2 x i32> @llvm.amdgcn.workitem.id.x()",
    "%v = call { half, i1 } @llvm.amdgcn.div.scale(half 1.0, half 1.0, i1 true)",
    "%v = call i64 @llvm.amdgcn.readlane(i32 %n, i32 0)",
    "%v = call ptr addrspace(5) @llvm.amdgcn.dispatch.ptr()",
    "%v = call ptr @llvm.stacksave()",
    "call void @llvm.amdgcn.kill()",
    "%v = call i32 @llvm.skerry.aperture(i32 3)",
  ]) {
    assert.throws(inKernel(call), refusal(/:2:1: error: @llvm\..* is not supported with the type/), call);
  }
});

test("a call that the chip has no instruction for is refused", () => {
  for (const [cpu, type, call] of [
    ["gfx900", "i1", "inverse.ballot(i32 %n)"],
    ["gfx900", "i32", "mov.dpp(i32 %n, i32 512, i32 15, i32 15, i1 false)"],
    ["gfx1030", "float", "fmad.ftz(float 1.0, float 2.0, float bitcast (i32 ptrtoint (ptr @k to i32) to float))"],
    ["gfx1100", "i32", "s.sendmsg.rtn(i32 256)"],
    ["gfx1100", "float", "interp.p2(float 1.0, float 1.0, i32 0, i32 0, i32 %n)"],
  ]) {
    const body = `%v = call ${type} @llvm.amdgcn.${call}\nstore ${type} %v, ptr addrspace(1) %p`;
    assert.throws(inKernel(body, cpu), refusal(/:2:1: error: /), call);
  }
});

test("only a pointer can have a pointee", () => {
  for (const attribute of ["byval", "byref", "sret"]) {
    const message = refusal(/error: byval, byref or sret needs a pointer, not i32/);
    const definition = `define amdgpu_kernel void @k(i32 ${attribute}(i64) %n) { ret void }`;
    assert.throws(() => compile(definition, { cpu: "gfx900" }), message);
    assert.throws(inKernel(`call void null(i32 ${attribute}(i64) %n)`), message);
  }
});

test("what a call copies to the stack must be private", () => {
  const message = refusal(/error: a byval argument must be in address space 5, not 1/);
  const definition = "define void @f(ptr addrspace(1) byval(i64) %p) { ret void }";
  assert.throws(() => compile(definition, { cpu: "gfx900" }), message);
  assert.throws(inKernel("call void null(ptr addrspace(1) byval(i64) %p)"), message);
});

test("an argument with no bytes is passed as nothing", () => {
  const source = "declare void @f([0 x i8], i32)\ndefine void @g() { call void @f([0 x i8] poison, i32 1) ret void }";
  assert.match(compile(source, { cpu: "gfx900", emit: "asm", verify: true }).text!, /v_mov_b32\S* v0, 1/);
});

test("an array is no vector of indices or of pointers", () => {
  assert.throws(inKernel("%q = getelementptr i8, ptr addrspace(1) %p, [1 x i8] [i8 1]"), refusal(/an index/));
  assert.throws(inKernel("%q = getelementptr i8, [1 x ptr] zeroinitializer, i32 %n"), refusal(/a pointer/));
});

test("only a pointer of 64 bits can be called", () => {
  const call = "%f = inttoptr i32 %n to ptr addrspace(5)\ncall addrspace(5) void %f()";
  assert.throws(inKernel(call), refusal(/:3:1: error: .*does not have 64 bits/));
});

test("a copy of more than 2 GiB is a loop like any other", () => {
  const copy = "call void @llvm.memcpy(ptr addrspace(1) align 4 %p, ptr addrspace(1) null, i32 2147483649, i1 false)";
  assert.ok(inKernel(copy)().report.functions[0].codeBytes < 1000);
});

test("code may lie far into its image", () => {
  const object = readElf(assembled(reverse.replace(".text", '.section .far,"ax"')));
  Object.assign(object.sections[0], { type: SectionType.Nobits, size: 20_000_000 });
  assert.equal(run(writeElf(object), launches).launches[0].ok, true);
});

test("a name with a zero byte cannot go in an object", () => {
  assert.throws(() => assembled('"a\\0b":'), refusal(/zero byte/));
});

test("an object's sizes and alignments are checked, and a symbol outside its section does no harm", () => {
  const changed = (symbol: object, section: object = {}) => {
    const object = readElf(assembled(reverse));
    Object.assign(
      object.symbols.find(({ name }) => name === "reverse")!,
      symbol,
    );
    Object.assign(object.sections[0], section);
    return writeElf(object);
  };
  assert.throws(() => disassemble(changed({ size: -1 })), refusal(/malformed ELF file: the symbol 'reverse'/));
  assert.throws(() => run(changed({}, { align: 6 }), launches), refusal(/an alignment of 6/));
  assert.match(disassemble(changed({ value: -(2 ** 32) })).text, /s_endpgm/);
  assert.equal(run(changed({}, { align: 2 ** 22 }), launches).launches[0].ok, true);
});

test("metadata that makes no sense fails the launch, and a broken note is listed as data", () => {
  const faultWith = (fields: string) => {
    const metadata = `.amdgpu_metadata\namdhsa.kernels: [{ .symbol: reverse.kd, ${fields} }]\n.end_amdgpu_metadata`;
    const [result] = run(assembled(reverse + metadata), launches).launches;
    return result.ok ? "" : result.error;
  };
  assert.match(faultWith(".args: [{ .size: 8, .offset: -8 }]"), /at the offset -8/);
  assert.match(faultWith(".args: [{ .offset: 0 }]"), /args\[0\]: takes 8 bytes/);
  assert.match(faultWith(".max_flat_workgroup_size: 0"), /not a positive integer/);
  assert.match(disassemble(assembled('.section .note,"a",@note\n.long 7, 99, 32')).text, /0x00000063/);
});

test("metadata is packed as the MessagePack package packs it", () => {
  const edges = [5, 7, 8, 15, 16, 31, 32, 52].flatMap((bits) => [
    2 ** bits - 1,
    2 ** bits,
    -(2 ** bits),
    -(2 ** bits) - 1,
  ]);
  const lengths = [0, 15, 16, 31, 32, 255, 256, 65535, 65536];
  const metadata = {
    z: [...edges, 0, 0.5, 1e30, true, false, null],
    strings: [...lengths.map((length) => "x".repeat(length)), "é".repeat(15), "é".repeat(16)],
    lists: lengths.map((length) => new Array(length).fill(1)),
    map: Object.fromEntries(edges.map((edge) => [`k${edge}`, edge])),
  };
  assert.deepEqual(packMetadata(metadata), encode(metadata, { sortKeys: true }));
});

test("what a chip lacks is listed as data, and a long run of one word as one line", () => {
  const code = (bytes: Uint8Array) => findSection(readElf(bytes), ".text")!.bytes;
  const fused = code(assembled("ALU @a\nCF_END\na: FMA * T0.X, T1.X, T2.Y, T3.Z", "cypress"));
  assert.deepEqual(code(assembled(disassemble(fused, { cpu: "redwood", raw: true }).text, "redwood")), fused);
  for (const cpu of ["gfx900", "cypress"]) {
    const object = assembled(".type f,@function\nf: .long 1, 2\n.zero 400000\n.long 3", cpu);
    const { text } = disassemble(object);
    assert.ok(text.length < 1000);
    assert.deepEqual(code(assembled(text, cpu)), code(object));
  }
});

test("a call gives the same bytes whatever came before it, a failed call included", () => {
  const source = readFileSync("examples/collatz.ll", "utf8");
  const cpus = ["tahiti", "gfx900", "gfx1100", "cypress"];
  const first = cpus.map((cpu) => compile(source, { cpu }).bytes);
  const kept = structuredClone(first);
  cpus.toReversed().forEach((cpu, i) => {
    for (const pass of ["inline", "lower", "select"]) {
      const onDump = (name: string) => assert.notEqual(name, pass);
      assert.throws(() => compile(source, { cpu, onDump }), { name: "InternalError", pass });
    }
    assert.throws(inKernel("call void @llvm.amdgcn.s.sleep(i32 %n)", cpu), { name: "SkerryError" });
    compile(source, { cpu, optLevel: 0, features: "+wavefrontsize64,-xnack" });
    assert.deepEqual(compile(source, { cpu }).bytes, kept.at(-1 - i), cpu);
  });
  assert.deepEqual(first, kept);
});
