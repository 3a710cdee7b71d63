import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { run } from "../../src/api/index.ts";
import { unpackElements } from "../../src/launch/elements.ts";
import { Random } from "../../src/support/random.ts";
import { isOnPath } from "../../tools/support/command.ts";

const DPP_CONTROLS = [0x1b, 0x103, 0x115, 0x127, 0x130, 0x134, 0x138, 0x13c, 0x140, 0x141];
const amdgcn = (name: string, operands: string, type = "i32") => `call ${type} @llvm.amdgcn.${name}(${operands})`;
const THREE = "i32 %a, i32 %b, i32 %c";

/** Each gives an `i32` or an `i64`. */
const CALLS = [
  ...["alignbyte", "lerp", "sad.u8", "sad.hi.u8", "sad.u16", "msad.u8"].map((name) => amdgcn(name, THREE)),
  amdgcn("perm", "i32 %a, i32 %b, i32 %nibbles"),
  amdgcn("sffbh.i32", "i32 %short"),
  ...["udot4", "udot8", "sdot4", "sdot8"].map((name) => amdgcn(name, `${THREE}, i1 true`)),
  ...["udot2", "sdot2"].map((name) => amdgcn(name, "<2 x i16> %pair, <2 x i16> %pair, i32 %c, i1 true")),
  ...[32, 34, 37, 38, 40].map((predicate) => amdgcn("icmp.i64.i32", `i32 %a, i32 %b, i32 ${predicate}`, "i64")),
  // Not 6, "ordered and unequal", which llc compiles as unordered.
  ...[2, 5, 7, 12].map((predicate) => amdgcn("fcmp.i64.f32", `float %real, float 1.0, i32 ${predicate}`, "i64")),
  ...["add", "xor", "min", "umax"].map((name) => amdgcn(`wave.reduce.${name}.i32`, "i32 %a, i32 1")),
  amdgcn("ds.bpermute", "i32 %address, i32 %b"),
  amdgcn("ds.permute", "i32 %mirror, i32 %b"),
  ...[0x801b, 0x0c1f, 0x0058].map((pattern) => amdgcn("ds.swizzle", `i32 %a, i32 ${pattern}`)),
  ...DPP_CONTROLS.flatMap((control) =>
    ["i32 15, i32 15, i1 true", "i32 11, i32 13, i1 false"].map((masks) =>
      amdgcn("update.dpp.i32", `i32 %a, i32 %b, i32 ${control}, ${masks}`),
    ),
  ),
  amdgcn("update.dpp.i32", "i32 %a, i32 %b, i32 322, i32 10, i32 15, i1 false"),
  amdgcn("update.dpp.i32", "i32 %a, i32 %b, i32 323, i32 12, i32 15, i1 false"),
  amdgcn("raw.ptr.buffer.load.i32", "ptr addrspace(8) %buffer, i32 %address, i32 0, i32 0"),
];

const SOURCE = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ${["a", "b", "c"].map((name, i) => `%at${name} = getelementptr [3 x i32], ptr addrspace(1) %in, i32 %id, i32 ${i}\n%${name} = load i32, ptr addrspace(1) %at${name}`).join("\n")}
  %nibbles = and i32 %c, 252645135
  %count = and i32 %b, 31
  %short = ashr i32 %a, %count
  %pair = bitcast i32 %a to <2 x i16>
  %real = bitcast i32 %a to float
  %address = and i32 %a, 252
  %own = shl i32 %id, 2
  %mirror = xor i32 %own, 148
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 128, i32 159744)
  ${CALLS.map((call, i) => `%r${i} = ${call}\n%to${i} = getelementptr [64 x i64], ptr addrspace(1) %out, i32 ${i}, i32 %id\nstore ${call.split(" ")[1]} %r${i}, ptr addrspace(1) %to${i}`).join("\n")}
  ret void
}`;

test("the interpreter's intrinsics agree with llc's code on the emulator", { skip: !isOnPath("llc-22") }, () => {
  const random = new Random(1);
  const input = {
    buffer: "i32",
    data: Array.from({ length: 192 }, () => random.word() & (random.chance(0.2) ? 0xff00ff : -1)),
  };
  const launches = [{ kernel: "k", global: [64], args: [input, { buffer: "u64", length: 64 * CALLS.length }] }];
  const object = execFileSync("llc-22", ["-mcpu=gfx906", "-filetype=obj", "-o", "-"], { input: SOURCE });
  const [ours, theirs] = [run(SOURCE, { launches }, { interpret: true }), run(object, { launches })].map(
    ({ launches: [result] }) => {
      assert.ok(result.ok, result.ok ? "" : result.error);
      return unpackElements("u64", result.args[1]!);
    },
  );
  CALLS.forEach((call, i) =>
    assert.deepEqual(ours.slice(64 * i, 64 * i + 64), theirs.slice(64 * i, 64 * i + 64), call),
  );
});

test("a variadic function finds its arguments through a va_list, in a dynamic frame", () => {
  const source = `target triple = "amdgcn-amd-amdhsa"
    define i64 @second(i32 %count, ...) {
      %mark = call ptr addrspace(5) @llvm.stacksave.p5()
      %list = alloca ptr, i32 %count, addrspace(5)
      call void @llvm.va_start.p5(ptr addrspace(5) %list)
      %first = load ptr, ptr addrspace(5) %list
      %next = getelementptr i8, ptr %first, i32 4
      %value = load i64, ptr %next, align 4
      call void @llvm.stackrestore.p5(ptr addrspace(5) %mark)
      ret i64 %value
    }
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {
      %value = call i64 (i32, ...) @second(i32 2, i32 7, i64 123456789012)
      store i64 %value, ptr addrspace(1) %out
      ret void
    }`;
  const launches = [{ kernel: "k", global: [1], args: [{ buffer: "i64", length: 1 }] }];
  const [result] = run(source, { launches }, { interpret: true }).launches;
  assert.deepEqual(result.ok ? unpackElements("i64", result.args[0]!) : result.error, [123456789012n]);
});
