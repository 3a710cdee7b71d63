import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, run } from "../../../src/api/index.ts";
import { agreesWithInterpreter, kernel, listing, repeat } from "./harness.ts";

const ITEMS = 128;
const PROGRAMS = Number(process.env.SKERRY_FUZZ ?? 8);
const CHIPS = ["tahiti", "fiji", "gfx900", "gfx1030", "gfx1100", "gfx1201"];

function generator(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const below = (limit) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
  return { below, pick: (items) => items[below(items.length)] };
}

/** The ends of the ranges of bytes and shorts; as halves, also zeros, denormals, one, infinities and NaNs. */
const EDGE_HALVES = [
  0, 1, 0x7f, 0x80, 0xff, 0x100, 0x3555, 0x3c00, 0x7bff, 0x7c00, 0x7fff, 0x8000, 0x8001, 0xbc00, 0xfc00, 0xffff,
];
const EDGE_FLOATS = [
  0,
  1 << 31,
  1,
  0x3f000000,
  0x3f800000,
  0x3f800001,
  0xbf800000,
  0x40000000,
  0xc0400000,
  0x7f800000,
  0xff800000,
  0x7fc00000,
];
const data = generator(0);
const half = () => (data.below(4) === 0 ? data.below(65536) : data.pick(EDGE_HALVES));
const HALVES = Array.from({ length: 3 * ITEMS }, () => (half() | (half() << 16)) >>> 0);
const FLOATS = HALVES.map(() => data.pick(EDGE_FLOATS) >>> 0);

/** The body makes the i32 `%r` from the words `%x`, `%y` and `%z` and the uniform `%u`. */
function program(body, options?) {
  const load = (name, row) =>
    `%${name}p = getelementptr i32, G %ip, i32 ${row * ITEMS}\n%${name} = load i32, G %${name}p`;
  return kernel(`${load("y", 1)}\n${load("z", 2)}\n${body}\nstore i32 %r, G %op\nret void`, options);
}

/** Compares each chip's results with the interpreter's, and gives a chip's instructions when asked. */
function check(source, { input = HALVES, uniform = 0x8003bc7f, chips = CHIPS, items = ITEMS } = {}) {
  const args = [
    { buffer: "u32", length: ITEMS },
    { buffer: "u32", data: input },
    { value: "u32", data: uniform },
  ];
  const output = (code, options) => {
    const [result] = run(
      code,
      { launches: [{ kernel: "k", global: [items], local: [items], args }] },
      options,
    ).launches;
    assert.ok(result.ok, `${options.cpu}: ${result.error}\n${source}`);
    return [...new Uint32Array(result.args[0].slice().buffer)];
  };
  const expected = output(source, { cpu: "gfx900", interpret: true });
  for (const cpu of chips) {
    const actual = output(compile(source, { cpu, verify: true }).bytes, { cpu });
    const wrong = actual.findIndex((word, i) => word !== expected[i]);
    assert.equal(wrong, -1, `${cpu}: item ${wrong} is ${actual[wrong]}, not ${expected[wrong]}\n${source}`);
  }
  return (cpu) =>
    listing(source, cpu)
      .match(/^\t[a-z].*/gm)
      .join("\n");
}

const asVectors = (type) =>
  ["x", "y", "z", "u"].map((name) => `%${name}v = bitcast i32 %${name} to ${type}`).join("\n");
/** A NaN's bits are the chip's own business. */
const halvesOut = (name) => `%nan = fcmp uno <2 x half> ${name}, zeroinitializer
  %bits = bitcast <2 x half> ${name} to <2 x i16>
  %clean = select <2 x i1> %nan, <2 x i16> <i16 7, i16 7>, <2 x i16> %bits
  %r = bitcast <2 x i16> %clean to i32`;
/** Through memory, so that the two halves must be put in one word. */
const storedHalves = (name) =>
  `store <2 x half> ${name}, G %op\n%back = load volatile <2 x half>, G %op\n${halvesOut("%back")}`;

