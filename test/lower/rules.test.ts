/** Each folding rule and expansion that random programs are slow to find has a term here that makes it fire. */
import { test } from "node:test";
import { Random } from "../../src/support/random.ts";
import { type Case, check, edgeInteger, FLUSH } from "./harness.ts";
import { Body, caseOf } from "./terms.ts";

const FLUSH_ALL = '"denormal-fp-math"="preserve-sign,preserve-sign"';

/** Terms are parted by semicolons or by lines. */
function holds(type: string, cpus: string, terms: string, changes: Partial<Case> = {}) {
  for (const term of terms.split(/[;\n]/).filter((each) => each.trim() !== "")) {
    for (const cpu of cpus.split(" ")) check({ ...caseOf([type, type, type], [term]), cpus: [cpu], ...changes });
  }
}

const signed = (bits: number, x: string) => `(ashr ${x} ${32 - bits})`;
const unsigned = (bits: number, x: string) => `(lshr ${x} ${32 - bits})`;
const highWord = (extend: string, x: string, y: string) =>
  `(trunc/i32 (lshr (mul (${extend}/i64 ${x}) (${extend}/i64 ${y})) 32))`;

test("operations on constant words", () => {
  const random = new Random(1);
  const word = () => `i32=${BigInt.asIntN(32, edgeInteger(random, 32))}`;
  const binary = `add sub mul and or xor @smin @smax @umin @umax @uadd:sat @usub:sat @sadd:sat @ssub:sat @amdgcn:mul:u24
    @amdgcn:mul:i24 @amdgcn:mulhi:u24 @amdgcn:mulhi:i24`.split(/\s+/);
  const makers = [
    ...binary.map((name) => () => `(${name} ${word()} ${word()})`),
    ...["@ctpop", "@bitreverse", "@bswap"].map((name) => () => `(${name} ${word()})`),
    ...["@abs", "@ctlz", "@cttz"].map((name) => () => `(${name} ${random.pick([word(), word(), "i32=0"])} i1=false)`),
    ...["@fshl", "@fshr", "@amdgcn:ubfe", "@amdgcn:sbfe"].map(
      (name) => () => `(${name} ${word()} ${word()} ${word()})`,
    ),
    ...["shl", "lshr", "ashr"].map((name) => () => `(${name} ${word()} ${random.below(32)})`),
    ...["udiv", "sdiv", "urem", "srem"].map((name) => () => `(${name} ${word()} ${random.pick([3, -7, 16, 641])})`),
  ];
  for (const make of makers)
    check({ ...caseOf(["i32"], Array.from({ length: 16 }, make)), cpus: ["gfx900"], count: 1 });
});

test("operations on constant floats", () => {
  const numbers = [
    "0.0",
    "-0.0",
    "0.5",
    "-1.5",
    "2.5",
    "-3221225472.0",
    "0x36A0000000000000",
    "0x7FF0000000000000",
    "0x7FF8000000000000",
  ];
  const random = new Random(2);
  for (const [type, attributes] of [
    ["float", ""],
    ["float", FLUSH],
    ["double", ""],
  ]) {
    const number = () => `${type}=${random.pick(numbers)}`;
    const makers = [
      ...["fadd", "fsub", "fmul", "fdiv", "@minimum", "@maximum"].map(
        (name) => () => `(${name} ${number()} ${number()})`,
      ),
      ...["@floor", "@ceil", "@trunc", "@rint", "@canonicalize"].map((name) => () => `(${name} ${number()})`),
      () => `(@ldexp ${number()} i32=${random.pick([0, 3, -140, 2000])})`,
      () => `(@fptosi:sat/i32 ${number()})`,
      () => `(@fptoui:sat/i32 ${number()})`,
      () => `(zext/i32 (fcmp.${random.pick(["olt", "uge", "one", "ueq"])} ${number()} ${number()}))`,
    ];
    for (const make of makers)
      check({ ...caseOf(["i32"], Array.from({ length: 8 }, make)), cpus: ["gfx900"], attributes, count: 1 });
  }
  holds(
    "bfloat",
    "gfx900",
    "(fmul a 0xR3F80); (@copysign a 0xRBF80); (@round a); (fadd a (fadd bfloat=0xR3FC0 0xR4049))",
  );
});

