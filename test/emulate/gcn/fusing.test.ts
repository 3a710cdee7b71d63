/** Random vector code must give the same when it is hot, and runs fused, as it does the first time. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOT_STEP } from "../../../src/emulate/gcn/execute.ts";
import { Random } from "../../../src/support/random.ts";
import { DESCRIPTOR, run, wordsOf } from "./harness.ts";
import { run as runOnRdna } from "./rdna-harness.ts";

/** V is a VGPR, W a pair, S any source, F one that may have modifiers, and M a mask. */
const FORMS = [
  "v_mov_b32 V, 0x7f800001",
  "v_add_f32 V, 0x00400000, V",
  "v_madak_f32 V, V, V, 0x3f800001",
  "v_xor_b32 V, S, V",
  "v_min_u32 V, S, V",
  "v_mad_i32_i24 V, V, S, V",
  "v_mul_hi_u32_u24 V, V, V",
  "v_mbcnt_hi_u32_b32 V, S, V",
  "v_add_co_u32 V, M, S, V",
  "v_subb_co_u32 V, M, V, V, M",
  "v_cndmask_b32 V, -V, |V|, M",
  "v_cmp_lt_f32 M, F, V",
  "v_cmp_class_f32 M, -V, V",
  "v_cmp_gt_i64 M, W, W",
  "v_mad_u64_u32 W, M, V, V, W",
  "v_ashrrev_i64 W, V, W",
  "v_lshlrev_b64 W, V, s[16:17]",
  "v_mul_f32 V, F, V",
  "v_sub_f32 V, V, F",
  "v_fma_f32 V, F, V, -V",
  "v_mac_f32 V, V, V",
  "v_max_f32 V, F, V",
  "v_med3_f32 V, V, F, V",
  "v_rsq_f32 V, F",
  "v_cvt_u32_f32 V, F",
  "v_cvt_f32_i32 V, S",
  "v_div_scale_f32 V, vcc, V, V, V",
  "v_add_u16 V, V, V",
  "v_add_f32 V, V, V clamp",
];
const EDGES = [0, 1, 0x80000000, 0x807fffff, 0x00800000, 0x3f800000, 0x7f800000, 0x7f800001, 0xffc00000, 0xffffffff];
const ITEMS = 40;

function randomCode(random) {
  const vgpr = () => `v${random.between(4, 7)}`;
  const source = () => random.pick([vgpr(), vgpr(), "s16", "s17", "vcc_hi", "-3", "0.5"]);
  const operands = {
    V: vgpr,
    W: () => random.pick(["v[4:5]", "v[5:6]", "v[6:7]"]),
    S: source,
    F: () => random.pick([source(), `-${vgpr()}`, `-|${vgpr()}|`, "|s16|"]),
    M: () => random.pick(["vcc", "s[16:17]"]),
  };
  return Array.from({ length: 6 }, () =>
    random.pick(FORMS).replace(/\b[VWSFM]\b/g, (letter) => operands[letter]()),
  ).join(";");
}

test("fused runs give what single instructions give", () => {
  const random = new Random(3);
  for (let program = 0; program < 60; program++) {
    const code = randomCode(random);
    const data = Array.from({ length: 8 * ITEMS }, () =>
      random.chance(0.5) ? random.pick(EDGES) : random.word() >>> 0,
    );
    const fields = { float_denorm_mode_32: random.below(4), ieee_mode: random.below(2) };
    const after = (trips) => {
      const body = `${DESCRIPTOR}; v_lshlrev_b32 v1, 5, v0; buffer_load_dwordx4 v[8:11], v1, s[12:15], 0 offen; s_waitcnt 0
        s_andn2_b32 exec_lo, exec_lo, 0x3ffffc02; s_mov_b32 s20, ${trips}
        again: v_mov_b32 v4, v8; v_mov_b32 v5, v9; v_mov_b32 v6, v10; v_mov_b32 v7, v11
        s_mov_b64 vcc, 0x55555555; s_mov_b64 s[16:17], -7
        ${code}
        s_sub_u32 s20, s20, 1; s_cmp_lg_u32 s20, 0; s_cbranch_scc1 again
        v_mov_b32 v8, vcc_lo; v_mov_b32 v9, vcc_hi; v_mov_b32 v10, s16; v_mov_b32 v11, s17
        buffer_store_dwordx4 v[4:7], v1, s[12:15], 0 offen; buffer_store_dwordx4 v[8:11], v1, s[12:15], 0 offen offset:16`;
      return wordsOf(run(body, { items: ITEMS, data, fields }));
    };
    assert.deepEqual(after(HOT_STEP + 2), after(1), code);
  }
});

test("a fused run is checked like any other", () => {
  const body = `s_mov_b32 s20, ${HOT_STEP + 9}
    again: v_mov_b32 v3, v0; v_add_u32 v4, v3, v2
    s_sub_u32 s20, s20, 1; s_cmp_lg_u32 s20, 1; s_cbranch_scc1 again
    global_load_dword v2, v1, s[12:13]; s_branch again`;
  assert.match(run(body).error, /v2 is read before s_waitcnt covers its load \(vmcnt\), in: v_add_u32/);
});

test("both halves of a dual instruction read before either writes, fused or not", () => {
  for (const trips of [1, HOT_STEP + 2]) {
    const body = `s_mov_b32 s4, ${trips}
      again: v_dual_mov_b32 v4, 3 :: v_dual_add_nc_u32 v5, 100, v0
      s_delay_alu instid0(VALU_DEP_1)
      v_dual_mov_b32 v4, 1000 :: v_dual_add_nc_u32 v7, v4, v5
      v_dual_mov_b32 v6, v5 :: v_dual_lshlrev_b32 v5, 1, v5
      v_dual_mov_b32 v4, v5 :: v_dual_mov_b32 v5, v4
      v_mad_u32_u24 v2, v4, v6, v7; v_sub_nc_u32 v2, v2, v5
      s_sub_u32 s4, s4, 1; s_cmp_lg_u32 s4, 0; s_cbranch_scc1 again`;
    const expected = Array.from({ length: 32 }, (_, lane) => 2 * (100 + lane) ** 2 + 103 + lane - 1000);
    assert.deepEqual([...wordsOf(runOnRdna("gfx1100", body))], expected);
  }
});