test("bytes and halves are read in place", () => {
  const text = check(
    program(`%a = lshr i32 %x, 24
      %b0 = shl i32 %y, 16
      %b = ashr i32 %b0, 24
      %c = sub i32 %a, %b
      %d = ashr i32 %z, 16
      %f = sitofp i32 %d to float
      %g = bitcast float %f to i32
      %e = and i32 %x, 65535
      %less = icmp ult i32 %e, %y
      %r = select i1 %less, i32 %c, i32 %g`),
  );
  assert.match(text("fiji"), /v_sub\w+_sdwa .*sext/);
  assert.doesNotMatch(text("gfx900"), /v_bfe|v_and_b32|v_ashr|v_lshr/);
});

test("a shuffle of bytes is one permutation", () => {
  const text = check(
    program(`${asVectors("<4 x i8>")}
      %s = shufflevector <4 x i8> %xv, <4 x i8> %yv, <4 x i32> <i32 6, i32 1, i32 0, i32 7>
      %r = bitcast <4 x i8> %s to i32`),
  );
  assert.equal(text("gfx1100").match(/v_perm_b32/g).length, 1);
  assert.doesNotMatch(text("gfx1100"), /v_bfe|_or/);
});

test("a high half is stored without a shift", () => {
  const text = check(
    program(`%high = lshr i32 %x, 16
      %short = trunc i32 %high to i16
      store i16 %short, G %op
      %third = lshr i32 %y, 16
      %byte = trunc i32 %third to i8
      %last = getelementptr i8, G %op, i32 3
      store i8 %byte, G %last
      %r = load volatile i32, G %op`),
  );
  assert.equal(text("gfx900").match(/_d16_hi/g).length, 2);
});

test("a loop on pairs of halves keeps them packed", () => {
  const text = check(
    program(`${asVectors("<2 x half>")}
      %turned = shufflevector <2 x half> %yv, <2 x half> poison, <2 x i32> <i32 1, i32 0>
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %sum = phi <2 x half> [%zv, %entry], [%more, %loop]
      %product = fmul <2 x half> %sum, %xv
      %more = fsub <2 x half> %product, %uv
      %next = add i32 %i, 1
      %again = icmp ult i32 %next, 3
      br i1 %again, label %loop, label %done
    done:
      %all = call <2 x half> @llvm.fma.v2f16(<2 x half> %more, <2 x half> %turned, <2 x half> <half 1.0, half 1.0>)
      ${storedHalves("%all")}`),
  );
  assert.match(text("gfx900"), /v_pk_mul_f16.*\n\s*v_pk_add_f16.*neg_hi[^]*v_pk_fma_f16/);
  assert.doesNotMatch(text("gfx900"), /v_(mul|sub|fma)_f16/);
});

const SHORT_OPERATIONS = {
  add: "add_u16",
  sub: "sub_u16",
  mul: "mul_lo_u16",
  shl: "lshlrev_b16",
  lshr: "lshrrev_b16",
  ashr: "ashrrev_i16",
  "@llvm.smin": "min_i16",
  "@llvm.umax": "max_u16",
  "@llvm.sadd.sat": "add_i16.*clamp",
  "@llvm.ssub.sat": "sub_i16.*clamp",
  "@llvm.uadd.sat": "add_u16.*clamp",
  "@llvm.usub.sat": "sub_u16.*clamp",
};

function operation(name, type, a, b) {
  const suffix = type.replace(/<(\d) x (\w+)>/, "v$1$2").replace("half", "f16");
  return name.startsWith("@")
    ? `call ${type} ${name}.${suffix}(${type} ${a}, ${type} ${b})`
    : `${name} ${type} ${a}, ${b}`;
}

