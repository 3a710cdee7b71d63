import assert from "node:assert/strict";
import { test } from "node:test";
import { randomGraph } from "../../passes/random-graphs.ts";
import { assertRuns, CHIPS, kernel, lines, listing } from "./harness.ts";

const GRAPHS = Number(process.env.SKERRY_FUZZ ?? 16);

test("random control flow runs as in the interpreter", () => {
  for (let seed = 0; seed < GRAPHS; seed++) {
    assertRuns(randomGraph(seed), CHIPS[seed % CHIPS.length], { optLevel: seed % 3 === 0 ? 0 : 2 });
  }
});

/** `count` words that are loaded first and used last, around `middle`, which takes `%x` to `%y`. */
function crowded(count: number, middle = "%y = add i32 %x, 1") {
  return kernel(`${lines(count, (i) => `%p${i} = getelementptr i32, G %ip, i32 ${i}\n%l${i} = load volatile i32, G %p${i}`)}
    ${middle}
    %s0 = load volatile i32, G %ip
    ${lines(count, (i) => `%m${i} = mul i32 %s${i}, %y\n%s${i + 1} = xor i32 %m${i}, %l${i}`)}
    store i32 %s${count}, G %op
    ret void`);
}

test("values spill only when the registers are full", () => {
  const fits = assertRuns(crowded(440), "cypress", { items: 2 });
  assert.equal(fits.scratchBytes, 0);
  const spills = assertRuns(crowded(600), "cayman", { items: 2 });
  assert.ok(spills.vectorSpills >= 600 - 4 * 124 && spills.vectorRegisters <= 124);
});

test("values that cross random control flow are spilled and come back", () => {
  for (let seed = 0; seed < GRAPHS / 2; seed++) {
    const source = randomGraph(seed + 100)
      .replace(
        /%x = load .*\n/,
        (load) =>
          `${load}${lines(24, (i) => `%kp${i} = getelementptr i32, G %ip, i32 ${i}\n%kept${i} = load volatile i32, G %kp${i}`)}\n`,
      )
      .replace(
        "ret void",
        `${lines(24, (i) => `%ko${i} = getelementptr i32, G %op, i32 ${16 * i + 16}\nstore i32 %kept${i}, G %ko${i}`)}\nret void`,
      )
      .replaceAll(/\bG\b/g, "ptr addrspace(1)");
    const report = assertRuns(source, CHIPS[seed % CHIPS.length], { registers: 4 });
    assert.ok(report.vectorSpills > 0);
  }
});

test("phis that rotate keep their values, in registers and in scratch memory", () => {
  const count = 20;
  const source = kernel(`br label %loop
    loop:
    ${lines(count, (i) => `%v${i} = phi i32 [ ${3 * i + 5}, %entry ], [ ${i === 0 ? "%mixed" : `%v${i < 10 ? i - 1 : 10 + ((i + 1) % 10)}`}, %loop ]`)}
    %n = phi i32 [ 0, %entry ], [ %next, %loop ]
    %product = mul i32 %v9, %v10
    %mixed = add i32 %product, %x
    %next = add i32 %n, 1
    %more = icmp ule i32 %n, %t
    br i1 %more, label %loop, label %done
    done:
    ${lines(count, (i) => `%o${i} = getelementptr i32, G %op, i32 ${8 * i}\nstore i32 %v${i}, G %o${i}`)}
    ret void`);
  for (const cpu of ["cypress", "cayman"]) {
    assert.equal(assertRuns(source, cpu).vectorSpills, 0);
    assert.ok(assertRuns(source, cpu, { registers: 4 }).vectorSpills > 0);
  }
});

/** Writes words and then bytes of a private array at indices that vary, and reads some back. */
function privateArray(words: number) {
  return kernel(`%a = alloca [${words} x i32], addrspace(5)
    %top = getelementptr i32, P %a, i32 ${words - 8}
    ${lines(8, (i) => `%w${i} = getelementptr i32, P %top, i32 ${i}\n%v${i} = mul i32 %x, ${2 * i + 3}\nstore volatile i32 %v${i}, P %w${i}`)}
    %i = and i32 %x, 7
    %at = getelementptr i32, P %top, i32 %i
    %old = load volatile i32, P %at
    store volatile i32 %t, P %at
    %direct = load volatile i32, P %w3
    %j = lshr i32 %x, 27
    %byte = getelementptr i8, P %top, i32 %j
    store volatile i8 -3, P %byte
    %k = and i32 %t, 15
    %short = getelementptr i16, P %top, i32 %k
    %h = load volatile i16, P %short
    %wide = sext i16 %h to i32
    %back = load volatile i8, P %byte
    %b = zext i8 %back to i32
    %s0 = add i32 %old, %direct
    %s1 = xor i32 %s0, %wide
    %s2 = add i32 %s1, %b
    store i32 %s2, G %op
    ret void`);
}

