import assert from "node:assert/strict";
import { test } from "node:test";
import { f16ToBits, f32ToBits } from "../../../src/support/float.ts";
import { each, wordsOf } from "./harness.ts";
import { run } from "./rdna-harness.ts";

const scalar = (code) => `${code}; s_waitcnt_depctr 0; v_mov_b32 v2, s4`;
const descriptor = (records, flags) => `s_mov_b64 s[4:5], s[20:21]; s_mov_b32 s6, ${records}; s_mov_b32 s7, ${flags}`;
const counting = { data: each(32, (i) => i + 1) };

/** A chip, code, what it leaves in each lane's v2, and options. */
// prettier-ignore
const CASES = [
  ["gfx1030", "v_add_co_u32 v2, null, -1, v0; v_add_nc_u32 v2, null, v2", (i) => i - 1],
  ["gfx1030", "v_cmp_lt_u32 null, 3, v0; v_mov_b32 v2, 7", () => 7, { wave: 64 }],
  ["gfx1030", "v_xor3_b32 v2, v0, 0x12345, 1", (i) => i ^ 0x12344],
  ["gfx1030", "v_mov_b32 v2, 0; v_cmpx_lt_u32 40, v0; v_mov_b32 v2, 1", (i) => +(i > 40), { wave: 64 }],
  ["gfx1030", "s_mov_b32 s5, 9; s_and_saveexec_b32 s4, 5; s_mov_b32 exec_lo, s4; v_mov_b32 v2, s5", () => 9],
  ["gfx1030", "v_mov_b32 v2, -1; v_add_nc_u16 v2, v0, 1", (i) => 0xffff0001 + i],
  ["gfx1100", "v_mov_b32 v2, v0; v_mov_b16 v2.h, v1.l", (i) => i + (i << 18)],
  ["gfx1100", "v_mov_b32 v2, 0x40000007; v_mov_b32 v3, 0x4200; v_fmac_f16 v2.h, v3.l, v3.l", () => 0x49800007],
  ["gfx1100", "v_or_b32 v2, 0x50000, v0; v_swap_b16 v2.l, v2.h", (i) => 5 + (i << 16)],
  ["gfx1100", "v_mov_b32 v2, 1; v_mov_b32 v3, v0; v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2; v_lshl_or_b32 v2, v2, 8, v3", (i) => 256 * i + 1],
  ["gfx1100", "v_maxmin_i32 v2, v0, 5, 9", (i) => Math.min(Math.max(i, 5), 9)],
  ["gfx1030", "v_mov_b32 v2, v0 dpp8:[7,6,5,4,3,2,1,0]", (i) => i ^ 7],
  ["gfx1030", "v_mov_b32 v2, v0 row_share:3", (i) => (i & 16) + 3],
  ["gfx1030", "v_mov_b32 v2, 99; s_mov_b32 exec_lo, 1; v_mov_b32 v2, v0 row_xmask:5 fi:1", (i) => (i === 0 ? 5 : 99)],
  ["gfx1100", "v_add3_u32_e64_dpp v2, v0, v0, 1 row_xmask:1", (i) => (i ^ 1) + i + 1],
  ["gfx1030", "s_mov_b32 s4, 0x89abcdef; v_permlanex16_b32 v2, v0, s4, 0x01234567", (i) => i ^ 31],
  ["gfx1100", "v_permlane64_b32 v2, v0", (i) => i ^ 32, { wave: 64 }],
  ["gfx1100", "v_mov_b32 v3, 0; ds_bpermute_b32 v2, v3, v0", (i) => i & 32, { wave: 64 }],
  ["gfx1201", "v_mov_b32 v3, 0; ds_bpermute_b32 v2, v3, v0", () => 0, { wave: 64 }],
  ["gfx1100", "v_dot4_i32_iu8 v2, -1, -1, v0 neg_lo:[1,0,0]", (i) => i - 4 * 255],
  ["gfx1100", "v_mov_b32 v3, 0x40004040; v_dot2_f32_bf16 v2, v3, v3, 1.0", () => f32ToBits(14)],
  ["gfx1150", scalar("s_mov_b32 exec_lo, 0; s_mov_b32 s4, 1.0; s_fmac_f32 s4, 2.0, 4.0; s_mov_b32 exec_lo, -1"), () => f32ToBits(9)],
  ["gfx1150", scalar("s_cmp_nge_f32 0x7fc00000, 1.0; s_cselect_b32 s4, 5, 6"), () => 5],
  ["gfx1150", scalar("s_cvt_hi_f32_f16 s4, 0x42000000"), () => f32ToBits(3)],
  ["gfx1201", scalar("v_s_rcp_f32 s4, 4.0"), () => f32ToBits(0.25)],
  ["gfx1201", scalar("s_mov_b64 s[6:7], 0x7fffffff; s_mul_u64 s[6:7], s[6:7], -6; s_add_nc_u64 s[6:7], s[6:7], -7; s_mov_b32 s4, s7"), () => -4],
  ["gfx1201", "v_minimum_f32 v2, 0x7fc00000, 1.0", () => 0x7fc00000],
  ["gfx1201", "v_min_num_f32 v2, 0x7f800001, 1.0", () => f32ToBits(1)],
  ["gfx1201", "v_mov_b32 v2, 0; v_cvt_pk_fp8_f32 v2, 0x43e00000, -1.0", () => 0xb87e],
  ["gfx1201", "v_mov_b32 v3, 0x7e00; v_cvt_f32_fp8 v2, v3 byte_sel:1", () => f32ToBits(448)],
  ["gfx1201", "v_mov_b32 v2, ttmp9", () => 2, { groups: 3 }],
  ["gfx1201", scalar("s_load_i8 s4, s[20:21], 1; s_wait_kmcnt 0"), () => -2, { data: each(32, () => 0xfe00) }],
  ["gfx1201", "ds_store_b32 v1, v0; s_wait_dscnt 0; s_barrier_signal -1; v_xor_b32 v3, 128, v1; s_barrier_wait -1; ds_load_b32 v2, v3", (i) => i ^ 32, { items: 64 }],
  ["gfx1100", "scratch_store_b32 off, v0, off offset:12; s_mov_b32 s4, 4; v_mov_b32 v3, 4; scratch_load_b32 v2, v3, s4 offset:4", (i) => i],
  ["gfx1030", "v_mov_b32 v3, 9; global_atomic_csub v2, v1, v3, s[20:21] glc; s_waitcnt 0; global_load_dword_addtid v2, s[20:21]", (i) => Math.max(i - 8, 0), counting],
  // A raw buffer's range covers the whole access, and the scalar offset counts against it.
  ["gfx1100", `${descriptor(26, 0x31004000)}; buffer_load_b32 v2, v1, s[4:7], 8 offen`, (i) => (i < 4 ? i + 3 : 0), counting],
  ["gfx1030", `${descriptor(1, 0x21016000)}; buffer_load_dword v2, v1, s[4:7], 0 offen`, (i) => i + 1, counting],
  ["gfx1030", `${descriptor(5, 0x11016000)}; s_bitset1_b32 s5, 18; buffer_load_dword v2, v0, s[4:7], 0 idxen`, (i) => (i < 5 ? i + 1 : 0), counting],
];

