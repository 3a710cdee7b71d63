/** What compiled arithmetic does not reach: modifiers, modes, lanes and memory. The values come from the manuals. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { chipTables, Step } from "../../../src/emulate/gcn/step.ts";
import { Instruction } from "../../../src/isa/gcn/instruction.ts";
import { resolveTarget } from "../../../src/target/target.ts";
import { DESCRIPTOR, each, lanes, run, wordsOf } from "./harness.ts";

/** Each row is an instruction, the values that v3, v4 and v5 have before it, and v2 after it. v2 starts as 0xaaaabbbb. */
function gives(name, options, rows) {
  test(name, () => {
    const body = rows.map(([text, sources], index) => {
      const moves = [0xaaaabbbb, ...sources].map((value, at) => `v_mov_b32 v${2 + at}, ${value}`).join(";");
      return `${moves}; ${text}; buffer_store_dword v2, off, s[12:15], 0 offset:${4 * index}; s_waitcnt 0`;
    });
    const words = wordsOf(run(`${DESCRIPTOR}; ${body.join(";")}`, { items: 1, length: rows.length, ...options }));
    const line = (text, value) => `${text} = 0x${(value >>> 0).toString(16)}`;
    assert.deepEqual(
      rows.map(([text], index) => line(text, words[index])),
      rows.map(([text, , value]) => line(text, value)),
    );
  });
}

const [ONE, TWO, MINUS_ZERO, INFINITY, QUIET, SIGNALLING] = [
  0x3f800000, 0x40000000, 0x80000000, 0x7f800000, 0x7fc00000, 0x7f800001,
];

gives("input and output modifiers", { fields: { ieee_mode: 0, float_denorm_mode_32: 0 } }, [
  ["v_add_f32 v2, -|v3|, v4 mul:2", [0xbf800000, 0x40400000], 0x40800000],
  ["v_mul_f32 v2, v3, v4 div:2", [MINUS_ZERO, ONE], 0],
  ["v_add_f32 v2, v3, v4 clamp", [ONE, ONE], ONE],
  ["v_add_f32 v2, v3, v4 clamp", [QUIET, ONE], 0],
  ["v_add_f64 v[1:2], -v[3:4], 0", [0, 0x3ff00000], 0xbff00000],
  ["s_mov_b64 vcc, -1; v_cndmask_b32 v2, v3, -v4, vcc", [0, SIGNALLING], 0xff800001],
  ["v_min_f32 v2, v3, v4", [SIGNALLING, ONE], ONE],
  ["v_add_u32 v2, v3, v4 clamp", [-2, 5], -1],
  ["v_sub_i32 v2, v3, v4 clamp", [MINUS_ZERO, 1], MINUS_ZERO],
  ["v_sub_co_u32 v2, vcc, v3, v4 clamp", [1, 2], 0],
]);

gives("IEEE mode", {}, [
  ["v_min_f32 v2, v3, v4", [SIGNALLING, ONE], QUIET],
  ["v_max_f32 v2, v3, v4", [QUIET, ONE], ONE],
  ["v_min_f32 v2, v3, v4", [0, MINUS_ZERO], MINUS_ZERO],
  ["v_med3_f32 v2, v3, v4, v5", [TWO, QUIET, ONE], ONE],
  ["v_add_f32 v2, v3, v3 mul:2", [ONE], TWO],
  ["v_fma_f32 v2, v3, v4, v5", [0x3f800800, 0x3f800800, 1], 0x3f801001],
  ["v_mad_f32 v2, v3, v4, v5", [0x3f800800, 0x3f800800, 1], 0x3f801000],
]);

