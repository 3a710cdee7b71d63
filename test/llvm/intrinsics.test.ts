import assert from "node:assert/strict";
import { test } from "node:test";
import { Effect, findIntrinsic } from "../../src/ir/intrinsics.ts";
import { instructions, read, runKernel } from "./harness.ts";

const EDGES = [0, 1, 2, 3, 7, 100, 127, -128, -127, -100, -3, -1];

/** Runs `lines`, which make the i32 `%r` from the i32s `%a` and `%b`, on each pair. */
function evaluate(lines: string, pairs: number[][]): number[] {
  const module = read(`define amdgpu_kernel void @k(ptr addrspace(1) %p) {
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    %at = getelementptr [2 x i32], ptr addrspace(1) %p, i32 %id
    %ab = load <2 x i32>, ptr addrspace(1) %at
    %a = extractelement <2 x i32> %ab, i32 0
    %b = extractelement <2 x i32> %ab, i32 1
    ${lines}
    store i32 %r, ptr addrspace(1) %at
    ret void }`);
  return runKernel(module, pairs.flat(), pairs.length).filter((_, i) => i % 2 === 0);
}

/** Compares an intrinsic on i8 with exact arithmetic. `exact` gives null where the result is undefined. */
function checkBytes(name: string, extra: string, exact: (a: number, b: number) => number | null) {
  const [least, greatest] = name[0] === "s" ? [-128, 127] : [0, 255];
  const asOperand = (byte: number) => (least < 0 ? byte : byte & 255);
  const cases = EDGES.flatMap((a) => EDGES.map((b) => ({ a, b, r: exact(asOperand(a), asOperand(b)) }))).filter(
    ({ r }) => r !== null && (name.endsWith("sat") || (r >= least && r <= greatest)),
  );
  const lines = `%x = trunc i32 %a to i8  %y = trunc i32 %b to i8
    %z = call i8 @llvm.${name}.i8(i8 %x, i8 %y${extra})
    %r = zext i8 %z to i32`;
  const expected = cases.map(({ r }) => Math.max(least, Math.min(greatest, r!)) & 255);
  assert.deepEqual(
    evaluate(
      lines,
      cases.map(({ a, b }) => [a, b]),
    ),
    expected,
    name + extra,
  );
}

test("saturating shifts and fixed-point arithmetic agree with exact arithmetic", () => {
  for (const sign of "su") {
    checkBytes(`${sign}shl.sat`, "", (a, b) => (b >= 0 && b < 8 ? a * 2 ** b : null));
    for (const suffix of ["", ".sat"]) {
      for (const scale of sign === "s" ? [0, 3, 7] : [0, 3, 8]) {
        checkBytes(`${sign}mul.fix${suffix}`, `, i32 ${scale}`, (a, b) => Math.floor((a * b) / 2 ** scale));
        checkBytes(`${sign}div.fix${suffix}`, `, i32 ${scale}`, (a, b) =>
          b === 0 ? null : Math.floor((a * 2 ** scale) / b),
        );
      }
    }
  }
});

test("powi takes negative bases and exponents", () => {
  const lines = (exponent: string) => `%x = sitofp i32 %a to float
    %y = call float @llvm.powi.f32.i32(float %x, i32 ${exponent})
    %z = fmul float %y, 64.0
    %r = call i32 @llvm.lround.i32.f32(float %z)`;
  const pairs = [
    [-2, 3],
    [-2, 4],
    [-2, -3],
    [3, 5],
    [0, 0],
    [0, 2],
  ];
  const expected = pairs.map(([a, b]) => 64 * a ** b);
  assert.deepEqual(evaluate(lines("%b"), pairs), expected);
  assert.deepEqual(
    pairs.flatMap((pair) => evaluate(lines(String(pair[1])), [pair])),
    expected,
  );
});

test("lround rounds halves away, and lrint to even", () => {
  const lines = (name: string) =>
    `%x = sitofp i32 %a to float  %y = fmul float %x, 0.5  %r = call i32 @llvm.${name}(float %y)`;
  const pairs = [
    [5, 0],
    [-5, 0],
    [7, 0],
  ];
  assert.deepEqual(evaluate(lines("lround"), pairs), [3, -3, 4]);
  assert.deepEqual(evaluate(lines("lrint"), pairs), [2, -2, 4]);
});