test("sums and products of words", () => {
  holds(
    "i32",
    "gfx900",
    `(add (add a 2147483647) 5); (add (xor a -1) 7); (add (sub 0 a) b); (add a (sub b a)); (sub (add a b) b)
    (sub (add a b) a); (mul (mul a 1000003) -77); (@abs (lshr a 1) i1=false); (@bswap (@bswap a))
    (@bitreverse (@bitreverse a)); (@smin (@smax i32=-5 a) 3); (@amdgcn:mul:u24 a 0); (@amdgcn:mulhi:u24 a 0)
    ${highWord("sext", signed(16, "a"), signed(17, "b"))}; (trunc/i32 (shl (add (zext/i64 a) (sext/i64 b)) 40))`,
  );
  for (const bits of [15, 16, 17, 23, 24, 25]) {
    const [x, y, u, v] = [signed(bits, "a"), signed(bits, "b"), unsigned(bits, "a"), unsigned(bits, "b")];
    const products = [`(mul ${x} ${y})`, `(mul ${u} ${v})`, highWord("sext", x, y), highWord("zext", u, v)];
    const terms = [...products, `(@amdgcn:mulhi:u24 ${u} ${v})`, `(sdiv ${x} 7)`, `(udiv ${u} 7)`];
    const rows = [0x7fffffffn, 0x80000000n, 0xffffffffn].map((each) => [each, each]);
    terms.push(`(@amdgcn:mulhi:i24 ${x} ${y})`, `(@amdgcn:mulhi:i24 ${x} 0)`);
    for (const cpu of ["tahiti", "cayman"]) check({ ...caseOf(["i32", "i32"], terms), cpus: [cpu], rows });
  }
  holds(
    "i32",
    "tahiti rv730",
    `(ashr (@amdgcn:mulhi:i24 a b) 15); (lshr (@amdgcn:mulhi:u24 a b) 15); (@amdgcn:mul:i24 a b); (@amdgcn:mul:u24 a b)
    (@uadd:sat a b); (@scmp a b); (@ucmp a b)`,
  );
});

test("logic and bit fields", () => {
  const choice = (mask: string, x: string, y: string) => `(or (and ${mask} ${x}) (and (xor ${mask} -1) ${y}))`;
  const merge = (mask: string, x: string, y: string) => `(xor (and (xor ${x} ${y}) ${mask}) ${y})`;
  holds(
    "i32",
    "gfx900",
    `(or (and (or a b) c) (and a b)); (or (and a b) (and (xor a b) c)); (or (and a b) (and (add a b) c))
    (or (xor a -1) b); (or (and a 65280) (and b -65281)); ${choice("a", "b", "b")}; ${merge("(xor c -1)", "a", "b")}
    (@fshr a b 32); (@fshr (shl a 8) b 8); (@amdgcn:ubfe a 5 0); (@amdgcn:ubfe a 0 9); (@amdgcn:ubfe (shl a 16) 4 8)
    (@amdgcn:sbfe (and a -2049) 4 8); (lshr (@amdgcn:ubfe a b c) 3); (@amdgcn:sbfe a b 7)
    (select (xor (xor (ult a b) (ult b c)) true) a b); (select (select (ult a b) (ult b c) true) a b)
    (select (xor (xor (and (ult a b) (ult b c)) true) true) a b)`,
  );
  holds(
    "float",
    "gfx900",
    `(@copysign a a); (@copysign a 0.0); (@copysign a 1.0); (@copysign 0.0 a); (@copysign (fneg a) b); (@copysign (@fabs a) b)`,
  );
});

test("pairs of words", () => {
  const word = (x: string) => `(trunc/i32 ${x})`;
  const short = (x: string) => `(sext/i64 (ashr ${word(x)} 9))`;
  holds(
    "i64",
    "gfx900 cayman",
    `(add c (mul (zext/i64 ${word("a")}) (zext/i64 ${word("b")}))); (sub (add a b) a); (sub (add a b) b)
    (shl 0 (and a 63)); (shl (shl a 3) 7); (lshr (lshr a 3) 30); (ashr (ashr a 20) 20); (shl ${short("a")} 9)
    (shl ${short("a")} 10); ${word("(shl a 5)")}; ${word("(shl a 37)")}; (sdiv ${short("a")} (or ${short("b")} 2))
    (udiv.exact (mul (lshr a 5) 24) 24); (sitofp/float ${short("a")}); (sitofp/double (zext/i64 ${word("a")}))
    (mul (sext/i64 ${word("a")}) (sext/i64 ${word("b")}))`,
  );
  holds("half", "gfx900", "(@fptosi:sat/i64 a); (@fptoui:sat/i32 a)");
});

