import assert from "node:assert/strict";
import { test } from "node:test";
import { read, runKernel } from "./harness.ts";

const variable = (value: string, widePointers = true) =>
  read(`@g = addrspace(1) global i32 0\n@v = addrspace(1) global ${value}`, { widePointers }).globals[1];

test("getelementptr steps through a vector without padding, and through an array with it", () => {
  const offsets = (type: string) =>
    runKernel(
      read(`define amdgpu_kernel void @k(ptr addrspace(1) %p) {
        %i = load i32, ptr addrspace(1) %p
        %q = getelementptr ${type}, ptr addrspace(1) null, i32 1, i32 %i
        %x = ptrtoint ptr addrspace(1) %q to i32
        %y = ptrtoint ptr addrspace(1) getelementptr (${type}, ptr addrspace(1) null, i32 1, i32 3) to i32
        %a = insertelement <2 x i32> poison, i32 %x, i32 0
        %b = insertelement <2 x i32> %a, i32 %y, i32 1
        store <2 x i32> %b, ptr addrspace(1) %p
        ret void }`),
      [2, 0],
    );
  assert.deepEqual(offsets("<4 x i24>"), [22, 25]);
  assert.deepEqual(offsets("[4 x i24]"), [24, 28]);
});

test("a short fp128 is its upper half", () => {
  const halves = (digits: string) => [...new BigUint64Array(variable(`fp128 0xL${digits}`).bytes!.buffer)];
  assert.deepEqual(halves("1"), [0n, 1n]);
  assert.deepEqual(halves("0000000000000001"), [1n, 0n]);
  assert.deepEqual(halves("00000000000000012"), [1n, 2n]);
});

test("an address that is widened keeps a negative offset", () => {
  const before = "ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @g, i32 -4)";
  assert.equal(variable(`i64 ptrtoint (${before} to i64)`, false).addresses[0].addend, -4);
});

test("an address that is cut and widened again is refused", () => {
  const cut = "i32 ptrtoint (ptr addrspace(1) @g to i32)";
  assert.throws(() => variable(`ptr addrspace(1) inttoptr (${cut} to ptr addrspace(1))`), /no address plus a number/);
  assert.equal(variable(cut).addresses[0].bytes, 4);
});

test("an offset from an address is exact, or refused", () => {
  const plus = (offset: bigint) => variable(`i64 add (i64 ptrtoint (ptr addrspace(1) @g to i64), i64 ${offset})`);
  assert.equal(plus(2n ** 48n + 1n).addresses[0].addend, 2 ** 48 + 1);
  assert.throws(() => plus(2n ** 60n + 1n), /an offset of 1152921504606846977 from an address is not supported/);
  const far = "@g = global i8 0\n@a = alias i8, getelementptr (i8, ptr @g, i64 4294967296)";
  assert.throws(() => read(far), /an offset of 4294967296/);
});