test("ptrmask and the wide 24-bit product", () => {
  const masked = `%x = inttoptr i32 %a to ptr addrspace(3)
    %y = call ptr addrspace(3) @llvm.ptrmask.p3.i32(ptr addrspace(3) %x, i32 %b)
    %r = ptrtoint ptr addrspace(3) %y to i32`;
  assert.deepEqual(evaluate(masked, [[0x1237, -16]]), [0x1230]);
  const product =
    "%x = call i64 @llvm.amdgcn.mul.i24.i64(i32 %a, i32 %b)  %y = ashr i64 %x, 16  %r = trunc i64 %y to i32";
  assert.deepEqual(evaluate(product, [[0x1800000, 0x400001]]), [-(2 ** 7) * 0x400001]);
});

test("masked accesses touch only their elements, and phis survive the split block", () => {
  const module = read(`define amdgpu_kernel void @k(ptr addrspace(1) %p) {
    entry:
      %bits = load i4, ptr addrspace(1) %p
      %mask = bitcast i4 %bits to <4 x i1>
      br label %loop
    loop:
      %first = phi i1 [ false, %loop ], [ true, %entry ]
      %v = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) %p, i32 4, <4 x i1> %mask, <4 x i32> splat (i32 50))
      %w = add <4 x i32> %v, splat (i32 1)
      %places = getelementptr i32, ptr addrspace(1) %p, <4 x i32> <i32 0, i32 1, i32 2, i32 99>
      call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %w, <4 x ptr addrspace(1)> align 4 %places, <4 x i1> <i1 1, i1 1, i1 1, i1 0>)
      br i1 %first, label %loop, label %end
    end:
      ret void }`);
  assert.deepEqual(runKernel(module, [0b0101, 10, 20]), [7, 51, 22]);
});

