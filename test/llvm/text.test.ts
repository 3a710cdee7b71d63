import assert from "node:assert/strict";
import { test } from "node:test";
import { Ordering, Scope } from "../../src/ir/memory-access.ts";
import { Convention } from "../../src/ir/module.ts";
import { Op } from "../../src/ir/ops.ts";
import { printModule } from "../../src/ir/print.ts";
import { Random } from "../../src/support/random.ts";
import { input, instructions, read, readsOrRefuses } from "./harness.ts";

const body = (lines: string, rest = "") =>
  `define void @f(ptr addrspace(1) %p, i32 %a) {\n${lines}\nret void\n}\n${rest}`;
const everything = input("everything.ll").toString();

test("the constant indices of a getelementptr become one outermost offset", () => {
  assert.deepEqual(
    instructions(body("%q = getelementptr inbounds {i8, [3 x i32]}, ptr addrspace(1) %p, i32 %a, i32 1, i64 2")),
    [
      "%v2 = sext i32 %v1 to i64",
      "%v3 = shl nsw i64 %v2, 4",
      "%v4 = getelementptr inbounds i8, ptr addrspace(1) %v0, i64 %v3",
      "%v5 = getelementptr inbounds i8, ptr addrspace(1) %v4, i64 12",
      "ret void",
    ],
  );
});

test("inbounds is dropped when moving a constant outwards could leave the object", () => {
  const lines = (flags: string) =>
    instructions(body(`%q = getelementptr ${flags} [4 x i8], ptr addrspace(1) %p, i64 1, i32 %a`));
  assert.doesNotMatch(lines("inbounds").join(), /inbounds/);
  assert.match(lines("inbounds nuw")[2], /nuw inbounds i8, .* i64 4$/);
});

test("initial values are laid out as bytes and address fields", () => {
  const [table, text, mixed, shared, outside] = read(everything).globals;
  assert.deepEqual([...new BigInt64Array(table.bytes!.buffer)], [1n, -(2n ** 63n), 2n ** 32n]);
  assert.deepEqual([...text.bytes!], [97, 34, 92, 0]);
  assert.deepEqual(mixed.addresses, [{ offset: 2, bytes: 8, symbol: table, addend: 8 }]);
  const hex = Buffer.from(mixed.bytes!).toString("hex");
  assert.equal(hex, `013c${"00".repeat(8)}${"ff".repeat(8)}fe${"ff".repeat(7)}000000000000e03f010000000000f07f`);
  assert.deepEqual([shared.initialised, shared.size, outside.defined], [false, 32, false]);
  assert.deepEqual([...read("@g = global <4 x i2> <i2 1, i2 0, i2 -1, i2 -2>").globals[0].bytes!], [0b10110001]);
});

test("a constant that the host may change is a variable", () => {
  const constants = read(everything).globals.filter((global) => global.constant);
  assert.deepEqual(
    constants.map((global) => global.name),
    ["table", "text"],
  );
});

test("floats keep their bits", () => {
  const bits = (type: string, text: string) =>
    read(`define ${type} @f() { ret ${type} ${text} }`).functions[0].blocks[0].terminator.args[0].imm >>> 0;
  assert.equal(bits("float", "0x7FF4000000000000"), 0x7fa00000);
  assert.equal(bits("float", "0x36A0000000000000"), 1);
  assert.equal(bits("float", "-0.0"), 0x80000000);
  assert.equal(bits("float", "0x47EFFFFFE0000000"), 0x7f7fffff);
  assert.equal(bits("half", "6.5504e+04"), 0x7bff);
  assert.equal(bits("half", "0x3E70000000000000"), 1);
  assert.equal(bits("bfloat", "0xR3F80"), 0x3f80);
  for (const [type, text] of [
    ["float", "0.1"],
    ["half", "65536.0"],
    ["float", "0x3690000000000000"],
  ]) {
    assert.throws(() => bits(type, text), /is no value of the type/);
  }
});

