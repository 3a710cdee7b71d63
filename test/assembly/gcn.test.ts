import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble, type AssemblerOptions } from "../../src/assembly/assemble.ts";
import { disassemble } from "../../src/assembly/disassemble.ts";
import { assembleFragment } from "../../src/assembly/gcn/fragment.ts";
import { findSection, SymbolType } from "../../src/object/object-file.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { SkerryError, SourceText } from "../../src/support/diagnostics.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { needs, tool } from "../object/llvm.ts";

const gfx900 = resolveTarget({ cpu: "gfx900" });
const build = (text: string, target = gfx900, options?: AssemblerOptions) =>
  assemble(new SourceText("t.s", text), target, options);
const textOf = (elf: Uint8Array) => [...(findSection(readElf(elf), ".text")?.bytes ?? [])];

/** All that a linker sees, in an order that does not depend on the writer. */
function contents(elf: Uint8Array) {
  const { sections, symbols, flags, abiVersion } = readElf(elf);
  const lines = sections.flatMap(({ name, type, flags: kind, align, size, bytes, relocations }) => [
    `${name} ${type} ${kind} ${align} ${size} ${Buffer.from(bytes).toString("hex")}`,
    ...relocations.map((each) => `${name}+${each.offset} ${each.type} ${symbols[each.symbol].name}+${each.addend}`),
  ]);
  for (const each of symbols.filter(({ type }) => type !== SymbolType.Section)) {
    lines.push(JSON.stringify({ ...each, section: sections[each.section]?.name ?? each.section }));
  }
  return [`${flags} ${abiVersion}`, ...lines.toSorted()];
}

function errorsOf(text: string) {
  try {
    build(text);
  } catch (error) {
    assert.ok(error instanceof SkerryError);
    return error.diagnostics.map(({ location, message }) => `${location?.line}:${location?.column} ${message}`);
  }
  return [];
}

const CODE = String.raw`
  .set .Lcount, 3
  .macro copy to, from=v0, rest:vararg  ; a comment
    .ifb \rest
      v_mov_b32 \to, \from
    .else
      v_mov_b32 \to, \from \rest
    .endif
  .endm
  .macro down n
    .if \n > 0
      s_nop \n
      down \n - 1
    .endif
  .endm
  .text
helper:
  copy v1
  copy v2, v3, row_shl:1
  copy from=s1, to=v4
  down .Lcount  // another
  .irp r, 4, 6
    s_mov_b64 s[\r:\r+1], /* inside */ 1 << \r | 1
  .endr
  .Li = 0
  .rept 2
1:  v_mov_b32 v[.Li], .Li * 100
    s_cbranch_execz 1f
    s_cbranch_scc0 1b
    .Li = .Li + 1
  .endr
1:
  s_getpc_b64 s[0:1]
.Lafter:
  s_add_u32 s0, s0, (helper-.Lafter)&4294967295
  s_addc_u32 s1, s1, (helper-.Lafter)>>32
  s_add_u32 s0, s0, table@rel32@lo+4
  s_addc_u32 s1, s1, outside@gotpcrel32@hi+12
  s_mov_b32 s2, alias@abs32@lo
  s_mov_b32 s3, SCRATCH_RSRC_DWORD0
  v_mov_b32 v0, shared@abs32@lo
  .type helper,@function
  .size helper, .-helper
  .weak alias
  .set alias, helper
  .amdgpu_lds shared, 64, 16
  .comm loose, 8, 3
  .section .rodata,"a",@progbits
  .p2align 3
  .byte 1, -1, 'a', 010, 0b11
  .asciz "a;\n\303"
  .balign 4, 0xee
table:
  .long 2 + 3 * 4, 7 & 3 + 1, -7 / 2, 1 < 2, .Lend - table, outside - .
  .float 1.5, -2e3
  .quad helper + 4
  .fill 2, 2, 0x1234
  .uleb128 300
  .sleb128 -300
.Lend:
  .bss
  .zero 5
  .text
  .globl main
  .protected main
  .p2align 8
  .type main,@function
`;

const HSA = `${CODE}
main:
  v_mov_b32 v9, s20
  s_endpgm
  .rodata
  .p2align 6
  .amdhsa_kernel main
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
    .amdhsa_next_free_sgpr max(.Llater, 1)
  .end_amdhsa_kernel
  .set .Llater, 30
  .amdgpu_metadata
---
amdhsa.version: [1, 2] # not an assembler's comment; this
amdhsa.kernels: []
...
  .end_amdgpu_metadata
`;

const MESA = `${CODE}
  .amdgpu_hsa_kernel main
main:
  .amd_kernel_code_t
    user_sgpr_count = 6
    granulated_workitem_vgpr_count = alignto(.Llater, 4) / 4
  .end_amd_kernel_code_t
  s_endpgm
  .set .Llater, 30
  .amd_amdgpu_isa "amdgcn-mesa-mesa3d--gfx803"
`;

