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

test("the families of intrinsics match whole names", () => {
  assert.equal(findIntrinsic("amdgcn.image.sample.c.lz.o.2darray")?.effects, Effect.ReadsMemory);
  assert.ok(findIntrinsic("amdgcn.image.sample.2d")!.effects & Effect.Convergent);
  assert.ok(findIntrinsic("amdgcn.struct.ptr.buffer.atomic.umin")!.effects & Effect.WritesMemory);
  assert.equal(findIntrinsic("amdgcn.raw.buffer.load"), findIntrinsic("amdgcn.raw.buffer.load"));
  for (const name of ["amdgcn.image.sample", "amdgcn.raw.buffer.load.f32", "amdgcn.rawXbuffer.load", "constructor"]) {
    assert.equal(findIntrinsic(name), undefined, name);
  }
});
