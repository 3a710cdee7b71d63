/** GCN's intrinsics that the shared passes expand or describe. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { Flag, Op } from "../../src/ir/ops.ts";
import { ResourceShape } from "../../src/ir/resource-forms.ts";
import { assertPreserved, instructions, kernel, prepare } from "./harness.ts";

/** Zeros, a denormal, ones, infinities and both kinds of NaN. */
const FLOATS = [0, 0x80000000, 1, 0x3f800000, 0xbf800000, 0x7f800000, 0xff800000, 0x7fc00000, 0x7f800001];

/** Stores what each call gives, in the work-item's own part of `out`. */
function calling(start: string, calls: string[], declarations = "") {
  const steps = calls.map(
    (call, i) => `%r${i} = call ${call}
  %p${i} = getelementptr [${calls.length} x i64], G %out, i32 %t, i32 ${i}
  store ${call.slice(0, call.indexOf(" @"))} %r${i}, G %p${i}, align 8`,
  );
  return kernel(`${start}\n${steps.join("\n")}\nret void`, declarations);
}

test("comparisons across the wave, with every predicate", () => {
  const numbers = (first: number, count: number) => Array.from({ length: count }, (_, i) => first + i);
  const calls = [
    ...numbers(32, 10).map((predicate) => `i64 @llvm.amdgcn.icmp.i64.i32(i32 %x, i32 1, i32 ${predicate})`),
    ...numbers(0, 16).map((predicate) => `i64 @llvm.amdgcn.fcmp.i64.f32(float %f, float 1.0, i32 ${predicate})`),
  ];
  for (const input of [FLOATS.slice(0, 4), FLOATS.slice(4, 8)])
    assertPreserved(calling("%f = bitcast i32 %x to float", calls), { input });
  const { fn } = prepare(calling("", ["i64 @llvm.amdgcn.icmp.i64.i32(i32 %x, i32 1, i32 42)"]));
  assert.deepEqual(instructions(fn, Op.Store), [], "a predicate that does not exist gives an undefined value");
});

test("classes and exponents in every format", () => {
  const start = `%float = bitcast i32 %x to float
  %half = fptrunc float %float to half
  %double = fpext float %float to double
  %mask = lshr i32 682, %t`;
  const calls = ["half", "float", "double"].flatMap((type) => [
    `i1 @llvm.amdgcn.class.${type}(${type} %${type}, i32 %mask)`,
    `i1 @llvm.amdgcn.class.${type}(${type} %${type}, i32 -684)`,
    `i32 @llvm.amdgcn.frexp.exp.i32.${type}(${type} %${type})`,
  ]);
  assertPreserved(calling(start, calls), { input: FLOATS, items: 8 });
});

test("the size of local memory, and the space that a generic pointer is in", () => {
  const start = `%mine = alloca i32, addrspace(5)
  store volatile i32 1, L @shared
  %global = addrspacecast G %ip to ptr`;
  const tests = (...pointers: string[]) =>
    pointers.flatMap((pointer) => ["shared", "private"].map((space) => `i1 @llvm.amdgcn.is.${space}(ptr ${pointer})`));
  const shared = "@shared = addrspace(3) global [5 x i32] undef";
  const casts = `${start}\n%local = addrspacecast L @shared to ptr\n%private = addrspacecast P %mine to ptr`;
  assertPreserved(
    calling(casts, ["i32 @llvm.amdgcn.groupstaticsize()", ...tests("%global", "%local", "%private")], shared),
  );
  assertPreserved(calling(start, tests("%global"), shared), { cpu: "tahiti" });
});

const DESCRIPTOR = "%d = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(G %in, i16 0, i32 64, i32 159660)";
const BUFFER = "@llvm.amdgcn.raw.ptr.buffer";
const PLACE = "ptr addrspace(8) %d, i32 8, i32 0, i32 0";
const IMAGE = "<8 x i32> zeroinitializer, i32 0, i32 0";

test("atomics of either width through a descriptor", () => {
  const calls = ["i32", "i64"].flatMap((type) => [
    `${type} ${BUFFER}.atomic.cmpswap.${type}(${type} -9, ${type} 5, ${PLACE})`,
    `${type} ${BUFFER}.atomic.add.${type}(${type} 14, ${PLACE})`,
  ]);
  assertPreserved(calling(DESCRIPTOR, calls), { input: [0, 0, 5, 0], items: 1 });
});

test("an access keeps the shape of its data, which lowering forgets", () => {
  const { BrainFloat } = ResourceShape;
  for (const [call, ...expected] of [
    [`{ <3 x half>, i32 } ${BUFFER}.load.format(${PLACE})`, 16, 3, false],
    [`<2 x bfloat> ${BUFFER}.atomic.fadd(<2 x bfloat> zeroinitializer, ${PLACE})`, 16 | BrainFloat, 4, false],
    [`i64 ${BUFFER}.load(ptr addrspace(8) %d, i32 8, i32 0, i32 -2147483648)`, 64, 8, true],
    [`i64 @llvm.amdgcn.image.atomic.cmpswap.1d(i64 1, i64 2, i32 %x, ${IMAGE})`, 64, 1, false],
    [
      `void @llvm.amdgcn.image.sample.1d.nortn(i32 1, float 0.0, <8 x i32> zeroinitializer, <4 x i32> zeroinitializer, i1 0, i32 0, i32 0)`,
      32,
      1,
      false,
    ],
  ] as const) {
    const use = call.startsWith("void") ? `call ${call}` : `%r = call ${call}\nstore ${call.split(" @")[0]} %r, G %out`;
    const { imm, imm2, flags } = instructions(prepare(kernel(`${DESCRIPTOR}\n${use}\nret void`)).fn, Op.Intrinsic).at(
      -1,
    )!;
    assert.deepEqual([imm, imm2, (flags & Flag.Volatile) !== 0], expected, call);
  }
});

test("an access with the wrong operands is refused with its types", () => {
  for (const call of [
    "ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(G %in, i16 0, i32 64)",
    "i32 @llvm.amdgcn.s.buffer.load(<2 x i32> zeroinitializer, i32 0, i32 0)",
    `i32 ${BUFFER}.load(${PLACE}, i32 0)`,
    `i4 ${BUFFER}.load(${PLACE})`,
    `{ i32, i64 } ${BUFFER}.load(${PLACE})`,
    `i32 ${BUFFER}.store(i32 1, ${PLACE})`,
    `i16 ${BUFFER}.atomic.add(i16 1, ${PLACE})`,
    `i64 ${BUFFER}.atomic.add(i32 1, ${PLACE})`,
    `i32 ${BUFFER}.atomic.cmpswap(i32 1, i64 2, ${PLACE})`,
  ]) {
    const [, result, name] = /^(.*) @([^(]*)/.exec(call)!;
    assert.throws(
      () => prepare(kernel(`${DESCRIPTOR}\n%r = call ${call}\nret void`)),
      ({ message }) =>
        /test\.ll:9:1: error/.test(message) && message.includes(`${name} is not supported with the type ${result} (`),
      call,
    );
  }
});
