/** llc's code for single operations, run on the emulator, must give what the IR interpreter gives. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { runObject } from "../../../src/emulate/run.ts";
import { interpret } from "../../../src/interpret/interpret.ts";
import { readLaunches } from "../../../src/launch/read.ts";
import { readModule } from "../../../src/llvm/read.ts";
import { Random } from "../../../src/support/random.ts";
import { needs, tool } from "../../object/llvm.ts";

const ITEMS = 128;
const FLOATS = { half: [16, 10], float: [32, 23], double: [64, 52] };

/** Each is the body of a kernel that makes `%r` of `%a`, `%b` and `%c`, all of type T. */
const binary = (op) => `%r = ${op} T %a, %b`;
const call = (name, ...args) =>
  `%r = call T @llvm.${name}(${args.map((arg) => (arg.includes(" ") ? arg : `T %${arg}`)).join()})`;
const choose = (compare) => `%p = ${compare} T %a, %b\n%r = select P %p, T %a, T %c`;
const shift = (op) => `%n = and T %b, MASK\n%r = ${op} T %a, %n`;
const divide = (op) => `%h = lshr T %b, ONE\n%d = or T %h, ONE\n%r = ${op} T %a, %d`;

const INTEGER_BODIES = [
  ...["add", "sub", "mul", "xor"].map(binary),
  ...["shl", "lshr", "ashr"].map(shift),
  ...["udiv", "srem"].map(divide),
  ...["slt", "uge", "ne"].map((relation) => choose(`icmp ${relation}`)),
  ...["smin", "umax", "uadd.sat", "ssub.sat"].map((name) => call(name, "a", "b")),
  ...["ctpop", "bitreverse", "bswap"].map((name) => call(name, "a")),
  ...["ctlz", "cttz", "abs"].map((name) => call(name, "a", "i1 false")),
  call("fshl", "a", "b", "c"),
  "%p = mul T %a, %b\n%r = add T %p, %c",
];

const FLOAT_BODIES = [
  ...["fadd", "fsub", "fmul", "fdiv"].map(binary),
  ...["olt", "uge", "one", "uno"].map((relation) => choose(`fcmp ${relation}`)),
  ...["sqrt", "floor", "trunc", "roundeven"].map((name) => call(name, "a")),
  ...["minimumnum", "maximum"].map((name) => call(name, "a", "b")),
  `%n = fneg T %a\n%m = call T @llvm.fabs(T %c)\n${call("fma", "n", "b", "m")}`,
  "%p = call P @llvm.is.fpclass(T %a, i32 345)\n%r = select P %p, T %b, T %c",
  "%i = call I @llvm.fptosi.sat(T %a)\n%r = uitofp I %i to T",
];

function kernel(name, element, count, body, uniform) {
  const of = (scalar) => (count === 1 ? scalar : `<${count} x ${scalar}>`);
  const constant = (value) => (count === 1 ? `${value}` : `splat (${element} ${value})`);
  const type = of(element);
  const words = { T: type, P: of("i1"), I: of("i32"), ONE: constant(1), MASK: constant(bitsOf(element) - 1) };
  const load = (input) => `
    %${input}.at = getelementptr ${type}, ptr addrspace(4) %${input}.in, i32 %id
    %${input} = load ${type}, ptr addrspace(4) %${input}.at`;
  return `define amdgpu_kernel void @${name}(ptr addrspace(1) %out, ptr addrspace(4) %a.in, ptr addrspace(4) %b.in, ptr addrspace(4) %c.in) {
    %id = call i32 @llvm.amdgcn.${uniform ? "workgroup" : "workitem"}.id.x()
    ${load("a")}${load("b")}${load("c")}
    ${body.replace(/\b(T|P|I|ONE|MASK)\b/g, (word) => words[word])}
    %at = getelementptr ${type}, ptr addrspace(1) %out, i32 %id
    store ${type} %r, ptr addrspace(1) %at
    ret void
  }\n`;
}

function bitsOf(element) {
  return FLOATS[element]?.[0] ?? Number(element.slice(1));
}

