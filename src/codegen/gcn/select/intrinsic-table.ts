/** The intrinsics that are one instruction each. A row is the name after `llvm.amdgcn.`, then the opcode. */

/** Operands go in order, and a last one of type i1 is the clamp. A `*` stands for the float format. */
const VECTOR = `
  alignbyte v_alignbyte_b32   perm v_perm_b32   lerp v_lerp_u8   sffbh v_ffbh_i32
  mbcnt.lo v_mbcnt_lo_u32_b32   mbcnt.hi v_mbcnt_hi_u32_b32
  sad.u8 v_sad_u8   sad.hi.u8 v_sad_hi_u8   sad.u16 v_sad_u16   msad.u8 v_msad_u8
  qsad.pk.u16.u8 v_qsad_pk_u16_u8   mqsad.pk.u16.u8 v_mqsad_pk_u16_u8   mqsad.u32.u8 v_mqsad_u32_u8
  cubeid v_cubeid_f32   cubema v_cubema_f32   cubesc v_cubesc_f32   cubetc v_cubetc_f32
  cvt.pkrtz v_cvt_pkrtz_f16_f32   cvt.pk.u8.f32 v_cvt_pk_u8_f32   cvt.off.f32.i4 v_cvt_off_f32_i4
  cvt.pknorm.i16 v_cvt_pknorm_i16_f32   cvt.pknorm.u16 v_cvt_pknorm_u16_f32
  cvt.pk.i16 v_cvt_pk_i16_i32   cvt.pk.u16 v_cvt_pk_u16_u32
  div.fixup v_div_fixup_*   div.fmas v_div_fmas_*   frexp.mant v_frexp_mant_*   frexp.exp v_frexp_exp_i32_*
  fmed3 v_med3_*   trig.preop v_trig_preop_*   class v_cmp_class_*
  fmul.legacy v_mul_legacy_f32   fma.legacy v_fma_legacy_f32   rcp.legacy v_rcp_legacy_f32   rsq.legacy v_rsq_legacy_f32
  rsq.clamp v_rsq_clamp_*   log.clamp v_log_clamp_*
  fdot2 v_dot2_f32_f16   sdot2 v_dot2_i32_i16   udot2 v_dot2_u32_u16
  sdot4 v_dot4_i32_i8   udot4 v_dot4_u32_u8   sdot8 v_dot8_i32_i4   udot8 v_dot8_u32_u4
  fdot2.f16.f16 v_dot2_f16_f16   fdot2.bf16.bf16 v_dot2_bf16_bf16   fdot2.f32.bf16 v_dot2_f32_bf16
  dot4.f32.fp8.fp8 v_dot4_f32_fp8_fp8   dot4.f32.fp8.bf8 v_dot4_f32_fp8_bf8
  dot4.f32.bf8.fp8 v_dot4_f32_bf8_fp8   dot4.f32.bf8.bf8 v_dot4_f32_bf8_bf8`;

/** These keep their place among memory operations. A first operand is the instruction's immediate. */
const ORDERED = `
  s.nop s_nop   s.sleep s_sleep   s.sethalt s_sethalt   s.setprio s_setprio   s.waitcnt s_waitcnt
  s.wait.loadcnt s_wait_loadcnt   s.wait.storecnt s_wait_storecnt   s.wait.samplecnt s_wait_samplecnt
  s.wait.bvhcnt s_wait_bvhcnt   s.wait.expcnt s_wait_expcnt   s.wait.dscnt s_wait_dscnt   s.wait.kmcnt s_wait_kmcnt
  s.incperflevel s_incperflevel   s.decperflevel s_decperflevel   endpgm s_endpgm
  s.getreg s_getreg_b32   s.setreg s_setreg_b32   s.getpc s_getpc_b64
  s.ttracedata.imm s_ttracedata_imm   s.memtime s_memtime   s.memrealtime s_memrealtime
  s.dcache.inv s_dcache_inv   s.dcache.inv.vol s_dcache_inv_vol   s.dcache.wb s_dcache_wb   s.dcache.wb.vol s_dcache_wb_vol
  buffer.wbinvl1 buffer_wbinvl1   buffer.wbinvl1.sc buffer_wbinvl1_sc   buffer.wbinvl1.vol buffer_wbinvl1_vol`;

export interface IntrinsicRow {
  readonly opcode: string;
  readonly ordered: boolean;
}

let rows: Map<string, IntrinsicRow> | undefined;

function readRows(table: string, ordered: boolean): [string, IntrinsicRow][] {
  return [...table.matchAll(/(\S+) (\S+)/g)].map(([, intrinsic, opcode]) => [
    `amdgcn.${intrinsic}`,
    { opcode, ordered },
  ]);
}

export function intrinsicRow(name: string): IntrinsicRow | undefined {
  return (rows ??= new Map([...readRows(VECTOR, false), ...readRows(ORDERED, true)])).get(name);
}
