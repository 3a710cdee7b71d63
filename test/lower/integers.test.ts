import { test } from "node:test";
import { CHIPS } from "./chips.ts";
import { check } from "./harness.ts";

const WIDTHS = [1, 3, 8, 16, 32, 48, 64, 96, 128];

function binary(bits: number, body: string, more = {}) {
  check({ operands: [`i${bits}`, `i${bits}`], result: `i${bits}`, body, cpus: CHIPS, count: 20, ...more });
}

function canDivide(bits: number, signed: boolean) {
  return (a: bigint, b: bigint) =>
    b !== 0n && !(signed && BigInt.asIntN(bits, b) === -1n && a === 1n << BigInt(bits - 1));
}

test("arithmetic, logic and shifts at every width", () => {
  for (const bits of WIDTHS) {
    for (const op of ["add", "sub", "mul", "xor"]) binary(bits, `%r = ${op} i${bits} %a, %b`);
    const rows = [0, 1, 31, 32, 33, 64, 95]
      .filter((n) => n < bits)
      .map((n) => [BigInt.asUintN(bits, -0x123456789abcdn), BigInt(n)]);
    for (const op of ["shl", "lshr", "ashr"])
      binary(bits, `%r = ${op} i${bits} %a, %b`, { rows, count: 10, where: (_, b) => b < bits });
  }
});

test("minima, saturation and funnel shifts at every width", () => {
  for (const bits of WIDTHS) {
    const type = `i${bits}`;
    for (const name of ["smin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]) {
      binary(bits, `%r = call ${type} @llvm.${name}.${type}(${type} %a, ${type} %b)`);
    }
    for (const name of ["fshl", "fshr"]) {
      const body = `%r = call ${type} @llvm.${name}.${type}(${type} %a, ${type} %b, ${type} %c)`;
      binary(bits, body, { operands: [type, type, type] });
      if (bits === 32 || bits === 64) binary(bits, body.replace("%b", "%a").replace("%c", "%b"));
    }
  }
});

test("counts and reversals at every width", () => {
  for (const bits of WIDTHS) {
    const type = `i${bits}`;
    for (const name of ["ctlz", "cttz", "abs"])
      binary(bits, `%r = call ${type} @llvm.${name}.${type}(${type} %a, i1 false)`, { rows: [[0n, 0n]] });
    for (const name of ["ctpop", "bitreverse", ...(bits % 16 === 0 ? ["bswap"] : [])]) {
      binary(bits, `%r = call ${type} @llvm.${name}.${type}(${type} %a)`, { count: 8 });
    }
  }
});

test("comparisons at every width", () => {
  for (const bits of WIDTHS) {
    const predicates = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
    const lines = predicates.map(
      (each, i) => `%c${i} = icmp ${each} i${bits} %a, %b
        %v${i} = insertelement <10 x i1> ${i === 0 ? "poison" : `%v${i - 1}`}, i1 %c${i}, i32 ${i}`,
    );
    binary(bits, `${lines.join("\n")}\n%r = bitcast <10 x i1> %v9 to i10`, { result: "i10" });
    binary(bits, `%r = call i64 @llvm.scmp.i64.i${bits}(i${bits} %a, i${bits} %b)`, { result: "i64" });
  }
});

test("operations with overflow flags", () => {
  for (const bits of [1, 8, 24, 32, 64]) {
    for (const name of ["uadd", "sadd", "usub", "ssub", "umul", "smul"]) {
      const [type, pair] = [`i${bits}`, `{i${bits}, i1}`];
      const body = `%s = call ${pair} @llvm.${name}.with.overflow.${type}(${type} %a, ${type} %b)
        %x = extractvalue ${pair} %s, 0
        %o = extractvalue ${pair} %s, 1
        %w = zext ${type} %x to i96
        %f = select i1 %o, i96 ${2n ** 80n}, i96 0
        %r = or i96 %w, %f`;
      binary(bits, body, { result: "i96" });
    }
  }
});

test("division is exact even when the reciprocal is a unit off", () => {
  for (const bits of [8, 20, 24, 32, 64]) {
    const most = (1n << BigInt(bits)) - 1n;
    const rows = [
      [most, 1n],
      [most - 1n, 3n],
      [most, most],
      [most - 1n, most],
      [most, most >> 1n],
      [most, 255n],
    ];
    for (const op of ["udiv", "urem", "sdiv", "srem"]) {
      binary(bits, `%r = ${op} i${bits} %a, %b`, { rows, where: canDivide(bits, op[0] === "s"), perturb: true });
    }
  }
});

test("division by constants", () => {
  for (const bits of [16, 32, 64]) {
    for (const divisor of [1n, 3n, 7n, 14n, 16n, 641n, -2n, -7n, -(1n << BigInt(bits - 1))]) {
      const type = `i${bits}`;
      const most = (1n << BigInt(bits)) - 1n;
      const multiples = [most, most >> 1n].map((top) => top - (top % BigInt.asUintN(bits, divisor)));
      const rows = multiples.flatMap((n) => [n, n - 1n, -n, 1n - n]).map((n) => [BigInt.asUintN(bits, n), 0n]);
      const lines = ["udiv", "urem", "sdiv", "srem"].map(
        (op, i) => `%q${i} = ${op} ${type} %a, ${divisor}
          %v${i} = insertelement <4 x ${type}> ${i === 0 ? "poison" : `%v${i - 1}`}, ${type} %q${i}, i32 ${i}`,
      );
      binary(bits, `${lines.join("\n")}\n%r = freeze <4 x ${type}> %v3`, { result: `<4 x ${type}>`, rows, count: 8 });
    }
    binary(bits, `%m = mul i${bits} %a, -12\n%r = sdiv exact i${bits} %m, -12`, { where: (a) => a < 1000n });
  }
});

test("64-bit division of extended words", () => {
  for (const [extension, op] of [
    ["zext", "udiv"],
    ["sext", "sdiv"],
    ["sext", "srem"],
  ]) {
    const body = `%x = ${extension} i32 %a to i64\n%y = ${extension} i32 %b to i64\n%r = ${op} i64 %x, %y`;
    binary(32, body, { result: "i64", rows: [[0x80000000n, 0xffffffffn]], where: (_, b) => b !== 0n });
  }
});
