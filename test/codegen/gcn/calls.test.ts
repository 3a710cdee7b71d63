import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { compile } from "../../../src/api/index.ts";
import { isOnPath } from "../../../tools/support/command.ts";
import { agreesWithInterpreter, CHIPS, INPUT, ITEMS, kernel, outputOf, repeat } from "./harness.ts";

test("recursion to a depth that differs between lanes", () => {
  const rest = `define internal i32 @fib(i32 %n) {
  %small = icmp ult i32 %n, 2
  br i1 %small, label %base, label %more
base:
  ret i32 %n
more:
  %n1 = sub i32 %n, 1
  %n2 = sub i32 %n, 2
  %a = call i32 @fib(i32 %n1)
  %b = call i32 @fib(i32 %n2)
  %r = add i32 %a, %b
  ret i32 %r
}`;
  const source = kernel(
    "%n = and i32 %x, 7\n%r = call i32 @fib(i32 %n)\n%s = add i32 %r, %x\nstore i32 %s, G %op\nret void",
    { rest },
  );
  for (const report of agreesWithInterpreter(source)) assert.ok(report.dynamicStack);
});

test("lanes call through different pointers", () => {
  const rest = repeat(
    3,
    (i) => `define internal { i32, i64 } @f${i}(i32 %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %m = mul i32 %a, ${i + 3}
  %w = zext i32 %id to i64
  %r0 = insertvalue { i32, i64 } undef, i32 %m, 0
  %r = insertvalue { i32, i64 } %r0, i64 %w, 1
  ret { i32, i64 } %r
}`,
  );
  const body = `%low = icmp ult i32 %x, 1000000000
  %high = icmp slt i32 %x, 0
  %either = select i1 %low, ptr @f0, ptr @f1
  %f = select i1 %high, ptr @f2, ptr %either
  %r = call { i32, i64 } %f(i32 %x)
  %a = extractvalue { i32, i64 } %r, 0
  %w = extractvalue { i32, i64 } %r, 1
  %b = trunc i64 %w to i32
  %s = add i32 %a, %b
  store i32 %s, G %op
  ret void`;
  agreesWithInterpreter(kernel(body, { rest }));
});

test("an alloca whose size differs between lanes leaves room for the largest", () => {
  agreesWithInterpreter(
    kernel(`%last = and i32 %x, 31
  %n = add i32 %last, 1
  %a = alloca i32, i32 %n, addrspace(5)
  %b = alloca i32, i32 %u, align 64, addrspace(5)
  %end = getelementptr i32, P %a, i32 %last
  store volatile i32 %x, P %end
  store volatile i32 7, P %b
  %r = load volatile i32, P %end
  %at = ptrtoint P %b to i32
  %misaligned = and i32 %at, 63
  %s = add i32 %r, %misaligned
  store i32 %s, G %op
  ret void`),
  );
});

// Arguments of every kind, more than fit registers, and a result too large for them.
const PARAMETERS =
  "<3 x i8> %a, <3 x half> %b, i1 %c, i16 signext %d, i32 inreg %e, P byval([3 x i32]) %f, <30 x i32> %g, i64 %h";
const CALLEE = `define hidden <40 x i32> @callee(${PARAMETERS}) {
  %local = alloca [8 x i32], align 64, addrspace(5)
  %a2 = extractelement <3 x i8> %a, i32 2
  %b2 = extractelement <3 x half> %b, i32 2
  %fp = getelementptr i32, P %f, i32 2
  %v0 = zext i8 %a2 to i32
  %v1 = fptosi half %b2 to i32
  %v2 = select i1 %c, i32 %e, i32 9
  %v3 = sext i16 %d to i32
  %v4 = load i32, P %fp
  %v5 = extractelement <30 x i32> %g, i32 29
  %h1 = lshr i64 %h, 32
  %v6 = trunc i64 %h1 to i32
  %k = and i32 %v0, 7
  %slot = getelementptr i32, P %local, i32 %k
  store volatile i32 %v5, P %slot
  %v7 = load volatile i32, P %slot
  %v8 = call i32 @llvm.amdgcn.workitem.id.x()
  %s0 = add i32 0, 0
  ${repeat(9, (i) => `%m${i} = mul i32 %s${i}, 33\n%s${i + 1} = add i32 %m${i}, %v${i}`)}
  %r = insertelement <40 x i32> zeroinitializer, i32 %s9, i32 39
  ret <40 x i32> %r
}`;
const CALLER = `%copy = alloca [3 x i32], addrspace(5)
  %third = getelementptr i32, P %copy, i32 2
  store i32 %x, P %third
  %byte = trunc i32 %x to i8
  %a = insertelement <3 x i8> zeroinitializer, i8 %byte, i32 2
  %c = icmp slt i32 %x, 0
  %d = trunc i32 %x to i16
  %g = insertelement <30 x i32> zeroinitializer, i32 %t, i32 29
  %wide = zext i32 %x to i64
  %h = shl i64 %wide, 20
  ${repeat(20, (i) => `%q${i} = getelementptr i32, G %ip, i32 ${i}\n%l${i} = load volatile i32, G %q${i}`)}
  %r = call <40 x i32> @callee(<3 x i8> %a, <3 x half> <half 1.0, half 2.0, half 3.0>, i1 %c, i16 signext %d, i32 inreg %u, P byval([3 x i32]) %copy, <30 x i32> %g, i64 %h)
  %s0 = extractelement <40 x i32> %r, i32 39
  ${repeat(20, (i) => `%s${i + 1} = xor i32 %s${i}, %l${i}`)}
  store i32 %s20, G %op
  ret void`;

