/** Where the machine passes cannot see everything: calls, inline assembly, registers set aside, and long branches. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "../../../src/api/index.ts";
import { agreesWithInterpreter, INPUT, ITEMS, kernel, listing, outputOf, repeat } from "./harness.ts";

const finish = (value) => `store i32 ${value}, G %op\nret void`;

/** Defines `%f` as a function's address, in a way that keeps it from being inlined. */
const pointerTo = (name) => `%never = icmp eq i32 %u, 77\n%f = select i1 %never, ptr null, ptr @${name}`;

/** Defines `%v0` and so on, which cannot be computed again or later. */
const vectors = (count) =>
  repeat(count, (i) => `%vp${i} = getelementptr i32, G %ip, i32 ${i}\n%v${i} = load volatile i32, G %vp${i}`);

/** Likewise `%s0` and so on, which are uniform. */
const scalars = (count) =>
  repeat(
    count,
    (i) => `%sp${i} = getelementptr i32, G %in, i32 ${i}
      %sl${i} = load volatile i32, G %sp${i}
      %s${i} = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %sl${i})`,
  );

/** Mixes `%NAME0` and so on into `start`, giving `%NAME.mixed`. */
function mix(name, count, start) {
  const sum = (i) => (i === 0 ? start : i === count ? `%${name}.mixed` : `%${name}.sum${i}`);
  return repeat(
    count,
    (i) => `%${name}.by${i} = mul i32 ${sum(i)}, 3\n${sum(i + 1)} = xor i32 %${name}.by${i}, %${name}${i}`,
  );
}

/** Inline assembly that overwrites the registers from `first` up to `end`, and says so. */
function wipe(bank, first, end) {
  const names = Array.from({ length: end - first }, (_, i) => `${bank}${first + i}`);
  const text = names.map((name) => `${bank}_mov_b32 ${name}, 7`).join("\\0A");
  return `call void asm sideeffect "${text}", "${names.map((name) => `~{${name}}`).join(",")}"()`;
}

/** The program's inline assembly has no result, so it must give what the interpreter does without it. */
function ignoresAssembly(source) {
  const cpu = "gfx900";
  const expected = outputOf(source.replace(/^.* asm .*$/gm, ""), { cpu, interpret: true });
  assert.deepEqual(outputOf(compile(source, { cpu, verify: true }).bytes, { cpu }), expected);
}

const widen = (count) => repeat(count, (i) => `%w${i} = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v${i}, i32 0)`);
const narrow = (count) =>
  repeat(
    count,
    (i) => `%d${i} = call i32 @llvm.amdgcn.ds.swizzle(i32 %w${i}, i32 1055)
      %n${i} = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %d${i})`,
  );

test("DPP waits for a result that the callee has only just written", () => {
  const source = kernel(
    `${pointerTo("next")}
    %r = call i32 %f(i32 %x)
    %d = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %r, i32 177, i32 15, i32 15, i1 true)
    ${finish("%d")}`,
    { rest: "define i32 @next(i32 %a) {\n%b = add i32 %a, 1\nret i32 %b\n}" },
  );
  agreesWithInterpreter(source, { chips: ["fiji", "gfx900"] });
});

test("on gfx6 a scalar buffer load waits for a descriptor that the caller has only just written", () => {
  const source = `define i32 @f(<4 x i32> inreg %d) {
    %r = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %d, i32 0, i32 0)
    ret i32 %r }`;
  // The jump, the wait and these two make the four wait states.
  assert.match(listing(source, "tahiti"), /s_waitcnt .*\n\s*s_nop 1\n\s*s_buffer_load/);
  assert.doesNotMatch(listing(source, "hawaii"), /s_nop/);
});

test("a release or a barrier waits for the stores that a callee has left under way", () => {
  for (const after of ['fence syncscope("agent") release', "call void @llvm.amdgcn.s.barrier()"]) {
    const source = `declare void @other()\ndefine amdgpu_kernel void @k() {\ncall void @other()\n${after}\nret void\n}`;
    assert.match(listing(source, "gfx1030"), /s_swappc_b64[^]*s_waitcnt_vscnt null, (0x)?0\b/);
    assert.match(listing(source, "gfx1201"), /s_swappc_b64[^]*s_wait_storecnt (0x)?0\b/);
  }
});

