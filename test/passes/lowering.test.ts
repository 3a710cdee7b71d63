/** What lowering does only with the passes around it: calls, address spaces, attributes and late constants. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { Op } from "../../src/ir/ops.ts";
import { AddressSpace } from "../../src/support/address-space.ts";
import { assertPreserved, instructions, kernel, outputOf, prepare } from "./harness.ts";

const sizes = (fn, op: Op, space: AddressSpace) =>
  instructions(fn, op).flatMap(({ access }) => (access.space === space ? [access.bytes] : []));

test("a shift whose amount turns out to be constant only after lowering", () => {
  for (const op of ["shl", "lshr", "ashr"]) {
    for (const amount of [5, 37, 64, 69, -1]) {
      for (const half of [0, 32]) {
        const source = kernel(`
  %wide = load i64, G %ip, align 4
  store i32 ${amount}, G %op
  %late = load i32, G %op
  %masked = and i32 %late, 63
  %count = zext i32 %masked to i64
  %shifted = ${op} i64 %wide, %count
  %words = bitcast i64 %shifted to <2 x i32>
  %r = extractelement <2 x i32> %words, i32 ${half / 32}
  store i32 %r, G %op
  ret void`);
        assertPreserved(source);
      }
    }
  }
});

test("the upper word of a phi goes when a sum needs only the lower", () => {
  const source = kernel(`
  %first = load i64, G %ip, align 4
  %odd = trunc i32 %t to i1
  br i1 %odd, label %side, label %join
side:
  %second = load volatile i64, G %in
  br label %join
join:
  %wide = phi i64 [ %first, %entry ], [ %second, %side ]
  %sum = add i64 %wide, %first
  %r = trunc i64 %sum to i32
  store i32 %r, G %op
  ret void`);
  assert.equal(instructions(assertPreserved(source), Op.Phi).length, 1);
});

test("conditions, short floats, empty structs and variable arguments pass through a call", () => {
  const callee = `define { bfloat, {} } @pick(i1 signext %again, bfloat %b, {} %none, ...) {
  br i1 %again, label %deeper, label %done
deeper:
  %negated = fneg bfloat %b
  %inner = call { bfloat, {} } (i1, bfloat, {}, ...) @pick(i1 signext false, bfloat %negated, {} %none, i32 1)
  %got = extractvalue { bfloat, {} } %inner, 0
  br label %done
done:
  %r = phi bfloat [ %b, %0 ], [ %got, %deeper ]
  %doubled = fadd bfloat %r, %r
  %s = insertvalue { bfloat, {} } zeroinitializer, bfloat %doubled, 0
  ret { bfloat, {} } %s
}`;
  const body = `%odd = trunc i32 %t to i1
  %b = uitofp i32 %x to bfloat
  %s = call { bfloat, {} } (i1, bfloat, {}, ...) @pick(i1 signext %odd, bfloat %b, {} zeroinitializer)
  %r = extractvalue { bfloat, {} } %s, 0
  store bfloat %r, G %op
  ret void`;
  for (const cpu of ["hawaii", "gfx900"])
    assert.equal(instructions(assertPreserved(kernel(body, callee), { cpu }), Op.Call).length, 1);
});

test("a required size of the work-group bounds the numbers of its work-items", () => {
  const source = kernel(`
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %low = and i32 %t, 3
  %r = add i32 %low, %y
  store i32 %r, G %op
  ret void`).replace(") {", ") !reqd_work_group_size !0 {");
  const fn = assertPreserved(`${source}\n!0 = !{i32 4, i32 1, i32 1}`);
  assert.equal(instructions(fn, Op.Store)[0].args[1].intrinsic.name, "amdgcn.workitem.id.x");
  const size = kernel(
    "%n = call i32 @llvm.r600.read.local.size.x()\n%r = and i32 %n, 4\nstore i32 %r, G %op\nret void",
  );
  assertPreserved(`${size.replace(") {", ") !reqd_work_group_size !0 {")}\n!0 = !{i32 4, i32 1, i32 1}`, {
    cpu: "cypress",
  });
});

const GENERIC = `%address = ptrtoint G %ip to i64
  %hidden = xor i64 %address, 64
  %generic = inttoptr i64 %hidden to ptr`;

test("a generic access is split where the chip needs it, and is global where there are no flat instructions", () => {
  const frame = "%mine = alloca i32, addrspace(5)\nstore volatile i32 1, P %mine";
  const source = (more: string) =>
    kernel(`${more}\n${GENERIC}
  %v = load <4 x i32>, ptr %generic, align 4
  %to = getelementptr <4 x i32>, G %out, i32 %t
  store <4 x i32> %v, G %to
  ret void`);
  for (const [cpu, more, expected] of [
    ["tahiti", "", []],
    ["fiji", "", [16]],
    ["fiji", frame, [4, 4, 4, 4]],
    ["gfx900", frame, [16]],
    ["gfx1010", "", [4, 4, 4, 4]],
    ["gfx1030", "", [16]],
  ] as const) {
    assert.deepEqual(sizes(assertPreserved(source(more), { cpu }), Op.Load, AddressSpace.Flat), expected, cpu);
  }
});

test("a copy from a generic pointer is from global memory where there are no flat instructions", () => {
  const body = `${GENERIC}\ncall void @llvm.memcpy.p1.p0.i64(G %out, ptr %generic, i64 9, i1 false)\nret void`;
  assert.deepEqual(sizes(assertPreserved(kernel(body), { cpu: "tahiti", items: 1 }), Op.Load, AddressSpace.Flat), []);
});

test("a load through a short constant pointer takes its offset after widening", () => {
  const high = Buffer.from(outputOf(kernel("store G %in, G %out\nret void")), "hex").readUInt32LE(4);
  for (const step of [
    "inbounds i32, ptr addrspace(6) %base, i32 3",
    "inbounds i32, ptr addrspace(6) %base, i32 -3",
    "i32, ptr addrspace(6) %base, i32 3",
  ]) {
    const body = `%far = getelementptr i32, G %ip, i32 8
  %address = ptrtoint G %far to i32
  %base = inttoptr i32 %address to ptr addrspace(6)
  %p = getelementptr ${step}
  %r = load i32, ptr addrspace(6) %p
  store i32 %r, G %op
  ret void`;
    assertPreserved(kernel(body).replace(") {", `) "amdgpu-32bit-address-high-bits"="${high}" {`));
  }
});

test("unchanging bytes are taken from the word around them", () => {
  const source = kernel(`
  %address = ptrtoint G %ip to i32
  %aligned = and i32 %address, -4
  %p = inttoptr i32 %aligned to ptr addrspace(4)
  %r = load i8, ptr addrspace(4) %p
  store i8 %r, G %op
  ret void`);
  assert.deepEqual(sizes(assertPreserved(source, { cpu: "cypress" }), Op.Load, AddressSpace.Constant), [4]);
  const known = `%p = getelementptr i8, ptr addrspace(7) null, i32 38
  %r = load i16, ptr addrspace(7) %p
  store i16 %r, G %op
  ret void`;
  const [load] = instructions(prepare(kernel(known), { cpu: "cypress" }).fn, Op.Load).slice(-1);
  assert.deepEqual([load.args[0].imm, load.access.bytes], [36, 4]);
});

test("an undefined fourth word is stored only where three cannot be", () => {
  const source = kernel(`
  %v = load <3 x i32>, G %in
  %four = shufflevector <3 x i32> %v, <3 x i32> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 poison>
  store <4 x i32> %four, G %out
  %last = getelementptr i32, G %out, i32 3
  store volatile i32 7, G %last
  ret void`);
  const stored = (cpu: string) => sizes(assertPreserved(source, { cpu, items: 1 }), Op.Store, AddressSpace.Global)[0];
  assert.deepEqual([stored("tahiti"), stored("hawaii")], [16, 12]);
});

test("the markers of a lifetime go, for a variable of any size", () => {
  const source = kernel(`
  %mine = alloca i32, i32 %t, addrspace(5)
  call void @llvm.lifetime.start.p5(P %mine)
  store i32 %x, G %op
  call void @llvm.lifetime.end.p5(P %mine)
  ret void`);
  assert.deepEqual(instructions(assertPreserved(source), Op.LifetimeStart), []);
});

test("arrays, bfloats and empty structs are carried in words through inline assembly", () => {
  const source = kernel(`
  %a = load [2 x i64], G %in
  %r = call [3 x i32] asm sideeffect "", "=v,v,v,v"([2 x i64] %a, bfloat 1.0, {} zeroinitializer)
  %b = call bfloat asm sideeffect "", "=v"()
  store [3 x i32] %r, G %out
  store bfloat %b, G %in
  ret void`);
  const bits = instructions(prepare(source).fn, Op.InlineAsm).map(({ type, args }) =>
    [type, ...args.map((arg) => arg.type)].map((each) => each.bits),
  );
  assert.deepEqual(bits, [[96, 128, 32, 32], [32]]);
});

test("what cannot be lowered is refused by name, at its line", () => {
  for (const [cpu, lines, message] of [
    ["gfx900", "%r = load volatile i32, ptr addrspace(9) null", "an access to address space 9"],
    ["gfx900", "%r = load atomic i64, L null seq_cst, align 2", "an atomic access of 8 bytes aligned to 2"],
    ["gfx900", "%r = getelementptr i8, ptr addrspace(7) null, i32 %x", "arithmetic on a pointer to address space 7"],
    ["gfx900", "%r = call { fp128, i32 } @llvm.frexp.f128.i32(fp128 poison)", "fp128 arithmetic"],
    ["gfx900", "%r = fptosi fp128 poison to i128", "fp128 arithmetic"],
    ["gfx900", "%r = atomicrmw xchg G %out, <2 x half> zeroinitializer monotonic", "an atomic operation on <2 x half>"],
  ]) {
    const expected = new RegExp(`test\\.ll:8:1: error: ${message} is not supported`);
    assert.throws(() => prepare(kernel(`${lines}\nret void`), { cpu }), expected);
  }
});

test("the users of a frozen value agree when it turns out to be undefined only after lowering", () => {
  const origins = [
    `%bit = and i32 %x, 1\n%always = icmp ult i32 %bit, 2\nbr i1 %always, label %join, label %never
     never:\n%y = load volatile i32, G %in\nbr label %join\njoin:\n%v = phi i32 [undef, %entry], [%y, %never]`,
    "%pair = insertelement <2 x i32> undef, i32 %x, i32 1\nstore <2 x i32> %pair, L @a\n%v = load i32, L @a",
  ];
  for (const origin of origins) {
    const body = `${origin}
  %frozen = freeze i32 %v
  store volatile i32 %frozen, L @a
  %again = load volatile i32, L @a
  %zero = xor i32 %again, %frozen
  store i32 %zero, G %op
  ret void`;
    assertPreserved(kernel(body, "@a = addrspace(3) global <2 x i32> undef"), { items: 1 });
  }
});

test("a root and its inverse become one operation, but not through an arithmetic fence", () => {
  const count = (root: string, divisor: string) => {
    const source = kernel(`%y = bitcast i32 %x to float
  %root = call afn float @llvm.${root}.f32(float %y)
  %fenced = call float @llvm.arithmetic.fence.f32(float ${divisor === "%fenced" ? "%root" : "%y"})
  %r = fdiv afn float 1.0, ${divisor}
  store float %r, G %op
  ret void`);
    return instructions(prepare(source).fn, Op.Rsq).length;
  };
  for (const root of ["sqrt", "amdgcn.sqrt"]) assert.deepEqual([count(root, "%root"), count(root, "%fenced")], [1, 0]);
});

test("the offset and the width of a bit field count modulo 32", () => {
  for (const name of ["ubfe", "sbfe"]) {
    for (const [offset, width] of [
      [4, 33],
      [-28, 8],
      [36, -24],
      [-4, 40],
    ]) {
      const source = kernel(`%field = call i32 @llvm.amdgcn.${name}.i32(i32 %x, i32 ${offset}, i32 ${width})
  %byte = trunc i32 %field to i8
  %bytes = insertelement <4 x i8> zeroinitializer, i8 %byte, i32 1
  store <4 x i8> %bytes, G %op
  ret void`);
      assertPreserved(source);
    }
  }
});