test("attributes, metadata, scopes and flags arrive", () => {
  const module = read(everything);
  const kernel = module.functions.at(-1)!;
  assert.deepEqual(
    [...kernel.attributes],
    [
      ["convergent", ""],
      ["target-cpu", "gfx900"],
      ["no-value", ""],
    ],
  );
  assert.deepEqual(kernel.metadata.get("reqd_work_group_size"), [64, 1, 1]);
  assert.equal(module.flags.get("amdhsa_code_object_version"), 500);
  const find = (op: Op) => kernel.blocks.flatMap((block) => block.body).find((value) => value.op === op)!;
  const { ordering, scope, oneAddressSpace, volatile } = find(Op.AtomicRmw).access;
  assert.deepEqual([ordering, scope, oneAddressSpace, volatile], [Ordering.AcquireRelease, Scope.Agent, true, true]);
  assert.equal(find(Op.CmpXchg).access.ordering, Ordering.AcquireRelease);
  assert.equal(find(Op.Call).args[0].symbol.name, "callee");
  assert.deepEqual([find(Op.Load).access.invariant, find(Op.Store).access.nonTemporal], [true, true]);
  assert.match(instructions(everything).join("\n"), /fdiv arcp contract float .*!fpmath !\{float 2.5\}/);
});

test("edges are merged, phis follow them, and unreachable blocks go", () => {
  const source = `define i32 @f(i32 %a) {
      switch i32 %a, label %other [ i32 1, label %end  i32 2, label %end ]
    dead: %self = getelementptr i8, ptr %self, i32 0  br label %end
    other: br i1 true, label %end, label %end
    end: %r = phi i32 [ 9, %dead ], [ 5, %other ], [ 5, %other ], [ 7, %0 ], [ 7, %0 ]  ret i32 %r }`;
  assert.deepEqual(instructions(source), [
    "switch i32 %v0, label %b1 [ i32 1, label %b2 i32 2, label %b2 ]",
    "br label %b2",
    "%v1 = phi i32 [ 7, %b0 ], [ 5, %b1 ]",
    "ret i32 %v1",
  ]);
});

test("what is printed reads back as the same", () => {
  const printed = printModule(read(everything), { renumber: true });
  assert.equal(printModule(read(printed), { renumber: true }), printed);
});

test("the encoding, line ends and braces in comments change nothing", () => {
  const clean = body(
    '%"größe 値" = add i32 %a, 1\n%"größe 便" = add i32 %"größe 値", 2',
    "define void @g() {\nret void\n}",
  );
  const expected = printModule(read(clean));
  for (const variant of [
    clean.replaceAll("\n", "\r\n"),
    clean.replaceAll("\n", " "),
    clean.replace("ret", "; {\nret"),
    clean.replace("ret", "; }\nret"),
    Buffer.from(`\ufeff${clean}`),
    Buffer.from(`\ufeff${clean}`, "utf16le"),
    Buffer.from(`\ufeff${clean}`, "utf16le").swap16(),
    Buffer.concat([Buffer.from("; caf\xe9\n", "latin1"), Buffer.from(clean)]),
  ]) {
    assert.equal(printModule(read(variant)), expected);
  }
});

test("the width of pointers follows the option, the triple or the data layout", () => {
  assert.equal(read("").types.widePointers, true);
  assert.equal(read('target triple = "r600--"').types.widePointers, false);
  assert.equal(read('target datalayout = "e-p:32:32-i64:64"').types.widePointers, false);
  assert.equal(read('target triple = "r600--"', { widePointers: true }).types.widePointers, true);
});

test("debug information is dropped", () => {
  const lines = `call void @llvm.dbg.value(metadata i32 %a, metadata !1, metadata !DIExpression()), !dbg !2
    #dbg_value(i32 %a, !1, !DIExpression(DW_OP_deref), !2)`;
  assert.deepEqual(instructions(body(lines, '!1 = distinct !DILocalVariable(name: "a)", line: 1)')), ["ret void"]);
});

