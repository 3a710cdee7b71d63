/** Each limit of `docs/limits.md` is refused by name, and depth that has no limit does not reach the stack. */
import { I32, I64 } from "../../src/ir/types.ts";
import { Memory } from "../../src/launch/memory.ts";
import { readModule } from "../../src/llvm/read.ts";
import { joinText } from "../../src/support/text.ts";
import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble, compile, disassemble, run, SkerryError } from "../../src/api/index.ts";
import { resultsToJson } from "../../src/launch/result-json.ts";

const P = "ptr addrspace(1)";
const lines = (count: number, line: (i: number, next: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i, i + 1)).join("\n");
const kernel = (body: string, rest = "", parameters = "") =>
  `define amdgpu_kernel void @k(${P} %p, i32 %n${parameters}) {\n${body}\nret void\n}\n${rest}`;
const indexed = (array: string, space: number) =>
  `%q = getelementptr i32, ptr addrspace(${space}) ${array}, i32 %n\nstore volatile i32 1, ptr addrspace(${space}) %q`;
const frame = (words: number) => kernel(`%s = alloca [${words} x i32], addrspace(5)\n${indexed("%s", 5)}`);
const lds = (words: number) => kernel(indexed("@a", 3), `@a = addrspace(3) global [${words} x i32] poison`);
const loading = (type: string) => kernel(`%v = load volatile ${type}, ${P} %p`);
const byReference = (bytes: number) =>
  kernel(`store i32 %last, ${P} %p`, "", `, ptr addrspace(4) byref([${bytes} x i8]) %block, i32 %last`);
const nestedLoops = (depth: number) =>
  kernel(`br label %b0
    ${lines(depth, (i, j) => `b${i}: store volatile i32 0, ${P} %p\nbr label %b${j}`)}
    ${lines(depth, (i, j) => `e${j}: %x${i} = load volatile i1, ${P} %p\nbr i1 %x${i}, label %b${i}, label %e${i}`)}
    b${depth}: br label %e${depth}\ne0:`);
const doubling = lines(
  30,
  (i, j) => `define internal void @f${i}() { call void @f${j}() call void @f${j}() ret void }`,
);

function refuses(cases: [() => unknown, RegExp][]) {
  for (const [attempt, cause] of cases) {
    assert.throws(attempt, (error) => error instanceof SkerryError && cause.test(error.message), String(cause));
  }
}

const on = (cpu: string) => (source: string) => () => compile(source, { cpu });
const [gcn, terascale] = [on("gfx900"), on("cypress")];
const assembling =
  (source: string, cpu = "gfx900") =>
  () =>
    assemble(source, { cpu });
const launching =
  (launch: object, rest = {}) =>
  () =>
    run(kernel(""), { launches: [{ kernel: "k", global: [1], ...launch }], ...rest }, { cpu: "gfx900" });

test("the limits of files", () => {
  // These pages are never touched.
  const huge = (...magic: number[]) => Object.assign(new Uint8Array(256_000_001), magic);
  refuses([
    [() => compile(huge()), /a text of 256000001 bytes is too large/],
    [() => compile(huge(0x42, 0x43, 0xc0, 0xde)), /bitcode of 256000001 bytes is too large/],
    [() => disassemble(huge(0x7f, 0x45, 0x4c, 0x46)), /an object of 256000001 bytes is too large/],
    [() => disassemble(huge().subarray(0, 12_000_004), { cpu: "fiji", raw: true }), /too large to list/],
    [gcn("@a = addrspace(4) constant [300000000 x i8] zeroinitializer"), /an object of \d+ bytes is too large/],
    [assembling(".zero 200000000\n.data\n.zero 200000000"), /:3:1: error: an object of 400000000 bytes/],
    [assembling(lines(65280, (i) => `.section s${i}`)), /sections are too many/],
  ]);
});

test("the limits of IR", () => {
  refuses([
    [gcn(loading(`${"[1 x ".repeat(300)}i8${"]".repeat(300)}`)), /types are nested more than 256 deep/],
    [gcn(kernel(`store i32 ${"add (i32 1, i32 ".repeat(300)}0${")".repeat(300)}, ${P} %p`)), /nested more than 256/],
    [gcn(`${lines(300, (i, j) => `@g${i} = alias i8, ptr @g${j}`)}\n@g300 = global i8 0`), /nested more than 256/],
    [gcn(`%t0 = type {}\n${lines(21, (i, j) => `%t${j} = type { %t${i}, %t${i} }`)}\n${loading("%t21")}`), /1048576/],
    [gcn(loading("i8193")), /the limit is 8192/],
    [gcn(loading("<16385 x i8>")), /the limit is 16384/],
    [gcn(loading("[70000 x i32]")), /the limit is 262144/],
    [gcn(loading("[1000000000 x {}]")), /the limit is 262144/],
    [gcn("@a = addrspace(1) global [1073741825 x i8] zeroinitializer"), /a variable .* the limit is 1073741824/],
    [
      terascale(kernel("call void @f0()", `${doubling}\ndefine internal void @f30() { ret void }`)),
      /more than 2000000/,
    ],
  ]);
});

