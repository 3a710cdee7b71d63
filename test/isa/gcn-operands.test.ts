import assert from "node:assert/strict";
import { test } from "node:test";
import { decode } from "../../src/isa/gcn/decode.ts";
import { encodedWords } from "../../src/isa/gcn/encode.ts";
import { type Instruction, Modifier, Operand } from "../../src/isa/gcn/instruction.ts";
import { OperandType, Place } from "../../src/isa/gcn/opcode.ts";
import { inlineConstant, inlineHigh, inlineLow, registerCount } from "../../src/isa/gcn/operands.ts";
import { printInstruction } from "../../src/isa/gcn/print.ts";
import { packWaitcnt, unpackWaitcnt } from "../../src/isa/gcn/waitcnt.ts";
import { StatementError } from "../../src/support/scanner.ts";
import { Generation } from "../../src/target/chips.ts";
import { needs } from "../object/llvm.ts";
import { llvmEncodings, parse, setOf, toHex, wordsOf } from "./gcn-harness.ts";

const ACCEPTED: Record<string, string> = {
  hawaii: `
    s_load_dword s0, s[2:3], 0xff
    s_load_dword s0, s[2:3], 0x100
    s_load_dwordx2 s[0:1], flat_scratch, s7
    buffer_atomic_add v1, v[2:3], s[4:7], -1 addr64 offset:12 glc slc
    tbuffer_load_format_xy v[0:1], v2, s[4:7], dfmt:11, nfmt:7, s1 idxen
    v_add_i32 v0, s[4:5], v1, v2
    v_writelane_b32 v0, s1, m0
    v_mul_f32 v0, |v1|, -v2 clamp div:2
    image_load v[0:4], v[4:7], s[8:15] dmask:0xf unorm r128 tfe`,
  gfx906: `
    v_add_f32 v0, lit(1.0), v1
    v_add_f32 v0, -|1.0|, v1
    v_add_f32 v0, neg(1), v1
    v_add_f32_e64 v0, neg(1.0), v1
    v_add_f32 v0, 0.15915494, s1
    v_add_f32 v0, 0x1.8p3, v1
    v_add_f16 v0, -100, v1
    v_add_f16 v0, 1.5, v1
    v_add_u16 v0, -100, v1
    v_add_u16 v0, 0xffff, v1
    v_rcp_f64 v[0:1], 0x3ff00000
    v_rcp_f64 v[0:1], 10.0
    v_rcp_f64 v[0:1], lit(0x3ff00000)
    s_mov_b64 s[0:1], 0xffffffff
    s_mov_b64 [s2, s3], -17
    s_mov_b32 s[2+1], 0xffffffff
    s_movk_i32 s0, -2
    s_add_u32 s0, 0x1234, 0x1234
    v_cmp_eq_u32 v1, v2
    v_add_co_u32 v0, v1, v2
    v_cmp_lt_f32 s[2:3], s1, 2.0 src0_sel:WORD_1
    v_mov_b32_sdwa v0, sext(v1)
    v_mov_b32 v0, v1 quad_perm:[3,2,1,0] bound_ctrl:0
    v_add_f32 v0, -v1, |v2| row_bcast:31 row_mask:0xc
    v_pk_fma_f16 v0, v1, 1.0, s2 op_sel:[1,0,0] op_sel_hi:[0,0,1] neg_lo:[0,1,0] neg_hi:[1,0,0] clamp
    v_pk_add_f16 v0, v2, v1 op_sel_hi:[0]
    v_fma_mixlo_f16 v0, -|v1|, v2, v3 op_sel:[0,1,0] op_sel_hi:[1,1,0]
    v_pack_b32_f16 v0, v1, v2 op_sel:[1,0,1]
    v_interp_p1lv_f16 v0, -v1, attr32.z, |v2| high
    s_load_dword s0, s[0:1], -4
    s_load_dword s0, s[0:1], s2 offset:0 glc
    global_atomic_cmpswap_x2 v[0:1], v2, v[4:7], s[8:9] offset:-4096 glc
    scratch_store_dword off, v1, s2 offset:8
    buffer_load_dwordx2 v[0:2], v[4:5], s[8:11], 0 idxen offen tfe
    tbuffer_store_format_x v0, off, s[4:7], 0 format:[BUF_NUM_FORMAT_FLOAT,BUF_DATA_FORMAT_32]
    image_sample_c_d_cl_o v[0:1], v[4:15], s[8:15], s[0:3] dmask:0x7 d16
    exp pos0 v1, off, v3, off done
    exp mrt0 v1, v1, v2, v2 done compr vm
    s_waitcnt vmcnt(40) & lgkmcnt_sat(99)
    s_getreg_b32 s0, hwreg(HW_REG_SH_MEM_BASES, 16, 16)
    s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 2)
    s_sendmsg sendmsg(MSG_SYSMSG, SYSMSG_OP_REG_RD)
    s_set_gpr_idx_on s0, gpr_idx(SRC0,DST)
    ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,"01pi0")
    ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,3)
    ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE,8)
    ds_swizzle_b32 v0, v1 offset:swizzle(ROTATE,1,5)`,
  gfx1030: `
    v_fma_f32 v0, s1, 0x12345678, -v2
    v_add_co_u32 v0, null, s1, s2
    v_cmpx_lt_f32_e64 s0, v1
    v_mov_b32 v0, v1 dpp8:[7,6,5,4,3,2,1,0] fi:1
    v_add_f32 v0, v1, v2 row_xmask:3 fi:1
    v_add_nc_u16 v0, v1, v2 op_sel:[1,0,1] clamp
    v_permlanex16_b32 v0, v1, s2, -1 op_sel:[1,0]
    s_load_dword s0, s[0:1], s2 offset:-8 glc dlc
    s_waitcnt lgkmcnt(40)
    s_waitcnt_depctr depctr_va_vdst(3) depctr_vm_vsrc(0)
    scratch_load_dword v0, off, off offset:8
    global_store_dword v[0:1], v2, off offset:-2048 dlc
    tbuffer_load_format_d16_xy v0, off, s[4:7], 0 format:[BUF_FMT_10_10_10_2_UINT]
    tbuffer_store_format_x v0, off, s[4:7], 0 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]
    image_sample_c_d_g16 v0, [v9, v7, v5, v3, v1, v2, v4, v6], s[0:7], s[8:11] dmask:0x1 dim:3D
    image_bvh64_intersect_ray v[0:3], v[4:15], s[0:3]
    exp prim v0, off, off, off done`,
  gfx1100: `
    s_add_u32 m0, null, m0
    s_waitcnt vmcnt(3) expcnt(1)
    s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(SALU_CYCLE_1)
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    v_add_f16 v1.h, v2.l, v3.h
    v_add_f16 v200.h, v2.l, v3.h
    v_cmp_lt_f16_e64 s0, v2.h, v3.l
    v_fmac_f16_e64 v1.h, v2.l, -v3.h op_sel:[0,1,1,1]
    v_mov_b16 v1.h, 0x1234
    v_add_f16 v200, v1, v2
    v_ldexp_f16 v0, v1, v200
    v_cmp_class_f16 vcc_lo, v1, v200
    v_fma_f32 v0, v1, -v2, v3 row_shr:1 bound_ctrl:1
    v_dot2_f32_bf16 v0, 1.0, v1, v2
    v_dual_fmaak_f32 v0, s1, v2, 1.5 :: v_dual_mov_b32 v1, 1.5
    v_dual_cndmask_b32 v3, v1, v2 :: v_dual_add_nc_u32 v4, m0, v3
    v_interp_p2_f16_f32 v0, -v1, v2, v3 clamp op_sel:[1,0,0,1] wait_exp:3
    scratch_store_b32 v0, v1, s2 offset:-4
    tbuffer_load_format_x v0, off, s[4:7], m0 format:[BUF_FMT_32_32_32_32_FLOAT]
    image_sample_d v0, [v9, v7, v5, v3, v[10:14]], s[0:7], s[8:11] dmask:0x1 dim:3D`,
  gfx1201: `
    s_fmamk_f32 s0, s1, 2.5, s2
    s_load_b96 s[4:6], s[0:1], m0 offset:0x10 scope:SCOPE_DEV
    s_prefetch_data s[0:1], 64, null, 3
    s_barrier_signal -1
    global_atomic_add_u32 v0, v1, v2, s[0:1] th:TH_ATOMIC_NT_RETURN scope:SCOPE_DEV
    global_store_b32 v[0:1], v2, off th:TH_STORE_WB scope:SCOPE_DEV
    buffer_load_b32 v0, v1, s[4:7], null offen offset:100000 th:TH_LOAD_BYPASS scope:SCOPE_SYS
    image_load v0, [v1, v3, v5, v7], s[0:7] dmask:0x1 dim:2D_MSAA_ARRAY
    image_bvh8_intersect_ray v[0:9], [v[10:11], v[12:13], v[14:16], v[17:19], v20], s[0:3]
    v_cvt_f32_fp8 v0, v1 byte_sel:1
    v_cvt_sr_bf8_f32 v0, v1, v2 byte_sel:1
    v_swmmac_f32_16x16x32_f16 v[0:7], v[8:11], v[12:19], v20 index_key:1`,
};

