/** The scalar ALU and program control. `../row.ts` says how a row reads. */

export const SOP1 = `
s_mov_b32              b32=b32   6:3 8:0
s_mov_b64              b64=b64   6:4 8:1
s_cmov_b32             b32=b32   6:5 8:2   scc-in merges
s_cmov_b64             b64=b64   6:6 8:3   scc-in merges
s_not_b32              b32=b32   6:7 8:4   scc-out
s_not_b64              b64=b64   6:8 8:5   scc-out
s_wqm_b32              b32=b32   6:9 8:6   scc-out
s_wqm_b64              b64=b64   6:10 8:7  scc-out
s_brev_b32             b32=b32   6:11 8:8
s_brev_b64             b64=b64   6:12 8:9
s_bcnt0_i32_b32        b32=b32   6:13 8:10 scc-out
s_bcnt0_i32_b64        b32=b64   6:14 8:11 scc-out
s_bcnt1_i32_b32        b32=b32   6:15 8:12 scc-out
s_bcnt1_i32_b64        b32=b64   6:16 8:13 scc-out
s_ff0_i32_b32          b32=b32   6:17 8:14
s_ff0_i32_b64          b32=b64   6:18 8:15
s_ff1_i32_b32          b32=b32   6:19 8:16
s_ff1_i32_b64          b32=b64   6:20 8:17
s_flbit_i32_b32        b32=b32   6:21 8:18
s_flbit_i32_b64        b32=b64   6:22 8:19
s_flbit_i32            b32=b32   6:23 8:20
s_flbit_i32_i64        b32=b64   6:24 8:21
s_sext_i32_i8          b32=b32   6:25 8:22
s_sext_i32_i16         b32=b32   6:26 8:23
s_bitset0_b32          b32=b32   6:27 8:24 merges
s_bitset0_b64          b64=b32   6:28 8:25 merges
s_bitset1_b32          b32=b32   6:29 8:26 merges
s_bitset1_b64          b64=b32   6:30 8:27 merges
s_getpc_b64            b64=      6:31 8:28
s_setpc_b64            =b64:r    6:32 8:29
s_swappc_b64           b64=b64   6:33 8:30
s_rfe_b64              =b64:r    6:34 8:31
s_and_saveexec_b64     b64=b64   6:36 8:32 scc-out exec
s_or_saveexec_b64      b64=b64   6:37 8:33 scc-out exec
s_xor_saveexec_b64     b64=b64   6:38 8:34 scc-out exec
s_andn2_saveexec_b64   b64=b64   6:39 8:35 scc-out exec
s_orn2_saveexec_b64    b64=b64   6:40 8:36 scc-out exec
s_nand_saveexec_b64    b64=b64   6:41 8:37 scc-out exec
s_nor_saveexec_b64     b64=b64   6:42 8:38 scc-out exec
s_xnor_saveexec_b64    b64=b64   6:43 8:39 scc-out exec
s_quadmask_b32         b32=b32   6:44 8:40 scc-out
s_quadmask_b64         b64=b64   6:45 8:41 scc-out
s_movrels_b32          b32=b32:r 6:46 8:42 m0
s_movrels_b64          b64=b64:r 6:47 8:43 m0
s_movreld_b32          b32=b32   6:48 8:44 m0
s_movreld_b64          b64=b64   6:49 8:45 m0
s_cbranch_join         =b32:r    6:50 8:46 exec
s_abs_i32              b32=b32   6:52 8:48 scc-out
s_set_gpr_idx_idx      =b32      8:50      m0 m0-out
s_andn1_saveexec_b64   b64=b64   9:51      scc-out exec
s_orn1_saveexec_b64    b64=b64   9:52      scc-out exec
s_andn1_wrexec_b64     b64=b64   9:53      scc-out exec
s_andn2_wrexec_b64     b64=b64   9:54      scc-out exec
s_bitreplicate_b64_b32 b64=b32   9:55
`;