for (const [text, cpu, triple] of [
  [HSA, "gfx900", "amdgcn-amd-amdhsa"],
  [MESA, "fiji", "amdgcn-mesa-mesa3d"],
]) {
  const target = resolveTarget({ cpu, triple });
  test(`${triple}: the object is llvm-mc's, in bytes, symbols and relocations`, needs("llvm-mc-22"), () => {
    const theirs = tool("llvm-mc-22", [`-triple=${triple}`, `-mcpu=${cpu}`, "-filetype=obj"], text);
    assert.deepEqual(contents(build(text, target)), contents(theirs));
  });

  test(`${triple}: the disassembly assembles to the same object`, () => {
    const object = build(text, target);
    const listing = disassemble(object, target);
    assert.deepEqual(contents(build(listing, target)), contents(object));
    assert.match(listing, /s_cbranch_scc0 \.L/);
    assert.match(listing, /outside@gotpcrel32@hi\+12/);
    assert.match(listing, /\.amdhsa_kernel main|\.amd_kernel_code_t/);
  });
}

test("any bytes at all come back from their disassembly", () => {
  let state = 1;
  const bytes = Uint8Array.from({ length: 12002 }, () => (state = (Math.imul(state, 1103515245) + 12345) | 0) >>> 24);
  for (const cpu of ["tahiti", "hawaii", "gfx906", "gfx1030", "gfx1100", "gfx1201"]) {
    const target = resolveTarget({ cpu });
    const listing = disassemble(bytes, target, { raw: true });
    assert.ok(listing.split("\n\tv_").length > 500 && listing.includes(".long"));
    assert.deepEqual(textOf(build(listing, target)), [...bytes], cpu);
  }
});

test("one run reports every error, in order", () => {
  const text = [
    "s_branch nowhere",
    "a: s_nop 0",
    "a:",
    ".byte 256",
    ".macro m",
    " v_mov_b32 s0, 0",
    ".endm",
    "m",
    ".if 1",
  ];
  assert.deepEqual(errorsOf(text.join("\n")), [
    "1:10 'nowhere' is not defined",
    "3:1 'a' is already defined",
    "4:7 256 does not fit in 8 bits",
    "6:12 this operand must be a VGPR (expanded from line 8)",
    "9:1 there is no .endif for this",
  ]);
});

test("input that would never end, or cannot be resolved, is an error", () => {
  const cases: [string, RegExp][] = [
    [".macro m\nm\nm\n.endm\nm", /nested more than/],
    [".macro m a\nm \\a\\a\n.endm\nm x", /too much text/],
    [".set a, b\n.set b, a", /in terms of itself/],
    [`.long ${"(".repeat(5000)}`, /too deeply/],
    [`a: .long a${"+a".repeat(50000)}`, /too deeply/],
    [".fill 0x7fffffff, 8", /too large/],
    ["s_branch far\n.zero 200000\nfar:", /cannot reach/],
    [".long 1/0", /division by zero/],
    [".rept 2\ns_nop 0", /no \.endr/],
    [".amdhsa_kernel k\n.end_amdhsa_kernel", /needs \.amdhsa_next_free_vgpr/],
    ['.amdgcn_target "amdgcn-amd-amdhsa--gfx803"', /is for .*gfx803/],
    [".bss\n.long 1", /only zeros/],
    [".bss\n.long elsewhere", /only zeros/],
  ];
  for (const [text, cause] of cases) assert.match(errorsOf(text).join("\n"), cause);
});

test("included files come from the caller", () => {
  const readInclude = (file: string) => ({ file, bytes: new TextEncoder().encode(file === "a" ? ".byte 7" : "xyz") });
  assert.deepEqual(textOf(build('.include "a"\n.incbin "b", 1', gfx900, { readInclude })), [7, 121, 122]);
  assert.match(errorsOf('.include "a"')[0], /cannot read 'a'/);
});

test("a fragment's own labels are resolved, and other symbols are handed back", () => {
  const source = new SourceText("asm", "1: s_mov_b32 s0, table@abs32@lo\ns_cbranch_scc1 1b");
  const { instructions, references } = assembleFragment(source, gfx900);
  assert.deepEqual(
    instructions.map(({ opcode, immediate }) => `${opcode.name} ${immediate}`),
    ["s_mov_b32 0", "s_cbranch_scc1 -3"],
  );
  assert.deepEqual(
    references.map(({ offset, symbol }) => [offset, symbol]),
    [[4, "table"]],
  );
});

test("a kernel's wave size decides how lane masks are written, both ways", () => {
  const target = resolveTarget({ cpu: "gfx1100" });
  const descriptor = ".amdhsa_next_free_vgpr 2\n.amdhsa_next_free_sgpr 4\n.amdhsa_wavefront_size32 0";
  const object = build(
    `k: v_cmp_eq_u32 s[2:3], v0, v1\n.rodata\n.amdhsa_kernel k\n${descriptor}\n.end_amdhsa_kernel`,
    target,
  );
  const listing = disassemble(object, target);
  assert.match(listing, /v_cmp_eq_u32_e64 s\[2:3\]/);
  assert.deepEqual(textOf(build(listing, target)), textOf(object));
});