const inMode = (mode, text) => `s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), ${mode}; ${text}`;
gives("rounding and denormal modes", {}, [
  [inMode(0xf1, "v_add_f32 v2, v3, v4"), [ONE, 1], ONE + 1],
  [inMode(0xf2, "v_sub_f32 v2, v3, v4"), [ONE, 1], ONE - 1],
  [inMode(0xf2, "v_sub_f32 v2, v3, v3"), [ONE], MINUS_ZERO],
  [inMode(0xf3, "v_mul_f32 v2, v3, v3"), [0x7f000000], INFINITY - 1],
  [inMode(0xf3, "v_cvt_f32_u32 v2, v3"), [-1], 0x4f7fffff],
  [inMode(0xf4, "v_cvt_f16_f32 v2, v3"), [ONE + 1], 0x3c01],
  [inMode(0xf4, "v_add_f64 v[2:3], v[3:4], 1.0"), [1, 0], 1],
  [inMode(0xf0, "v_add_f32 v2, v3, v3"), [1], 2],
  [inMode(0xe0, "v_mul_f32 v2, v3, v4"), [0x80400000, 0x41000000], MINUS_ZERO],
  [inMode(0xd0, "v_mul_f32 v2, v3, v4"), [0x00400000, TWO], 0x00800000],
  [inMode(0xd0, "v_mul_f32 v2, v3, 0.5"), [0x00800000], 0],
  [inMode(0xc0, "v_max_f32 v2, v3, v3"), [1], 0],
  [inMode(0x30, "v_add_f16 v2, v3, v3"), [1], 0],
]);

gives("what gfx6 does differently", { cpu: "tahiti", fields: { float_denorm_mode_32: 0 } }, [
  ["v_max_f32 v2, v3, v3", [1], 1],
  ["v_frexp_exp_i32_f32 v2, v3", [INFINITY], -1],
  ["v_cos_f32 v2, v3", [0x43808800], ONE],
  ["v_rsq_clamp_f32 v2, v3", [0], INFINITY - 1],
  ["v_rcp_legacy_f32 v2, v3", [0], 0],
  ["v_min_legacy_f32 v2, v3, v4", [ONE, QUIET], QUIET],
  ["v_mul_legacy_f32 v2, v3, v4", [0, INFINITY], 0],
  ["s_mov_b32 m0, 2; v_movrels_b32 v2, v3", [7, 8, 9], 9],
]);

gives("parts of registers", { cpu: "gfx906" }, [
  ["v_mov_b32_sdwa v2, sext(v3) src0_sel:BYTE_2", [0x00800000], -128],
  ["v_mov_b32_sdwa v2, v3 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", [0x1280], 0xaaaa80bb],
  ["v_mov_b32_sdwa v2, v3 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", [0x1280], 0xffff8000],
  ["v_add_f16_sdwa v2, -v3, v4 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1", [0x3c000000, 0x4200], 0x40000000],
  ["v_add_u16 v2, v3, v4", [0xffff, 2], 1],
  ["v_mad_u16 v2, v3, v4, v5 op_sel:[1,0,0,1]", [0x30000, 4, 5], 0x0011bbbb],
  ["v_mad_legacy_u16 v2, v3, v4, v5", [3, 4, 5], 17],
  ["v_pk_sub_i16 v2, v3, v4 op_sel:[1,0] op_sel_hi:[0,1] clamp", [0x00058000, 0x00010002], 0x80000003],
  ["v_pk_mul_f16 v2, v3, 2.0 op_sel_hi:[1,0] neg_hi:[1,0]", [0x3c004000], 0xc0004400],
  ["v_fma_mix_f32 v2, v3, |v4|, v5 op_sel:[1,0,0] op_sel_hi:[1,1,0]", [0x40000000, 0xc200, ONE], 0x40e00000],
  ["v_fma_mixhi_f16 v2, v3, v4, -v5", [TWO, TWO, ONE], 0x4200bbbb],
  ["v_dot2_f32_f16 v2, v3, v4, v5", [0x40003c00, 0x42004000, ONE], 0x41100000],
  ["v_dot4_i32_i8 v2, v3, v4, v5", [0xff020304, 0x01010102, 100], 112],
  ["v_dot8_u32_u4 v2, v3, v4, v5 clamp", [-1, -1, -5], -1],
  ["v_perm_b32 v2, v3, v4, v5", [0x80112233, 0x44556677, 0x0b0c0401], 0xff003366],
  ["v_alignbyte_b32 v2, v3, v4, 1", [0x11223344, 0x55667788], 0x44556677],
  ["v_lerp_u8 v2, v3, v4, v5", [0xff000101, 0xff000202, 1], 0xff000102],
  ["v_msad_u8 v2, v3, v4, v5", [0x09090909, 0x00000c01, 100], 111],
  ["v_cvt_pkrtz_f16_f32 v2, v3, v4", [0x3f801fff, 0x7f000000], 0x7bff3c00],
  ["v_cubema_f32 v2, v3, v4, v5", [ONE, 0xc0000000, 0], 0xc0800000],
  ["v_trig_preop_f64 v[1:2], 1.0, 0", [], 0x3fe45f30],
  ["v_trig_preop_f64 v[2:3], 1.0, 0", [], 0x6dc9c882],
  ["v_swap_b32 v2, v3", [5], 5],
  ["s_set_gpr_idx_on 2, gpr_idx(SRC0); v_mov_b32 v2, v3; s_set_gpr_idx_off", [7, 8, 9], 9],
]);