test("text of 2013 has its own syntax, address spaces and kernels", () => {
  const old = `define void @f({i32, float} addrspace(2)* %in, i32 addrspace(1)* %out) {
    %slot = alloca i32
    %p = getelementptr {i32, float} addrspace(2)* %in, i32 0, i32 1
    %x = load float addrspace(2)* %p
    %id = call i32 @llvm.r600.read.tidig.x() nounwind readnone
    %old = cmpxchg i32 addrspace(1)* %out, i32 %id, i32 1 seq_cst
    store i32 %old, i32* %slot
    ret void }`;
  assert.equal(read(old).functions[0].signature.convention, Convention.Kernel);
  const lines = instructions(old);
  assert.equal(lines[2], "%v4 = load float, ptr addrspace(4) %v3, align 4");
  assert.match(lines[3], /amdgcn.workitem.id.x/);
  assert.equal(lines[6], "store i32 %v7, ptr addrspace(5) %v2, align 4");
  assert.equal(read(old, { legacyIr: false }).functions[0].signature.convention, Convention.C);
});

test("typed pointers alone do not make a text old", () => {
  const space = (source: string) => read(source).functions[0].arguments[0].type.space;
  const typed = "void @f(i32 addrspace(2)* %p, ptr %q) {\n%x = load i32, i32 addrspace(2)* %p\nret void }";
  assert.equal(space(`define ${typed}`), 4);
  assert.equal(space(`define amdgpu_kernel ${typed}`), 2);
  assert.equal(space(`target datalayout = "e"\ndefine ${typed}`), 2);
  assert.equal(space('define void @f(ptr addrspace(2) %p) "a"="int*" { ret void } ; i32*'), 2);
});

test("a type may be used before it is defined", () => {
  assert.equal(
    read("%a = type { %b, %a* }\n@g = global %a zeroinitializer\n%b = type [3 x i64]\n", { legacyIr: false }).globals[0]
      .size,
    32,
  );
});

const FAULTS: [string, string, RegExp][] = [
  ["an undefined value", body("%b = add i32 %nowhere, 1"), /:2:14: error: %nowhere is not defined/],
  ["an undefined label", body("br label %nowhere"), /:2:10: error: the label %nowhere/],
  ["an undeclared function", body("call void @nowhere()"), /:2:11: error: @nowhere is not declared/],
  ["a second definition", body("%a = add i32 1, 1"), /:2:1: error: %a is defined twice/],
  ["a wrong operand type", body("%b = fadd float %a, 1.0"), /:2:17: error: %a has the type i32/],
  ["a float operation on integers", body("%b = fadd i32 %a, 1"), /:2:1: .*needs floats/],
  ["a widening trunc", body("%b = trunc i32 %a to i64"), /cannot turn i32 into i64/],
  ["a use before the definition", body("%b = add i32 %late, 1\n%late = add i32 %a, 2"), /:2:1: error: %late is used/],
  ["a use of itself", body("%b = bitcast i32 %b to i32"), /%b is used/],
  [
    "a use from a side branch",
    body("br i1 true, label %x, label %y\nx: %b = add i32 1, 1\nbr label %y\ny: %c = add i32 %b, 1"),
    /:5:4: error: %b is used/,
  ],
  [
    "a phi that lacks a predecessor",
    body("br i1 true, label %x, label %y\nx: br label %y\ny: %c = phi i32 [ 1, %x ]"),
    /lacks a value/,
  ],
  ["a block without an end", "define void @f() {\n%a = add i32 1, 1\n}", /:3:1: .*no terminator/],
  ["a file cut short", "define void @f() {\n%a = add i32 1,", /:2:16: error: the file ends/],
  ["an unknown intrinsic", body("%b = call i32 @llvm.ctpoop.i32(i32 %a)"), /:2:1: .*@llvm.ctpoop.i32/],
  [
    "an intrinsic of the wrong type",
    body("%b = call i32 @llvm.fabs.i32(i32 %a)"),
    /@llvm.fabs.i32 is not supported with the type/,
  ],
  ["a foreign convention", "define ptx_kernel void @f() { ret void }", /convention ptx_kernel/],
  ["exceptions", body("invoke void @f() to label %x unwind label %x"), /'invoke' is not supported/],
  ["deep types", `@g = global ${"[1 x ".repeat(9999)}i8${"]".repeat(9999)} undef`, /types are nested/],
  [
    "deep named types",
    Array.from({ length: 999 }, (_, i) => `%t${i} = type { ${i ? `%t${i - 1}` : "i8"} }`).join("\n"),
    /nested/,
  ],
  [
    "a type that doubles",
    Array.from({ length: 99 }, (_, i) => `%t${i + 1} = type { %t${i}, %t${i} }`).join("\n") + "\n%t0 = type {}",
    /too large/,
  ],
  ["deep constants", `@g = global ${"i8 add (".repeat(9999)}`, /constants are nested/],
  ["a ring of aliases", "@a = alias i8, ptr @b\n@b = alias i8, ptr @a", /aliases are nested/],
  ["a huge variable", "@g = global [274877906944 x i32] zeroinitializer", /too large/],
  ["a huge vector", body("%v = load <1000000000 x i32>, ptr addrspace(1) %p"), /too large/],
  ["a huge value", body("%v = load [1000000 x i32], ptr addrspace(1) %p"), /too large/],
  ["a huge value of empty members", body("%v = load [1000000000 x {}], ptr addrspace(1) %p"), /too large/],
  ["a huge integer", body("%v = add i99999999 1, 1"), /too large/],
  ["an object file", "\x7fELF\x02\x01", /ELF object/],
];

