import assert from "node:assert/strict";
import { test } from "node:test";
import { Op } from "../../src/ir/ops.ts";
import { AddressSpace } from "../../src/support/address-space.ts";
import { CHIPS, GCN } from "./chips.ts";
import { check, kernelText, lowerText } from "./harness.ts";

function loadsOf(body: string, result: string, cpu = "gfx900") {
  const [kernel] = lowerText(kernelText({ operands: ["i32"], result, body }, false), cpu).functions;
  return kernel.blocks.flatMap((block) => block.body).filter((value) => value.op === Op.Load);
}

test("accesses of any type and alignment", () => {
  for (const type of [
    "i1",
    "i24",
    "i56",
    "i96",
    "<3 x i8>",
    "<5 x i16>",
    "<3 x i32>",
    "<7 x i4>",
    "<3 x i48>",
    "<5 x i32>",
  ]) {
    for (const align of [1, 2, 4]) {
      const body = `%q = getelementptr i8, ptr addrspace(1) %p0, i32 ${align}
        %x = load ${type}, ptr addrspace(1) %q, align ${align}
        %s = getelementptr i8, ptr addrspace(1) %to, i32 ${32 + align}
        store ${type} %x, ptr addrspace(1) %s, align ${align}
        %r = load ${type}, ptr addrspace(1) %s, align 1`;
      check({ operands: ["<8 x i32>"], result: type, body, cpus: CHIPS, count: 3 });
    }
  }
});

test("structs and arrays in memory and in registers", () => {
  const type = "{i8, [2 x <2 x i16>], i64}";
  const body = `%x = load ${type}, ptr addrspace(1) %p0
    %y = insertvalue ${type} %x, <2 x i16> <i16 1, i16 2>, 1, 0
    %k = trunc i32 %b to i1
    %z = select i1 %k, ${type} %x, ${type} %y
    store ${type} %z, ptr addrspace(1) %p0
    %r = load <3 x i64>, ptr addrspace(1) %p0, align 8`;
  check({ operands: ["<3 x i64>", "i32"], result: "<3 x i64>", body, cpus: CHIPS, count: 8 });
});

test("bitcasts regroup computed elements", () => {
  const types = ["i96", "<12 x i8>", "<4 x i24>", "<2 x i48>", "<3 x i32>", "<96 x i1>"];
  for (const from of types) {
    for (const to of types.slice(0, 4)) {
      const body = `%x = sub ${from} %a, %b\n%y = bitcast ${from} %x to ${to}\n%r = add ${to} %y, %c`;
      if (from !== to) check({ operands: [from, from, to], result: to, body, cpus: ["gfx900"], count: 2 });
    }
  }
});

test("elements by a variable index, shuffles and reductions", () => {
  for (const [length, element] of [
    [3, "i16"],
    [7, "i64"],
    [16, "i8"],
  ] as const) {
    const type = `<${length} x ${element}>`;
    const shared = { operands: [type, "i8", element], cpus: CHIPS, where: (_, index) => index < length, count: 16 };
    check({ ...shared, result: element, body: `%r = extractelement ${type} %a, i8 %b` });
    check({ ...shared, result: type, body: `%r = insertelement ${type} %a, ${element} %c, i8 %b` });
    check({
      ...shared,
      result: element,
      body: `%r = call ${element} @llvm.vector.reduce.smax.v${length}${element}(${type} %a)`,
    });
  }
  const body = "%r = shufflevector <4 x i8> %a, <4 x i8> %b, <4 x i32> <i32 1, i32 2, i32 3, i32 4>";
  check({ operands: ["<4 x i8>", "<4 x i8>"], result: "<4 x i8>", body, cpus: CHIPS, count: 4 });
});

test("phis of several words, around a loop", () => {
  const body = `br label %loop
    loop:
      %n = phi i8 [0, %entry], [%next, %loop]
      %x = phi <2 x i64> [%a, %entry], [%y, %loop]
      %y = phi <2 x i64> [%b, %entry], [%r, %loop]
      %r = add <2 x i64> %x, %y
      %next = add i8 %n, 64
      %done = icmp eq i8 %next, 0
      br i1 %done, label %exit, label %loop
    exit:`;
  check({ operands: ["<2 x i64>", "<2 x i64>"], result: "<2 x i64>", body, cpus: CHIPS, count: 8 });
});

