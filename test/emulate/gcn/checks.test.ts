/** Each check is shown correct code, which must run, and then that code broken, which must be caught. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { f32FromBits } from "../../../src/support/float.ts";
import { DESCRIPTOR, each, lanes, run, wordsOf } from "./harness.ts";

/** `{right|wrong}` marks where the two versions differ. */
function catches(name, body, message, options = {}) {
  test(`${name} is caught`, () => {
    const version = (which) => run(body.replace(/\{(.*?)\|(.*?)\}/gs, which), options);
    const right = version("$1");
    assert.ok(right.ok, right.error);
    const wrong = version("$2");
    assert.equal(wrong.ok, false);
    assert.match(wrong.error, message);
  });
}

const LOAD = "global_load_dword v2, v1, s[12:13]";
const STORE = "global_store_dword v1, v2, s[12:13]";
const SCRATCH = "s_add_u32 s0, s0, s9; s_addc_u32 s1, s1, 0";
const tahiti = { cpu: "tahiti" };
const fiji = { cpu: "fiji" };

// Counters

catches(
  "a read before the wait",
  `${LOAD}; {s_waitcnt vmcnt(0)|}; v_add_u32 v3, v2, v2`,
  /^k\+0x18: v2 is read before s_waitcnt covers its load \(vmcnt\), in: v_add_u32_e32 v3, v2, v2$/,
);
catches(
  "a wait that leaves one load too many",
  `${LOAD}; global_load_dword v3, v1, s[12:13]; s_waitcnt vmcnt({1|2}); v_mov_b32 v4, v2`,
  /v2 is read before/,
);
catches("a wait on the wrong counter", `${LOAD}; s_waitcnt {vmcnt|lgkmcnt}(0); v_mov_b32 v3, v2`, /v2 is read before/);
catches("a write after a load", `${LOAD}; {s_waitcnt vmcnt(0)|}; v_mov_b32 v2, 0`, /v2 is written before/);
catches("an LDS load over a pending memory load", `${LOAD}; {${LOAD}|ds_read_b32 v2, v1}`, /v2 is written before/);
catches(
  "counting on the order of scalar loads",
  "s_load_dword s16, s[12:13], 0; s_load_dword s17, s[12:13], 4; s_waitcnt lgkmcnt({0|1}); s_mov_b32 s18, s16",
  /s16 is read before s_waitcnt covers its load \(lgkmcnt\)/,
);
catches(
  "a late LDS result",
  "ds_read_b32 v2, v1; ds_read_b32 v3, v1; s_waitcnt lgkmcnt(1); v_mov_b32 v4, {v2|v3}",
  /v3 is read before/,
);
catches(
  "a flat load from LDS with only vmcnt",
  `s_mov_b64 s[16:17], src_shared_base; v_mov_b32 v2, s17; flat_load_dword v3, v[1:2]
   s_waitcnt vmcnt(0) {lgkmcnt(0)|}; v_mov_b32 v4, v3`,
  /v3 is read before .*lgkmcnt/,
);
catches(
  "overwriting a gfx6 store's data",
  `${DESCRIPTOR}; buffer_store_dword v0, v1, s[12:15], 0 offen; {s_waitcnt expcnt(0)|}; v_mov_b32 v0, 0`,
  /v0 is written before s_waitcnt covers the store that reads it/,
  tahiti,
);

// Wait states: one short of each rule

for (const [first, second, states, cpu] of [
  ["s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", "s_getreg_b32 s16, hwreg(HW_REG_MODE)", 2, "tahiti"],
  ["s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", 1, "hawaii"],
  ["s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", 2, "fiji"],
  ["v_cmp_eq_u32 vcc, v0, v1", "v_mov_b32 v2, src_vccz", 5, "gfx900"],
  ["v_readfirstlane_b32 s16, v0", "v_readlane_b32 s17, v1, s16", 4, "gfx900"],
  ["v_div_scale_f32 v2, vcc, v0, v0, v1", "v_div_fmas_f32 v2, v2, v0, v1", 4, "tahiti"],
  ["v_readfirstlane_b32 s16, v0", "s_load_dword s17, s[12:13], s16", 4, "tahiti"],
  [DESCRIPTOR, "s_buffer_load_dword s16, s[12:15], 0", 4, "tahiti"],
  ["v_readfirstlane_b32 s16, v0", "buffer_load_dword v2, off, s[12:15], s16", 5, "fiji"],
  ["buffer_store_dwordx4 v[4:7], off, s[12:15], 0", "v_mov_b32 v7, 0", 1, "hawaii"],
  ["v_mov_b32 v2, v0", "v_mov_b32 v3, v2 row_shr:1", 2, "fiji"],
  ["v_cmpx_eq_u32 vcc, v0, v0", "v_mov_b32 v3, v0 row_shr:1", 5, "gfx900"],
  ["s_mov_b32 m0, 0", "s_sendmsg sendmsg(MSG_INTERRUPT)", 1, "fiji"],
  ["s_mov_b32 m0, 0", "s_movrels_b32 s16, s12", 1, "gfx900"],
]) {
  const pad = (count) => (count > 0 ? `s_nop ${count - 1}` : "");
  catches(
    `${second} too soon after ${first} on ${cpu}`,
    `${DESCRIPTOR}; ${first}; {${pad(states)}|${pad(states - 1)}}; ${second}`,
    new RegExp(`needs ${states} wait states? after .* but has ${states - 1}, in: ${second.split(" ")[0]}`),
    { cpu },
  );
}