test("our code and llc's call each other", { skip: !isOnPath("llc-22") || !isOnPath("ld.lld-22") }, () => {
  const folder = mkdtempSync(join(tmpdir(), "skerry-"));
  const triple = "amdgcn-amd-amdhsa";
  // llc 22 passes a scalar argument to a function of another object in s0, over the scratch descriptor.
  const portable = (source) => source.replaceAll(" inreg", "");
  const whole = portable(kernel(CALLER, { rest: CALLEE }));
  const caller = portable(
    kernel(CALLER, {
      rest: `declare hidden <40 x i32> @callee(${PARAMETERS})`,
      attributes: '"amdgpu-flat-work-group-size"="1,256"',
    }),
  );
  const callee = whole.slice(0, whole.indexOf("define amdgpu_kernel"));
  const expected = outputOf(whole, { cpu: "gfx900", interpret: true });
  const ours = (source, cpu) => compile(source, { cpu, triple, verify: true }).bytes;
  const theirs = (source, cpu) =>
    execFileSync("llc-22", [`-mtriple=${triple}`, `-mcpu=${cpu}`, "-filetype=obj"], { input: source });
  try {
    for (const cpu of CHIPS.slice(1)) {
      for (const [first, second] of [
        [ours, ours],
        [ours, theirs],
        [theirs, ours],
      ]) {
        writeFileSync(join(folder, "a.o"), first(caller, cpu));
        writeFileSync(join(folder, "b.o"), second(callee, cpu));
        execFileSync("ld.lld-22", ["-shared", "a.o", "b.o", "-o", "k.so"], { cwd: folder });
        // llc counts no registers for a function that it cannot see, so its kernel declares too few.
        const lenient = first === theirs;
        assert.deepEqual(
          outputOf(readFileSync(join(folder, "k.so")), { cpu, lenient }),
          expected,
          `${cpu} ${first.name} ${second.name}`,
        );
      }
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test("inline assembly gets its operands, keeps clear of its clobbers, and may branch", () => {
  const source = kernel(`%a = call i32 asm "v_xor_b32 $0, $1, $2", "=v,s,v"(i32 %u, i32 %x)
  %b = call i32 asm "v_mov_b32 v1, $2\\0Av_lshlrev_b32 $0, v1, $0", "=v,0,i,~{v1}"(i32 %a, i32 3)
  %c = call { i32, i32 } asm sideeffect "s_mov_b32 $1, 0\\0A1: s_add_u32 $1, $1, 2\\0As_cmp_lt_u32 $1, $3\\0As_cbranch_scc1 1b\\0Av_mov_b32 v7, $2", "={v7},=&s,{v3},s,~{scc}"(i32 %b, i32 %u)
  %c0 = extractvalue { i32, i32 } %c, 0
  %c1 = extractvalue { i32, i32 } %c, 1
  %d = add i32 %c0, %c1
  %e = add i32 %d, %a
  store i32 %e, G %op
  ret void`);
  const expected = INPUT.slice(0, ITEMS).map((x) => (((x ^ 5) << 3) + 6 + (x ^ 5)) >>> 0);
  for (const cpu of CHIPS) assert.deepEqual(outputOf(source, { cpu, verify: true }), expected, cpu);
});

test("a mistake in inline assembly is reported at its call", () => {
  const source = kernel('call void asm sideeffect "v_nonsense v0", ""()\nret void');
  assert.throws(() => compile(source, { cpu: "gfx900" }), /:8:1: error: in inline assembly: .*v_nonsense/);
});

test("in the bare ABI a kernel may follow a function, which can ask for the grid's sizes", () => {
  const source = `@pointer = addrspace(1) global ptr @size
define i32 @size() {
  %n = call i32 @llvm.r600.read.local.size.x()
  ret i32 %n
}
${kernel("%f = load ptr, G @pointer\n%r = call i32 %f()\nstore i32 %r, G %op\nret void")}`;
  const { bytes } = compile(source, { cpu: "tahiti", triple: "amdgcn--" });
  assert.deepEqual(outputOf(bytes, { cpu: "tahiti" }), new Array(ITEMS).fill(ITEMS));
});

/** The kernel calls `@f` through memory, which keeps it from being inlined, and stores what `body` makes of `%r`. */
function callingThroughMemory(definition, call, body = "%v = add i32 %r, 0") {
  const rest = `@pointer = addrspace(1) global ptr @f\n${definition}`;
  return kernel(`%f = load ptr, G @pointer\n%r = call ${call}\n${body}\nstore i32 %v, G %op\nret void`, { rest });
}

test("in the bare ABI a kernel that calls asks for no more than its driver gives", () => {
  const definition = "define amdgpu_gfx i32 @f(i32 %a) {\n%r = mul i32 %a, 3\nret i32 %r\n}";
  agreesWithInterpreter(callingThroughMemory(definition, "amdgpu_gfx i32 %f(i32 %x)"), { triple: "amdgcn--" });
});

test("inline assembly may use and clobber the return address and an idle frame pointer", () => {
  const definition = `define i32 @f(i32 %a) {
  %seven = call i32 asm sideeffect "s_mov_b32 s31, 7\\0As_mov_b32 s30, 0\\0As_mov_b32 s33, -1", "={s31},~{s30},~{s33}"()
  %r = call i32 asm sideeffect "v_xor_b32 $0, s30, $1", "=v,v,{s30}"(i32 %a, i32 %seven)
  ret i32 %r
}`;
  const { bytes } = compile(callingThroughMemory(definition, "i32 %f(i32 %x)"), { cpu: "fiji", verify: true });
  const expected = INPUT.slice(0, ITEMS).map((x) => (x ^ 7) >>> 0);
  assert.deepEqual(outputOf(bytes, { cpu: "fiji" }), expected);
});

test("a result in registers may be larger than the function's budget", () => {
  const definition = `define amdgpu_gfx <72 x i32> @f(i32 %a) "amdgpu-num-vgpr"="64" {
  %r = insertelement <72 x i32> splat (i32 9), i32 %a, i32 70
  ret <72 x i32> %r
}`;
  const sum = "%v = call i32 @llvm.vector.reduce.add.v72i32(<72 x i32> %r)";
  agreesWithInterpreter(callingThroughMemory(definition, "amdgpu_gfx <72 x i32> %f(i32 %x)", sum), {
    chips: ["gfx900"],
  });
});

test("a function sees its kernel's float mode, and no return address", () => {
  const definition = `define i32 @f() {
  %mode = call i32 @llvm.get.fpmode.i32()
  %from = call ptr @llvm.returnaddress(i32 0)
  %low = ptrtoint ptr %from to i32
  %r = add i32 %mode, %low
  ret i32 %r
}`;
  const { bytes } = compile(callingThroughMemory(definition, "i32 %f()"), { cpu: "gfx900" });
  // Rounding to nearest, all denormals kept, DX10 clamping and IEEE mode.
  assert.deepEqual(outputOf(bytes, { cpu: "gfx900" }), new Array(ITEMS).fill(0x3f0));
});

test("an inlined function gives back the stack that it took", () => {
  const reservations = [
    "%a = alloca i32, i32 %n, addrspace(5)",
    "br label %on\non:\n%a = alloca [512 x i32], addrspace(5)",
  ];
  const source = (reservation) =>
    kernel(
      `%n = mul i32 %u, 100
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %v = call i32 @keep(i32 %n, i32 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 12
  br i1 %more, label %loop, label %end
end:
  store i32 %v, G %op
  ret void`,
      {
        rest: `define internal i32 @keep(i32 %n, i32 %x) {
  ${reservation}
  store volatile i32 %x, P %a
  %v = load volatile i32, P %a
  ret i32 %v
}`,
      },
    );
  const reports = reservations.map((each) => agreesWithInterpreter(source(each), { chips: ["fiji", "gfx1100"] })[0]);
  assert.deepEqual(
    reports.map(({ dynamicStack }) => dynamicStack),
    [true, false],
  );
});
