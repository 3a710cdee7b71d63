/** Runs a few lines of assembly as a kernel. */
import assert from "node:assert/strict";
import { assemble } from "../../../src/assembly/assemble.ts";
import { runObject } from "../../../src/emulate/run.ts";
import { readLaunches } from "../../../src/launch/read.ts";
import { SourceText } from "../../../src/support/diagnostics.ts";
import { resolveTarget } from "../../../src/target/target.ts";

/**
 * The body starts with the scratch descriptor in s[0:3], flat_scratch's start in s[6:7], the work-group's id in s8, the
 * wave's scratch offset in s9, the buffer's address in s[12:13], the work-item's id in v0 and four times that in v1.
 */
export function run(body, { cpu = "gfx900", items = 64, groups = 1, data, length, fields, ...options } = {}) {
  const directives = {
    next_free_vgpr: 16,
    next_free_sgpr: 32,
    group_segment_fixed_size: 1024,
    private_segment_fixed_size: 16,
    user_sgpr_private_segment_buffer: 1,
    user_sgpr_kernarg_segment_ptr: 1,
    user_sgpr_flat_scratch_init: 1,
    system_sgpr_private_segment_wavefront_offset: 1,
    float_denorm_mode_32: 3,
    ...fields,
  };
  const text = `
    .type k,@function
    .p2align 8
    k:
    s_load_dwordx2 s[12:13], s[4:5], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    ${body.replaceAll(";", "\n")}
    s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel k
    ${Object.entries(directives)
      .map(([name, value]) => `.amdhsa_${name} ${String(value)}`)
      .join("\n")}
    .end_amdhsa_kernel\n`;
  const buffer = data ? { buffer: "u32", data } : { buffer: "u32", length: length ?? items };
  const launches = readLaunches({
    launches: [{ kernel: "k", global: [items * groups], local: [items], args: [buffer] }],
  });
  const bytes = assemble(new SourceText("k.s", text), resolveTarget({ cpu, triple: "amdgcn-amd-amdhsa" }));
  return runObject(bytes, launches, options)[0];
}

export function wordsOf(result) {
  assert.ok(result.ok, result.error);
  return [...new Uint32Array(Uint8Array.from(result.args[0]).buffer)];
}

/** Makes s[12:15] a descriptor of the buffer, with no limit. */
export const DESCRIPTOR = "s_mov_b32 s14, -1; s_mov_b32 s15, 0x27000";

/** What the body leaves in each lane's v2. It may use any registers but v1 and s[12:15]. */
export function lanes(body, options = {}) {
  const store = "s_mov_b64 exec, s[30:31]; buffer_store_dword v2, v1, s[12:15], 0 offen";
  return wordsOf(run(`${DESCRIPTOR}; s_mov_b64 s[30:31], exec; ${body}; ${store}`, options));
}

export function each(count, valueOf) {
  return Array.from({ length: count }, (_, lane) => valueOf(lane) >>> 0);
}