test("floats whose signs and ones cancel", () => {
  const terms = `(fadd a (fneg b)); (fsub -0.0 (fadd a b)); (@ldexp (fadd a b) i32=0); (fmul (fadd a b) 1.0)
    (fmul (fadd a b) -1.0); (fmul (fneg a) (fneg b)); (fmul (fneg a) 3.0); (@fma (fneg a) (fneg b) c)
    (@canonicalize (select (fcmp.olt a b) (fadd a b) 2.0)); (@canonicalize (@minimum (fadd a b) (fmul a b)))
    (@canonicalize (fneg (@fabs (select (fcmp.olt a b) (fneg (fmul a c)) 1.0)))); (@canonicalize (fdiv a b))
    (fcmp.olt a 0x7FF8000000000000); (@is:fpclass/i1 a i32=1023); (@is:fpclass/i1 a i32=0); (fcmp.true a b)
    (fcmp.false a b); (fsub c (fmul a b)); (fsub (fmul a b) c)`;
  holds("float", "gfx900", terms);
  holds("float", "tahiti gfx900", "(@minnum (@maxnum (fadd a 0.0) 1.0) 2.0); (@canonicalize (@maximumnum a b))", {
    attributes: FLUSH,
  });
  holds("float", "gfx900", "(@amdgcn:fmad:ftz a 1.0 c)");
  holds("float", "barts", "(frem a b)");
  holds("double", "barts", "(fcmp.olt a b)", { attributes: FLUSH_ALL });
  holds("float", "tahiti", terms, { attributes: FLUSH });
  holds("float", "gfx900", "(fptrunc/float (fpext/double (fadd a b))); (fptrunc/float (fpext/double a))");
  holds("double", "cayman barts", "(@is:fpclass/i1 a i32=144); (@is:fpclass/i1 a i32=3); (fptrunc/float a)");
});

test("fused arithmetic, on numbers whose products are exact", () => {
  for (const [type, bits] of [
    ["half", 4],
    ["float", 8],
    ["double", 8],
  ] as const) {
    const [x, y, z] = ["a", "b", "c"].map((name) => `(sitofp/${type} ${signed(bits, name)})`);
    const terms = [
      `(@fmuladd ${x} ${y} ${z})`,
      `(fsub.contract (fmul.contract ${x} ${y}) ${z})`,
      `(fsub.contract ${z} (fmul.contract ${x} ${y}))`,
      `(@minnum.nnan ${x} ${y})`,
    ];
    for (const cpu of ["gfx601", "gfx900", "barts"]) check({ ...caseOf(["i32", "i32", "i32"], terms), cpus: [cpu] });
  }
});

test("each way to divide and to take a root", () => {
  for (const type of ["float", "double"]) {
    holds(type, "tahiti gfx900", "(fdiv a b); (@sqrt a)", { perturb: true });
    holds(type, "tahiti gfx900", "(fdiv a b); (fdiv 3.0 b); (frem a b)", { attributes: FLUSH_ALL, perturb: true });
  }
  holds("double", "cayman", "(@amdgcn:rcp a); (@amdgcn:rsq a); (@amdgcn:sqrt a); (@amdgcn:fract a)", { ulp: 1 });
  holds("float", "gfx900 cayman", "(fdiv.ulp1 1.0 a); (fdiv.ulp1 -1.0 a); (fdiv.ulp2 a b); (fdiv.ulp2 3.0 a)", {
    ulp: 3,
  });
  // Numbers from 1 to 2, for the ways that need not care for the ends of the range.
  const tame = (x: string) => `(bitcast/float (or (lshr ${x} 9) 1065353216))`;
  const [x, y] = [tame("a"), tame("b")];
  holds(
    "i32",
    "gfx900",
    `(fdiv.afn ${x} ${y}); (fdiv.afn 1.0 (@sqrt.afn ${y})); (fdiv.arcp.ulp1 ${x} ${y}); (@pow.nnan ${x} ${y})
    (fdiv.afn (fpext/double ${x}) (fpext/double ${y})); (frem.afn (@floor (fmul ${x} 64.0)) 4.0)`,
    { ulp: 4 },
  );
});

