import assert from "node:assert/strict";
import { test } from "node:test";
import { Op } from "../../src/ir/ops.ts";
import { assertPreserved, instructions, kernel, prepare } from "./harness.ts";

test("copies, overlapping moves and fills of every kind of length and alignment", () => {
  for (const [align, to, from] of [
    [1, 3, 10],
    [1, 10, 3],
    [4, 8, 20],
    [4, 20, 8],
  ]) {
    for (const length of [0, 7, 64, 303]) {
      for (const bytes of [String(length), "%n"]) {
        const source = kernel(`
  %n = zext i32 %x to i64
  %to = getelementptr i8, G %in, i32 ${to}
  %from = getelementptr i8, G %in, i32 ${from}
  %far = getelementptr i8, G %out, i32 ${400 + to}
  call void @llvm.memcpy.p1.p1.i64(G align ${align} %out, G align ${align} %from, i64 ${bytes}, i1 false)
  call void @llvm.memmove.p1.p1.i64(G align ${align} %to, G align ${align} %from, i64 ${bytes}, i1 false)
  call void @llvm.memset.p1.i64(G align ${align} %far, i8 -85, i64 ${bytes}, i1 false)
  ret void`);
        assertPreserved(source, { input: [length], items: 1, cpu: length % 2 === 0 ? "gfx900" : "tahiti" });
      }
    }
  }
});

const INTEGER_UPDATES = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat".split(
  " ",
);

test("every integer atomic, on each byte and half of a word, and in private memory", () => {
  for (const [type, size] of [
    ["i8", 1],
    ["i16", 2],
    ["i32", 4],
    ["i64", 8],
  ] as const) {
    const steps = INTEGER_UPDATES.map(
      (update, i) => `
  %p${i} = getelementptr ${type}, G %in, i32 ${i + 8}
  %q${i} = getelementptr ${type}, G %out, i32 ${2 * i}
  %s${i} = getelementptr ${type}, G %out, i32 ${2 * i + 1}
  %old${i} = atomicrmw ${update} G %p${i}, ${type} %v seq_cst, align ${size}
  %own${i} = atomicrmw ${update} P %mine, ${type} %old${i} seq_cst, align ${size}
  store ${type} %old${i}, G %q${i}
  store ${type} %own${i}, G %s${i}`,
    );
    const start = `%mine = alloca ${type}, addrspace(5)\n%v = load ${type}, G %in\nstore ${type} 0, P %mine`;
    assertPreserved(kernel(`${start}${steps.join("")}\nret void`), { items: 1 });
  }
});

test("a compare-exchange of one byte succeeds and fails by that byte alone", () => {
  const source = kernel(`
  %at = add i32 %t, 16
  %p = getelementptr i8, G %in, i32 %at
  %pair = cmpxchg G %p, i8 34, i8 -1 acq_rel monotonic
  %old = extractvalue { i8, i1 } %pair, 0
  %done = extractvalue { i8, i1 } %pair, 1
  %wide = zext i8 %old to i32
  %r = select i1 %done, i32 1000, i32 %wide
  store i32 %r, G %op
  ret void`);
  assertPreserved(source, { input: [0, 0, 0, 0, 0x22332211] });
});

test("float atomics use the hardware's where it has them", () => {
  const source = kernel(
    `store float 1.0, L @sum
  %a = atomicrmw fadd L @sum, float 2.5 monotonic
  %b = atomicrmw fmax L @sum, float 9.0 monotonic
  %c = atomicrmw fsub G %out, float %b monotonic
  %d = atomicrmw fadd G %in, <2 x half> <half 1.0, half 2.0> monotonic
  ret void`,
    "@sum = addrspace(3) global float undef",
  );
  const loops = (cpu: string) =>
    instructions(assertPreserved(source, { cpu, items: 1, input: [0] }), Op.CmpXchg).length;
  assert.deepEqual([loops("hawaii"), loops("fiji")], [3, 2]);
});

test("an atomic that no loop can give is refused by name", () => {
  const source = (rest: string) => kernel(`%a = atomicrmw add G %out, i64 1 monotonic${rest}\nret void`);
  assert.throws(
    () => prepare(source(""), { cpu: "cypress" }),
    /test.ll:\d+:\d+: error: cypress has no atomic .* 64 bits/,
  );
  assert.throws(() => prepare(source(", align 4")), /must be aligned/);
});

test("division and float conversions of wide integers", () => {
  for (const type of ["i65", "i128"]) {
    const steps = [
      ...["udiv", "urem", "sdiv", "srem"].map((op) => [type, `${op} ${type} %a, %b`]),
      ...["float", "double", "half"].flatMap((to) =>
        ["uitofp", "sitofp"].map((op) => [to, `${op} ${type} %b to ${to}`]),
      ),
      [type, `fptosi double %r7 to ${type}`],
      [type, `call ${type} @llvm.fptosi.sat.${type}.f32(float %f)`],
      [type, `call ${type} @llvm.fptoui.sat.${type}.f32(float %f)`],
      [type, `call ${type} @llvm.fptosi.sat.${type}.f16(half %r9)`],
    ];
    const results = steps.map(
      ([result, step], i) => `
  %r${i} = ${step}
  %p${i} = getelementptr [32 x i8], G %out, i32 ${i}
  ${result === type ? `%e${i} = zext ${type} %r${i} to i256\nstore i256 %e${i}` : `store ${result} %r${i}`}, G %p${i}`,
    );
    const source = kernel(`
  %pa = getelementptr i32, G %in, i32 2
  %pf = getelementptr i32, G %in, i32 1
  %pb = getelementptr i32, G %in, i32 10
  %f = load float, G %pf
  %wa = load i256, G %pa
  %wb = load i256, G %pb
  %a = trunc i256 %wa to ${type}
  %whole = trunc i256 %wb to ${type}
  %amount = zext i32 %x to ${type}
  %shifted = ashr ${type} %whole, %amount
  %b = or ${type} %shifted, 2
  ${results.join("")}
  ret void`);
    const floats = [0x7f800000, 0xff800000, 0x7fc00000, 0x5f800001, 0xdf000001, 0x3f7fffff];
    floats.forEach((float, i) => {
      const input = [
        [2, 11, 33, 40, 60, 64][i],
        float,
        5,
        6,
        i,
        -i,
        7,
        8,
        -9 * i,
        1,
        1,
        0x80,
        i,
        1 << (31 - (i % 2)),
        3,
        4,
        0x99 * i,
      ];
      assertPreserved(source, { items: 1, input });
    });
  }
});