/** On gfx900: a line, the text at which the error points, and its cause. */
const REFUSED: [string, string, RegExp][] = [
  ["v_add_f32 v0, s1, s2", "s2", /more than one scalar/],
  ["v_div_fmas_f32 v0, s1, v1, v2", "s1", /more than one scalar/],
  ["v_add_f32_e32 v0, v1, s2", "s2", /must be a VGPR/],
  ["v_fma_f32 v0, v1, 1.5, v2", "1.5", /cannot be a literal/],
  ["v_and_b32 v0, -v1, v2", "-v1", /only for float/],
  ["v_add_f16 v0, 70000.0, v1", "70000.0", /range of f16/],
  ["s_add_u32 s0, 100, 200", "s_add", /only one literal/],
  ["s_mov_b64 s[1:2], 0", "s[1:2]", /multiple of 2/],
  ["s_mov_b64 s[0:1], 0x100000000", "0x1", /32-bit literal/],
  ["s_mov_b64 s0, 0", "s0", /2 registers/],
  ["s_mov_b32 s102, 0", "s102", /s101/],
  ["s_mov_b32 s0, tba_lo", "tba_lo", /no tba_lo/],
  ["s_waitcnt lgkmcnt(16)", "16", /from 0 to 15/],
  ["ds_read_b32 v0, v1 offset:65536", "ds_read", /out of range/],
  ["buffer_load_dword v0, v1, s[0:3], 0", "v1", /expected off/],
  ["buffer_load_dword v0, v[0:1], s[0:3], 0 addr64", "addr64", /does not take/],
  ["image_load v[0:1], v2, s[0:7] dmask:0x7", "v[0:1]", /3 registers/],
  ["v_mov_b32 v0", "", /too few/],
  ["v_mvo_b32 v0, v1", "v_mvo", /v_mov_b32/],
];