test("a function stops growing at its limit", () => {
  const [fn] = readModule(kernel(""), { file: "k.ll" }).functions;
  fn.valueCount = 3_999_999;
  fn.undef(I32);
  refuses([[() => fn.undef(I64), /k.ll:1:1: error: @k is too large: the limit is 4000000 operations/]]);
});

test("the limits of the hardware", () => {
  refuses([
    [gcn(lds(16385)), /65540 bytes of local memory .* 65536/],
    [on("tahiti")(lds(8193)), /32768/],
    [terascale(lds(8193)), /32768/],
    [gcn(frame(32769)), /the limit of 131072 bytes/],
    [gcn(frame(32768)), /private memory are needed, but the limit is 131056/],
    [terascale(frame(16400)), /the limit of 65536/],
    [gcn(byReference(2 ** 20)), /the arguments of @k take \d+ bytes: the limit is 1048576/],
    [terascale(byReference(2 ** 16)), /the limit is 65536/],
    [terascale(nestedLoops(300)), /control-flow stack/],
    [gcn(kernel("call void @llvm.amdgcn.s.sleep(i32 65536)")), /65536, which does not fit in 16 bits/],
    [gcn(kernel(`%v = call i32 @llvm.amdgcn.ds.swizzle(i32 %n, i32 -40000)\nstore i32 %v, ${P} %p`)), /16 bits/],
  ]);
});

test("just within them, the last argument and the last word of memory are still reached", () => {
  for (const [cpu, bytes, localWords, frameWords] of [
    ["tahiti", 2 ** 20 - 64, 8192, 32000],
    ["gfx900", 2 ** 20 - 64, 16384, 32000],
    ["gfx1201", 2 ** 20 - 64, 16384, 32000],
    ["cypress", 2 ** 16 - 64, 8192, 16000],
  ] as const) {
    const through = (space: number, array: string, words: number, from: string, to: string) => `
      ${to}.at = getelementptr i32, ptr addrspace(${space}) ${array}, i32 ${words - 1}
      store volatile i32 ${from}, ptr addrspace(${space}) ${to}.at
      ${to}.again = getelementptr i32, ptr addrspace(${space}) ${to}.at, i32 %n
      ${to} = load volatile i32, ptr addrspace(${space}) ${to}.again`;
    const source = byReference(bytes).replace(
      "store i32 %last",
      `%s = alloca [${frameWords} x i32], addrspace(5) ${through(3, "@a", localWords, "%last", "%x")}
      ${through(5, "%s", frameWords, "%x", "%y")}\nstore i32 %y`,
    );
    const args = [
      { buffer: "u8", length: 4 },
      { value: "i32", data: 0 },
      { value: "u8", length: bytes, align: 1 },
      { value: "i32", data: 42 },
    ];
    const program = `${source}@a = addrspace(3) global [${localWords} x i32] poison`;
    const [result] = run(program, { launches: [{ kernel: "k", global: [1], args }] }, { cpu }).launches;
    assert.deepEqual(result.ok ? [...result.args[0]!] : result.error, [42, 0, 0, 0], cpu);
  }
});

test("the limits of assembly", () => {
  refuses([
    [assembling(".rept 2000000000\ns_nop 0\n.endr"), /:1:1: error: .*too much text/],
    [assembling(`.long ${"(".repeat(201)}`), /nested too deeply/],
    [assembling(`s_mov_b32 s0, a${"*a".repeat(20000)}`), /nested too deeply/],
    [assembling(".bss\n.rept 257\n.zero 1 << 32\n.endr"), /the limit is 1099511627776/],
    [assembling(".p2align 31"), /from 0 to 30/],
    [assembling('.rept 20000\n.warning "\\+"\n.endr'), /more than 10000 errors and warnings/],
    [assembling(".quad outside + 0x20000000000001"), /more than 53 bits/],
    [assembling(".globl a\na = 0x100000000", "cypress"), /4294967296 is too large for this object/],
    [assembling(".globl a\ns_branch a + 4", "tahiti"), /the addend 4 does not fit/],
    [assembling(`.amdgpu_metadata\na: ${"[".repeat(70)}${"]".repeat(70)}\n.end_amdgpu_metadata`), /more than 64 deep/],
    [assembling(`.amdgpu_metadata\na: ${"[".repeat(5000)}\n.end_amdgpu_metadata`), /invalid metadata/],
    [assembling(".amdgpu_metadata\na: &x [*x]\n.end_amdgpu_metadata"), /invalid metadata/],
  ]);
  assert.doesNotMatch(disassemble(assembling("mask = 0x7ff0000000000001")().bytes).text, /mask/);
});