const scalar = (text) => `v_readfirstlane_b32 s16, v3; v_readfirstlane_b32 s17, v4; ${text}; v_mov_b32 v2, s18`;
const condition = (text) => scalar(`${text}; s_cselect_b32 s18, 1, 0`);
gives("the scalar unit", {}, [
  [scalar("s_absdiff_i32 s18, s16, s17"), [0x80000000, 1], 0x7fffffff],
  [scalar("s_bfe_i64 s[18:19], s[16:17], 0x8001c"), [0x10000000, 0xf], -15],
  [scalar("s_flbit_i32_i64 s18, s[16:17]"), [0xffff0000, -1], 48],
  [scalar("s_wqm_b32 s18, s16"), [0x80200001, 0], 0xf0f0000f],
  [scalar("s_quadmask_b64 s[18:19], s[16:17]"), [0x10, 0x80000000], 0x8002],
  [scalar("s_mov_b32 s18, s16; s_bitset0_b32 s18, s17"), [-1, 35], ~8],
  [scalar("s_mov_b32 s18, s16; s_addk_i32 s18, 0xfffe"), [5, 0], 3],
  [scalar("s_bitreplicate_b64_b32 s[18:19], s16"), [0x8005, 0], 0xc0000033],
  [scalar("s_call_b64 s[20:21], 1; s_branch 2; s_mov_b32 s18, s16; s_setpc_b64 s[20:21]"), [42, 0], 42],
  [condition("s_add_i32 s18, s16, s17"), [0x7fffffff, 1], 1],
  [condition("s_add_u32 s18, s16, s17"), [0x7fffffff, 1], 0],
  [condition("s_lshl2_add_u32 s18, s16, s17"), [0x40000000, 0], 1],
  [condition("s_cmpk_lt_u32 s16, 0x8000"), [0x10000, 0], 0],
]);

test("DPP moves data between lanes", () => {
  const moved = (control, before = "") => lanes(`v_mov_b32 v2, 99; ${before}; s_nop 4; v_mov_b32 v2, v0 ${control}`);
  assert.deepEqual(
    moved("quad_perm:[3,2,1,0]"),
    each(64, (lane) => lane ^ 3),
  );
  assert.deepEqual(
    moved("row_shr:2"),
    each(64, (lane) => (lane % 16 < 2 ? 99 : lane - 2)),
  );
  assert.deepEqual(
    moved("row_shl:1 bound_ctrl:1"),
    each(64, (lane) => (lane % 16 === 15 ? 0 : lane + 1)),
  );
  assert.deepEqual(
    moved("wave_ror:1 bank_mask:0x1"),
    each(64, (lane) => (lane % 16 < 4 ? (lane + 63) % 64 : 99)),
  );
  assert.deepEqual(
    moved("row_bcast:15 row_mask:0xa"),
    each(64, (lane) => (lane & 16 ? (lane & 48) - 1 : 99)),
  );
  assert.deepEqual(
    moved("wave_shl:1", "s_bitset0_b64 exec, 40"),
    each(64, (lane) => ([39, 40, 63].includes(lane) ? 99 : lane + 1)),
  );
});