for (const [name, source, message] of FAULTS) {
  test(`${name} is refused`, () => assert.throws(() => read(source), { name: "SkerryError", message }));
}

test("damaged text gives valid IR or a diagnostic", () => {
  const random = new Random(1);
  const words = everything.split(/(?<=[ \n])/);
  let accepted = 0;
  for (let round = 0; round < 600; round++) {
    const damaged = [...words];
    damaged[random.below(words.length)] = round % 4 === 0 ? "" : words[random.below(words.length)];
    if (readsOrRefuses(damaged.join(""))) accepted++;
  }
  assert.ok(accepted > 20 && accepted < 400, `${accepted} were accepted`);
});

test("the spellings that the lexer takes at one bite mean what their looser forms do", () => {
  const text = (pointer: string, vector: string, name: string, equals: string) =>
    instructions(
      body(`br label %${name}0
${name}0:
%${name}1${equals}load ${vector}, ${pointer} %p
%${name}2${equals}extractelement ${vector} %${name}1, i32 3
%${name}3${equals}add i32 %${name}2, 1234567890
store i32 %${name}3, ${pointer} %p`),
    );
  const usual = text("ptr addrspace(1)", "<4 x i32>", "1", " = ");
  assert.match(usual.join(), /load <4 x i32>, ptr addrspace\(1\).*add i32 %v3, 1234567890/);
  assert.deepEqual(text("ptr addrspace ( 1 )", "< 4 x i32 >", "123456789", "="), usual);
  assert.deepEqual(text("ptr addrspace(01)", "<4  x\ti32>", ".Add-x", "\n="), usual);
  assert.deepEqual(text("ptr addrspace(1)", "<04 x i32>", "add", "  = "), usual);
});

test("a numbered convention needs no space", () => {
  const [fn] = read("define cc100 void @f(ptr %p) { call cc100 void %p()  ret void }").functions;
  assert.equal(fn.signature.convention, Convention.Gfx);
  assert.deepEqual(fn.blocks[0].body[0].data, { ...fn.signature, parameters: [] });
});

test("a star in a string of several lines does not make a text old", () => {
  const [fn] = read(body('call void asm sideeffect "\n.long 2 * 3\n", ""()')).functions;
  assert.equal(fn.signature.convention, Convention.C);
});