test("the limits of launches", () => {
  const gibibyte = { buffer: "u8", length: 2 ** 30 };
  const ring = { buffer: "u64", length: 1, pointers: [{ at: 0, to: {} }] };
  ring.pointers[0].to = ring;
  const result = { name: "k", ok: true, args: [new Uint8Array(2 ** 28 + 1)], buffers: new Map(), globals: new Map() };
  refuses([
    [launching({ args: [{ buffer: "u32", length: 2 ** 28 + 1 }] }), /from 0 to 268435456/],
    [launching({ args: [gibibyte, gibibyte, gibibyte] }, { buffers: { gibibyte } }), /at most 4294967296 bytes/],
    [launching({ args: [{ value: "u8", length: 2 ** 20 + 1 }] }), /at most 1048576 bytes/],
    [launching({ dynamicLocal: 65537 }), /from 0 to 65536/],
    [launching({ global: [2048], local: [2048] }), /at most 1024 work-items/],
    [launching({ args: [ring] }), /nested more than 200 deep/],
    [() => run(kernel(""), "[".repeat(5000)), /nested more than 200 deep/],
    [() => run(kernel(""), { launches: [{ shader: "k", count: 2 ** 24 + 1 }] }), /from 1 to 16777216/],
    [() => run(kernel(""), { launches: [{ shader: "k", pixels: [16385, 1] }] }), /from 1 to 16384/],
    [() => joinText(new Array(257).fill("x".repeat(1e6))), /a listing of 257000000 bytes/],
    [() => resultsToJson([result]), /the limit is 268435456; "save"/],
    [
      () =>
        run(
          kernel(
            "",
            lines(2, (i) => `@g${i} = addrspace(1) global [1000000000 x i8] poison`),
          ),
          { launches: [] },
          { cpu: "gfx900" },
        ),
      /a loaded program/,
    ],
  ]);
});

test("only so much memory can be non-resident", () => {
  assert.throws(() => new Memory(64).evict(0, 2 ** 20 + 1), { name: "LaunchFault", message: /at most 1048576 bytes/ });
});

test("a message stays short, however long the name in it", () => {
  refuses([[assembling(`.${"x".repeat(100_000)}`), /^[^]{1000,1500}$/]]);
});

/** Runs `work` with little of the stack left, so that a short chain shows what a long one would. */
function nearTheStackLimit(work: () => void) {
  let deepest = 0;
  const descend = (depth: number, goal: number): number => {
    deepest = depth;
    if (depth === goal) work();
    return depth === goal ? 0 : descend(depth + 1, goal) + 1;
  };
  // The first two rounds let the engine settle on the size of a frame.
  for (let round = 0; round < 2; round++) assert.throws(() => descend(0, -1), RangeError);
  descend(0, Math.floor(deepest * 0.9));
}

test("long chains of values, blocks, calls and variables need no stack", () => {
  const count = 1200;
  const chain = (type: string, step: (from: string) => string) =>
    kernel(
      `%v0 = load ${type}, ${P} %p\n${lines(count, (i, j) => `%v${j} = ${step(`%v${i}`)}`)}\nstore ${type} %v${count}, ${P} %p`,
    );
  const sources = [
    chain("i32", (from) => `mul i32 ${from}, %n`),
    chain(P, (from) => `getelementptr i8, ${P} ${from}, i32 %n`),
    chain("<2 x i32>", (from) => `insertelement <2 x i32> ${from}, i32 %n, i32 1`),
    kernel(`br label %b0\n${lines(count, (i, j) => `b${i}: br label %b${j}`)}\nb${count}:`),
    kernel(
      "call void @f0()",
      `${lines(count, (i, j) => `define internal void @f${i}() { call void @f${j}() ret void }`)}\ndefine void @f${count}() { ret void }`,
    ),
    `${lines(count, (i, j) => `@g${i} = addrspace(1) global ${P} @g${j}`)}\n@g${count} = addrspace(1) global i8 0`,
  ];
  nearTheStackLimit(() => {
    for (const source of sources)
      for (const cpu of ["gfx900", "cypress"]) assert.ok(compile(source, { cpu }).bytes.length > 0);
  });
});
