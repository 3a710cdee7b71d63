import assert from "node:assert/strict";
import { test } from "node:test";
import { agreesWithInterpreter, INPUT, ITEMS, kernel, listing, outputOf } from "./harness.ts";

function stores(body) {
  return kernel(`${body}\nstore i32 %r, G %op\nret void`);
}

test("lane operations see the lanes that the interpreter's do", () => {
  const source = stores(`%from = shl i32 %x, 2
  %near = and i32 %from, 124
  %a = call i32 @llvm.amdgcn.ds.bpermute(i32 %near, i32 %x)
  %b = call i32 @llvm.amdgcn.readlane.i32(i32 %a, i32 %u)
  %c = call i32 @llvm.amdgcn.writelane.i32(i32 %b, i32 %u, i32 %x)
  %negative = icmp slt i32 %x, 0
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %negative)
  %low = trunc i64 %mask to i32
  %d = call i32 @llvm.amdgcn.mbcnt.lo(i32 %low, i32 %c)
  %r = add i32 %d, %a`);
  agreesWithInterpreter(source, { chips: ["fiji", "gfx900"] });
});

test("a reduction covers the active lanes of each wavefront", () => {
  const expected = INPUT.slice(0, ITEMS).map((_, t) =>
    Math.max(...INPUT.slice(t & ~63, Math.min(ITEMS, (t | 63) + 1))),
  );
  assert.deepEqual(
    outputOf(stores("%r = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %x, i32 0)"), { cpu: "tahiti" }),
    expected,
  );
});

test("DPP keeps the old value in lanes that have no source", () => {
  const source = stores("%r = call i32 @llvm.amdgcn.update.dpp.i32(i32 %t, i32 %x, i32 273, i32 15, i32 15, i1 false)");
  const expected = INPUT.slice(0, ITEMS).map((_, t) => (t % 16 === 0 ? t : INPUT[t - 1]));
  assert.deepEqual(outputOf(source, { cpu: "gfx900" }), expected);
});

test("an intrinsic that the chip lacks is refused by name", () => {
  const source = stores("%r = call i32 @llvm.amdgcn.udot4(i32 %x, i32 %x, i32 0, i1 false)");
  assert.match(listing(source, "gfx906"), /v_dot4_u32_u8/);
  assert.throws(() => listing(source, "gfx900"), /llvm\.amdgcn\.udot4 is not supported on gfx900/);
});

test("a load straight to local memory waits for M0", () => {
  const body = `%rsrc = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(G %in, i16 0, i64 2048, i32 159744)
  %wave = and i32 %t, 64
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave)
  %base = getelementptr i32, L @words, i32 %first
  %offset = shl i32 %t, 2
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %rsrc, L %base, i32 4, i32 %offset, i32 0, i32 0, i32 0)
  %mine = getelementptr i32, L @words, i32 %t
  %r = load i32, L %mine
  store i32 %r, G %op
  ret void`;
  const source = kernel(body, { rest: "@words = addrspace(3) global [128 x i32] poison" });
  assert.deepEqual(outputOf(source, { cpu: "gfx900" }), INPUT.slice(0, ITEMS));
});

test("writelane leaves alone a lane that is on another path", () => {
  const source = stores(`%y = mul i32 %x, %x
  %odd = trunc i32 %t to i1
  br i1 %odd, label %then, label %join
then:
  %w = call i32 @llvm.amdgcn.writelane.i32(i32 77, i32 %u, i32 %y)
  store volatile i32 %w, G %op
  br label %join
join:
  %r = phi i32 [ %y, %entry ], [ %w, %then ]`);
  for (const uniform of [4, 5]) agreesWithInterpreter(source, { uniform, chips: ["tahiti", "gfx900"] });
});

test("the intrinsics that become plainer ones agree with the interpreter", () => {
  const compare = (name: string, type: string, predicate: number) => `
  %${name}${predicate} = call i64 @llvm.amdgcn.${name}.i64.${type === "i32" ? type : "f32"}(${type} %${name}.a, ${type} %${name}.b, i32 ${predicate})
  %low${predicate} = trunc i64 %${name}${predicate} to i32`;
  const reductions = ["add", "sub", "and", "or", "xor", "min", "max", "umin"];
  const predicates = [...Array.from({ length: 14 }, (_, i) => i + 1), ...Array.from({ length: 10 }, (_, i) => i + 32)];
  const words = [
    ...predicates.map((each) => `%low${each}`),
    ...reductions.map((name) => `%${name}`),
    "%kind",
    "%in.lds",
    "%size",
    "%width",
  ];
  const source = stores(`%icmp.a = ashr i32 %x, 30
  %icmp.b = and i32 %t, 1
  %scaled = sitofp i32 %icmp.a to float
  %fcmp.b = sitofp i32 %icmp.b to float
  %fcmp.a = fdiv float %scaled, %fcmp.b
  ${predicates.map((each) => (each < 32 ? compare("fcmp", "float", each) : compare("icmp", "i32", each))).join("")}
  ${reductions.map((name) => `%${name} = call i32 @llvm.amdgcn.wave.reduce.${name}.i32(i32 %x, i32 0)`).join("\n")}
  %class = call i1 @llvm.amdgcn.class.f32(float %fcmp.a, i32 515)
  %kind = zext i1 %class to i32
  %flat = addrspacecast G %op to ptr
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %flat)
  %in.lds = zext i1 %shared to i32
  %size = call i32 @llvm.r600.read.local.size.x()
  %width = call i32 @llvm.amdgcn.wavefrontsize()
  %h0 = add i32 0, 0
  ${words.map((word, i) => `%m${i} = mul i32 %h${i}, 31\n%h${i + 1} = add i32 %m${i}, ${word}`).join("\n")}
  %r = add i32 %h${words.length}, 0`);
  agreesWithInterpreter(source, { chips: ["gfx900"] });
});