test("the LDS crossbar moves data between lanes", () => {
  const moved = (text) => lanes(`${text}; s_waitcnt lgkmcnt(0)`);
  assert.deepEqual(
    moved("ds_bpermute_b32 v2, v1, v0 offset:20"),
    each(64, (lane) => (lane + 5) % 64),
  );
  assert.deepEqual(
    moved("ds_permute_b32 v2, v1, v0 offset:20"),
    each(64, (lane) => (lane + 59) % 64),
  );
  assert.deepEqual(
    moved("ds_swizzle_b32 v2, v0 offset:swizzle(SWAP,16)"),
    each(64, (lane) => lane ^ 16),
  );
});

test("inactive lanes keep their registers and leave zeros in a mask, hot or cold", () => {
  const body = `v_mov_b32 v2, 0; s_mov_b32 exec_lo, 0x55555555; s_mov_b32 exec_hi, 1; s_movk_i32 s20, 500
    again: v_add_co_u32 v2, vcc, -1, v2; s_sub_u32 s20, s20, 1; s_cmp_lg_u32 s20, 0; s_cbranch_scc1 again
    v_writelane_b32 v2, vcc_lo, 1; v_writelane_b32 v2, vcc_hi, 63`;
  const expected = each(64, (lane) => (lane <= 32 && lane % 2 === 0 ? -500 : ({ 1: 0x55555555, 63: 1 }[lane] ?? 0)));
  assert.deepEqual(lanes(body), expected);
});

const afterAtomic = (text) => `v_mov_b32 v6, 0; ds_write_b32 v6, v3; ${text}; ds_read_b32 v2, v6; s_waitcnt lgkmcnt(0)`;
gives("LDS atomics", {}, [
  [afterAtomic("ds_inc_u32 v6, v4"), [7, 7], 0],
  [afterAtomic("ds_dec_u32 v6, v4"), [0, 7], 7],
  [afterAtomic("ds_rsub_u32 v6, v4"), [2, 7], 5],
  [afterAtomic("ds_mskor_b32 v6, v4, v5"), [0xff, 0x0f, 0x102], 0x1f2],
  [afterAtomic("ds_cmpst_b32 v6, v4, v5"), [1, 1, 9], 9],
  [afterAtomic("ds_min_f32 v6, v4"), [QUIET, ONE], ONE],
  [afterAtomic("ds_add_f32 v6, v4"), [ONE, ONE], TWO],
  [afterAtomic("s_mov_b32 m0, 0; ds_append v7"), [5], 6],
]);

test("waves meet at a barrier and add up atomically", () => {
  const body = `v_mov_b32 v3, 0; ds_write_b32 v3, v3; s_waitcnt lgkmcnt(0); s_barrier
    ds_add_u32 v3, v0; s_waitcnt lgkmcnt(0); s_barrier; ds_read_b32 v2, v3; s_waitcnt lgkmcnt(0)`;
  assert.deepEqual(
    lanes(body, { items: 200 }),
    each(200, () => (199 * 200) / 2),
  );
});

test("a wave that spins sees the store of a later wave", () => {
  const body = `v_mov_b32 v3, 0; v_readfirstlane_b32 s16, v0; s_cmp_eq_u32 s16, 0; s_cbranch_scc1 spin
    ds_write_b32 v3, v3
    spin: ds_read_b32 v2, v3; s_waitcnt lgkmcnt(0); v_cmp_ne_u32 vcc, 0, v2; s_cbranch_vccnz spin`;
  assert.deepEqual(
    lanes(body, { items: 128, maxSteps: 100000 }),
    each(128, () => 0),
  );
});