test("each operation on pairs of shorts is one instruction", () => {
  for (const [name, opcode] of Object.entries(SHORT_OPERATIONS)) {
    const second = name.includes("sh") ? "<i16 3, i16 15>" : "%yv";
    const body = `${asVectors("<2 x i16>")}\n%v = ${operation(name, "<2 x i16>", "%xv", second)}\n%r = bitcast <2 x i16> %v to i32`;
    assert.match(check(program(body), { chips: ["gfx900"] })("gfx900"), new RegExp(`v_pk_${opcode}`));
  }
});

test("random arithmetic on short vectors agrees with the interpreter", () => {
  const integers = [...Object.keys(SHORT_OPERATIONS), "and", "or", "xor", "@llvm.smax", "@llvm.umin"];
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const { below, pick } = generator(seed);
    const [element, length, bits] = pick([
      ["i16", 2, 16],
      ["i8", 4, 8],
      ["half", 2, 16],
    ]);
    const type = `<${length} x ${element}>`;
    const vector = (item) => `<${Array.from({ length }, item).join(", ")}>`;
    const number = () =>
      element === "half" ? pick(["0.0", "-0.0", "1.0", "-4.0", "0.75"]) : pick([0, 1, -1, -16, 64, 127, -128]);
    const values = ["%xv", "%yv", "%zv", "%uv"];
    const lines = repeat(2 + below(7), (i) => {
      const [a, other, splat] = [values[values.length - 1 - below(2)], pick(values), number()];
      const name = pick(
        element === "half" ? ["fadd", "fsub", "fmul", "@llvm.minimumnum", "@llvm.maximumnum"] : integers,
      );
      const constant = vector(() => `${element} ${name.includes("sh") ? below(bits) : i % 2 ? splat : number()}`);
      values.push(`%v${i}`);
      if (below(5) === 0)
        return `%v${i} = shufflevector ${type} ${a}, ${type} ${other}, <${length} x i32> ${vector(() => `i32 ${below(2 * length)}`)}`;
      if (element === "half" && below(6) === 0) return `%v${i} = fneg ${type} ${a}`;
      return `%v${i} = ${operation(name, type, a, name.includes("sh") || below(4) === 0 ? constant : other)}`;
    });
    const out = element === "half" ? storedHalves(values.at(-1)) : `%r = bitcast ${type} ${values.at(-1)} to i32`;
    check(program(`${asVectors(type)}\n${lines}\n${out}`), { chips: ["gfx900", CHIPS[1 + (seed % 5)]] });
  }
});

test("random masks, shifts and joins agree with the interpreter", () => {
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const { below, pick } = generator(seed);
    const values = ["%x", "%y", "%z", "%u"];
    const piece = (
      name,
      mask,
    ) => `${name}s = ${pick(["shl", "lshr", "ashr"])} i32 ${pick(values)}, ${pick([0, 8, 16, 24, 4, 18])}
      ${name} = and i32 ${name}s, ${mask}`;
    const lines = repeat(1 + below(4), (i) => {
      const mask = pick([0xff, 0xffff, 0xff00ff, 0xff00, 0xffffff, 0xfff]);
      const text = `${piece(`%a${i}`, mask)}\n${piece(`%b${i}`, ~mask & pick([-1, -1, 0xffff, 0xffffff]))}
        %v${i} = ${pick(["or", "or", "or", "sub", "mul", "xor"])} i32 %a${i}, %b${i}`;
      values.push(`%v${i}`, `%v${i}`);
      return text;
    });
    check(program(`${lines}\n%r = add i32 ${values.at(-1)}, 0`), { chips: ["gfx900", CHIPS[1 + (seed % 5)]] });
  }
});

const LOCAL = "@words = addrspace(3) global [8192 x i32] undef, align 16";