export const SOP2 = `
s_add_u32         b32=b32,b32  6:0       scc-out commutes
s_sub_u32         b32=b32,b32  6:1       scc-out
s_add_i32         b32=b32,b32  6:2       scc-out commutes
s_sub_i32         b32=b32,b32  6:3       scc-out
s_addc_u32        b32=b32,b32  6:4       scc-in scc-out commutes
s_subb_u32        b32=b32,b32  6:5       scc-in scc-out
s_min_i32         b32=b32,b32  6:6       scc-out
s_min_u32         b32=b32,b32  6:7       scc-out
s_max_i32         b32=b32,b32  6:8       scc-out
s_max_u32         b32=b32,b32  6:9       scc-out
s_cselect_b32     b32=b32,b32  6:10      scc-in
s_cselect_b64     b64=b64,b64  6:11      scc-in
s_and_b32         b32=b32,b32  6:14 8:12 scc-out commutes
s_and_b64         b64=b64,b64  6:15 8:13 scc-out commutes
s_or_b32          b32=b32,b32  6:16 8:14 scc-out commutes
s_or_b64          b64=b64,b64  6:17 8:15 scc-out commutes
s_xor_b32         b32=b32,b32  6:18 8:16 scc-out commutes
s_xor_b64         b64=b64,b64  6:19 8:17 scc-out commutes
s_andn2_b32       b32=b32,b32  6:20 8:18 scc-out
s_andn2_b64       b64=b64,b64  6:21 8:19 scc-out
s_orn2_b32        b32=b32,b32  6:22 8:20 scc-out
s_orn2_b64        b64=b64,b64  6:23 8:21 scc-out
s_nand_b32        b32=b32,b32  6:24 8:22 scc-out commutes
s_nand_b64        b64=b64,b64  6:25 8:23 scc-out commutes
s_nor_b32         b32=b32,b32  6:26 8:24 scc-out commutes
s_nor_b64         b64=b64,b64  6:27 8:25 scc-out commutes
s_xnor_b32        b32=b32,b32  6:28 8:26 scc-out commutes
s_xnor_b64        b64=b64,b64  6:29 8:27 scc-out commutes
s_lshl_b32        b32=b32,b32  6:30 8:28 scc-out
s_lshl_b64        b64=b64,b32  6:31 8:29 scc-out
s_lshr_b32        b32=b32,b32  6:32 8:30 scc-out
s_lshr_b64        b64=b64,b32  6:33 8:31 scc-out
s_ashr_i32        b32=b32,b32  6:34 8:32 scc-out
s_ashr_i64        b64=b64,b32  6:35 8:33 scc-out
s_bfm_b32         b32=b32,b32  6:36 8:34
s_bfm_b64         b64=b32,b32  6:37 8:35
s_mul_i32         b32=b32,b32  6:38 8:36 commutes
s_bfe_u32         b32=b32,b32  6:39 8:37 scc-out
s_bfe_i32         b32=b32,b32  6:40 8:38 scc-out
s_bfe_u64         b64=b64,b32  6:41 8:39 scc-out
s_bfe_i64         b64=b64,b32  6:42 8:40 scc-out
s_cbranch_g_fork  =b64:i,b64:i 6:43 8:41 exec
s_absdiff_i32     b32=b32,b32  6:44 8:42 scc-out
s_rfe_restore_b64 =b64,b32     8:43
s_mul_hi_u32      b32=b32,b32  9:44      commutes
s_mul_hi_i32      b32=b32,b32  9:45      commutes
s_lshl1_add_u32   b32=b32,b32  9:46      scc-out
s_lshl2_add_u32   b32=b32,b32  9:47      scc-out
s_lshl3_add_u32   b32=b32,b32  9:48      scc-out
s_lshl4_add_u32   b32=b32,b32  9:49      scc-out
s_pack_ll_b32_b16 b32=b32,b32  9:50
s_pack_lh_b32_b16 b32=b32,b32  9:51
s_pack_hh_b32_b16 b32=b32,b32  9:52
`;

export const SOPC = `
s_cmp_eq_i32     =b32,b32 6:0  scc-out commutes
s_cmp_lg_i32     =b32,b32 6:1  scc-out commutes
s_cmp_gt_i32     =b32,b32 6:2  scc-out swap=s_cmp_lt_i32
s_cmp_ge_i32     =b32,b32 6:3  scc-out swap=s_cmp_le_i32
s_cmp_lt_i32     =b32,b32 6:4  scc-out swap=s_cmp_gt_i32
s_cmp_le_i32     =b32,b32 6:5  scc-out swap=s_cmp_ge_i32
s_cmp_eq_u32     =b32,b32 6:6  scc-out commutes
s_cmp_lg_u32     =b32,b32 6:7  scc-out commutes
s_cmp_gt_u32     =b32,b32 6:8  scc-out swap=s_cmp_lt_u32
s_cmp_ge_u32     =b32,b32 6:9  scc-out swap=s_cmp_le_u32
s_cmp_lt_u32     =b32,b32 6:10 scc-out swap=s_cmp_gt_u32
s_cmp_le_u32     =b32,b32 6:11 scc-out swap=s_cmp_ge_u32
s_bitcmp0_b32    =b32,b32 6:12 scc-out
s_bitcmp1_b32    =b32,b32 6:13 scc-out
s_bitcmp0_b64    =b64,b32 6:14 scc-out
s_bitcmp1_b64    =b64,b32 6:15 scc-out
s_setvskip       =b32,b32 6:16
s_set_gpr_idx_on =b32     8:17 imm=index-mode m0 m0-out
s_cmp_eq_u64     =b64,b64 8:18 scc-out commutes
s_cmp_lg_u64     =b64,b64 8:19 scc-out commutes
`;