test("a descriptor's range gives zeros, word by word", () => {
  const data = each(64, (lane) => lane + 1);
  const body = "s_mov_b32 s14, 40; buffer_load_dwordx2 v[3:4], v1, s[12:15], 0 offen; s_waitcnt 0; s_mov_b32 s14, -1";
  const expected = each(64, (lane) => (lane < 9 ? 2 * lane + 3 : lane === 9 ? 10 : 0));
  assert.deepEqual(lanes(`${body}; v_add_u32 v2, v3, v4`, { data }), expected);
});

test("buffer, flat and scratch instructions agree on where private memory is", () => {
  const start = "s_add_u32 s0, s0, s9; s_addc_u32 s1, s1, 0; v_mov_b32 v4, v0; v_mov_b32 v5, v1";
  const store = `${start}; buffer_store_dwordx2 v[4:5], off, s[0:3], 0 offset:4`;
  const absolute = `${store}; s_add_u32 flat_scratch_lo, s6, s9; s_addc_u32 flat_scratch_hi, s7, 0`;
  const relative = `${store}; s_mov_b32 flat_scratch_lo, s7; s_add_u32 s6, s6, s9; s_lshr_b32 flat_scratch_hi, s6, 8`;
  const flat = "v_mov_b32 v6, 8; v_mov_b32 v7, 0x20000; flat_load_dword v2, v[6:7]; s_waitcnt 0";
  const items = 128;
  assert.deepEqual(
    lanes(`${absolute}; ${flat}`, { items }),
    each(items, (lane) => 4 * lane),
  );
  assert.deepEqual(
    lanes(`${relative}; ${flat}`, { items, cpu: "fiji" }),
    each(items, (lane) => 4 * lane),
  );
  const misaligned = "s_mov_b32 s16, 6; scratch_load_dword v2, off, s16; s_waitcnt 0";
  assert.deepEqual(
    lanes(`${absolute}; ${misaligned}`, { items }),
    each(items, (lane) => (4 * lane) << 16),
  );
});

test("typed, direct-to-LDS and scalar accesses", () => {
  const data = each(64, (lane) => (lane === 0 ? 0x0000ff00 : lane));
  const typed = "tbuffer_load_format_xy v[3:4], off, s[12:15], 0 format:[BUF_DATA_FORMAT_8_8,BUF_NUM_FORMAT_UNORM]";
  assert.equal(lanes(`${typed}; s_waitcnt 0; v_mov_b32 v2, v4`, { data })[0], ONE);
  const direct = "s_mov_b32 m0, 16; s_nop 0; buffer_load_dword v1, s[12:15], 0 offen lds; s_waitcnt 0";
  assert.deepEqual(lanes(`${direct}; ds_read_b32 v2, v1 offset:16; s_waitcnt 0`, { data }), data);
  const atomic = "s_mov_b32 s16, 5; s_atomic_add s16, s[12:13], 8 glc; s_waitcnt 0; s_store_dword s16, s[12:13], 0";
  assert.deepEqual(wordsOf(run(atomic, { data })).slice(0, 3), [2, 1, 7]);
});

test("every instruction is emulated but those that the manual lists", () => {
  const listed =
    /^(image_(.*_pck|gather4h)|ds_(gws_|ordered_|condxchg|.*_src2_)|s_(scratch_|rfe_|cbranch_(join|._fork)|endpgm_|set(vskip|kill|halt)|sendmsghalt)|buffer_store_lds|v_qsad_u8|v_screen_partition)/;
  for (const cpu of ["tahiti", "hawaii", "fiji", "gfx900", "gfx906"]) {
    const target = resolveTarget({ cpu });
    for (const opcode of chipTables(target).set.all()) {
      const fields = { immediate: 1, dmask: opcode.name.endsWith("cmpswap") ? 3 : 1 };
      const prepare = () => new Step(Object.assign(new Instruction(opcode), fields), 0, target);
      if (listed.test(opcode.name)) assert.throws(prepare, { message: `${opcode.mnemonic} is not emulated` });
      else assert.doesNotThrow(prepare, opcode.name);
    }
  }
});