test("old, loose and constrained names mean what today's do", () => {
  const line = (call: string) =>
    instructions(`define void @f(float %x, ptr addrspace(1) %p) { %r = call ${call} ret void }`)[0];
  assert.equal(line("float @llvm.exp2.float(float %x)"), "%v2 = call float @llvm.exp2(float %v0)");
  assert.equal(line("float @llvm.AMDIL.fraction.(float %x)"), "%v2 = call float @llvm.amdgcn.fract(float %v0)");
  assert.equal(
    line(
      'float @llvm.experimental.constrained.sqrt.f32(float %x, metadata !"round.tonearest", metadata !"fpexcept.strict")',
    ),
    "%v2 = call float @llvm.sqrt(float %v0)",
  );
  assert.equal(
    line("i32 @llvm.amdgcn.atomic.inc.i32.p1i32(ptr addrspace(1) %p, i32 3, i32 4, i32 0, i1 false)"),
    '%v2 = atomicrmw uinc_wrap ptr addrspace(1) %v1, i32 3 syncscope("agent") acquire, align 4',
  );
  assert.match(line("float @llvm.amdgcn.interp.p1.f16(float %x, i32 0, i32 0, i1 false, i32 0)"), /interp.p1.f16\(/);
});

const toFloat = (bits: number) => new Float32Array(Int32Array.of(bits).buffer)[0];
const toBits = (number: number) => new Int32Array(Float32Array.of(number).buffer)[0];
const signed24 = (word: number) => (word << 8) >> 8;
const WORDS = [0, 1, -1, 5, -77, 0x7fffff, 0x800000, 0x12345678, 0x7fffffff, -0x80000000];
const NUMBERS = [0.25, 1, 2.5, 3.5, 4, 100.75, -0.5, -2.5, -7.25];

/** Lines are parted by semicolons. */
function checkAll(lines: string, operands: number[], exact: (a: number, b: number) => number) {
  const pairs = operands.flatMap((a) => operands.map((b) => [a, b]));
  assert.deepEqual(
    evaluate(lines.replaceAll("; ", "\n"), pairs),
    pairs.map(([a, b]) => exact(a, b) | 0),
    lines,
  );
}

test("the integer intrinsics of 2013 to 2015 agree with their definitions", () => {
  const rows: [string, (a: number, b: number) => number][] = [
    ["AMDGPU.abs(i32 %a)", Math.abs],
    ["AMDIL.abs.i32(i32 %a)", Math.abs],
    ["AMDGPU.brev(i32 %a)", (a) => parseInt((a >>> 0).toString(2).padStart(32, "0").split("").reverse().join(""), 2)],
    ["AMDGPU.imin(i32 %a, i32 %b)", Math.min],
    ["AMDGPU.imax(i32 %a, i32 %b)", Math.max],
    ["AMDGPU.umin(i32 %a, i32 %b)", (a, b) => Math.min(a >>> 0, b >>> 0)],
    ["AMDGPU.umax(i32 %a, i32 %b)", (a, b) => Math.max(a >>> 0, b >>> 0)],
    ["AMDGPU.imul24(i32 %a, i32 %b)", (a, b) => signed24(a) * signed24(b)],
    ["AMDGPU.umul24(i32 %a, i32 %b)", (a, b) => (a & 0xffffff) * (b & 0xffffff)],
    ["AMDGPU.imad24(i32 %a, i32 %b, i32 -9)", (a, b) => signed24(a) * signed24(b) - 9],
    ["AMDGPU.umad24(i32 %a, i32 %b, i32 -9)", (a, b) => (a & 0xffffff) * (b & 0xffffff) - 9],
    ["AMDGPU.bfe.u32(i32 %a, i32 4, i32 20)", (a) => (a << 8) >>> 12],
    ["AMDGPU.bfe.i32(i32 %a, i32 4, i32 20)", (a) => (a << 8) >> 12],
    ["AMDGPU.bfi(i32 %a, i32 %b, i32 3855)", (a, b) => (a & b) | (~a & 3855)],
    ["amdgcn.alignbit(i32 %a, i32 %b, i32 44)", (a, b) => (a << 20) | (b >>> 12)],
  ];
  for (const [call, exact] of rows) checkAll(`%r = call i32 @llvm.${call}`, WORDS, exact);
});

const STRICT = 'metadata !"round.dynamic", metadata !"fpexcept.strict"';

test("retired and constrained float intrinsics agree with the host's arithmetic", () => {
  const constrained = (name: string) => `experimental.constrained.${name}.f32(float %x, float %y, ${STRICT})`;
  const rows: [string, (x: number, y: number) => number, number[]?][] = [
    ["AMDGPU.rcp.f32(float %x)", (x) => 1 / x],
    ["AMDGPU.rsq.f32(float %x)", (x) => 1 / Math.sqrt(x), [0.25, 1, 4, 64]],
    ["AMDGPU.fract.f32(float %x)", (x) => x - Math.floor(x)],
    ["AMDIL.fraction.(float %x)", (x) => x - Math.floor(x)],
    ["AMDGPU.trunc(float %x)", Math.trunc],
    ["AMDIL.exp.(float %x)", (x) => 2 ** x, [-3, 0, 10]],
    ["AMDIL.round.nearest.(float %x)", (x) => x + 2 ** 52 + 2 ** 51 - 2 ** 52 - 2 ** 51, [0.75, 2.5, 3.5, -2.5, -7.25]],
    ["amdgcn.fdiv.fast(float %x, float %y)", (x, y) => x / y],
    ["arithmetic.fence.f32(float %x)", (x) => x],
    [constrained("fadd"), (x, y) => x + y],
    [constrained("fsub"), (x, y) => x - y],
    [constrained("fmul"), (x, y) => x * y],
    [constrained("fdiv"), (x, y) => x / y],
    [constrained("frem"), (x, y) => x % y],
  ];
  for (const [call, exact, numbers = NUMBERS] of rows) {
    const lines = `%x = bitcast i32 %a to float; %y = bitcast i32 %b to float; %z = call float @llvm.${call}
      %r = bitcast float %z to i32`;
    checkAll(lines, numbers.map(toBits), (a, b) => toBits(exact(toFloat(a), toFloat(b))));
  }
});

test("constrained conversions, and those of halves held in integers", () => {
  const convert = (to: string, name: string, operand: string) =>
    `call ${to} @llvm.experimental.constrained.${name}(${operand}, ${STRICT})`;
  const back = "%r = bitcast float %y to i32";
  checkAll(`%y = ${convert("float", "sitofp", "i32 %a")}; ${back}`, WORDS, toBits);
  checkAll(`%y = ${convert("float", "uitofp", "i32 %a")}; ${back}`, WORDS, (a) => toBits(a >>> 0));
  const float = "%x = bitcast i32 %a to float";
  const truncated = (a: number) => Math.trunc(toFloat(a));
  checkAll(`${float}; %r = ${convert("i32", "fptosi", "float %x")}`, NUMBERS.map(toBits), truncated);
  checkAll(`${float}; %r = ${convert("i32", "fptoui", "float %x")}`, [2.5, 3e9].map(toBits), truncated);
  const tenth = `%w = ${convert("double", "fpext", "float %x")}; %t = fmul double %w, 0.1`;
  checkAll(`${float}; ${tenth}; %y = ${convert("float", "fptrunc", "double %t")}; ${back}`, NUMBERS.map(toBits), (a) =>
    toBits(toFloat(a) * 0.1),
  );
  const halves = new Map([
    [0x3c00, 1],
    [0xc100, -2.5],
    [1, 2 ** -24],
    [0x7bff, 65504],
    [0xfc00, -Infinity],
  ]);
  const widen = `%h = trunc i32 %a to i16; %y = call float @llvm.convert.from.fp16.f32(i16 %h); ${back}`;
  checkAll(widen, [...halves.keys()], (a) => toBits(halves.get(a)!));
  const narrow = `${float}\n%h = call i16 @llvm.convert.to.fp16.f32(float %x)\n%r = zext i16 %h to i32`;
  const numbers = [...halves.values(), 1 + 2 ** -11, 1 + 3 * 2 ** -11, 65520];
  assert.deepEqual(
    evaluate(
      narrow,
      numbers.map((x) => [toBits(x), 0]),
    ),
    [...halves.keys(), 0x3c00, 0x3c02, 0x7c00],
  );
});

test("sincos gives the sine first", () => {
  [Math.sin, Math.cos].forEach((exact, i) => {
    const lines = `%x = bitcast i32 %a to float; %s = call { float, float } @llvm.sincos.f32(float %x)
      %y = extractvalue { float, float } %s, ${i}; %r = bitcast float %y to i32`;
    checkAll(lines, NUMBERS.map(toBits), (a) => toBits(exact(toFloat(a))));
  });
});

test("vectors are reversed, cut, counted, shifted and raised to a power by element", () => {
  const bytes = (call: string, type = "<4 x i8>") =>
    `%x = bitcast i32 %a to <4 x i8>; %y = call ${type} @llvm.${call}
    %z = bitcast ${type} %y to i${8 * Number(type[1])}; %r = ${type[1] === "4" ? "freeze i32 %z" : "zext i16 %z to i32"}`;
  const each = (a: number, change: (byte: number) => number) =>
    new Int32Array(new Int8Array(Int32Array.of(a).buffer).map(change).buffer)[0];
  checkAll(bytes("vector.reverse(<4 x i8> %x)"), WORDS, (a) => Buffer.from(Int32Array.of(a).buffer).readInt32BE());
  checkAll(bytes("vector.extract(<4 x i8> %x, i64 2)", "<2 x i8>"), WORDS, (a) => a >>> 16);
  checkAll(bytes("stepvector()"), [0], () => 0x03020100);
  const clamp = (number: number) => Math.max(-128, Math.min(127, number));
  checkAll(bytes("sshl.sat(<4 x i8> %x, <4 x i8> splat (i8 2))"), WORDS, (a) => each(a, (x) => clamp(4 * x)));
  checkAll(bytes("smul.fix.sat(<4 x i8> %x, <4 x i8> %x, i32 5)"), WORDS, (a) => each(a, (x) => clamp((x * x) >> 5)));
  const powers = `%x = sitofp <2 x i8> <i8 -3, i8 2> to <2 x float>
    %y = call <2 x float> @llvm.powi(<2 x float> %x, i32 %a); %z = call <2 x i16> @llvm.lround(<2 x float> %y)
    %r = bitcast <2 x i16> %z to i32`;
  checkAll(powers, [0, 1, 4, 5], (a) => (((-3) ** a) & 0xffff) | ((2 ** a) << 16));
});

test("fixed-point arithmetic on 64 bits is exact in 128", () => {
  const wide = (word: number) => BigInt(word) * 0x10000001n;
  const floor = (x: bigint, y: bigint) => (x - (((x % y) + y) % y)) / y;
  for (const [name, exact] of [
    ["smul", (x: bigint, y: bigint) => (x * y) >> 40n],
    ["sdiv", (x: bigint, y: bigint) => floor(x << 40n, y)],
  ] as const) {
    for (const shift of [0n, 32n]) {
      const lines = `%c = sext i32 %a to i64; %x = mul i64 %c, 268435457; %d = sext i32 %b to i64; %y = mul i64 %d, 268435457
        %z = call i64 @llvm.${name}.fix.sat.i64(i64 %x, i64 %y, i32 40); %w = lshr i64 %z, ${shift}; %r = trunc i64 %w to i32`;
      checkAll(lines, WORDS.slice(1), (a, b) => {
        const whole = exact(wide(a), wide(b));
        const clamped = whole === BigInt.asIntN(64, whole) ? whole : (1n << 63n) - (whole < 0n ? 0n : 1n);
        return Number(BigInt.asIntN(32, clamped >> shift));
      });
    }
  }
});

test("hints and queries give what promises nothing", () => {
  const flag = (call: string) => `%x = call i1 @llvm.${call}; %r = zext i1 %x to i32`;
  const size = (least: boolean) =>
    `%r = call i32 @llvm.objectsize(ptr addrspace(1) %p, i1 ${least}, i1 false, i1 false)`;
  const address = (name: string) => `%x = call ptr @llvm.${name}(i32 0); %r = ptrtoint ptr %x to i32`;
  const same = (name: string) =>
    `%x = inttoptr i32 %a to ptr; %y = call ptr @llvm.${name}.invariant.group(ptr %x); %r = ptrtoint ptr %y to i32`;
  const rows: [string, number][] = [
    ["%r = call i32 @llvm.expect.i32(i32 %a, i32 1)", 7],
    ["%r = call i32 @llvm.expect.with.probability.i32(i32 %a, i32 1, double 0.5)", 7],
    ["%r = call i32 @llvm.annotation.i32(i32 %a, ptr null, ptr null, i32 1)", 7],
    ["%r = call i32 @llvm.ssa.copy.i32(i32 %a)", 7],
    [same("launder"), 7],
    [same("strip"), 7],
    [flag("is.constant.i32(i32 %a)"), 0],
    [flag("is.constant.i32(i32 3)"), 1],
    [flag("allow.ubsan.check(i8 1)"), 1],
    [size(true), 0],
    [size(false), -1],
    [address("returnaddress"), 0],
    [address("frameaddress"), 0],
  ];
  for (const [lines, expected] of rows) checkAll(lines, [7], () => expected);
});

test("EXEC is read as the lanes that are active, and no other register is", () => {
  const pairs = Array.from({ length: 35 }, () => [0, 0]);
  const register = (name: string, type = "i32") => `call ${type} @llvm.read_register.${type}(metadata !{!"${name}"})`;
  assert.equal(evaluate(`%r = ${register("exec_lo")}`, pairs)[0], -1);
  assert.equal(evaluate(`%r = ${register("exec_hi")}`, pairs)[0], 7);
  assert.equal(
    evaluate(`%x = ${register("exec", "i64")}\n%y = lshr i64 %x, 30\n%r = trunc i64 %y to i32`, pairs)[0],
    31,
  );
  assert.throws(() => evaluate(`%r = ${register("m0")}`, pairs), /reading the register 'm0' as i32 is not supported/);
});

test("a gather and a masked store, with and without the old alignment", () => {
  for (const align of ["", "i32 2, "]) {
    const module = read(`define amdgpu_kernel void @k(ptr addrspace(1) %p) {
      %places = getelementptr i16, ptr addrspace(1) %p, <4 x i32> <i32 3, i32 9999, i32 0, i32 1>
      %v = call <4 x i16> @llvm.masked.gather(<4 x ptr addrspace(1)> %places, ${align}<4 x i1> <i1 1, i1 0, i1 1, i1 1>, <4 x i16> splat (i16 9))
      call void @llvm.masked.store(<4 x i16> %v, ptr addrspace(1) %p, ${align}<4 x i1> <i1 1, i1 1, i1 0, i1 1>)
      ret void }`);
    assert.deepEqual(runKernel(module, [0x00020001, 0x00040003]), [0x00090004, 0x00020003]);
  }
});

test("retired atomics and barriers become the instructions that replaced them", () => {
  const body = (call: string, options = {}) =>
    instructions(`define void @f(ptr addrspace(3) %p) { call ${call} ret void }`, options).slice(0, -1).join("\n");
  for (const [name, operand, operation] of [
    ["atomic.inc", "i32 1", "uinc_wrap"],
    ["atomic.dec", "i64 1", "udec_wrap"],
    ["atomic.cond.sub.u32", "i32 1", "usub_cond"],
    ["global.atomic.csub", "i32 1", "usub_sat"],
    ...["ds.fadd", "ds.fmin", "ds.fmax"].map((name) => [name, "float 1.0", name.slice(3)]),
    ...["global", "flat"].flatMap((space) =>
      ["fadd", "fmin", "fmax", "fmin.num", "fmax.num"].map((end) => [
        `${space}.atomic.${end}`,
        "double 1.0",
        end.slice(0, 4),
      ]),
    ),
  ]) {
    const call = `${operand.split(" ")[0]} @llvm.amdgcn.${name}(ptr addrspace(3) %p, ${operand})`;
    assert.match(body(call), new RegExp(`= atomicrmw ${operation} .* syncscope\\("agent"\\) seq_cst`), name);
  }
  ["seq_cst", "seq_cst", "monotonic", "seq_cst", "acquire", "release", "acq_rel", "seq_cst"].forEach((ordering, i) => {
    const call = `i32 @llvm.amdgcn.atomic.inc(ptr addrspace(3) %p, i32 1, i32 ${i}, i32 0, i1 true)`;
    assert.match(body(call), new RegExp(`atomicrmw volatile .* ${ordering},`));
  });
  const pair = "<2 x i16> @llvm.amdgcn.ds.fadd.v2bf16(ptr addrspace(3) %p, <2 x i16> zeroinitializer)";
  assert.match(body(pair), /atomicrmw fadd .*<2 x bfloat>.*\n.* bitcast .* to <2 x i16>$/);
  const barrier = "void @llvm.AMDGPU.barrier.local()";
  assert.match(body(barrier), /^fence .*workgroup.* release\n.*s\.barrier.*\nfence .*workgroup.* acquire$/);
  assert.match(body(barrier, { widePointers: false }), /^call void @llvm\.r600\.group\.barrier\(\)$/);
  assert.match(body("void @llvm.ubsantrap(i8 1)"), /@llvm\.trap\(\)/);
  assert.match(body("i32 @llvm.get.fpmode.i32()"), new RegExp(`getreg\\(i32 63489\\)\\n.* and i32 .*, ${0x7f3ff}$`));
});

test("an expansion refuses the types that it has no meaning for", () => {
  const mask = "<2 x i1> splat (i1 true)";
  for (const call of [
    "[1 x ptr] @llvm.ptrmask([1 x ptr] zeroinitializer, i64 -4)",
    `<2 x i32> @llvm.masked.load([2 x ptr] zeroinitializer, ${mask}, <2 x i32> zeroinitializer)`,
    `<2 x i4> @llvm.masked.load(ptr null, ${mask}, <2 x i4> zeroinitializer)`,
    "<2 x i8> @llvm.vector.extract(<4 x i8> zeroinitializer, i64 3)",
    "<2 x i8> @llvm.vector.extract(<4 x i8> zeroinitializer, i64 -1)",
    "i8 @llvm.smul.fix(i8 1, i8 1, i32 8)",
    "float @llvm.powi(float 1.0, float 1.0)",
    "i32 @llvm.AMDGPU.imad24(i32 1, i32 1)",
  ]) {
    assert.throws(
      () => read(`define void @f() { call ${call} ret void }`),
      /test\.ll:1:\d+: error: .* is not supported with the type/,
      call,
    );
  }
  const array = "[2 x i16] @llvm.amdgcn.ds.fadd(ptr addrspace(3) null, [2 x i16] zeroinitializer)";
  assert.throws(() => read(`define void @f() { call ${array} ret void }`), /test\.ll:1:\d+: error: .*\[2 x i16\]/);
});

test("the families of intrinsics match whole names", () => {
  assert.equal(findIntrinsic("amdgcn.image.sample.c.lz.o.2darray")?.effects, Effect.ReadsMemory);
  assert.ok(findIntrinsic("amdgcn.image.sample.2d")!.effects & Effect.Convergent);
  assert.ok(findIntrinsic("amdgcn.struct.ptr.buffer.atomic.umin")!.effects & Effect.WritesMemory);
  assert.equal(findIntrinsic("amdgcn.raw.buffer.load"), findIntrinsic("amdgcn.raw.buffer.load"));
  for (const name of ["amdgcn.image.sample", "amdgcn.raw.buffer.load.f32", "amdgcn.rawXbuffer.load", "constructor"]) {
    assert.equal(findIntrinsic(name), undefined, name);
  }
});