test("accesses to local memory pair up, in their right order", () => {
  const opcodes = new Set();
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const { below, pick } = generator(seed);
    const type = seed % 2 === 0 ? "i32" : "i64";
    const rows = Array.from({ length: 4 }, () => 32 * (seed % 4 < 2 ? 64 * below(2) + below(8) : 2 * below(60)));
    const store = (name, row, value) =>
      `${name}p = getelementptr ${type}, L %base, i32 ${row}\nstore ${type} ${value}, L ${name}p`;
    const steps = repeat(10, (i) => {
      if (below(3) === 0) return `${store(`%s${i}`, pick(rows), `%sum${i}`)}\n%sum${i + 1} = add ${type} %sum${i}, 1`;
      // The second pointer is the first, though the compiler cannot know.
      return `%p${i} = getelementptr ${type}, L ${pick(["%base", "%base", "%same"])}, i32 ${pick(rows)}
        %l${i} = load ${type}, L %p${i}
        %m${i} = mul ${type} %sum${i}, 3
        %sum${i + 1} = add ${type} %m${i}, %l${i}`;
    });
    const body = `%base = getelementptr ${type}, L @words, i32 %t
      %same = getelementptr ${type}, L %base, i32 %u
      %sum0 = bitcast ${type === "i32" ? "i32 %x" : "i64 %wide"} to ${type}
      ${repeat(4, (i) => `%w${i} = add ${type} %sum0, ${i}\n${store(`%f${i}`, rows[i], `%w${i}`)}`)}
      call void @llvm.amdgcn.s.barrier()
      ${steps}
      %r = ${type === "i32" ? "bitcast" : "trunc"} ${type} %sum10 to i32`;
    const cpu = CHIPS[seed % CHIPS.length];
    const source = program(`%wide = sext i32 %x to i64\n${body}`, { rest: LOCAL });
    const text = check(source, { uniform: 0, items: 32, chips: [cpu] })("gfx900");
    for (const opcode of text.match(/ds_\w+2\w*_b\d+/g) ?? []) opcodes.add(opcode.slice(3, -4)).add(opcode.slice(-3));
  }
  assert.deepEqual(opcodes, new Set(["read2", "read2st64", "write2", "write2st64", "b32", "b64"]));
});

test("volatile accesses to local memory stay apart", () => {
  const body = `%p = getelementptr i32, L @words, i32 %t
    %q = getelementptr i32, L %p, i32 128
    store volatile i32 %x, L %p
    store i32 %y, L %q
    %a = load volatile i32, L %p
    %b = load volatile i32, L %q
    %r = sub i32 %a, %b`;
  assert.doesNotMatch(check(program(body, { rest: LOCAL }), { chips: ["gfx900"] })("gfx900"), /ds_(read|write)2/);
});

test("only a work-group of one wavefront goes without its barrier", () => {
  const body = `%p = getelementptr i32, L @words, i32 %t
    store i32 %x, L %p
    call void @llvm.amdgcn.s.barrier()
    %other = xor i32 %t, 63
    %q = getelementptr i32, L @words, i32 %other
    %r = load i32, L %q`;
  const text = check(program(body, { rest: LOCAL, attributes: '"amdgpu-flat-work-group-size"="1,64"' }), { items: 64 });
  assert.doesNotMatch(text("gfx900"), /s_barrier/);
  assert.match(text("gfx1100"), /s_barrier/);
});

test("a float between two bounds is a clamp or a median, for NaNs and zeros too", () => {
  for (const [low, high, attributes, expected] of [
    ["0.0", "1.0", "", /v_mul_f32.*clamp/],
    ["0.0", "1.0", '"amdgpu-dx10-clamp"="false"', /v_med3_f32/],
    ["-2.0", "0.5", "", /v_med3_f32/],
    ["-0.0", "1.0", "", /v_min_f32|v_med3_f32/],
    ["-1.0", "0.0", "", /v_min_f32/],
    ["2.0", "1.0", "", /v_min_f32/],
  ]) {
    const body = `${asVectors("float")}
      %product = fmul float %xv, %yv
      %above = call float @llvm.maxnum.f32(float %product, float ${low})
      %within = call float @llvm.minnum.f32(float %above, float ${high})
      %r = bitcast float %within to i32`;
    assert.match(
      check(program(body, { attributes }), { input: FLOATS, chips: ["tahiti", "gfx900", "gfx1201"] })("gfx900"),
      expected,
    );
  }
});

