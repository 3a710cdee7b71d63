import assert from "node:assert/strict";
import { test } from "node:test";
import { f32FromBits, f32ToBits } from "../../src/support/float.ts";
import { Random } from "../../src/support/random.ts";
import { CHIPS, GCN } from "./chips.ts";
import { check, edgeInteger, FLUSH, kernelText, lowerText } from "./harness.ts";

const SUFFIXES = { half: "f16", bfloat: "bf16", float: "f32", double: "f64" };
const TYPES = Object.keys(SUFFIXES);

function operation(type: string, operands: number, body: string, more = {}) {
  // TeraScale flushes a bfloat's denormals with those of floats, which the interpreter does not.
  const cpus = body.includes("bfloat") ? GCN : CHIPS;
  check({ operands: new Array(operands).fill(type), result: type, body, cpus, ...more });
}

function call(type: string, name: string, operands: number, more = {}, tail = "") {
  const args = ["%a", "%b", "%c"].slice(0, operands).map((arg) => `${type} ${arg}`);
  operation(type, operands, `%r = call ${type} @llvm.${name}.${SUFFIXES[type]}(${args.join(", ")})${tail}`, more);
}

const single = (bits: bigint) => f32FromBits(Number(bits));
const singles = (...numbers: number[]) => numbers.map((number) => BigInt(f32ToBits(number) >>> 0));

test("arithmetic is correctly rounded in every format", () => {
  for (const type of TYPES) {
    for (const op of ["fadd", "fsub", "fmul"]) operation(type, 2, `%r = ${op} ${type} %a, %b`);
    operation(type, 2, `%r = frem ${type} %a, %b`, { cpus: type === "float" ? [...GCN, "cayman"] : GCN });
    operation(type, 1, `%r = fneg ${type} %a`, { count: 4 });
    call(type, "fma", 3);
  }
});

test("doubles in software, with denormals and without", () => {
  for (const attributes of ["", '"denormal-fp-math"="preserve-sign,preserve-sign"']) {
    const shared = { cpus: ["barts"], attributes, count: 24 };
    for (const op of ["fadd", "fmul", "fdiv"]) operation("double", 2, `%r = ${op} double %a, %b`, shared);
    call("double", "fma", 3, shared);
    call("double", "sqrt", 1, shared);
    for (const name of ["minnum", "maxnum"]) call("double", name, 2, { ...shared, rows: [[5n, 6n]], count: 8 });
  }
});

test("a half fma rounds once", () => {
  call("half", "fma", 3, { rows: [[0x3e00n, 0x3c01n, 0x8001n]], count: 0, cpus: ["tahiti"] });
});

test("division and roots are correctly rounded even when the approximations are a unit off", () => {
  for (const type of TYPES) {
    operation(type, 2, `%r = fdiv ${type} %a, %b`, { perturb: true });
    call(type, "sqrt", 1, { perturb: true });
  }
  operation("float", 2, "%r = fdiv float %a, %b", { perturb: true, attributes: FLUSH });
  call("float", "sqrt", 1, { perturb: true, attributes: FLUSH });
  for (const divisor of ["4.0", "3.0", "0x47E0000000000000"]) operation("float", 1, `%r = fdiv float %a, ${divisor}`);
});

/** Operands whose quotient is as near to a tie as any can be: y * odd is 1 away from a multiple of 2^(precision + 1). */
function hardQuotients(precision: number, one: bigint) {
  const random = new Random(precision);
  const hidden = 1n << BigInt(precision - 1);
  const rows: bigint[][] = [];
  while (rows.length < 12) {
    const y = hidden | edgeInteger(random, precision - 1) | 1n;
    let inverse = y;
    for (let step = 0; step < 6; step++) inverse = BigInt.asUintN(precision + 1, inverse * (2n - y * inverse));
    const odd = inverse >= 2n * hidden ? inverse : 4n * hidden - inverse;
    const x = (y * odd + 1n) >> BigInt(precision + 1);
    if (x >= hidden) rows.push([one + x - hidden, one + y - hidden]);
  }
  return rows;
}

