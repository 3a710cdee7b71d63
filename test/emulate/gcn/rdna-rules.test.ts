import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "./rdna-harness.ts";

const LOAD = "global_load_dword v3, v1, s[20:21]";
const STORE = "global_store_dword v1, v0, s[20:21]";
const fill = (count) => "v_mov_b32 v9, 0;".repeat(count);
const zero = (first, count) => Array.from({ length: count }, (_, i) => `v_mov_b32 v${first + i}, 0;`).join("");

/** A name, a chip, code that is right with the cure at its `@` and wrong without, the cure, the fault, and a chip that needs no cure. */
// prettier-ignore
const RULES = [
  ["a store does not count on vmcnt", "gfx1030", `${LOAD}; ${STORE}; s_waitcnt vmcnt(1); @; v_mov_b32 v2, v3`, "s_waitcnt vmcnt(0)", /v3 is read before s_waitcnt covers its load \(vmcnt\)/],
  ["gfx11's counters have moved", "gfx1100", `${LOAD}; s_waitcnt lgkmcnt(0); @; v_mov_b32 v2, v3`, "s_waitcnt vmcnt(0)", /vmcnt/],
  ["scalar loads have their own counter", "gfx1201", "s_load_b32 s4, s[20:21], 0; s_wait_dscnt 0; @; v_mov_b32 v2, s4", "s_wait_kmcnt 0", /s_wait_kmcnt/],
  ["so has LDS", "gfx1201", "ds_load_b32 v3, v1; s_wait_kmcnt 0; s_wait_loadcnt 0; @; v_mov_b32 v2, v3", "s_wait_loadcnt_dscnt 0x3f00", /s_wait_dscnt/],
  ["loads write their registers in any order", "gfx1201", `${LOAD}; @; ${LOAD}`, "s_wait_loadcnt 0", /v3 is written before s_wait_loadcnt/, "gfx1100"],
  ["the second half of a dual instruction is checked", "gfx1100", `${LOAD}; @; v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v3`, "s_waitcnt vmcnt(0)", /v3 is read/],
  ["a clause holds one type", "gfx1030", `s_clause 1; ${LOAD}; @; s_mov_b32 s4, 0`, LOAD, /inside a clause of vector memory/],
  ["loads and stores are two types", "gfx1100", `s_clause 1; ${LOAD}; @; ${STORE}`, LOAD, /clause of vector memory load/, "gfx1030"],
  ["a scalar write after vector memory", "gfx1010", `s_mov_b64 s[4:5], s[20:21]; global_load_dword v3, v1, s[4:5]; @; s_mov_b32 s5, 0`, "s_waitcnt_depctr 0xffe3", /s5 is written while a vector memory/, "gfx1030"],
  ["a write of exec after LDS", "gfx1010", "ds_write_b32 v1, v0; @; s_mov_b32 exec_lo, 1", "v_nop", /exec_lo is written/, "gfx1030"],
  ["a vector write after scalar memory", "gfx1010", "s_mov_b64 s[4:5], s[20:21]; s_load_dword s6, s[4:5], 0; s_nop 7; @; v_readfirstlane_b32 s4, v0", "s_mov_b32 null, 0", /s4 is written while a scalar load/, "gfx1030"],
  ["a comparison into exec after a read of it", "gfx1010", "s_mov_b32 s4, exec_lo; @; v_cmpx_eq_u32 0, v0", "s_waitcnt_depctr 0xfffe", /exec is written/, "gfx1030"],
  ["LDS and memory across a branch", "gfx1010", `ds_write_b32 v1, v0; s_cbranch_execz 0; @; ${LOAD}`, "s_waitcnt_vscnt null, 0", /a branch parts/, "gfx1030"],
  ["a scalar load after a scalar store", "gfx1010", "s_store_dword s4, s[20:21], 0; @; s_load_dword s5, s[20:21], 0", "s_waitcnt lgkmcnt(0)", /overtake/],
  ["a scattered address after a lane write", "gfx1010", "s_mov_b32 exec_lo, 0; v_writelane_b32 v3, 0, 0; @; image_load v4, [v3, v0], s[4:11] dmask:1 dim:2D", "s_nop 0", /after v_writelane/, "gfx1030"],
  ["a misaligned pair in LDS", "gfx1010", "v_mov_b32 v4, 4; @; ds_read_b64 v[6:7], v4", "v_mov_b32 v4, 8", /not a multiple of 8/, "gfx1030"],
  ["the denormal mode after a float atomic", "gfx1030", "global_atomic_fmin v1, v0, s[20:21]; s_nop 1; @; s_denorm_mode 0", "s_nop 0", /3 wait states/, "gfx1100"],
  ["permlane after a comparison into exec", "gfx1100", "v_cmpx_le_u32 0, v0; v_nop; @; v_permlane16_b32 v2, v0, 0, 0", fill(1), /other than v_nop/, "gfx1030"],
  ["a transcendental's result", "gfx1100", `v_rcp_f32 v3, v0; ${fill(5)} @; v_mov_b32 v2, v3`, fill(1), /v3 is read too soon/, "gfx1150"],
  ["the one before the last transcendental", "gfx1100", "v_rcp_f32 v3, v0; v_rcp_f32 v4, v0; @; v_mov_b32 v2, v3", "s_waitcnt_depctr 0xfff", /v3 is read too soon/],
  ["forwarding across a write of exec", "gfx1100 64", `v_mov_b32 v3, 1; ${fill(2)} @; s_mov_b64 exec, 1; v_mov_b32 v4, 1; ${fill(4)} v_add_nc_u32 v2, v3, v4`, fill(1), /v3 and v4 were just written/, "gfx1201"],
  ["a mask that is overwritten", "gfx1100 64", "v_cndmask_b32 v2, 0, 1, s[4:5]; s_mov_b64 s[4:5], 0; @; s_mov_b32 s6, s5", "s_waitcnt_depctr 0xfffe", /s5 was a lane mask/, "gfx1030"],
  ["a carry between scratch offsets", "gfx1100", "v_mov_b32 v3, 2; s_mov_b32 s4, 2; @; scratch_load_u8 v2, v3, s4", "s_mov_b32 s4, 1", /swizzles wrongly/, "gfx1201"],
  ["a WMMA's result as the next one's factor", "gfx1100", `${zero(8, 8)} v_wmma_f32_16x16x16_f16 v[16:23], v[8:15], v[8:15], 0; @; v_wmma_f32_16x16x16_f16 v[24:31], v[16:23], v[8:15], 0`, "v_nop", /WMMA that writes v16/],
  ["a WMMA's factors are in both halves of the wave", "gfx1100", `${zero(8, 7)} v_mov_b32 v15, v0; @; v_wmma_f32_16x16x16_f16 v[16:23], v[8:15], v[8:15], 0`, "v_and_b32 v15, 15, v0", /lane 16 of matrix A/],
  ["deallocation needs a nop", "gfx1100", "@; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); s_endpgm", "s_nop 0", /s_nop before/],
  ["nothing follows deallocation", "gfx1100", "s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); @", "s_endpgm", /given up its VGPRs/],
  ["deallocation with a scratch store under way", "gfx1201", "scratch_store_b32 off, v0, off; @; s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); s_endpgm", "s_wait_storecnt 0", /scratch memory while/],
  ["a scalar write to a pair that was read", "gfx1201", "v_mov_b32 v2, s5; s_mov_b32 s4, 1; @; s_mov_b32 s6, s4", "s_wait_alu 0xfffe", /s4 .*sa_sdst/, "gfx1100"],
  ["a vector write to one", "gfx1201", "v_mov_b32 v2, s5; v_readfirstlane_b32 s4, v0; @; v_mov_b32 v2, s4", "s_wait_alu 0xf1ff", /s4 .*va_sdst/, "gfx1100"],
  ["a vector write to vcc", "gfx1201", "v_cndmask_b32 v2, 0, v0, vcc_lo; v_cmp_eq_u32 vcc_lo, 0, v0; @; v_cndmask_b32 v2, 0, v0, vcc_lo", "s_wait_alu 0xfffd", /vcc_lo .*va_vcc/, "gfx1100"],
];