for (const [cpu, code, valueOf, options = {}] of CASES) {
  test([cpu, code].map(String).join(": "), () => {
    assert.deepEqual(wordsOf(run(cpu, code, options)), each(options.items ?? options.wave ?? 32, valueOf));
  });
}

test("WMMA multiplies matrices that are laid out as the manuals say", () => {
  const a = (row, k) => ((row * 3 + k * 5) % 7) - 3;
  const b = (k, column) => ((k * k + column * 7) % 11) - 4;
  const product = (row, column) => each(16, (k) => k).reduce((sum, k) => sum + a(row, k) * b(k, column), 1);
  // For a group of sixteen lanes: the n-th term that it holds of A and B, and the row of D in its n-th register.
  for (const [cpu, wave, terms, termOf, rowOf] of [
    ["gfx1100", 32, 16, (_, n) => n, (group, n) => 2 * n + group],
    ["gfx1100", 64, 16, (_, n) => n, (group, n) => 4 * n + group],
    ["gfx1201", 32, 8, (group, n) => (n & 3) + 4 * group + 8 * (n >> 2), (group, n) => 8 * group + n],
    ["gfx1201", 64, 4, (group, n) => 4 * group + n, (group, n) => [0, 8, 4, 12][group] + n],
  ]) {
    const registers = terms / 2;
    const packed = (valueOf) => (lane, r) =>
      f16ToBits(valueOf(lane & 15, termOf(lane >> 4, 2 * r))) |
      (f16ToBits(valueOf(lane & 15, termOf(lane >> 4, 2 * r + 1))) << 16);
    const data = [packed(a), packed((column, k) => b(k, column))].flatMap((word) =>
      each(registers * wave, (i) => word(i % wave, Math.floor(i / wave))),
    );
    const loads = each(2 * registers, (r) => r).map(
      (r) => `global_load_b32 v${8 + r}, v1, s[20:21] offset:${4 * wave * r};`,
    );
    const tuple = (first, count) => `v[${first}:${first + count - 1}]`;
    const code = `${loads.join("")} s_waitcnt 0;
      v_wmma_f32_16x16x16_f16 ${tuple(32, 256 / wave)}, ${tuple(8, registers)}, ${tuple(8 + registers, registers)}, 1.0;
      v_mov_b32 v2, v35`;
    const expected = each(wave, (lane) => f32ToBits(product(rowOf(lane >> 4, 3), lane & 15)));
    assert.deepEqual(
      wordsOf(run(cpu, code, { wave, data })).slice(0, wave),
      expected,
      [cpu, wave].map(String).join(" "),
    );
  }
});