test("a small array is indexed in registers, and a large one in scratch memory", () => {
  for (const cpu of ["redwood", "cayman"]) {
    assert.equal(assertRuns(privateArray(40), cpu).scratchBytes, 0);
    assert.match(listing(privateArray(40), cpu), /MOVA_INT[^]*T\(32 \+ AR\.x\)\.W/);
    assert.equal(assertRuns(privateArray(300), cpu).scratchBytes, 16 * 300);
    assert.equal(assertRuns(privateArray(6000), cpu, { items: 5 }).scratchBytes, 4 * 6000);
  }
});

test("a constant table is fetched from the code, unless its address cannot be traced", () => {
  const table = (use: string) =>
    kernel(
      `%i = and i32 %x, 3
      %odd = trunc i32 %t to i1
      ${use}
      %p = getelementptr i32, ptr addrspace(4) %table, i32 %i
      %v = load i32, ptr addrspace(4) %p
      store i32 %v, G %op
      ret void`,
      `@a = addrspace(4) constant [4 x i32] [i32 11, i32 12, i32 13, i32 14]
      @b = addrspace(4) constant [4 x i32] [i32 21, i32 22, i32 23, i32 24]`,
    );
  const traced = table("%table = select i1 %odd, ptr addrspace(4) @a, ptr addrspace(4) @b");
  const mixed = table(`%other = addrspacecast G %in to ptr addrspace(4)
    %table = select i1 %odd, ptr addrspace(4) @a, ptr addrspace(4) %other`);
  assertRuns(traced, "cypress");
  assertRuns(mixed, "cypress");
  assert.match(listing(traced, "cypress"), /#2/);
  assert.doesNotMatch(listing(mixed, "cypress"), /#2/);
});

test("atomics return their old values, in global and local memory", () => {
  const operations = ["add", "sub", "and", "or", "xor", "max", "min", "umax", "umin", "xchg", "uinc_wrap", "udec_wrap"];
  for (const [space, pointer] of [
    ["G", "getelementptr i32, G %ip, i32 512"],
    ["L", "getelementptr i32, L @shared, i32 %t"],
  ]) {
    const source = kernel(
      `%p = ${pointer}
      store i32 %t, ${space} %p
      %s0 = add i32 %x, 0
      ${lines(operations.length, (i) => `%r${i} = atomicrmw ${operations[i]} ${space} %p, i32 %s${i} monotonic\n%m${i} = mul i32 %s${i}, 77\n%s${i + 1} = add i32 %m${i}, %r${i}`)}
      %now = load i32, ${space} %p
      %even = and i32 %now, -2
      %pair = cmpxchg ${space} %p, i32 %even, i32 %s${operations.length} monotonic monotonic
      %last = load i32, ${space} %p
      %seen = extractvalue { i32, i1 } %pair, 0
      %sum = add i32 %last, %seen
      store i32 %sum, G %op
      ret void`,
      "@shared = addrspace(3) global [128 x i32] undef",
    );
    for (const cpu of ["barts", "cayman"]) assertRuns(source, cpu, { items: 100 });
  }
});

test("a double operation gets copies of the constants that its group cannot read", () => {
  const source = kernel(`%a = uitofp i32 %x to float
    %d = fpext float %a to double
    %tiny = fmul double %d, 0x0000000123456789
    %f = call double @llvm.fma.f64(double %d, double 0x3FF123456789ABCD, double 0x40223456789ABCDE)
    %below = fcmp ult double %f, 2.0e9
    %chosen = select i1 %below, double %tiny, double %f
    %o = getelementptr double, G %out, i32 %t
    store double %chosen, G %o
    ret void`);
  for (const cpu of CHIPS) assertRuns(source, cpu);
  const arguments_ = `define amdgpu_kernel void @k(ptr addrspace(1) %out, double %a, double %b, double %c) {
    %f = call double @llvm.fma.f64(double %a, double %b, double %c)
    store double %f, ptr addrspace(1) %out
    ret void
  }`;
  assert.match(listing(arguments_, "cypress"), /MOV[^]*FMA_64/);
});

test("deep nests declare enough stack, on chips with and without the push erratum", () => {
  const depth = 11;
  const source = kernel(`br label %in0
    ${lines(depth, (i) => `in${i}:\n%c${i} = icmp ugt i32 %t, ${i}\nstore volatile i32 ${i}, G %op\nbr i1 %c${i}, label %in${i + 1}, label %out${i}`)}
    in${depth}:
    br label %out${depth - 1}
    ${lines(depth, (i) => `out${i}:\n%o${i} = getelementptr i32, G %op, i32 ${16 * i + 16}\nstore volatile i32 %x, G %o${i}\n${i === 0 ? "ret void" : `br label %out${i - 1}`}`)}`);
  for (const cpu of CHIPS) assert.equal(assertRuns(source, cpu, { items: 14 }).stackEntries, 3);
  assert.match(listing(source, "redwood"), /\tPUSH/);
  assert.doesNotMatch(listing(source, "cypress"), /\tPUSH/);
});

test("neighbouring words of the LDS are read and written in pairs, but not across a write or a barrier", () => {
  const at = (i: number) => `%p${i} = getelementptr i32, ptr addrspace(3) %row, i32 ${i}`;
  const source = `@lds = internal addrspace(3) global [512 x i32] poison
    ${kernel(`%row = getelementptr [8 x i32], ptr addrspace(3) @lds, i32 %t
    ${lines(8, (i) => `${at(i)}\n%v${i} = mul i32 %x, ${2 * i + 3}\nstore i32 %v${i}, ptr addrspace(3) %p${i}`)}
    call void @llvm.r600.group.barrier()
    %k = and i32 %x, 7
    %any = getelementptr i32, ptr addrspace(3) %row, i32 %k
    ${lines(3, (i) => `%l${i} = load i32, ptr addrspace(3) %p${i}`)}
    store i32 %t, ptr addrspace(3) %any
    ${lines(5, (i) => `%l${i + 3} = load i32, ptr addrspace(3) %p${i + 3}`)}
    %s0 = add i32 %t, 1
    ${lines(8, (i) => `%m${i} = mul i32 %s${i}, 31\n%s${i + 1} = xor i32 %m${i}, %l${i}`)}
    store i32 %s8, G %op
    ret void`)}`;
  for (const cpu of ["cypress", "cayman"]) assertRuns(source, cpu, { items: 40 });
  const text = listing(source, "cypress");
  assert.deepEqual(
    [/LDS_WRITE_REL/g, /LDS_READ_REL_RET/g].map((name) => text.match(name)!.length),
    [4, 3],
  );
});

test("two conditions are combined by the predicate itself, and a clamp by an output modifier", () => {
  for (const [op, first, second] of [
    ["and", "yes", "end"],
    ["and", "end", "yes"],
    ["or", "yes", "end"],
    ["or", "end", "yes"],
  ]) {
    const source = kernel(`%a = icmp slt i32 %x, 0
      %b = icmp ugt i32 %t, 20
      %c = ${op} i1 %a, %b
      br i1 %c, label %${first}, label %${second}
    yes:
      %bits = shl i32 %x, 1
      %f = bitcast i32 %bits to float
      %g = fadd float %f, 0.5
      %low = call float @llvm.${op === "or" ? "minnum.f32(float %g, float 1.0)" : "maxnum.f32(float %g, float 0.0)"}
      %both = call float @llvm.${op === "or" ? "maxnum.f32(float %low, float 0.0)" : "minnum.f32(float %low, float 1.0)"}
      store float %both, G %op
      br label %end
    end:
      ret void`);
    assertRuns(source, "cypress", { items: 40 });
    assert.match(listing(source, "cypress"), /PRED_SETG[TE]_UINT[^]*_DX10_SAT/);
    assert.doesNotMatch(listing(source, "cypress"), /\b(AND|OR)_INT/);
  }
});

/** `body` makes `%v` from the two arrays `%a` and `%b` among the arguments. */
function byReference(body: string) {
  const parameters = "G %out, G %in, C byref([8 x i32]) %a, C byref([8 x i32]) %b";
  const source = kernel(`%odd = trunc i32 %t to i1\n${body}\nstore i32 %v, G %op\nret void`, "", parameters);
  return source.replace(/\bC\b/g, "ptr addrspace(4)");
}

test("pointers into the arguments are followed to their loads, and their distances index global memory", () => {
  const moreArgs = [11, 0x4321].map((seed) => ({
    value: "u32",
    data: Array.from({ length: 8 }, (_, i) => seed * (i + 1)),
    align: 4,
  }));
  const source = byReference(`%first = select i1 %odd, C %a, C %b
      %end = getelementptr i32, C %first, i32 %t
      br label %loop
    loop:
      %p = phi C [ %first, %entry ], [ %next, %loop ]
      %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
      %word = load i32, C %p, align 1
      %more = add i32 %sum, %word
      %next = getelementptr i8, C %p, i32 1
      %again = icmp ult C %p, %end
      br i1 %again, label %loop, label %done
    done:
      %from = ptrtoint C %first to i32
      %to = ptrtoint C %end to i32
      %distance = sub i32 %to, %from
      %at = getelementptr i8, G %in, i32 %distance
      %global = load i32, G %at
      %v = xor i32 %more, %global`);
  for (const optLevel of [0, 2] as const) assertRuns(source, "cypress", { moreArgs, optLevel });
});

test("a pointer into the arguments that cannot be followed is refused", () => {
  for (const [body, cause] of [
    ["%g = addrspacecast G %in to C\n%p = select i1 %odd, C %a, C %g", /mixed with other pointers/],
    ["store volatile C %a, G %op\n%p = load volatile C, G %op", /stored or passed on/],
    ["%i = ptrtoint C %a to i32\n%j = add i32 %i, %t\n%p = inttoptr i32 %j to C", /made an integer/],
  ] as const) {
    assert.throws(() => listing(byReference(`${body}\n%v = load i32, C %p`), "cypress"), cause);
  }
});