catches(
  "a clause that overwrites its own address",
  "s_load_dword s16, s[12:13], 0; {s_nop 0|}; s_load_dwordx2 s[12:13], s[4:5], 0",
  /reads and writes s12, so XNACK cannot replay it/,
);
catches(
  "a long vector clause that overwrites an address",
  `v_mov_b32 v3, 0; global_load_dword v4, v3, s[12:13]; ${`${LOAD};`.repeat(6)} {s_nop 0|}; global_load_dword v3, v1, s[12:13]`,
  /reads and writes v3/,
  { cpu: "gfx900:xnack+" },
);
test("without XNACK a clause may overwrite its address", () => {
  assert.ok(run("s_load_dword s16, s[12:13], 0; s_load_dwordx2 s[12:13], s[4:5], 0", { cpu: "gfx900:xnack-" }).ok);
});
catches(
  "a branch on vccz after a write to half of vcc",
  "s_mov_b64 vcc, 0; s_mov_b32 vcc_lo, 1; {s_mov_b64 vcc, vcc|}; s_cbranch_vccz 0",
  /vccz is stale/,
);
catches(
  "a branch on vccz while a gfx7 scalar load is pending",
  "s_load_dword s16, s[12:13], 0; {s_waitcnt lgkmcnt(0)|}; s_mov_b64 vcc, 0; s_cbranch_vccz 0",
  /vccz is stale/,
  { cpu: "hawaii" },
);

// Register counts

catches("a VGPR beyond the count", "v_mov_b32 v{15|16}, 0", /v16 is beyond the 16 VGPRs/);
catches("a tuple that ends beyond the count", "v_lshlrev_b64 v[{14:15|15:16}], 1, v[0:1]", /v16 is beyond/);
catches("an SGPR beyond the count", "s_mov_b32 s{39|40}, 0", /s40 is beyond the 40 SGPRs/, fiji);
catches("an SGPR that VCC occupies", "s_mov_b32 s{37|38}, 0; s_mov_b64 vcc, 0", /s38 .* top 2 are reserved/, fiji);
catches("an index beyond the count", "s_mov_b32 m0, {13|14}; v_movreld_b32 v2, 0", /v16 is beyond/, fiji);

// Bounds

catches("a store past a buffer", `${STORE} offset:{0|4}`, /ends 4 bytes past the end of .*args\[0\]/);
catches("a load before a buffer", `${LOAD} offset:{0|-4}`, /starts 4 bytes before/);
catches("a scalar load past a buffer", "s_load_dword s16, s[12:13], {252|256}", /past the end/);
catches("a store to the code", `{|s_getpc_b64 s[12:13]}; v_mov_b32 v1, 0; ${STORE}`, /\.text, which is read-only/);
catches("an access past the LDS", "ds_write_b32 v1, v0 offset:{768|772}", /outside the 1024 bytes of LDS/);
catches("an LDS access without m0", "{s_mov_b32 m0, -1|}; ds_read_b32 v2, v1", /limit in m0/, fiji);
catches("an LDS access beyond m0", "s_mov_b32 m0, {256|252}; ds_read_b32 v2, v1", /0xfc passes the limit in m0/, fiji);
catches(
  "a misaligned LDS pair",
  "s_mov_b32 m0, -1; v_mov_b32 v1, {8|4}; ds_read_b64 v[2:3], v1",
  /multiple of 8/,
  fiji,
);
catches(
  "a negative LDS base on gfx6",
  "s_mov_b32 m0, -1; v_mov_b32 v1, {0|-4}; ds_read_b32 v2, v1 offset:8",
  /holds -4, and gfx6 checks/,
  tahiti,
);
catches(
  "an access past the scratch",
  `${SCRATCH}; buffer_store_dword v0, off, s[0:3], 0 offset:{12|16}`,
  /private address 0x10 is outside the lane's 16 bytes/,
);
catches("scratch without the wave's offset", `{${SCRATCH}|}; buffer_store_dword v0, off, s[0:3], 0`, /of scratch/);
catches(
  "private memory without flat_scratch",
  `{s_add_u32 flat_scratch_lo, s6, s9; s_addc_u32 flat_scratch_hi, s7, 0|}
   v_mov_b32 v2, 0; scratch_store_dword v2, v0, off`,
  /flat_scratch does not point/,
);