test("two integer operations are one instruction", () => {
  for (const [inner, outer, b, c, cpu, expected] of [
    ["xor", "xor", "%y", "%z", "gfx1030", /v_xor3_b32/],
    ["@llvm.smax", "@llvm.smin", "%y", "%z", "gfx1100", /v_maxmin_i32/],
    ["@llvm.smin", "@llvm.smax", "%y", "%z", "gfx1100", /v_minmax_i32/],
    ["@llvm.umax", "@llvm.umin", "%y", "%z", "gfx1100", /v_maxmin_u32/],
    ["@llvm.umin", "@llvm.umax", "%y", "%z", "gfx1100", /v_minmax_u32/],
    ["@llvm.smin", "@llvm.smax", "64", "-3", "gfx900", /v_med3_i32/],
    ["@llvm.umin", "@llvm.umax", "-3", "64", "gfx900", /v_med3_u32/],
    ["@llvm.smin", "@llvm.smax", "-3", "64", "gfx900", /v_max_i32/],
  ]) {
    const body = `%i = ${operation(inner, "i32", "%x", b)}\n%r = ${operation(outer, "i32", "%i", c)}`;
    assert.match(check(program(body), { chips: [cpu] })(cpu), expected);
  }
});

test("uniform arithmetic stays in the scalar unit, through a division too", () => {
  const source = program(`%scaled = shl i32 %u, 3
    %dividend = add i32 %scaled, -9
    %quotient = udiv i32 %dividend, %u
    %wide = zext i32 %quotient to i64
    %index = zext i32 %x to i64
    %far = shl i64 %index, 1
    %beyond = icmp ugt i64 %far, %wide
    %r = select i1 %beyond, i32 %quotient, i32 %y`);
  for (const uniform of [1, 3, 0xffff, 0x80000000, 0xffffffff])
    check(source, { uniform, chips: ["gfx900", "gfx1201"] });
  assert.match(listing(source, "gfx900"), /s_lshl3_add_u32/);
  assert.doesNotMatch(listing(source, "gfx900"), /v_mul_(lo|hi)/);
});

test("a lane's small share of an index is the offset from a uniform base", () => {
  for (const [mask, expected] of [
    [127, true],
    [-1, false],
  ]) {
    // With every bit allowed, the scaled share might not fit a word.
    const source = program(`%share = load volatile i32, G %op
      %item = or i32 %share, %t
      %kept = and i32 %item, ${mask}
      %lane = zext i32 %kept to i64
      %group = zext i32 %u to i64
      %size = call i32 @llvm.amdgcn.workgroup.id.x()
      %more = add i32 %size, -1
      %times = zext i32 %more to i64
      %start = mul i64 %group, %times
      %carried = shl i64 %group, 32
      %back = sub i64 %group, %carried
      %near = add i64 %back, %lane
      %index = add i64 %start, %near
      %p = getelementptr i32, G %in, i64 %index
      %r = load i32, G %p`);
    const text = check(source, { uniform: 70 })("gfx900");
    assert.equal(!/v_addc|v_mad_u64/.test(text), expected, text);
  }
});