test("a function with few SGPRs can spill them and make a tail call", () => {
  const rest = `define i32 @last(i32 %a) noinline {\nret i32 %a\n}
    define i32 @crowded(i32 %x, G %in, i32 inreg %u) "amdgpu-num-sgpr"="48" {
      ${scalars(45)}
      %y = load volatile i32, G %in
      ${mix("s", 45, "%y")}
      ${pointerTo("last")}
      %r = tail call i32 %f(i32 %s.mixed)
      ret i32 %r
    }`;
  const call = `${pointerTo("crowded")}\n%r = call i32 %f(i32 %x, G %in, i32 inreg %u)\n${finish("%r")}`;
  agreesWithInterpreter(kernel(call, { rest }), { chips: ["gfx900"] });
});

test("a function saves the preserved registers that its inline assembly clobbers beyond its own limit", () => {
  for (const [name, values, clobber] of [
    ["v", vectors(40), wipe("v", 64, 112)],
    ["s", scalars(45), wipe("s", 94, 102)],
  ]) {
    const body = `${values}\n${pointerTo("wipes")}\ncall void %f()\n${mix(name, 40, "%x")}\n${finish(`%${name}.mixed`)}`;
    const rest = `define void @wipes() {\n${clobber}\nret void\n}`;
    ignoresAssembly(kernel(body, { attributes: '"amdgpu-flat-work-group-size"="1,256"', rest }));
  }
});

test("spilled SGPRs are kept out of the VGPRs that inline assembly clobbers", () => {
  const body = (first, end) => `${scalars(30)}
    ${wipe("v", first, end)}
    %y = load volatile i32, G %ip
    ${mix("s", 30, "%y")}
    ${finish("%s.mixed")}`;
  const attributes = '"amdgpu-num-sgpr"="32" "amdgpu-num-vgpr"="32"';
  ignoresAssembly(kernel(body(20, 32), { attributes }));
  assert.throws(() => listing(kernel(body(0, 64), { attributes }), "gfx900"), /more live scalar values than its VGPRs/);
});

test("whole-wave values are kept out of the VGPRs that inline assembly names", () => {
  for (const statement of [wipe("v", 0, 8), 'call void asm sideeffect "", "{v[4:7]}"(<4 x i32> zeroinitializer)'])
    ignoresAssembly(kernel(`${vectors(1)}\n${widen(1)}\n${statement}\n${narrow(1)}\n${finish("%n0")}`));
});

test("whole-wave values that a call keeps share no VGPR with spilled SGPRs or with copies", () => {
  const program = (count, attributes) =>
    kernel(
      `${scalars(30)}
      ${vectors(50)}
      ${widen(count)}
      ${pointerTo("nothing")}
      call void %f()
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      ${repeat(50, (i) => `%p${i} = phi i32 [%v${i}, %entry], [%p${(i + 1) % 50}, %loop]`)}
      %next = add i32 %i, 1
      %again = icmp ult i32 %next, %u
      br i1 %again, label %loop, label %done
    done:
      ${narrow(count)}
      ${mix("n", count, "%x")}
      ${mix("p", 50, "%n.mixed")}
      ${mix("s", 30, "%p.mixed")}
      ${finish("%s.mixed")}`,
      { attributes: `"amdgpu-num-sgpr"="48" ${attributes}`, rest: "define void @nothing() {\nret void\n}" },
    );
  // Calls keep sixteen of the 64 VGPRs that a work-group of 1,024 leaves, and eight of the first 48.
  agreesWithInterpreter(program(14, ""), { chips: ["gfx900"] });
  agreesWithInterpreter(program(10, '"amdgpu-num-vgpr"="48"'), { chips: ["gfx900"] });
  assert.throws(() => listing(program(20, ""), "gfx900"), /more live whole-wave values than VGPRs/);
});

test("a flat load in inline assembly is waited for as one that may read LDS", () => {
  const source = kernel(
    `%slot = getelementptr i32, L @shared, i32 %t
    store volatile i32 %x, L %slot
    %generic = addrspacecast L %slot to ptr
    %r = call i32 asm sideeffect "flat_load_dword $0, $1", "=v,v"(ptr %generic)
    ${finish("%r")}`,
    { rest: "@shared = addrspace(3) global [96 x i32] poison" },
  );
  for (const cpu of ["gfx900", "gfx1030"])
    assert.deepEqual(outputOf(compile(source, { cpu }).bytes, { cpu }), INPUT.slice(0, ITEMS));
});