// Progress

catches(
  "a barrier that one wave skips",
  "v_readfirstlane_b32 s16, v0; s_cmp_eq_u32 s16, {1|0}; s_cbranch_scc1 1; s_barrier",
  /wave 1 waits at a barrier that wave 0 has ended without reaching, in: s_barrier/,
  { items: 128 },
);
catches(
  "a loop that never ends",
  "s_mov_b32 s16, 9; again: s_sub_u32 s16, s16, {1|2}; s_cmp_lg_u32 s16, 0; s_cbranch_scc1 again",
  /limit of 1000 steps, in: s_/,
  { maxSteps: 1000 },
);
catches(
  "a jump to nowhere",
  "s_getpc_b64 s[16:17]; s_add_u32 s16, s16, 8; s_setpc_b64 s[{16:17|12:13}]",
  /no instruction/,
);
catches("a word that is no instruction", ".long {0xbf800000|0xffffffff}", /0xffffffff is no instruction of gfx900/);
catches("an instruction that is not emulated", "{s_nop 0|s_sethalt 1}", /s_sethalt is not emulated/);
catches("a trap", "s_trap {3|2}", /trapped, in: s_trap 2/);

test("lenient mode warns once for each instruction and runs on", () => {
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  const data = each(128, (lane) => lane);
  const result = run(`${LOAD}; v_add_u32 v2, 1, v2; ${STORE}`, { items: 128, data, lenient: true, onWarning });
  assert.deepEqual(
    wordsOf(result),
    each(128, (lane) => lane + 1),
  );
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /v2 is read before/);
});

// Garbage and perturbation

for (const [what, body] of Object.entries({
  "a VGPR": "v_mov_b32 v2, v9",
  "an SGPR": "v_mov_b32 v2, s20",
  LDS: "ds_read_b32 v2, v1; s_waitcnt lgkmcnt(0)",
  scratch: `${SCRATCH}; buffer_load_dword v2, off, s[0:3], 0; s_waitcnt vmcnt(0)`,
})) {
  test(`${what} starts as garbage that the seed picks`, () => {
    const [first, again, other] = [1, 1, 2].map((seed) => lanes(body, { seed }));
    assert.ok(first.every((word, lane) => word !== 0 && word !== other[lane]));
    assert.deepEqual(again, first);
  });
}

test("a work-group does not find what the one before left", () => {
  const body = "ds_read_b32 v2, v1; s_waitcnt lgkmcnt(0); v_or_b32 v2, v2, v9; v_mov_b32 v9, 0; ds_write_b32 v1, v9";
  assert.ok(lanes(body, { groups: 2 }).every((word) => word !== 0));
});

test("a seed moves a reciprocal, by less than an ulp and both ways", () => {
  const reciprocals = (seed) => lanes("v_add_u32 v2, 3, v0; v_cvt_f32_u32 v2, v2; v_rcp_f32 v2, v2", { seed });
  const exact = reciprocals(undefined);
  assert.deepEqual(
    exact.map(f32FromBits),
    exact.map((_, lane) => Math.fround(1 / (lane + 3))),
  );
  const moved = reciprocals(1);
  assert.deepEqual(new Set(moved.map((word, lane) => word - exact[lane])), new Set([-1, 0, 1]));
  moved.forEach((word, lane) =>
    assert.ok(f32FromBits(word - 1) < 1 / (lane + 3) && 1 / (lane + 3) < f32FromBits(word + 1)),
  );
});

test("a seed catches a division that trusts the reciprocal's last bit", () => {
  // For these numbers, the correctly rounded 1 / x times x is never less than 1.
  const divisors = each(400, (index) => index + 3).filter((x) => Math.fround(Math.fround(1 / x) * x) >= 1);
  const body = `buffer_load_dword v2, v1, s[12:15], 0 offen; s_waitcnt vmcnt(0)
    v_cvt_f32_u32 v2, v2; v_rcp_f32 v3, v2; v_mul_f32 v2, v2, v3; v_cvt_u32_f32 v2, v2`;
  const data = divisors.slice(0, 64);
  assert.deepEqual(
    lanes(body, { data }),
    each(64, () => 1),
  );
  assert.ok(lanes(body, { data, seed: 1 }).includes(0));
});

test("the cycle estimate counts a wait, and is less when work fills it", () => {
  const work = "v_mul_f32 v3, v0, v0;".repeat(20);
  const [stalled, overlapped] = [`${LOAD}; s_waitcnt vmcnt(0); ${work}`, `${LOAD}; ${work}; s_waitcnt vmcnt(0)`].map(
    (body) => run(body).stats,
  );
  assert.equal(stalled.instructions, 26);
  assert.equal(overlapped.instructions, 26);
  assert.equal(stalled.cycles - overlapped.cycles, 20 * 4);
});
