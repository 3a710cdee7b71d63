/** Runs a few lines of assembly as an RDNA kernel. */
import { assemble } from "../../../src/assembly/assemble.ts";
import { runObject } from "../../../src/emulate/run.ts";
import { readLaunches } from "../../../src/launch/read.ts";
import { SourceText } from "../../../src/support/diagnostics.ts";
import { resolveTarget, withWaveMode } from "../../../src/target/target.ts";

/**
 * The body starts with the buffer's address in s[20:21], the work-item's id in v0 and four times that in v1. What it
 * leaves in v2 is stored in the buffer. It runs with EXEC as it was at the start, kept in s[22:23].
 */
export function run(cpu, body, { wave = 32, items = wave, groups = 1, data, fields, ...options } = {}) {
  const directives = {
    next_free_vgpr: 64,
    next_free_sgpr: 32,
    group_segment_fixed_size: 1024,
    private_segment_fixed_size: 16,
    user_sgpr_kernarg_segment_ptr: 1,
    user_sgpr_count: 15,
    wavefront_size32: Number(wave === 32),
    float_denorm_mode_32: 3,
    [cpu < "gfx11" ? "system_sgpr_private_segment_wavefront_offset" : "enable_private_segment"]: 1,
    ...fields,
  };
  const text = `
    .type k,@function
    .p2align 8
    k:
    s_load_dwordx2 s[20:21], s[0:1], 0
    s_mov_b64 s[22:23], exec
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt 0
    s_waitcnt_depctr 0
    ${body.replaceAll(";", "\n")}
    s_waitcnt 0
    s_waitcnt_depctr 0
    ${cpu === "gfx1010" ? "s_waitcnt_vscnt null, 0" : ""}
    s_mov_b64 exec, s[22:23]
    global_store_dword v1, v2, s[20:21]
    s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel k
    ${Object.entries(directives)
      .map(([name, value]) => `.amdhsa_${name} ${String(value)}`)
      .join("\n")}
    .end_amdhsa_kernel\n`;
  const buffer = data ? { buffer: "u32", data } : { buffer: "u32", length: items };
  const launches = readLaunches({
    launches: [{ kernel: "k", global: [items * groups], local: [items], args: [buffer] }],
  });
  const target = withWaveMode(resolveTarget({ cpu, triple: "amdgcn-amd-amdhsa" }), wave, true);
  return runObject(assemble(new SourceText("k.s", text), target), launches, options)[0];
}