/** Bit patterns that crowd the edges: zeros, ones, short fields, and for floats the least and greatest exponents. */
function sample(element, random) {
  const bits = bitsOf(element);
  const wide = (BigInt(random.word() >>> 0) << 32n) | BigInt(random.word() >>> 0);
  const field = (width) =>
    BigInt.asUintN(
      width,
      random.pick([0n, 1n, -1n, wide, wide, wide >> BigInt(random.below(64)), 1n << BigInt(width - 1)]),
    );
  if (!(element in FLOATS)) return field(bits);
  const fraction = FLOATS[element][1];
  const top = 2 ** (bits - 1 - fraction) - 1;
  const near = (top >> 1) + random.between(-3, 12);
  const exponent = random.pick([0, 1, top, top - 1, top - 2, near, near, near, random.below(top), random.below(top)]);
  return (BigInt(random.below(2)) << BigInt(bits - 1)) | (BigInt(exponent) << BigInt(fraction)) | field(fraction);
}

function elementsOf(bytes, element) {
  const { buffer } = Uint8Array.from(bytes);
  const values = [...new { 16: Uint16Array, 32: Uint32Array, 64: BigUint64Array }[bitsOf(element)](buffer)].map(BigInt);
  if (!(element in FLOATS)) return values;
  const [bits, fraction] = FLOATS[element].map(BigInt);
  const infinity = (1n << (bits - 1n)) - (1n << fraction);
  return values.map((value) => ((value & ((1n << (bits - 1n)) - 1n)) > infinity ? "NaN" : value));
}

function casesFor(types) {
  const random = new Random(1);
  return types.flatMap(([element, count, uniform]) => {
    const input = () => Array.from({ length: ITEMS * count }, () => String(sample(element, random)));
    const buffer = `u${bitsOf(element)}`;
    const args = [{ buffer, length: ITEMS * count }, ...[0, 1, 2].map(() => ({ buffer, data: input() }))];
    return (element in FLOATS ? FLOAT_BODIES : INTEGER_BODIES).map((body, index) => {
      const name = `${element}x${count}_${uniform ? "uniform" : "divergent"}_${index}`;
      const launch = { kernel: name, global: [ITEMS], local: [uniform ? 1 : ITEMS], args };
      return { element, body, launch, text: kernel(name, element, count, body, uniform) };
    });
  });
}

const WORDS = [
  ["i32", 1, false],
  ["i64", 1, false],
  ["i64", 1, true],
  ["float", 1, false],
  ["double", 1, false],
];
const CHIPS = {
  tahiti: WORDS,
  fiji: [
    ["i16", 2, false],
    ["half", 2, false],
    ["i32", 1, true],
  ],
  gfx900: [...WORDS.slice(3), ["i16", 2, false], ["half", 2, false], ["half", 1, false], ["i64", 1, false]],
};

/** Where llc's code is not exact by the manuals. */
function isInexact(cpu, element, body, seed) {
  // For gfx6 it gives -0.99999... for the floor of a tiny negative double, and +0 for its nearest integer.
  if (cpu === "tahiti" && element === "double") return /floor|roundeven/.test(body);
  // It takes `v_sqrt_f16`, which may be off by 0.51 ulp, as correctly rounded.
  return seed !== undefined && element === "half" && body.includes("sqrt");
}

for (const [cpu, types] of Object.entries(CHIPS)) {
  test(`llc's arithmetic for ${cpu} gives the interpreter's results`, needs("llc-22"), () => {
    const cases = casesFor(types);
    const text = `target triple = "amdgcn-mesa-mesa3d"\n${cases.map((each) => each.text).join("")}`;
    const object = tool("llc-22", [`-mcpu=${cpu}`, "-filetype=obj", "-o", "-"], text);
    const launches = readLaunches({ launches: cases.map((each) => each.launch) });
    const expected = interpret(readModule(text, { file: "cases.ll" }), launches);
    const wrong = [];
    for (const seed of [undefined, 7]) {
      runObject(object, launches, { seed }).forEach((result, index) => {
        const { element, body, launch } = cases[index];
        if (isInexact(cpu, element, body, seed)) return;
        assert.ok(result.ok && expected[index].ok, result.error ?? expected[index].error);
        const [want, got] = [expected[index], result].map(({ args }) => elementsOf(args[0], element));
        const at = want.findIndex((value, i) => value !== got[i]);
        if (at < 0) return;
        const inputs = launch.args.slice(1).map(({ data }) => BigInt(data[at]).toString(16));
        wrong.push(
          `${launch.kernel}, seed ${seed}: ${body} of ${inputs.join()}: ${got[at].toString(16)}, not ${want[at].toString(16)}`,
        );
      });
    }
    assert.deepEqual(wrong, []);
  });
}