test("the forms of index that a constant can leave", () => {
  const indices = `(or.disjoint (and a 12) 3); (or (and a 12) 3); (mul (add (and a 7) 2) 3); (shl.nuw (add.nuw (and a 7) 2) 2)
    (zext/i64 (or (and a 12) 3)); (zext/i64 (mul.nuw (add.nuw (and a 7) 2) 3)); (mul (add (zext/i64 (and a 7)) 2) 3)
    (mul.nuw (add.nuw (zext/i64 (and a 7)) 2) 5); (or.disjoint (zext/i64 (and a 12)) 3); (shl.nuw (add.nuw (zext/i64 (and a 7)) 2) 1)
    (or (and b 12) 5); (mul (add (and a 7) 2) -3); (xor (add a 2) 9)
    (sext/i64 (shl.nsw (add.nsw (ashr a 28) 2) 2)); (add (and b 7) 8589934593); (shl (shl (shl (shl (shl (shl (add (and b 7) 1) 1) 1) 1) 1) 1) 1)`;
  for (const term of indices.split(/[;\n]/)) {
    const body = new Body(["i32", "i64"]);
    const [type, index] = body.add(term);
    const flags = /8589934593|-3|xor|sext/.test(term) ? "" : "inbounds nuw";
    const lines = `${body.lines.join("\n")}
      %address = getelementptr ${flags} i8, ptr addrspace(1) %p0, ${type} ${index}
      %r = ptrtoint ptr addrspace(1) %address to i64`;
    for (const cpu of ["gfx900", "cayman"])
      check({ operands: ["i32", "i64"], result: "i64", body: lines, cpus: [cpu] });
  }
});

test("what is undefined spoils nothing else", () => {
  const unchosen = `(select (ult a c) undef c); (bitcast/i32 (fneg float=undef)); (bitcast/i32 (fmul (bitcast/float c) undef))
    (bitcast/i32 (@fma (bitcast/float c) undef 1.0)); (bitcast/i32 (fdiv (bitcast/float c) undef)); (freeze i32=undef)
    (bitcast/i32 (@canonicalize (select (ult a c) undef float=1.0))); (trunc/i32 (lshr (fptoui/i64 (fneg double=undef)) 32))
    (trunc/i32 (shl (zext/i64 c) 70)); (udiv c 0); (bitcast/i32 (@canonicalize float=undef))`;
  for (const term of unchosen.split(/[;\n]/))
    holds("i32", "gfx900", `(select (ule a b) a ${term})`, { where: (a, b) => a <= b });
});

test("conversions that are defined for small numbers only", () => {
  const small = (type: string) => `(fmul (sitofp/${type} ${signed(8, "a")}) 0.75)`;
  for (const [from, to] of [
    ["half", "i64"],
    ["half", "i32"],
    ["half", "i8"],
    ["float", "i16"],
  ])
    holds("i32", "tahiti gfx900", `(fptosi/${to} ${small(from)}); (fptoui/${to} (@fabs ${small(from)}))`);
});

test("a pointer keeps its place through the spaces of constants, and null stays null", () => {
  const cast = (from: number, to: number, value: string) =>
    `addrspacecast ptr addrspace(${from}) ${value} to ptr addrspace(${to})`;
  const body = `%wide = ${cast(1, 4, "%p0")}
    %short = ${cast(4, 6, "%wide")}
    %low = ptrtoint ptr addrspace(6) %short to i64
    %none = inttoptr i32 -1 to ptr addrspace(3)
    %flat = ${cast(3, 0, "%none")}
    %zero = ptrtoint ptr %flat to i64
    %r = add i64 %low, %zero`;
  for (const cpu of ["gfx900", "cayman"]) check({ operands: ["i32"], result: "i64", body, cpus: [cpu] });
});