test("an address that moves evenly through a loop is stepped, and one that may wrap is not", () => {
  for (const [first, flags, step, last, extension, stepped] of [
    [0, "nsw", 1, 5, "sext", true],
    [9, "nsw", -3, -3, "sext", true],
    [1, "nuw", "%u", 7, "zext", null],
    [-4, "nsw", "%u", 2, "sext", null],
    [0, "", 0x40000000, -0x40000000, "sext", false],
    [0, "nsw", 1, 5, "zext", false],
  ]) {
    const source = program(`%middle = getelementptr i32, G %in, i32 100
      br label %loop
    loop:
      %i = phi i32 [${first}, %entry], [%next, %loop]
      %sum = phi i32 [0, %entry], [%r, %loop]
      %row = mul ${flags} i32 %i, 12
      %index = add ${flags} i32 %row, %t
      %wide = ${extension} i32 %index to i64
      %p = getelementptr i32, G %middle, i64 %wide
      %word = load i32, G %p
      %twice = shl i32 %sum, 1
      %r = xor i32 %twice, %word
      %next = add ${flags} i32 %i, ${step}
      %end = icmp eq i32 %i, ${last}
      br i1 %end, label %done, label %loop
    done:`);
    const text = check(source, { uniform: 2, chips: ["tahiti", "fiji", "gfx1100"] })("gfx1100");
    if (stepped !== null) assert.equal(/global_load[^]*v_add_co_u32[^]*s_cbranch/.test(text), stepped, text);
  }
});

test("an index that wraps only on turns without the access is not stepped", () => {
  check(
    program(`br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %latch]
      %sum = phi i32 [0, %entry], [%r, %latch]
      %skips = icmp eq i32 %i, 0
      br i1 %skips, label %latch, label %access
    access:
      %far = add nsw i32 %i, -2147483647
      %origin = add nsw i32 %far, %u
      %wide = sext i32 %origin to i64
      %base = getelementptr i32, G %ip, i64 2147483648
      %p = getelementptr i32, G %base, i64 %wide
      %word = load i32, G %p
      br label %latch
    latch:
      %r = phi i32 [%sum, %loop], [%word, %access]
      %next = add nsw i32 %i, 1
      %again = icmp slt i32 %next, 3
      br i1 %again, label %loop, label %done
    done:`),
    { uniform: -2, chips: ["gfx900"] },
  );
});

test("a uniform product of 24-bit numbers is scalar, whatever is above their bits", () => {
  for (const shift of ["lshr", "ashr"]) {
    const source = program(`%up = shl i32 %u, 8
      %a = ${shift} i32 %up, 8
      %b = ${shift} i32 %u, 8
      %product = mul i32 %a, %b
      %r = xor i32 %product, %x`);
    assert.doesNotMatch(check(source, { uniform: 0x8f83bc7f, chips: ["tahiti", "gfx900"] })("gfx900"), /v_mul/);
  }
});

test("an address is scaled by a shift whose amount becomes constant after the last folding", () => {
  const scaled = (amount, use) =>
    kernel(
      `store i32 1, L @flag
  %one = load i32, L @flag
  %always = icmp eq i32 %one, 1
  br i1 %always, label %join, label %never
never:
  %other = load volatile i32, G %in
  br label %join
join:
  %late = phi i32 [${amount}, %entry], [%other, %never]
  %masked = and i32 %late, 63
  %count = zext i32 %masked to i64
  %item = zext i32 %t to i64
  ${use}
  store i32 %v, G %op
  ret void`,
      { rest: "@flag = addrspace(3) global i32 undef" },
    );
  const load = (base, term) => `%index = add i64 %item, ${term}
  %bytes = shl i64 %index, %count
  %p = getelementptr i8, G ${base}, i64 %bytes
  %v = load i32, G %p`;
  const uses = [
    `%first = zext i32 %u to i64\n${load("%in", "%first")}`,
    `br label %loop\nloop:\n%i = phi i32 [0, %join], [%next, %loop]\n%wide = sext i32 %i to i64
     %row = getelementptr i32, G %in, i64 %wide\n${load("%row", "%wide")}
     %next = add nsw i32 %i, 1\n%more = icmp slt i32 %next, 9\nbr i1 %more, label %loop, label %end\nend:`,
  ];
  for (const use of uses)
    for (const amount of [-62, 66]) agreesWithInterpreter(scaled(amount, use), { chips: ["gfx900"] });
});