for (const [name, chip, code, cure, fault, exempt] of RULES) {
  test([chip, name].map(String).join(": "), () => {
    const [cpu, wave = 32] = chip.split(" ");
    const errorOf = (on, filler) => run(on, code.replace("@", filler), { wave: Number(wave) }).error;
    assert.equal(errorOf(cpu, cure), undefined);
    assert.match(errorOf(cpu, "") ?? "no fault", fault);
    if (exempt) assert.equal(errorOf(exempt, ""), undefined);
  });
}

test("instructions that are wrong wherever they stand", () => {
  for (const [cpu, code, fault, options] of [
    ["gfx1010", `s_branch 0x3f; ${"s_nop 0;".repeat(63)}`, /0x3f/],
    ["gfx1010", "s_inst_prefetch 1", /hang/],
    ["gfx1100", ".long 0xca100100, 0x02020104", /v0 and v4 from one bank/],
    ["gfx1100", ".long 0xca100100, 0x02020101", /wave of 32/, { wave: 64 }],
    ["gfx1030", ".long 0xd76d0002, 0x00180a04", /reads 3 scalars/],
    ["gfx1100", ".long 0xd6fe7c02, 0x02020103", /may not overlap/],
    ["gfx1100", "s_clause 32", /at most 32/],
    ["gfx1100", "s_code_end", /padding/],
    ["gfx1100", "", /16 user and system SGPRs/, { fields: { user_sgpr_count: 2 } }],
    ["gfx1100", "scratch_load_b32 v2, off, off", /does not enable/, { fields: { enable_private_segment: 0 } }],
    ["gfx1030", "scratch_load_dword v2, off, off", /flat_scratch does not point/],
    ["gfx1100", "v_mov_b32 v2, ttmp9", /trap handler/],
    ["gfx1201", "s_barrier_wait -1", /has not signalled/, { items: 64 }],
    ["gfx1201", "s_barrier_signal -1; s_barrier_signal -1", /again/, { items: 64 }],
  ]) {
    assert.match(run(cpu, code, options).error ?? "no fault", fault, code);
  }
});

test("GCN's wait states are not needed", () => {
  const code = `v_readfirstlane_b32 s4, v0; v_readlane_b32 s5, v0, s4; v_mov_b32 v3, v0; v_mov_b32 v2, v3 row_shr:1;
    v_cmp_eq_u32 vcc_lo, 0, v0; v_div_fmas_f32 v3, v0, v0, v0; s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0;
    s_getreg_b32 s4, hwreg(HW_REG_MODE); s_mov_b32 vcc_lo, 0; s_cbranch_vccz 0`;
  for (const cpu of ["gfx1010", "gfx1030", "gfx1100"]) assert.equal(run(cpu, code).error, undefined);
});