export const SOPK = `
s_movk_i32         b32=    6:0       imm=signed
s_cmovk_i32        b32=    6:2 8:1   imm=signed scc-in merges
s_cmpk_eq_i32      =b32    6:3 8:2   imm=signed scc-out
s_cmpk_lg_i32      =b32    6:4 8:3   imm=signed scc-out
s_cmpk_gt_i32      =b32    6:5 8:4   imm=signed scc-out
s_cmpk_ge_i32      =b32    6:6 8:5   imm=signed scc-out
s_cmpk_lt_i32      =b32    6:7 8:6   imm=signed scc-out
s_cmpk_le_i32      =b32    6:8 8:7   imm=signed scc-out
s_cmpk_eq_u32      =b32    6:9 8:8   imm=unsigned scc-out
s_cmpk_lg_u32      =b32    6:10 8:9  imm=unsigned scc-out
s_cmpk_gt_u32      =b32    6:11 8:10 imm=unsigned scc-out
s_cmpk_ge_u32      =b32    6:12 8:11 imm=unsigned scc-out
s_cmpk_lt_u32      =b32    6:13 8:12 imm=unsigned scc-out
s_cmpk_le_u32      =b32    6:14 8:13 imm=unsigned scc-out
s_addk_i32         b32=b32 6:15 8:14 imm=signed accumulates scc-out
s_mulk_i32         b32=b32 6:16 8:15 imm=signed accumulates
s_cbranch_i_fork   =b64    6:17 8:16 imm=branch exec
s_getreg_b32       b32=    6:18 8:17 imm=hwreg
s_setreg_b32       =b32    6:19 8:18 imm=hwreg
s_setreg_imm32_b32 =b32:k  6:21 8:20 imm=hwreg
s_call_b64         b64=    9:21      imm=branch
`;

export const SOPP = `
s_nop                      = 6:0  imm=unsigned
s_endpgm                   = 6:1  imm=optional
s_branch                   = 6:2  imm=branch
s_wakeup                   = 8:3
s_cbranch_scc0             = 6:4  imm=branch scc-in
s_cbranch_scc1             = 6:5  imm=branch scc-in
s_cbranch_vccz             = 6:6  imm=branch vcc
s_cbranch_vccnz            = 6:7  imm=branch vcc
s_cbranch_execz            = 6:8  imm=branch
s_cbranch_execnz           = 6:9  imm=branch
s_barrier                  = 6:10
s_setkill                  = 6:11 imm=unsigned
s_waitcnt                  = 6:12 imm=waitcnt
s_sethalt                  = 6:13 imm=unsigned
s_sleep                    = 6:14 imm=unsigned
s_setprio                  = 6:15 imm=unsigned
s_sendmsg                  = 6:16 imm=message m0
s_sendmsghalt              = 6:17 imm=message m0
s_trap                     = 6:18 imm=unsigned
s_icache_inv               = 6:19
s_incperflevel             = 6:20 imm=unsigned
s_decperflevel             = 6:21 imm=unsigned
s_ttracedata               = 6:22 m0
s_cbranch_cdbgsys          = 6:23 imm=branch
s_cbranch_cdbguser         = 6:24 imm=branch
s_cbranch_cdbgsys_or_user  = 6:25 imm=branch
s_cbranch_cdbgsys_and_user = 6:26 imm=branch
s_endpgm_saved             = 8:27
s_set_gpr_idx_off          = 8:28
s_set_gpr_idx_mode         = 8:29 imm=index-mode m0 m0-out
s_endpgm_ordered_ps_done   = 9:30
`;
