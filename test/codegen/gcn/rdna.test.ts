/** What RDNA adds to the back end: its two modes of the memory model, scalar floats, its own intrinsics, and rare errata. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "../../../src/api/index.ts";
import { needs, tool } from "../../object/llvm.ts";
import { agreesWithInterpreter, INPUT, kernel, listing, outputOf, repeat } from "./harness.ts";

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
    assert.doesNotMatch(listing(source, cpu), /v_\w+_f32/);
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

const storing = (body) => kernel(`${body}\n store i32 %r, G %op\n ret void`);
const onGfx12 = (source) => outputOf(source, { cpu: "gfx1201", verify: true });

test("8-bit floats are read from, and written to, the chosen part of a word", () => {
  // In fp8 1.5 is 0x3c and -448 is 0xfe; in bf8 1.5 is 0x3e and -2 is 0xc0.
  const pack = (format, a, b, high) =>
    onGfx12(storing(`%r = call i32 @llvm.amdgcn.cvt.pk.${format}.f32(float ${a}, float ${b}, i32 %x, i1 ${high})`))[0];
  assert.equal(pack("fp8", "1.5", "-448.0", false), ((INPUT[0] & ~0xffff) | 0xfe3c) >>> 0);
  assert.equal(pack("bf8", "1.5", "-2.0", true), ((INPUT[0] & 0xffff) | 0xc03e0000) >>> 0);
  const read = (call) =>
    onGfx12(storing(`${call}\n %twice = fmul float %f, 2.0\n %r = fptosi float %twice to i32`))[0] | 0;
  const word = 0xfe3cc03e | 0;
  assert.equal(read(`%f = call float @llvm.amdgcn.cvt.f32.fp8(i32 ${word}, i32 3)`), -896);
  assert.equal(read(`%f = call float @llvm.amdgcn.cvt.f32.bf8(i32 ${word}, i32 0)`), 3);
  const pair = `%pair = call <2 x float> @llvm.amdgcn.cvt.pk.f32.fp8(i32 ${word}, i1 true)`;
  assert.equal(read(`${pair}\n %f = extractelement <2 x float> %pair, i32 0`), 3);
  assert.equal(read(`${pair}\n %f = extractelement <2 x float> %pair, i32 1`), -896);
});

test("gfx12's barrier may be signalled and awaited apart", () => {
  const source = kernel(
    `%mine = getelementptr i32, L @slots, i32 %t
    store i32 %x, L %mine
    fence syncscope("workgroup") release
    call void @llvm.amdgcn.s.barrier.signal(i32 -1)
    %mirror = sub i32 95, %t
    %theirs = getelementptr i32, L @slots, i32 %mirror
    call void @llvm.amdgcn.s.barrier.wait(i16 -1)
    fence syncscope("workgroup") acquire
    %r = load i32, L %theirs
    store i32 %r, G %op
    ret void`,
    { rest: "@slots = addrspace(3) global [96 x i32] poison" },
  );
  assert.deepEqual(onGfx12(source), INPUT.slice(0, 96).reverse());
  assert.throws(() => listing(source, "gfx1100"), /llvm.amdgcn.s.barrier.signal is not supported on gfx1100/);
});

test("the register exec reads as the lanes that run", () => {
  const source = `${storing("%r = call i32 @llvm.read_register.i32(metadata !0)")}\n!0 = !{!"exec_hi"}`;
  const output = outputOf(source, { cpu: "gfx1100", features: "+wavefrontsize64" });
  assert.deepEqual([output[0], output[64]], [0xffffffff, 0]);
  assert.throws(() => listing(source.replace("exec_hi", "m0"), "gfx1100"), /reading the register 'm0'/);
});

test("the intrinsics that the emulator cannot run become the instructions that llc makes", needs("llc-22"), () => {
  const narrow = "%r = trunc i64 %wide to i32";
  for (const [cpu, mnemonic, body] of [
    ["gfx1100", "ds_add_gs_reg_rtn", "%r = call i32 @llvm.amdgcn.ds.add.gs.reg.rtn.i32(i32 %x, i32 16)"],
    ["gfx1100", "s_wait_event", "call void @llvm.amdgcn.s.wait.event.export.ready()\n %r = add i32 %x, 1"],
    ["gfx1201", "s_wait_samplecnt", "call void @llvm.amdgcn.s.wait.samplecnt(i16 3)\n %r = add i32 %x, 1"],
    [
      "gfx1201",
      "v_cvt_sr_bf8_f32",
      "%f = bitcast i32 %x to float\n %r = call i32 @llvm.amdgcn.cvt.sr.bf8.f32(float %f, i32 %t, i32 %x, i32 0)",
    ],
    [
      "gfx1201",
      "global_atomic_ordered_add_b64",
      `%p = inttoptr i32 %x to G\n %wide = call i64 @llvm.amdgcn.global.atomic.ordered.add.b64(G %p, i64 5)\n ${narrow}`,
    ],
    [
      "gfx1201",
      "global_load_tr_b64",
      `%p = inttoptr i32 %x to G\n %v = call <2 x i32> @llvm.amdgcn.global.load.tr.b64.v2i32(G %p)\n %r = extractelement <2 x i32> %v, i32 1`,
    ],
  ]) {
    const shapeIn = (text) =>
      new RegExp(`${mnemonic} .*`)
        .exec(text)[0]
        .replace(/v\[\d+:\d+\]/g, "pair")
        .replace(/v\d+/g, "word")
        .replace("0x", "");
    const theirs = new TextDecoder().decode(tool("llc-22", [`-mtriple=${TRIPLE}`, `-mcpu=${cpu}`], storing(body)));
    assert.equal(shapeIn(listing(storing(body), cpu)), shapeIn(theirs));
  }
});

test("a shader leaves no hazard to the part that the driver appends", () => {
  const ending = (cpu, type, body) => {
    const source = `define amdgpu_ps ${type} @main(${type} %a) {\n %r = ${body}\n ret ${type} %r\n }`;
    return compile(source, { cpu, triple: "amdgcn--", emit: "asm", verify: true }).text;
  };
  assert.match(ending("gfx1100", "float", "call float @llvm.amdgcn.rcp(float %a)"), /v_rcp_f32.*\s+s_waitcnt_depctr/);
  assert.match(ending("gfx900", "i32", "add i32 %a, 1"), /v_readfirstlane_b32.*\s+s_nop/);
});

test("halves in the upper 128 VGPRs take the long encoding", () => {
  const loads = repeat(
    150,
    (i) => `%p${i} = getelementptr i32, G %ip, i32 ${i}\n %h${i} = load volatile half, G %p${i}`,
  );
  const chain = repeat(
    150,
    (i) => `%m${i + 1} = call half @llvm.maxnum.f16(half ${i ? `%m${i}` : "0.0"}, half %h${149 - i})`,
  );
  const source = kernel(`${loads}\n${chain}\n store half %m150, G %op\n ret void`, {
    attributes: '"amdgpu-flat-work-group-size"="1,96"',
  });
  const [{ vectorRegisters }] = agreesWithInterpreter(source, { chips: ["gfx1100"], optLevel: 0 });
  assert.ok(vectorRegisters > 128);
});

test("a matrix multiply is kept from the one whose result is its factor", () => {
  const V = "<8 x half>";
  const multiply = (a, b) =>
    `call ${V} @llvm.amdgcn.wmma.f16.16x16x16.f16(${V} ${a}, ${V} ${b}, ${V} %zeros, i1 false)`;
  const source = kernel(`%zeros = load volatile ${V}, G %out
    br label %loop
  loop:
    %turn = phi i32 [0, %entry], [%next, %loop]
    %a = phi ${V} [splat (half 1.0), %entry], [%product, %loop]
    %half = ${multiply("%a", "splat (half 0.125)")}
    %product = ${multiply("%half", "splat (half 0.0625)")}
    %next = add i32 %turn, 1
    %more = icmp ult i32 %next, %u
    br i1 %more, label %loop, label %done
  done:
    %element = extractelement ${V} %product, i32 0
    %r = fptoui half %element to i32
    call void @llvm.amdgcn.s.barrier()
    store i32 %r, G %op
    ret void`);
  // Each turn doubles every element.
  assert.deepEqual(new Set(onGfx12(source)), new Set([32]));
});
