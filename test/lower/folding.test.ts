import assert from "node:assert/strict";
import { test } from "node:test";
import { opName } from "../../src/ir/op-names.ts";
import { Op } from "../../src/ir/ops.ts";
import { Random } from "../../src/support/random.ts";
import { CHIPS } from "./chips.ts";
import { check, edgeInteger, FLUSH, operationsOf } from "./harness.ts";

const PROGRAMS = Number(process.env.SKERRY_TEST_PROGRAMS ?? 80);

/** Each step mostly uses the latest values, and constants that rules look for, so that rules meet each other's results. */
function integerProgram(random: Random) {
  const values = { 1: [], 8: [], 16: [], 32: ["%a", "%b"], 64: ["%c"] } as Record<number, string[]>;
  const lines: string[] = [];
  const define = (bits: number, text: string) => {
    lines.push(`%v${lines.length} = ${text}`);
    values[bits].push(`%v${lines.length - 1}`);
    return values[bits].at(-1)!;
  };
  const variable = (bits: number): string => {
    if (values[bits].length > 0 && random.chance(0.8))
      return random.pick(values[bits].slice(random.chance(0.8) ? -2 : -6));
    const from = random.pick([8, 16, 32, 32, 64].filter((each) => each !== bits && values[each].length > 0));
    return define(
      bits,
      `${from > bits ? "trunc" : random.pick(["zext", "sext"])} i${from} ${variable(from)} to i${bits}`,
    );
  };
  const amount = (bits: number) => random.pick([1, 8, 16, 24, 31, 32, random.below(bits)]) % bits;
  const constant = (bits: number) => {
    const mask = ((1n << BigInt(amount(bits))) - 1n) << BigInt(random.pick([0, 0, amount(bits)]));
    return BigInt.asIntN(bits, random.pick([mask, ~mask, 0n, -1n, edgeInteger(random, bits)]));
  };
  const operand = (bits: number) => (random.chance(0.5) ? constant(bits) : variable(bits));
  for (let step = random.between(3, 14); step > 0; step--) {
    const bits = random.pick([8, 16, 32, 32, 32, 32, 64, 64]);
    const type = `i${bits}`;
    const x = variable(bits);
    const kind = random.below(12);
    if (kind < 5) {
      const [first, second] = random.chance(0.85) ? [x, operand(bits)] : [operand(bits), x];
      define(bits, `${random.pick(["add", "sub", "mul", "and", "and", "or", "xor"])} ${type} ${first}, ${second}`);
    } else if (kind < 8) {
      const count = random.chance(0.85)
        ? amount(bits)
        : define(bits, `and ${type} ${variable(bits)}, ${random.pick([7, bits - 1])}`);
      define(bits, `${random.pick(["shl", "lshr", "ashr"])} ${type} ${x}, ${count}`);
    } else if (kind < 10) {
      const predicate = random.pick(["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]);
      let condition = define(1, `icmp ${predicate} ${type} ${x}, ${operand(bits)}`);
      const other = random.pick([...values[1], "true", "false"]);
      if (random.chance(0.4)) condition = define(1, `${random.pick(["and", "or", "xor"])} i1 ${condition}, ${other}`);
      if (random.chance(0.2))
        condition = define(
          1,
          `select i1 ${condition}, i1 ${other}, i1 ${random.pick([...values[1], "true", "false"])}`,
        );
      define(bits, `select i1 ${condition}, ${type} ${operand(bits)}, ${type} ${operand(bits)}`);
    } else if (kind < 11) {
      const name = random.pick(["smin", "smax", "umin", "umax", "usub.sat", "fshl", "fshr"]);
      const third = name[0] === "f" ? `, ${type} ${operand(bits)}` : "";
      define(bits, `call ${type} @llvm.${name}.${type}(${type} ${x}, ${type} ${operand(bits)}${third})`);
    } else {
      const divisor = random.chance(0.7)
        ? random.pick([2, 3, 7, 10, 64, 100])
        : define(bits, `or ${type} ${define(bits, `and ${type} ${variable(bits)}, 126`)}, 1`);
      define(bits, `${random.pick(["udiv", "urem", "sdiv", "srem"])} ${type} ${x}, ${divisor}`);
    }
  }
  const widened = (bits: number) =>
    values[bits].length === 0 ? "0" : define(64, `zext i${bits} ${values[bits].at(-1)} to i64`);
  [values[64].at(-1), ...[8, 16, 32].map(widened)].forEach((each, i) =>
    lines.push(
      `${i === 3 ? "%r" : `%r${i}`} = insertelement <4 x i64> ${i === 0 ? "poison" : `%r${i - 1}`}, i64 ${each}, i32 ${i}`,
    ),
  );
  return lines.join("\n");
}

function floatProgram(random: Random, type: string) {
  const values = ["%a", "%b", "%c"];
  const suffix = type === "float" ? "f32" : "f64";
  const operand = () =>
    random.chance(0.35) ? random.pick(["0.0", "-0.0", "1.0", "-1.0", "2.0", "-0.75"]) : random.pick(values.slice(-3));
  const lines: string[] = [];
  for (let step = 0; step < 6; step++) {
    const call = (name: string, count: number) =>
      `call ${type} @llvm.${name}.${suffix}(${Array.from({ length: count }, () => `${type} ${operand()}`).join(", ")})`;
    const arithmetic = () => `${random.pick(["fadd", "fsub", "fmul"])} ${type} ${operand()}, ${operand()}`;
    lines.push(`%c${step} = fcmp ${random.pick(["olt", "uge", "oeq", "une"])} ${type} ${operand()}, ${operand()}`);
    const select = `select i1 %c${step}, ${type} ${operand()}, ${type} ${operand()}`;
    const negation = `fneg ${type} ${operand()}`;
    const choices = [
      arithmetic(),
      arithmetic(),
      negation,
      negation,
      call("fabs", 1),
      call("fma", 3),
      call("floor", 1),
      select,
    ];
    values.push(step === 5 ? "%r" : `%v${step}`);
    lines.push(`${values.at(-1)} = ${random.pick(choices)}`);
  }
  return lines.join("\n");
}

test("folding keeps the meaning of random integer programs", () => {
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const body = integerProgram(new Random(seed));
    check({
      operands: ["i32", "i32", "i64"],
      result: "<4 x i64>",
      body,
      cpus: [CHIPS[seed % CHIPS.length]],
      count: 12,
    });
  }
});

test("folding keeps the meaning of random float programs", () => {
  for (let seed = 0; seed < PROGRAMS / 2; seed++) {
    const random = new Random(seed);
    const type = random.pick(["float", "float", "double"]);
    const body = floatProgram(random, type);
    check({
      operands: [type, type, type],
      result: type,
      body,
      cpus: [random.pick(CHIPS)],
      attributes: random.pick(["", FLUSH]),
      count: 12,
    });
  }
});

test("a long chain costs no deep recursion", () => {
  const links = Array.from({ length: 20000 }, (_, i) => `%v${i + 1} = xor i32 %v${i}, %h${i % 3}`);
  const highs = [8, 9, 10].map((shift, i) => `%h${i} = shl i32 %b, ${shift}`);
  const body = [...highs, "%v0 = freeze i32 %a", ...links, "%r = and i32 %v20000, 255"].join("\n");
  assert.equal(operationsOf({ operands: ["i32", "i32"], result: "i32", body }).at(-1), opName(Op.And));
});

/** The types of the operands and the result; the lines; the operations that they must become on gfx900. */
const IDIOMS: [string, string, Op[]][] = [
  ["i32 i32", "%x = lshr i32 %a, 8; %r = and i32 %x, 255", [Op.BfeU]],
  ["i32 i32", "%x = shl i32 %a, 8; %r = ashr i32 %x, 20", [Op.BfeS]],
  ["i32 i32 i32", "%x = shl i32 %a, 8; %y = lshr i32 %b, 24; %r = or i32 %x, %y", [Op.FShr]],
  ["i32 i32 i32 i32", "%x = xor i32 %b, %c; %y = and i32 %x, %a; %r = xor i32 %y, %c", [Op.Bfi]],
  ["i32 i32 i32 i32", "%n = xor i32 %a, -1; %x = and i32 %a, %b; %y = and i32 %n, %c; %r = or i32 %x, %y", [Op.Bfi]],
  ["i32 i32 i32 i32", "%n = xor i32 %a, -1; %x = and i32 %a, %b; %y = and i32 %n, %c; %r = xor i32 %y, %x", [Op.Bfi]],
  [
    "i32 i32 i32 i32",
    "%o = or i32 %a, %b; %x = and i32 %a, %b; %y = and i32 %o, %c; %r = or i32 %x, %y",
    [Op.Xor, Op.Bfi],
  ],
  ["i32 i32 i32", "%n = xor i32 %a, -1; %r = or i32 %b, %n", [Op.Bfi]],
  ["i32 i32 i32", "%x = add i32 %a, %b; %y = add i32 %b, %a; %r = mul i32 %x, %y", [Op.Add, Op.Mul]],
  ["i64 i64", "%r = call i64 @llvm.fshl.i64(i64 %a, i64 %a, i64 40)", [Op.FShr, Op.FShr]],
  ["i16 i16 i64", "%x = zext i16 %a to i64; %y = zext i16 %b to i64; %r = mul i64 %x, %y", [Op.MulU24]],
  ["i32 i32 i1", "%x = sext i32 %a to i64; %y = sext i32 %b to i64; %r = icmp slt i64 %x, %y", [Op.ICmp, Op.Select]],
  ["i64 i64 i32", "%x = mul i64 %a, %b; %y = add i64 %x, %a; %r = trunc i64 %y to i32", [Op.Mul, Op.Add]],
  ["i8 i32", "%r = sext i8 %a to i32", []],
  ["i8 i8 i8", "%x = add i8 %a, %b; %r = shl i8 %x, 1", [Op.Add, Op.Shl]],
  ["<8 x i8> <4 x i16>", "%r = bitcast <8 x i8> %a to <4 x i16>", []],
  ["float float float", "%x = fmul contract float %a, %b; %r = fadd contract float %x, %a", [Op.Fma]],
  [
    "float float float",
    "%x = fmul float %a, %b; %r = call float @llvm.maxnum.f32(float %x, float 1.0)",
    [Op.FMul, Op.FMax],
  ],
  ["float float", "%r = fdiv float %a, 3.0, !fpmath !2", [Op.FMul]],
];

test("idioms become the instructions meant for them", () => {
  for (const [signature, lines, expected] of IDIOMS) {
    const types = signature.match(/<[^>]*>|\w+/g)!;
    const idiom = { operands: types.slice(0, -1), result: types.at(-1)!, body: lines.replaceAll("; ", "\n") };
    assert.deepEqual(operationsOf(idiom), expected.map(opName), lines);
    if (!/contract|fpmath/.test(lines)) check({ ...idiom, cpus: CHIPS, count: 8 });
  }
});