test("quotients by way of FMA on TeraScale, at ties and at both ends of the range", () => {
  const fractions = [0n, 1n, 0x400000n, 0x7ffffen, 0x7fffffn];
  const exponents = [
    [1n, 127n],
    [1n, 128n],
    [2n, 128n],
    [127n, 254n],
    [254n, 127n],
    [254n, 126n],
    [254n, 1n],
    [1n, 254n],
    [127n, 127n],
  ];
  const edges = exponents.flatMap(([x, y]) =>
    fractions.flatMap((a) => fractions.map((b) => [(x << 23n) | a, (y << 23n) | b])),
  );
  const rows = [...edges, ...hardQuotients(24, 0x3f800000n)];
  for (const perturb of [false, true])
    operation("float", 2, "%r = fdiv float %a, %b", { perturb, cpus: ["cypress"], rows });
});

test("quotients that are all but ties", () => {
  for (const cpu of ["gfx900", "barts"]) {
    const shared = { perturb: true, count: 0, cpus: [cpu] };
    operation("float", 2, "%r = fdiv float %a, %b", { ...shared, rows: hardQuotients(24, 0x3f800000n) });
    operation("double", 2, "%r = fdiv double %a, %b", { ...shared, rows: hardQuotients(53, 0x3ffn << 52n) });
  }
});

test("division and roots that may be inexact stay within their error", () => {
  const inRange = (a: bigint, b: bigint) => !(Math.abs(single(a) / single(b)) < 2 ** -125);
  for (const more of [{}, { attributes: FLUSH, where: inRange }]) {
    operation("float", 2, "%r = fdiv float %a, %b, !fpmath !2", { ulp: 2, cpus: GCN, ...more });
    operation("float", 2, "%r = fdiv float 1.0, %b, !fpmath !1", { ulp: 1, ...more });
    operation("float", 1, "%r = fdiv float %a, 3.0, !fpmath !2", { ulp: 1 });
    call("float", "sqrt", 1, { ulp: 1, attributes: more.attributes }, ", !fpmath !1");
  }
});

test("signs, minima and rounding", () => {
  for (const type of TYPES) {
    for (const name of ["fabs", "floor", "ceil", "trunc", "rint", "round", "canonicalize"]) call(type, name, 1);
    for (const name of ["copysign", "minnum", "maximumnum", "minimum", "maximum"]) call(type, name, 2);
  }
});

test("comparisons and classes", () => {
  for (const type of TYPES) {
    const predicates = [
      "oeq",
      "ogt",
      "oge",
      "olt",
      "ole",
      "one",
      "ord",
      "ueq",
      "ugt",
      "uge",
      "ult",
      "ule",
      "une",
      "uno",
    ];
    const masks = [1, 2, 3, 0x204, 0x60, 0x90, 0x108, 0x3c, 0x1c0, 0x155];
    const tests = [
      ...predicates.map((each) => `fcmp ${each} ${type} %a, %b`),
      ...masks.map((mask) => `call i1 @llvm.is.fpclass.${SUFFIXES[type]}(${type} %a, i32 ${mask})`),
    ];
    const lines = tests.map(
      (each, i) =>
        `%c${i} = ${each}\n%v${i} = insertelement <24 x i1> ${i === 0 ? "poison" : `%v${i - 1}`}, i1 %c${i}, i32 ${i}`,
    );
    operation(type, 2, `${lines.join("\n")}\n%r = bitcast <24 x i1> %v23 to i24`, { result: "i24", count: 64 });
  }
});

