/** What RDNA adds to the back end: its two modes of the memory model, scalar floats, and the errata that only rare code meets. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "../../../src/api/index.ts";
import { needs, tool } from "../../object/llvm.ts";
import { agreesWithInterpreter, kernel, listing } from "./harness.ts";

const TRIPLE = "amdgcn-amd-amdhsa";

const handOver = (scope) => `define amdgpu_kernel void @k(ptr addrspace(1) %flags, ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %flag = getelementptr i32, ptr addrspace(1) %flags, i32 %id
  %datum = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %seen = load atomic i32, ptr addrspace(1) %flag ${scope} acquire, align 4
  store i32 %seen, ptr addrspace(1) %datum
  store atomic i32 1, ptr addrspace(1) %flag ${scope} release, align 4
  ret void
}`;

/** The accesses with their cache bits, and the instructions that control the caches. */
function cacheTraffic(text) {
  return [...text.matchAll(/^\s*((?:global|buffer)_[a-z]+\d?)(.*)$/gm)].map(([, name, rest]) =>
    [name, ...(rest.match(/\b(glc|dlc|slc|SCOPE_\w+)/g) ?? [])].join(" "),
  );
}

const ours = (source, cpu, features) => compile(source, { cpu, triple: TRIPLE, features, emit: "asm" }).text;

test("a work-group passes by its nearest cache only in WGP mode", () => {
  const traffic = (cpu, features) => cacheTraffic(ours(handOver('syncscope("workgroup")'), cpu, features));
  for (const cpu of ["gfx1010", "gfx1100", "gfx1201"])
    assert.deepEqual(traffic(cpu, "+cumode"), ["global_load", "global_store", "global_store"]);
  assert.deepEqual(traffic("gfx1100", ""), ["global_load glc", "buffer_gl0", "global_store", "global_store"]);
  assert.deepEqual(traffic("gfx1201", ""), [
    "global_load SCOPE_SE",
    "global_inv SCOPE_SE",
    "global_store",
    "global_store SCOPE_SE",
  ]);
});

test("each scope, in each mode, treats the caches as llc does", needs("llc-22"), () => {
  const scopes = ['syncscope("wavefront")', 'syncscope("workgroup")', 'syncscope("agent")', ""];
  const source = scopes.map((scope, index) => handOver(scope).replace("@k", `@k${index}`)).join("\n");
  for (const cpu of ["gfx1030", "gfx1100", "gfx1201"]) {
    for (const features of ["+cumode", "-cumode"]) {
      const theirs = tool("llc-22", [`-mtriple=${TRIPLE}`, `-mcpu=${cpu}`, `-mattr=${features}`], source);
      const expected = cacheTraffic(new TextDecoder().decode(theirs));
      assert.deepEqual(cacheTraffic(ours(source, cpu, features)), expected, `${cpu} ${features}`);
    }
  }
});

test("a release waits for earlier stores, which have a counter of their own", () => {
  const source = handOver('syncscope("agent")');
  assert.match(ours(source, "gfx1030"), /global_store[^]*s_waitcnt_vscnt null, 0(x0)?\s[^]*global_store/);
  assert.match(ours(source, "gfx1201"), /global_store[^]*s_wait_storecnt(_dscnt)? 0(x0)?\s[^]*global_store/);
});

test("uniform float arithmetic stays in the scalar unit where it has floats", () => {
  const source = kernel(`%f = uitofp i32 %u to float
    %product = fmul float %f, 1.5
    %sum = fadd float %product, 0.25
    %fused = call float @llvm.fma.f32(float %sum, float %f, float %product)
    %less = fcmp olt float %fused, 40.0
    %floor = call float @llvm.floor.f32(float %fused)
    %chosen = select i1 %less, float %sum, float %floor
    %whole = fptosi float %chosen to i32
    %r = add i32 %whole, %x
    store i32 %r, G %op
    ret void`);
  for (const uniform of [2, 5]) agreesWithInterpreter(source, { chips: ["gfx1100", "gfx1150", "gfx1201"], uniform });
  for (const cpu of ["gfx1150", "gfx1201"]) {
    assert.match(listing(source, cpu), /s_mul_f32/);
    assert.doesNotMatch(listing(source, cpu), /v_(mul|add)_f32/);
  }
  assert.doesNotMatch(listing(source, "gfx1100"), /s_\w+_f32/);
});

test("a comparison into EXEC is kept from a scalar read before it and a permutation after it", () => {
  const source = kernel(`call void asm sideeffect "s_mov_b32 s20, exec_lo", "~{s20}"()
    call void asm sideeffect "v_cmpx_le_u32 0, $0", "v"(i32 %t)
    %r = call i32 @llvm.amdgcn.permlane16(i32 %t, i32 %t, i32 -1, i32 -1, i1 false, i1 false)
    store i32 %r, G %op
    ret void`);
  assert.match(listing(source, "gfx1010"), /s_waitcnt_depctr \S+\s+v_cmpx[^]*v_mov_b32\S* (v\d+), \1\s+v_permlane16/);
  assert.doesNotMatch(listing(source, "gfx1030"), /depctr/);
});