test("operands and modifiers mean what they mean to llvm-mc, as written and as printed", needs("llvm-mc-22"), () => {
  for (const [cpu, text] of Object.entries(ACCEPTED)) {
    const set = setOf(cpu);
    const lines = text.trim().split(/\n */);
    const words = lines.map((line) => wordsOf(set, parse(set, line)));
    const printed = words.map((each) => printInstruction(set, decode(set, each, 0) as Instruction));
    const label = (all: string[]) => all.map((bytes, i) => `${lines[i]}: ${bytes}`);
    assert.deepEqual(label(words.map(toHex)), label(llvmEncodings(cpu, lines)));
    assert.deepEqual(label(words.map(toHex)), label(llvmEncodings(cpu, printed)));
  }
});

test("a mistake is named and placed", () => {
  for (const [line, culprit, cause] of REFUSED) {
    const at = culprit === "" ? line.length : line.indexOf(culprit);
    assert.throws(
      () => parse(setOf("gfx900"), line),
      (error) => error instanceof StatementError && cause.test(error.message) && error.at === at,
      line,
    );
  }
});

test("RDNA's own rules are kept", () => {
  const cases: [string, string, RegExp][] = [
    ["gfx1030", "v_fma_f32 v0, s1, s2, s3", /more than two/],
    ["gfx1030", "v_lshlrev_b64 v[0:1], s1, s[2:3]", /more than one/],
    ["gfx1030", "v_cmp_eq_u32 vcc, v0, v1", /one register/],
    ["gfx1030", "v_mov_b32 v0, v1 wave_shl:1", /no wave_shl/],
    ["gfx1030", "image_load v0, v1, s[0:7] dmask:0x1 dim:2D", /must be 2 registers/],
    ["gfx1100", "v_add_f16_e32 v128, v0, v1", /v127/],
    ["gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v2", /one even and one odd/],
    ["gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v5", /banks/],
    ["gfx1200", "v_dual_min_num_f32 v6, v5, v2 :: v_dual_mov_b32 v7, v5", /banks/],
    ["gfx1100 +wavefrontsize64", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2", /waves of 32/],
    ["gfx1201", "image_load v0, v[1:2], s[0:7] dmask:0x1 dim:2D", /list of 1 \+ 1/],
  ];
  for (const [chip, line, message] of cases) assert.throws(() => parse(setOf(chip), line), { message }, line);
});

test("llvm-mc refuses the same lines", needs("llvm-mc-22"), () => {
  const answers = llvmEncodings(
    "gfx900",
    REFUSED.map(([line]) => line),
  );
  assert.deepEqual(
    answers.filter((answer) => !answer.startsWith("error")),
    [],
  );
});

test("the encoder throws rather than lose any part of an instruction", () => {
  const cases: [string, string, Partial<Instruction>][] = [
    ["gfx900", "v_add_f32 v0, v1, v2", { neg: 1 }],
    ["gfx900", "v_add_f32 v0, v1, v2", { src1: 3 }],
    ["gfx900", "v_add_f32_e64 v0, v1, v2", { src0: Operand.Literal }],
    ["gfx900", "v_cmp_eq_u32 vcc, v1, v2", { dst: 4 }],
    ["gfx900", "v_mac_f32 v0, v1, v2", { src2: Operand.Vgpr0 + 1 }],
    ["gfx900", "v_add_f64 v[0:1], v[2:3], v[4:5]", { dst: Operand.Vgpr0 + 255 }],
    ["gfx900", "s_mov_b64 s[0:1], s[2:3]", { src0: 3 }],
    ["gfx900", "s_branch 0", { immediate: 0x8000 }],
    ["gfx900", "global_load_dword v0, v[0:1], off", { immediate: 4096 }],
    ["fiji", "flat_load_dword v0, v[0:1]", { immediate: 4 }],
    ["tahiti", "s_load_dword s0, s[0:1], 0", { immediate: 1024 }],
    ["tahiti", "s_load_dword s0, s[0:1], 0", { immediate: 2 }],
    ["tahiti", "s_load_dword s0, s[0:1], 0", { modifiers: Modifier.Glc }],
  ];
  for (const [cpu, text, change] of cases) {
    const instruction = Object.assign(parse(setOf(cpu), text), change);
    assert.throws(() => wordsOf(setOf(cpu), instruction), /cannot encode/, `${text} with ${JSON.stringify(change)}`);
  }
});

test("a scalar offset is in bytes, and takes a second word on gfx7 only when it must", () => {
  const load = parse(setOf("hawaii"), "s_load_dword s0, s[0:1], 0xff");
  assert.deepEqual([load.immediate, encodedWords(load)], [1020, 1]);
  load.immediate += 4;
  assert.equal(encodedWords(load), 2);
  assert.equal(wordsOf(setOf("hawaii"), load)[1], 0x100);
});

test("TFE and LWE add a result register, which the text may name", () => {
  const set = setOf("gfx900");
  const results = (text: string) => registerCount(set, parse(set, text), Place.Dst);
  assert.equal(results("image_load v[0:3], v4, s[0:7] dmask:0x7 lwe"), 4);
  assert.equal(results("image_load v[0:2], v4, s[0:7] dmask:0x7 lwe"), 4);
  assert.equal(results("image_gather4 v[0:2], v[4:5], s[0:7], s[8:11] dmask:0x1 tfe d16"), 3);
  assert.throws(() => results("image_load v[0:2], v4, s[0:7] dmask:0x7 tfe"), StatementError);
});

test("an inline constant's code and value go together", () => {
  const set = setOf("gfx900");
  const codes = [...Array(81).keys()]
    .map((i) => Operand.Zero + i)
    .concat([...Array(9).keys()].map((i) => Operand.Half + i));
  for (const type of [OperandType.F16, OperandType.PackedF16, OperandType.F32, OperandType.B32, OperandType.F64]) {
    for (const code of codes)
      assert.equal(inlineConstant(set, type, inlineLow(set, type, code), inlineHigh(code)), code);
  }
  assert.equal(inlineConstant(set, OperandType.B64, -1, 0), Operand.None);
  assert.equal(inlineConstant(set, OperandType.B16, 0x3c00, 0), Operand.None);
  assert.equal(inlineConstant(setOf("hawaii"), OperandType.F32, 0x3e22f983, 0), Operand.None);
});

test("counters are split and capped as each generation has them", () => {
  assert.equal(packWaitcnt(Generation.Gfx8, 40, 7, 0), 0x007f);
  assert.equal(packWaitcnt(Generation.Gfx9, 40, 7, 0), 0x8078);
  assert.deepEqual(unpackWaitcnt(Generation.Gfx9, 0x8078), { vm: 40, exp: 7, lgkm: 0 });
});

test("a result that is written early cannot share a register with a source", () => {
  const line = "v_mqsad_u32_u8 v[0:3], v[2:3], v4, v[8:11]";
  assert.throws(() => parse(setOf("gfx900"), line), { message: /overlap/ });
});