test("a long branch waits until the pair of SGPRs that it borrows is safe to write and to read", () => {
  // A function's pair is s[94:95]. A spill far up the frame reads it as the first statement does.
  for (const [cpu, features, statement] of [
    ["gfx1010", "", "s_mov_b32 s94, s32\\0Abuffer_store_dword v0, off, s[0:3], s94"],
    ["gfx1100", "+wavefrontsize64", "v_cndmask_b32 v0, 0, 1, s[94:95]"],
  ]) {
    const rest = `define void @long(i32 inreg %u) {
      %slot = alloca i32, addrspace(5)
      store volatile i32 0, P %slot
      call void asm sideeffect "${statement}", "~{v0},~{s94},~{s95}"()
      %skips = icmp eq i32 %u, 5
      br i1 %skips, label %done, label %filler
    filler:
      call void asm sideeffect ".fill 33000, 4, 0xbf800000", ""()
      br label %done
    done:
      ret void
    }`;
    const source = kernel(`${pointerTo("long")}\ncall void %f(i32 inreg %u)\n${finish("%x")}`, { rest });
    assert.deepEqual(outputOf(compile(source, { cpu, features }).bytes, { cpu }), INPUT.slice(0, ITEMS));
  }
});

test("a load is not merged into one before a call that may end the program", () => {
  const rest = "define void @stop() { call void @llvm.amdgcn.endpgm()\nret void }";
  const source = kernel(
    `%last = getelementptr i32, G %in, i32 ${INPUT.length - 1}
    %constant = addrspacecast G %last to ptr addrspace(4)
    %a = load i32, ptr addrspace(4) %constant
    store i32 %a, G %op
    ${pointerTo("stop")}
    call void %f()
    %beyond = getelementptr i32, ptr addrspace(4) %constant, i32 1
    %b = load i32, ptr addrspace(4) %beyond
    ${finish("%b")}`,
    { rest },
  );
  const { bytes } = compile(source, { cpu: "gfx900" });
  assert.deepEqual(outputOf(bytes, { cpu: "gfx900" }), Array(ITEMS).fill(INPUT.at(-1)));
  assert.match(listing(source, "gfx900"), /s_swappc_b64[^]*s_load_dword /);
});

test("nor into one before anything else that may", () => {
  for (const ending of ['call void asm sideeffect "s_endpgm", ""()', "call void @llvm.trap()"]) {
    const source = `define amdgpu_kernel void @k(ptr addrspace(4) %in, ptr addrspace(1) %out) {
      %a = load i32, ptr addrspace(4) %in
      store volatile i32 %a, ptr addrspace(1) %out
      ${ending}
      %beyond = getelementptr i32, ptr addrspace(4) %in, i32 1
      %b = load i32, ptr addrspace(4) %beyond
      store volatile i32 %b, ptr addrspace(1) %out
      ret void }`;
    assert.match(listing(source, "gfx900"), /s_load_dword s[^]*(s_endpgm|s_trap)[^]*s_load_dword s/, ending);
  }
});

test("GDS in inline assembly is not taken to answer in order with LDS", () => {
  const source = `define i32 @f(ptr addrspace(3) %p) {
    %a = call i32 asm sideeffect "ds_read_b32 $0, $1 gds", "=v,v"(i32 0)
    store volatile i32 1, ptr addrspace(3) %p
    %r = call i32 asm sideeffect "v_not_b32 $0, $1", "=v,v"(i32 %a)
    ret i32 %r }`;
  assert.match(listing(source, "gfx900"), /ds_write_b32.*\s+s_waitcnt lgkmcnt\(0\)\s+v_not_b32/);
});

test("on gfx12 a release waits for a scalar load of memory that others may then change", () => {
  const source = `define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(3) %flag) {
    %v = load i32, ptr addrspace(1) %p
    store atomic i32 1, ptr addrspace(3) %flag syncscope("workgroup") release, align 4
    store volatile i32 %v, ptr addrspace(3) null
    ret void }`;
  const [beforeFlag] = listing(source, "gfx1201").split("ds_store_b32");
  assert.match(beforeFlag.split("s_load_b32").at(-1), /s_wait_kmcnt 0/);
});
