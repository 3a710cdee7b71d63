/** Random vector code must give the same when it is hot, and runs fused, as it does the first time. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble, run as runProgram } from "../../../src/api/index.ts";
import { HOT_STEP } from "../../../src/emulate/gcn/execute.ts";
import { quadOperations } from "../../../src/emulate/gcn/simd/operations.ts";
import { instructionSet } from "../../../src/isa/gcn/instruction-set.ts";
import { OperandType, Place, Restriction, Trait } from "../../../src/isa/gcn/opcode.ts";
import { Random } from "../../../src/support/random.ts";
import { resolveTarget } from "../../../src/target/target.ts";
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

/** Floats whose products lie halfway between two floats, where an addend that a double loses still decides the rounding. */
const HALFWAY = [0x3f800800, 0xbf800800, 0x3f801800, 0x0d800000, 0x8d800000, 0x1f800800, 0x20000800];
const COUNTS = [
  24, 31, 32, 33, 63, 64, 0x00ffffff, 0x7fffffff, 0x4f000000, 0x4f800000, 0xcf000001, 0x40200000, 0xbf000000,
];

/** The opcode on v[8:9], v[10:11], v[12:13] and the mask in s[16:17], with its results in v[4:5] and VCC. */
function statementOf({ mnemonic, results, sources, traits, restrictions }, scalarAt) {
  const operand = (type, index, first) => {
    if (restrictions[Place.Src0 + index] === Restriction.Literal) return "0x3f800800";
    if (type === OperandType.Mask) return index < 0 ? "vcc" : "s[16:17]";
    if (type === OperandType.B64) return `v[${first}:${first + 1}]`;
    return index === scalarAt ? "33" : `v${first}`;
  };
  const named = traits & Trait.Accumulates ? sources.slice(0, -1) : sources;
  const operands = [
    ...results.map((type) => operand(type, -9, 4)),
    ...named.map((type, i) => operand(type, i, 8 + 2 * i)),
  ];
  return `${mnemonic} ${operands.join(", ")}`;
}

test("each operation on four lanes gives the bits of its lane function", () => {
  const random = new Random(5);
  const items = 1024;
  const sets = ["gfx906", "hawaii", "gfx1030"].map((cpu) =>
    instructionSet(resolveTarget({ cpu, features: "+wavefrontsize64" })),
  );
  const data = Array.from({ length: 8 * items }, (_, i) => {
    const kind = (i >> 3) % 4;
    return kind === 3 && random.chance(0.7)
      ? random.word() >>> 0
      : random.pick([EDGES, HALFWAY, [...EDGES, ...COUNTS]][kind % 3]);
  });
  for (const name of quadOperations().keys()) {
    const set = sets.find((each) => each.find(name) !== undefined);
    assert.ok(set, `no chip has ${name}`);
    const opcode = set.find(name);
    const shifts = /sh[lr]|align|bfe/.test(name);
    const modes = name.includes("f32")
      ? [
          [0, 1],
          [3, 0],
          [1, 0],
        ]
      : [[3, 1]];
    for (const scalarAt of shifts ? [-1, 0, 1, 2].slice(0, opcode.sources.length + 1) : [-1]) {
      for (const [denormals, ieee] of modes) {
        const statement = statementOf(opcode, scalarAt);
        const after = (fuses) => runOnAll(set.chipName, statement, fuses, { data, items, denormals, ieee });
        assert.deepEqual(after(true), after(false), `${statement} with denormal mode ${denormals}`);
      }
    }
  }
});

/** When it `fuses`, the first wave goes round until the statement is hot, and the others meet it fused. */
function runOnAll(cpu, statement, fuses, { data, items, denormals, ieee }) {
  const isRdna = cpu.startsWith("gfx10");
  const text = `.type k,@function; .p2align 8; k: s_load_dwordx2 s[12:13], s[0:1], 0
    s_mov_b32 s14, -1; s_mov_b32 s15, ${isRdna ? "0x31016000" : "0x27000"}; v_lshlrev_b32 v1, 5, v0; s_waitcnt 0
    buffer_load_dwordx4 v[8:11], v1, s[12:15], 0 offen; s_nop 0; buffer_load_dwordx4 v[12:15], v1, s[12:15], 0 offen offset:16
    s_mov_b32 s16, 0x9e3779b9; s_mov_b32 s17, 0x7f4a7c15; v_readfirstlane_b32 s20, v0; s_waitcnt 0
    s_cmp_eq_u32 s20, 0; s_cselect_b32 s20, ${fuses ? HOT_STEP : 1}, 1
    again: v_mov_b32 v4, v12; v_mov_b32 v5, 0; s_mov_b64 vcc, 0
    ${statement}
    s_sub_u32 s20, s20, 1; s_cmp_lg_u32 s20, 0; s_cbranch_scc1 again
    s_nop 4; v_mov_b32 v6, vcc_lo; v_mov_b32 v7, vcc_hi; buffer_store_dwordx4 v[4:7], v1, s[12:15], 0 offen; s_endpgm
    .rodata; .p2align 6; .amdhsa_kernel k; .amdhsa_next_free_vgpr 16; .amdhsa_next_free_sgpr 32
    .amdhsa_user_sgpr_kernarg_segment_ptr 1; .amdhsa_float_denorm_mode_32 ${denormals}; .amdhsa_ieee_mode ${ieee}
    .end_amdhsa_kernel\n`;
  const { bytes } = assemble(text.replaceAll(";", "\n"), {
    cpu,
    triple: "amdgcn-amd-amdhsa",
    features: "+wavefrontsize64",
  });
  const launch = { kernel: "k", global: [items], local: [items], args: [{ buffer: "u32", data }] };
  return wordsOf(runProgram(bytes, { launches: [launch] }).launches[0]);
}

test("a wave keeps its registers when it moves to the fused loops' memory", () => {
  const body = `s_mov_b32 s4, ${HOT_STEP + 2}; v_mov_b32 v3, 0
    again: v_add_nc_u32 v3, v3, v0; s_sub_u32 s4, s4, 1; s_cmp_lg_u32 s4, 0; s_cbranch_scc1 again
    v_mov_b32 v2, 0; v_swap_b16 v2.h, v3.l`;
  const expected = Array.from({ length: 64 }, (_, lane) => ((HOT_STEP + 2) * lane) << 16);
  assert.deepEqual([...wordsOf(runOnRdna("gfx1100", body, { items: 64 }))], expected);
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