test("ldexp and frexp", () => {
  for (const type of TYPES) {
    const suffix = SUFFIXES[type];
    for (const exponent of ["i8", "i32", "i64"]) {
      operation(type, 2, `%r = call ${type} @llvm.ldexp.${suffix}.${exponent}(${type} %a, ${exponent} %b)`, {
        operands: [type, exponent],
      });
    }
    const frexp = `%s = call {${type}, i32} @llvm.frexp.${suffix}.i32(${type} %a)\n%r = extractvalue {${type}, i32} %s`;
    operation(type, 1, `${frexp}, 0`);
    operation(type, 1, `${frexp}, 1`, { result: "i32" });
  }
});

test("exponentials, logarithms and powers", () => {
  for (const name of ["exp", "exp2", "exp10", "log", "log2", "log10"]) {
    call("float", name, 1, { ulp: 2, rows: [singles(-140), singles(-100), singles(88.5), singles(1e-42)] });
    call("half", name, 1, { ulp: 1 });
  }
  const specials = [0, -0, 1, -1, 2, -2, 0.5, -3, Infinity, -Infinity, NaN];
  call("float", "pow", 2, { ulp: 4, count: 0, rows: specials.flatMap((x) => specials.map((y) => singles(x, y))) });
  for (const name of ["sin", "cos"])
    call("float", name, 1, { ulp: 8, count: 0, rows: [0, 0.5, -1, 2.25, Infinity].map((x) => singles(x)) });
});

test("conversions between floats round once", () => {
  const rows = [[0x3ff0020000000001n], [0x3ff0100000000001n], [0x3ff005ffffffffffn], [0x40effdffffffffffn]];
  for (const [narrow, wide] of ["half float", "half double", "bfloat float", "bfloat double", "float double"].map(
    (each) => each.split(" "),
  )) {
    operation(narrow, 1, `%r = fpext ${narrow} %a to ${wide}`, { result: wide });
    operation(wide, 1, `%r = fptrunc ${wide} %a to ${narrow}`, { result: narrow, rows: wide === "double" ? rows : [] });
  }
});

test("conversions to and from integers", () => {
  for (const type of TYPES) {
    for (const integer of ["i1", "i8", "i32", "i40", "i64"]) {
      const rows = integer === "i64" ? [[0x8000008000000001n], [0x4040000000000001n], [0x4000000000000201n]] : [];
      for (const sign of ["s", "u"]) {
        operation(integer, 1, `%r = ${sign}itofp ${integer} %a to ${type}`, { result: type, rows, count: 16 });
        const body = `%r = call ${integer} @llvm.fpto${sign}i.sat.${integer}.${SUFFIXES[type]}(${type} %a)`;
        operation(type, 1, body, { result: integer, count: 16 });
      }
    }
  }
});

test("what cannot be computed is refused by name, at its line", () => {
  const refused = (type: string, body: string) => () =>
    lowerText(kernelText({ operands: [type], result: type, body }, false), "gfx900");
  assert.throws(
    refused("fp128", "%r = fadd fp128 %a, %a"),
    /test\.ll:\d+:\d+: error: fp128 arithmetic is not supported/,
  );
  assert.throws(refused("double", "%r = call double @llvm.sin.f64(double %a)"), /a sine or cosine of double/);
  // The pipeline expands these two beforehand.
  assert.throws(refused("i96", "%r = udiv i96 %a, %a"), /division of more than 64 bits is not supported/);
  assert.throws(
    refused("i96", "%f = uitofp i96 %a to float\n%r = fptoui float %f to i96"),
    /a float and more than 64 bits/,
  );
});

test("the sine of a zero keeps its sign, and that of a tiny angle is not flushed", () => {
  const sine = (flags: string, rows: bigint[]) => {
    const body = `%r = call ${flags}float @llvm.sin.f32(float %a)`;
    for (const cpu of CHIPS)
      check({ operands: ["float"], result: "float", body, cpus: [cpu], rows: rows.map((row) => [row]), count: 0 });
  };
  sine("", [0n, 0x80000000n, 0x80846868n, 0x01130cd0n]);
  sine("afn ", [0n, 0x80000000n]);
});
