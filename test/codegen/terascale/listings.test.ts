import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble, compile } from "../../../src/api/index.ts";
import { findSection } from "../../../src/object/object-file.ts";
import { readElf } from "../../../src/object/read-elf.ts";
import { randomGraph } from "../../passes/random-graphs.ts";
import { kernel, lines, listing } from "./harness.ts";

function copy(offset: number, type = "i32") {
  return `define amdgpu_kernel void @k(ptr addrspace(1) %to, ptr addrspace(1) %from) {
    %p = getelementptr i8, ptr addrspace(1) %from, i32 ${offset}
    %w = load ${type}, ptr addrspace(1) %p
    store ${type} %w, ptr addrspace(1) %to
    ret void
  }`;
}

function shader(body: string, stage = "ps") {
  return `define amdgpu_${stage} void @k(<4 x float> inreg %a, <4 x float> inreg %b) {
    %x = extractelement <4 x float> %a, i32 0
    ${body}
    ret void
  }`;
}

function exported(word: string) {
  return `%v = insertelement <4 x float> <float poison, float 0.0, float 1.0, float poison>, float ${word}, i32 0
    call void @llvm.r600.store.swizzle(<4 x float> %v, i32 0, i32 0)`;
}

test("a fetch of one word overwrites its address, in each generation's encoding", () => {
  const fetch = (top: string, mega: string) =>
    new RegExp(`\\[0x40,0x01,0x(0.),${top},0x\\1,0xf0,0x5f,0x13,0x00,0x00,${mega},0x00`);
  assert.match(listing(copy(0), "barts", { showEncoding: true }), fetch("0x10", "0x08"));
  assert.match(listing(copy(0), "cayman", { showEncoding: true }), fetch("0x00", "0x00"));
});

test("stores and the end of the program follow the generation", () => {
  assert.match(listing(copy(0), "redwood"), /STORE_RAW T\d\.X, T\d\.X, 1/);
  assert.match(listing(copy(0), "cayman"), /STORE_DWORD .*\n\s*CF_END/);
});

test("a constant goes into a fetch's offset when it fits", () => {
  assert.match(listing(copy(65532), "cypress"), /VTX_READ_32 .*, 65532,/);
  for (const offset of [65536, -4]) assert.match(listing(copy(offset), "cypress"), /VTX_READ_32 .*, 0,/);
});

test("a vector is computed in the register that is stored", () => {
  const source = kernel(`%p = getelementptr <4 x float>, G %in, i32 %t
    %v = load <4 x float>, G %p
    %w = fmul <4 x float> %v, %v
    store <4 x float> %w, G %p
    ret void`);
  const text = listing(source, "cypress");
  assert.doesNotMatch(text, /MOV/);
  assert.match(text, /(MUL_IEEE +T.*\s+){3}MUL_IEEE/, "the four products share a group");
  assert.equal(listing(copy(0, "<4 x i32>"), "cypress").match(/MOV/g)!.length, 1, "only the address is moved");
});

test("independent loads share a clause", () => {
  const source = kernel(`%s0 = add i32 %t, 1
    ${lines(6, (i) => `%i${i} = mul i32 %t, ${i + 3}\n%p${i} = getelementptr i32, G %in, i32 %i${i}\n%l${i} = load i32, G %p${i}\n%s${i + 1} = xor i32 %s${i}, %l${i}`)}
    store i32 %s6, G %op
    ret void`);
  assert.equal(listing(source, "cypress").match(/\tTEX /g)!.length, 1);
});

test("a listing assembles to the object's code", () => {
  const text = (bytes: Uint8Array) => findSection(readElf(bytes), ".text")!.bytes;
  for (const [seed, cpu] of ["cypress", "redwood", "cayman"].entries()) {
    const source = randomGraph(seed).replaceAll("amdgcn.workitem.id", "r600.read.tidig");
    const options = { cpu, triple: "r600--" };
    assert.deepEqual(text(assemble(listing(source, cpu), options).bytes), text(compile(source, options).bytes));
  }
});

test("only R600 takes a sine's angle in radians", () => {
  const source = shader(`%s = call afn float @llvm.sin.f32(float %x)\n${exported("%s")}`);
  assert.match(listing(source, "r600"), /1086918619\(6\.28/);
  for (const cpu of ["rv770", "redwood", "cayman"]) assert.doesNotMatch(listing(source, cpu), /1086918619/);
});

test("exports take constants from their swizzle, and every stage has its last ones", () => {
  assert.match(listing(shader(exported("%x")), "rv770"), /EXPORT_DONE T0\.X01/);
  const vertex = listing(shader("call void @llvm.r600.store.swizzle(<4 x float> %b, i32 60, i32 1)", "vs"), "r600");
  assert.equal(vertex.match(/EXPORT_DONE/g)!.length, 2);
  assert.doesNotMatch(vertex, /ALU/);
  assert.match(vertex, /k:\s+CALL_FS/);
});

test("a function's result may need the registers that its arguments are in", () => {
  const reversed = `define <16 x i32> @f(<16 x i32> %v) {
    %r = shufflevector <16 x i32> %v, <16 x i32> poison, <16 x i32> <${Array.from({ length: 16 }, (_, i) => `i32 ${15 - i}`).join(", ")}>
    ret <16 x i32> %r
  }`;
  const written = listing(reversed, "cypress").matchAll(/MOV \*? +(T[0-3]\.[XYZW]),/g);
  assert.equal(new Set(Array.from(written, ([, place]) => place)).size, 16);
});

test("an export under a condition is made after it", () => {
  const source = shader(`%c = fcmp ogt float %x, 0.0
    br i1 %c, label %yes, label %no
    yes:
    call void @llvm.r600.store.swizzle(<4 x float> %a, i32 0, i32 0)
    br label %end
    no:
    call void @llvm.r600.store.swizzle(<4 x float> %b, i32 0, i32 0)
    br label %end
    end:`);
  const text = listing(source, "redwood");
  assert.equal(text.match(/EXPORT/g)!.length, 1);
  assert.match(text, /POP[^]*EXPORT_DONE/);
});

test("what the family cannot do is refused by name", () => {
  const recursive = `define i32 @f(i32 %n) {
      %more = icmp ugt i32 %n, 1
      br i1 %more, label %again, label %done
    again:
      %less = sub i32 %n, 1
      %inner = call i32 @f(i32 %less)
      %r = xor i32 %inner, 5
      ret i32 %r
    done:
      ret i32 %n
    }`;
  assert.throws(() => listing(recursive, "cypress"), /error: .*@f.*recursive/);
  assert.throws(() => listing(copy(0), "rv770"), /error: a global store is not supported on rv770/);
  const variable = shader(
    `%i = fptosi float %x to i32\ncall void @llvm.r600.store.swizzle(<4 x float> %a, i32 %i, i32 0)`,
  );
  assert.throws(() => listing(variable, "cayman"), /operand 2 of llvm.r600.store.swizzle must be a constant/);
});