test("a phi of a struct, and phis that have one value or none", () => {
  const type = "{i8, [2 x i64], i1}";
  const body = `%x = load ${type}, ptr addrspace(1) %p0
    %odd = trunc i32 %b to i1
    br i1 %odd, label %side, label %join
    side:
      %y = insertvalue ${type} %x, i64 -2, 1, 1
      %own = mul i32 %b, %b
      br label %join
    join:
      %z = phi ${type} [%x, %entry], [%y, %side]
      %none = phi i32 [undef, %entry], [poison, %side]
      %one = phi i32 [undef, %entry], [%own, %side]
      %first = extractvalue ${type} %z, 1, 0
      %second = extractvalue ${type} %z, 1, 1
      %sum = add i64 %first, %second
      %low = trunc i64 %sum to i32
      %nothing = and i32 %none, 0
      %chosen = select i1 %odd, i32 %one, i32 %nothing
      %r = xor i32 %low, %chosen`;
  for (const cpu of ["gfx900", "barts"])
    check({ operands: ["<3 x i64>", "i32"], result: "i32", body, cpus: [cpu], count: 8 });
});

test("a constant leaves an index only when the index cannot wrap", () => {
  const indexed = (flag: string, extension: string) => `%i = add ${flag} i32 %a, 3
    %w = ${extension} i32 %i to i64
    %q = getelementptr i32, ptr addrspace(1) %p0, i64 %w
    %r = load i32, ptr addrspace(1) %q`;
  for (const [flag, extension, moves] of [
    ["nsw", "sext", true],
    ["nuw", "zext", true],
    ["nsw", "zext", false],
    ["", "sext", false],
  ] as const) {
    const offset = loadsOf(indexed(flag, extension), "i32").at(-1)!.args[0].args[1];
    assert.equal(offset.op === Op.Const && offset.imm === 12, moves, `${flag} ${extension}`);
    const rows = [[0n], [2n], ...(flag === "nuw" ? [] : [[0xfffffffdn]])];
    check({ operands: ["i32"], result: "i32", body: indexed(flag, extension), cpus: GCN, rows, count: 0 });
  }
});

test("without flat instructions, a generic pointer points to global memory", () => {
  const body = "%q = addrspacecast ptr addrspace(1) %p0 to ptr\n%r = load i32, ptr %q";
  assert.equal(loadsOf(body, "i32", "tahiti").at(-1)!.access.space, AddressSpace.Global);
  check({ operands: ["i32"], result: "i32", body, cpus: ["tahiti"], count: 2 });
});

test("a load shrinks to the words that are used", () => {
  const body = "%x = load <4 x i32>, ptr addrspace(1) %p0, align 16\n%r = extractelement <4 x i32> %x, i32 2";
  assert.deepEqual(
    loadsOf(body, "i32").map(({ access }) => [access.bytes, access.align]),
    [[4, 8]],
  );
  check({ operands: ["<4 x i32>"], result: "i32", body, cpus: CHIPS, count: 2 });
});

test("a short field of the dispatch packet is read as a word", () => {
  const body = `%d = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
    %q = getelementptr i8, ptr addrspace(4) %d, i64 6
    %r = load i16, ptr addrspace(4) %q, align 2`;
  const text = `${kernelText({ operands: [], result: "i16", body }, false)}\ndeclare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()`;
  const loads = lowerText(text, "gfx900").functions[0].blocks[0].body.filter((value) => value.op === Op.Load);
  assert.deepEqual(
    loads.map(({ access, args }) => [access.bytes, args[0].args[1].imm]),
    [[4, 4]],
  );
});

test("null stays null through a cast, and other pointers come back", () => {
  const body = `%l = inttoptr i32 %a to ptr addrspace(3)
    %f = addrspacecast ptr addrspace(3) %l to ptr
    %back = addrspacecast ptr %f to ptr addrspace(3)
    %x = ptrtoint ptr addrspace(3) %back to i32
    %null = icmp eq ptr %f, null
    %r = select i1 %null, i32 7, i32 %x`;
  check({ operands: ["i32"], result: "i32", body, cpus: ["gfx900"], rows: [[0n], [64n], [0xffffffffn]], count: 0 });
  assert.throws(() => loadsOf(body, "i32", "tahiti"), /a cast from address space 3 to 0 is not supported/);
});
