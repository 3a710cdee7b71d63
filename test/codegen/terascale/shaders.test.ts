import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, run } from "../../../src/api/index.ts";
import { exportsOf, GENERATIONS, lanes } from "../../terascale/shader-harness.ts";
import { lines, listing } from "./harness.ts";

const ROWS = [1, 37, 5, 250, 64, 19, 2, 99].map((seed, i) => [seed, 7 * i, 3 - i, seed * seed]);

/** Runs a pixel shader whose body has the integers `%x` and `%y`, on every generation. Gives the least scratch used. */
function assertShades(body: string, attributes = "") {
  const source = `define amdgpu_ps void @main(<4 x float> inreg %a) ${attributes} {
    entry:
      %ints = fptosi <4 x float> %a to <4 x i32>
      %x = extractelement <4 x i32> %ints, i32 0
      %y = extractelement <4 x i32> %ints, i32 1
      ${body}
      ret void
    }`;
  const launches = { launches: [{ shader: "main", pixels: [ROWS.length, 1], args: [lanes(ROWS)] }] };
  const scratch = GENERATIONS.map((cpu) => {
    const options = { cpu, triple: "r600--", verify: true };
    const { bytes, report } = compile(source, options);
    const expected = exportsOf(run(source, launches, { ...options, interpret: true }).launches[0]);
    assert.deepEqual(exportsOf(run(bytes, launches, { cpu }).launches[0]), expected, cpu);
    return report.functions[0].scratchBytes;
  });
  return Math.min(...scratch);
}

function show(word: string, name = "shown") {
  return `%${name}.low = and i32 ${word}, 65535
    %${name}.high = lshr i32 ${word}, 16
    %${name}.0 = insertelement <4 x i32> zeroinitializer, i32 %${name}.low, i32 0
    %${name}.1 = insertelement <4 x i32> %${name}.0, i32 %${name}.high, i32 2
    %${name} = uitofp <4 x i32> %${name}.1 to <4 x float>
    call void @llvm.r600.store.swizzle(<4 x float> %${name}, i32 0, i32 0)`;
}

test("a rotation's count wraps, also where the shifts' counts do not", () => {
  assertShades(`%r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %y)\n${show("%r")}`);
});

test("arrays of bytes work in registers and in scratch memory", () => {
  const array = (bytes: number) => `%m = alloca [${bytes} x i8], align 4, addrspace(5)
    ${lines(16, (i) => `%p${i} = getelementptr i32, ptr addrspace(5) %m, i32 ${i}\nstore volatile i32 ${0x01020304 * (i + 1)}, ptr addrspace(5) %p${i}`)}
    %to = getelementptr i8, ptr addrspace(5) %m, i32 %y
    store volatile i8 -7, ptr addrspace(5) %to
    %i = and i32 %x, 63
    %from = getelementptr i8, ptr addrspace(5) %m, i32 %i
    %byte = load volatile i8, ptr addrspace(5) %from
    %wide = sext i8 %byte to i32
    %word = load volatile i32, ptr addrspace(5) %p1
    %r = add i32 %wide, %word
    ${show("%r")}`;
  assert.equal(assertShades(array(64)), 0);
  assert.ok(assertShades(array(1024)) > 0);
});

test("a shader can spill", () => {
  const body = `%v0 = add i32 %x, %y
    ${lines(40, (i) => `%v${i + 1} = mul i32 %v${i}, %x`)}
    %s40 = add i32 %v40, %y
    ${lines(40, (i) => `%m${39 - i} = mul i32 %s${40 - i}, %y\n%s${39 - i} = xor i32 %m${39 - i}, %v${39 - i}`)}
    ${show("%s0")}`;
  assert.ok(assertShades(body, '"amdgpu-num-vgpr"="4"') > 0);
});

test("each lane's last export is the one that counts", () => {
  assertShades(`${show("%x", "first")}
    %more = icmp ugt i32 %x, 10
    br i1 %more, label %again, label %end
    again:
    ${show("%y", "second")}
    br label %end
    end:`);
});

test("comparisons of doubles, which are predicates before Evergreen, each have a group", () => {
  assertShades(`%two = shufflevector <4 x i32> %ints, <4 x i32> poison, <2 x i32> <i32 0, i32 1>
    %pair = sitofp <2 x i32> %two to <2 x double>
    %swapped = shufflevector <2 x double> %pair, <2 x double> poison, <2 x i32> <i32 1, i32 0>
    %more = fcmp ogt <2 x double> %pair, %swapped
    %bits = bitcast <2 x i1> %more to i2
    %r = zext i2 %bits to i32
    ${show("%r")}`);
});

function shaderListing(convention: string, body: string) {
  const source = `@table = addrspace(4) constant [2 x i32] [i32 5, i32 6]
    define ${convention} void @main(i32 inreg %x) {
      %p = inttoptr i32 %x to ptr addrspace(1)
      ${body}
      ret void
    }`;
  return listing(source, "cypress");
}

test("a global is refused, since a constant buffer would be read in its place", () => {
  const body = `%at = getelementptr i32, ptr addrspace(4) @table, i32 %x
    %v = load i32, ptr addrspace(4) %at
    ${show("%v")}`;
  assert.throws(() => shaderListing("amdgpu_ps", body), /error: the global @table in a shader is not supported/);
});

test("only valid pixels write global memory", () => {
  const writes = `store i32 %x, ptr addrspace(1) %p
    %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
    call void @llvm.r600.rat.store.typed(<4 x i32> zeroinitializer, <4 x i32> zeroinitializer, i32 1)`;
  assert.equal(shaderListing("amdgpu_ps", writes).match(/MEM_RAT.*VPM/g)!.length, 3);
  assert.doesNotMatch(shaderListing("amdgpu_vs", writes), /VPM/);
  assert.throws(() => shaderListing("amdgpu_ps", `${writes}\n${show("%old")}`), /result in a pixel shader/);
});