test("sums and differences that cancel, or that stay within a word", () => {
  holds(
    "i32",
    "gfx900 cayman",
    `(add (sub (mul a c) b) b); (add b (sub (mul a c) b)); (add (sub a (mul b c)) (mul b c)); (sub a (sub 0 b))
    (add (sext/i64 ${signed(20, "a")}) (sext/i64 ${signed(31, "b")})); (sub (mul (zext/i64 a) (sext/i64 c)) (shl (zext/i64 b) 32))
    (@fshr a b (and c 31)); (@fshr a b (or c 96)); (@cttz (or (trunc/i8 a) 64) i1=true)`,
  );
  holds(
    "i32",
    "tahiti",
    "(add (mul (zext/i64 a) (zext/i64 b)) (sext/i64 c)); (add (mul (sext/i64 a) (sext/i64 b)) (zext/i64 c))",
  );
  holds("i64", "gfx900", "(mul (zext/i128 a) (zext/i128 i64=-3)); (sub a (shl b 32))");
  holds("float", "gfx900", "(@sqrt.ulp1 a)", { ulp: 1 });
});

test("a short constant pointer gets the upper word that its function names, or zero", () => {
  const body = `%short = inttoptr i32 %a to ptr addrspace(6)
    %wide = addrspacecast ptr addrspace(6) %short to ptr addrspace(4)
    %r = ptrtoint ptr addrspace(4) %wide to i64`;
  for (const attributes of ['"amdgpu-32bit-address-high-bits"="0x8000"', ""])
    check({ operands: ["i32"], result: "i64", body, cpus: ["gfx900"], attributes });
});

test("rules for operands that a front end would have folded", () => {
  holds(
    "i32",
    "gfx900",
    `(@amdgcn:ubfe a b 7); (@AMDGPU:bfi i32=0 a b); (@AMDGPU:bfi i32=-1 a b); (mul (zext/i64 i32=-3) (zext/i64 i32=-5))
    (mul (sext/i64 i32=-2000000000) (sext/i64 i32=1999999999)); (or (and a undef) a); (mul undef (and a 0))`,
  );
  holds("float", "gfx900", "(fadd (@amdgcn:div:fixup a 2.0 3.0) (@amdgcn:frexp:mant a))");
});

test("vectors of words and of floats", () => {
  for (const [type, body] of [
    ["<2 x i32>", "%r = call <2 x i32> @llvm.fshl.v2i32(<2 x i32> %a, <2 x i32> %b, <2 x i32> %c)"],
    ["<2 x i32>", "%r = call <2 x i32> @llvm.fshr.v2i32(<2 x i32> %a, <2 x i32> %b, <2 x i32> %c)"],
    ["<3 x float>", "%r = fsub <3 x float> %a, %b"],
    [
      "<2 x i64>",
      `%p = getelementptr i16, ptr addrspace(1) %p0, <2 x i64> %a
      %r = ptrtoint <2 x ptr addrspace(1)> %p to <2 x i64>`,
    ],
    [
      "<4 x i8>",
      `%outside = extractelement <4 x i8> %a, i32 4
      %x = insertelement <4 x i8> %a, i8 %outside, i32 1
      %y = shufflevector <4 x i8> %x, <4 x i8> %b, <4 x i32> <i32 2, i32 poison, i32 5, i32 1>
      %r = shufflevector <4 x i8> %y, <4 x i8> %c, <4 x i32> <i32 0, i32 2, i32 4, i32 0>`,
    ],
    [
      "<2 x i32>",
      `%x = shufflevector <2 x i32> %a, <2 x i32> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
      %y = bitcast <4 x i32> %x to <2 x i64>
      %z = bitcast <2 x i64> %y to <4 x i32>
      %r = shufflevector <4 x i32> %z, <4 x i32> poison, <2 x i32> <i32 1, i32 0>`,
    ],
  ]) {
    for (const cpu of ["gfx900", "rv730"]) check({ operands: [type, type, type], result: type, body, cpus: [cpu] });
  }
});

test("bit fields that are stored side by side", () => {
  for (const width of [7, 8, 9]) {
    const fields = [4, 12].map((offset) => `(trunc/i8 (@amdgcn:sbfe a ${offset} ${width}))`);
    check({ ...caseOf(["i32"], [...fields, `(trunc/i8 (@amdgcn:ubfe a 20 ${width}))`]), cpus: ["gfx900"] });
  }
});

test("no product is fused through an arithmetic fence", () => {
  for (const product of ["(fmul.contract a b)", "(fneg (fmul.contract a b))"]) {
    const fenced = `(@arithmetic:fence ${product})`;
    for (const type of ["half", "float", "double"])
      holds(type, "gfx900", `(fadd.contract ${fenced} c); (fsub.contract c ${fenced})`, { count: 64 });
  }
});
