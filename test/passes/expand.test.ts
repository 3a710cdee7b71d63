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

test("a compare-exchange in private memory succeeds and fails", () => {
  const source = kernel(`
  %mine = alloca [2 x i32], addrspace(5)
  %side = and i32 %t, 1
  %p = getelementptr i32, P %mine, i32 %side
  store i32 %x, P %p
  %pair = cmpxchg P %p, i32 5, i32 77 seq_cst seq_cst
  %old = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  %now = load i32, P %p
  %sum = add i32 %now, %old
  %r = select i1 %done, i32 %sum, i32 %now
  store i32 %r, G %op
  ret void`);
  assertPreserved(source, { input: [5, 6, 5, -1] });
});

test("a move between a global and a generic pointer finds its direction", () => {
  for (const [to, from] of [
    [3, 10],
    [10, 3],
  ]) {
    const source = kernel(`
  %n = zext i32 %x to i64
  %to = getelementptr i8, G %in, i32 ${to}
  %address = ptrtoint G %in to i64
  %generic = inttoptr i64 %address to ptr
  %from = getelementptr i8, ptr %generic, i32 ${from}
  call void @llvm.memmove.p1.p0.i64(G %to, ptr %from, i64 %n, i1 false)
  ret void`);
    assertPreserved(source, { input: [40], items: 1 });
  }
});

test("a switch whose cases are out of order", () => {
  const values = [9, -1, 4, 0, 7, 3, 2147483647, 8];
  const source = kernel(`
  switch i32 %x, label %end [${values.map((value, i) => `i32 ${value}, label %c${i}`).join(" ")}]
${values.map((_, i) => `c${i}:\n  store volatile i32 ${i + 1}, G %op\n  br label %end`).join("\n")}
end:
  ret void`);
  assertPreserved(source, { input: [...values, 1, 5, 10, -2], items: 12 });
});

test("conversions between floats and integers of 128 bits, in vectors too", () => {
  const source = kernel(`
  %wide = load <2 x i128>, G %in, align 4
  %halved = lshr <2 x i128> %wide, <i128 2, i128 70>
  %floats = uitofp <2 x i128> %halved to <2 x float>
  %back = fptoui <2 x float> %floats to <2 x i128>
  %quotient = udiv <2 x i128> %wide, %back
  %r = xor <2 x i128> %quotient, %back
  store <2 x i128> %r, G %out, align 4
  ret void`);
  assertPreserved(source, { items: 1 });
});

test("TeraScale's queries of the grid have the same answers on GCN", () => {
  const names = ["tidig", "tgid", "ngroups", "global.size", "local.size"];
  const stores = names.map(
    (name, i) => `%v${i} = call i32 @llvm.r600.read.${name}.x()
  %p${i} = getelementptr [16 x i32], G %op, i32 ${i}
  store i32 %v${i}, G %p${i}`,
  );
  assertPreserved(kernel(`${stores.join("\n")}\nret void`), { items: 5 });
});

test("stores of partly undefined vectors, and halves that pass a join in pairs", () => {
  const source = kernel(`
  %halves = load <4 x i16>, G %ip, align 4
  %odd = trunc i32 %x to i1
  br i1 %odd, label %side, label %join
side:
  %tripled = mul <4 x i16> %halves, splat (i16 3)
  store volatile i32 %x, G %op
  br label %join
join:
  %merged = phi <4 x i16> [ %halves, %entry ], [ %tripled, %side ]
  %far = getelementptr [8 x i32], G %out, i32 %t, i32 16
  %some = insertelement <4 x i32> undef, i32 %x, i32 0
  store <4 x i32> %some, G %far, align 16
  store <4 x i32> undef, G %far, align 16
  %whole = shufflevector <4 x i16> %merged, <4 x i16> zeroinitializer, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 3, i32 2, i32 1>
  store <8 x i16> %whole, G %far, align 16
  ret void`);
  assertPreserved(source, { input: [1, 2, 3, 4] });
});

test("nested aggregates and odd vectors pass through a call that stays one", () => {
  const type = "{ i8, [2 x <3 x i16>], { i64, bfloat } }";
  const callee = `define ${type} @change(${type} %s, i1 %again) {
  br i1 %again, label %deeper, label %done
deeper:
  %v = extractvalue ${type} %s, 1, 1
  %w = add <3 x i16> %v, <i16 1, i16 2, i16 3>
  %u = insertvalue ${type} %s, <3 x i16> %w, 1, 0
  %inner = call ${type} @change(${type} %u, i1 false)
  %marked = insertvalue ${type} %inner, i8 7, 0
  ret ${type} %marked
done:
  ret ${type} %s
}`;
  const body = `%s = load ${type}, G %in
  %r = call ${type} @change(${type} %s, i1 true)
  %first = extractvalue ${type} %r, 1, 0
  %rest = extractvalue ${type} %r, 2, 0
  %short = extractvalue ${type} %r, 2, 1
  %p = getelementptr i64, G %out, i32 1
  %q = getelementptr i64, G %out, i32 2
  store <3 x i16> %first, G %out
  store i64 %rest, G %p
  store bfloat %short, G %q
  ret void`;
  assert.equal(instructions(assertPreserved(kernel(body, callee), { items: 1 }), Op.Call).length, 1);
});

test("the atomics that need no loop, and one on a byte at the start of its word", () => {
  const source = kernel(
    `store double 1.0, L @least
  %a = atomicrmw fmin L @least, double -2.5 monotonic
  %b = load double, L @least
  store double %b, G %out
  %c = cmpxchg G %in, i32 %x, i32 7 monotonic monotonic
  %d = atomicrmw add G %in, i8 -3 monotonic, align 4
  ret void`,
    "@least = addrspace(3) global double undef",
  );
  const fn = assertPreserved(source, { items: 1 });
  assert.deepEqual([instructions(fn, Op.AtomicRmw).length, instructions(fn, Op.CmpXchg).length], [1, 2]);
});

test("a switch with a case for every value", () => {
  const values = Array.from({ length: 8 }, (_, i) => i);
  const source = (cases: number[]) =>
    kernel(`
  %low = trunc i32 %t to i3
  switch i3 %low, label %never [${cases.map((target, i) => `i3 ${i}, label %c${target}`).join(" ")}]
${[...new Set(cases)].map((i) => `c${i}:\n  store volatile i32 ${i + 1}, G %op\n  ret void`).join("\n")}
never:
  store volatile i32 99, G %op
  ret void`);
  for (const cases of [values, values.map(() => 0)]) assertPreserved(source(cases), { items: 8 });
});

test("a block that is only a switch may be its own default", () => {
  const source = kernel(`%low = and i32 %x, 1
  br label %spin
spin:
  switch i32 %low, label %spin [ i32 0, label %even  i32 1, label %odd ]
even:
  store i32 5, G %op
  ret void
odd:
  ret void`);
  assertPreserved(source);
});
