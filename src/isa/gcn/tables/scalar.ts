/** The scalar ALU and program control. `../row.ts` says how a row reads. */

export const SOP1 = `
s_mov_b32                b32=b32   6:3 8:0 10:3 11:0
s_mov_b64                b64=b64   6:4 8:1 10:4 11:1
s_cmov_b32               b32=b32   6:5 8:2 10:5 11:2      scc-in merges
s_cmov_b64               b64=b64   6:6 8:3 10:6 11:3      scc-in merges
s_not_b32                b32=b32   6:7 8:4 10:7 11:30     scc-out
s_not_b64                b64=b64   6:8 8:5 10:8 11:31     scc-out
s_wqm_b32                b32=b32   6:9 8:6 10:9 11:28     scc-out
s_wqm_b64                b64=b64   6:10 8:7 10:10 11:29   scc-out
s_brev_b32               b32=b32   6:11 8:8 10:11 11:4
s_brev_b64               b64=b64   6:12 8:9 10:12 11:5
s_bcnt0_i32_b32          b32=b32   6:13 8:10 10:13 11:22  scc-out
s_bcnt0_i32_b64          b32=b64   6:14 8:11 10:14 11:23  scc-out
s_bcnt1_i32_b32          b32=b32   6:15 8:12 10:15 11:24  scc-out
s_bcnt1_i32_b64          b32=b64   6:16 8:13 10:16 11:25  scc-out
s_ff0_i32_b32            b32=b32   6:17 8:14 10:17 11:-
s_ff0_i32_b64            b32=b64   6:18 8:15 10:18 11:-
s_ff1_i32_b32            b32=b32   6:19 8:16 10:19 11:8=s_ctz_i32_b32
s_ff1_i32_b64            b32=b64   6:20 8:17 10:20 11:9=s_ctz_i32_b64
s_flbit_i32_b32          b32=b32   6:21 8:18 10:21 11:10=s_clz_i32_u32
s_flbit_i32_b64          b32=b64   6:22 8:19 10:22 11:11=s_clz_i32_u64
s_flbit_i32              b32=b32   6:23 8:20 10:23 11:12=s_cls_i32
s_flbit_i32_i64          b32=b64   6:24 8:21 10:24 11:13=s_cls_i32_i64
s_sext_i32_i8            b32=b32   6:25 8:22 10:25 11:14
s_sext_i32_i16           b32=b32   6:26 8:23 10:26 11:15
s_bitset0_b32            b32=b32   6:27 8:24 10:27 11:16  merges
s_bitset0_b64            b64=b32   6:28 8:25 10:28 11:17  merges
s_bitset1_b32            b32=b32   6:29 8:26 10:29 11:18  merges
s_bitset1_b64            b64=b32   6:30 8:27 10:30 11:19  merges
s_getpc_b64              b64=      6:31 8:28 10:31 11:71
s_setpc_b64              =b64:r    6:32 8:29 10:32 11:72
s_swappc_b64             b64=b64   6:33 8:30 10:33 11:73
s_rfe_b64                =b64:r    6:34 8:31 10:34 11:74
s_and_saveexec_b64       b64=b64   6:36 8:32 10:36 11:33  scc-out exec
s_or_saveexec_b64        b64=b64   6:37 8:33 10:37 11:35  scc-out exec
s_xor_saveexec_b64       b64=b64   6:38 8:34 10:38 11:37  scc-out exec
s_andn2_saveexec_b64     b64=b64   6:39 8:35 10:39 11:49=s_and_not1_saveexec_b64 scc-out exec
s_orn2_saveexec_b64      b64=b64   6:40 8:36 10:40 11:51=s_or_not1_saveexec_b64 scc-out exec
s_nand_saveexec_b64      b64=b64   6:41 8:37 10:41 11:39  scc-out exec
s_nor_saveexec_b64       b64=b64   6:42 8:38 10:42 11:41  scc-out exec
s_xnor_saveexec_b64      b64=b64   6:43 8:39 10:43        scc-out exec
s_quadmask_b32           b32=b32   6:44 8:40 10:44 11:26  scc-out
s_quadmask_b64           b64=b64   6:45 8:41 10:45 11:27  scc-out
s_movrels_b32            b32=b32:r 6:46 8:42 10:46 11:64  m0
s_movrels_b64            b64=b64:r 6:47 8:43 10:47 11:65  m0
s_movreld_b32            b32=b32   6:48 8:44 10:48 11:66  m0
s_movreld_b64            b64=b64   6:49 8:45 10:49 11:67  m0
s_cbranch_join           =b32:r    6:50 8:46 10:-         exec
s_abs_i32                b32=b32   6:52 8:48 10:52 11:21  scc-out
s_set_gpr_idx_idx        =b32      8:50 10:-              m0 m0-out
s_andn1_saveexec_b64     b64=b64   9:51 10:55 11:45=s_and_not0_saveexec_b64 scc-out exec
s_orn1_saveexec_b64      b64=b64   9:52 10:56 11:47=s_or_not0_saveexec_b64 scc-out exec
s_andn1_wrexec_b64       b64=b64   9:53 10:57 11:53=s_and_not0_wrexec_b64 scc-out exec
s_andn2_wrexec_b64       b64=b64   9:54 10:58 11:55=s_and_not1_wrexec_b64 scc-out exec
s_bitreplicate_b64_b32   b64=b32   9:55 10:59 11:20
s_and_saveexec_b32       b32=b32   10:60 11:32            scc-out exec
s_or_saveexec_b32        b32=b32   10:61 11:34            scc-out exec
s_xor_saveexec_b32       b32=b32   10:62 11:36            scc-out exec
s_andn2_saveexec_b32     b32=b32   10:63 11:48=s_and_not1_saveexec_b32 scc-out exec
s_orn2_saveexec_b32      b32=b32   10:64 11:50=s_or_not1_saveexec_b32 scc-out exec
s_nand_saveexec_b32      b32=b32   10:65 11:38            scc-out exec
s_nor_saveexec_b32       b32=b32   10:66 11:40            scc-out exec
s_xnor_saveexec_b32      b32=b32   10:67 11:42            scc-out exec
s_andn1_saveexec_b32     b32=b32   10:68 11:44=s_and_not0_saveexec_b32 scc-out exec
s_orn1_saveexec_b32      b32=b32   10:69 11:46=s_or_not0_saveexec_b32 scc-out exec
s_andn1_wrexec_b32       b32=b32   10:70 11:52=s_and_not0_wrexec_b32 scc-out exec
s_andn2_wrexec_b32       b32=b32   10:71 11:54=s_and_not1_wrexec_b32 scc-out exec
s_movrelsd_2_b32         b32=b32:r 10:73 11:68            m0
s_sendmsg_rtn_b32        b32=      11:76                  imm=message
s_sendmsg_rtn_b64        b64=      11:77                  imm=message
s_ceil_f32               f32=f32   11.5:96
s_floor_f32              f32=f32   11.5:97
s_trunc_f32              f32=f32   11.5:98
s_rndne_f32              f32=f32   11.5:99
s_cvt_f32_i32            f32=b32   11.5:100
s_cvt_f32_u32            f32=b32   11.5:101
s_cvt_i32_f32            b32=f32   11.5:102
s_cvt_u32_f32            b32=f32   11.5:103
s_cvt_f16_f32            f16=f32   11.5:104
s_cvt_f32_f16            f32=f16   11.5:105
s_cvt_hi_f32_f16         f32=b32   11.5:106
s_ceil_f16               f16=f16   11.5:107
s_floor_f16              f16=f16   11.5:108
s_trunc_f16              f16=f16   11.5:109
s_rndne_f16              f16=f16   11.5:110
s_barrier_signal         =b32:m    12:78
s_barrier_signal_isfirst =b32:m    12:79                  scc-out
s_get_barrier_state      b32=b32:m 12:80
s_barrier_init           =b32:m    12:81
s_barrier_join           =b32:m    12:82
s_alloc_vgpr             =b32      12:83                  scc-out
s_sleep_var              =b32      12:88
`;

export const SOP2 = `
s_add_u32           b32=b32,b32       6:0 12:0=s_add_co_u32  scc-out commutes
s_sub_u32           b32=b32,b32       6:1 12:1=s_sub_co_u32  scc-out
s_add_i32           b32=b32,b32       6:2 12:2=s_add_co_i32  scc-out commutes
s_sub_i32           b32=b32,b32       6:3 12:3=s_sub_co_i32  scc-out
s_addc_u32          b32=b32,b32       6:4 12:4=s_add_co_ci_u32 scc-in scc-out commutes
s_subb_u32          b32=b32,b32       6:5 12:5=s_sub_co_ci_u32 scc-in scc-out
s_min_i32           b32=b32,b32       6:6 11:18              scc-out
s_min_u32           b32=b32,b32       6:7 11:19              scc-out
s_max_i32           b32=b32,b32       6:8 11:20              scc-out
s_max_u32           b32=b32,b32       6:9 11:21              scc-out
s_cselect_b32       b32=b32,b32       6:10 11:48             scc-in
s_cselect_b64       b64=b64,b64       6:11 11:49             scc-in
s_and_b32           b32=b32,b32       6:14 8:12 10:14 11:22  scc-out commutes
s_and_b64           b64=b64,b64       6:15 8:13 10:15 11:23  scc-out commutes
s_or_b32            b32=b32,b32       6:16 8:14 10:16 11:24  scc-out commutes
s_or_b64            b64=b64,b64       6:17 8:15 10:17 11:25  scc-out commutes
s_xor_b32           b32=b32,b32       6:18 8:16 10:18 11:26  scc-out commutes
s_xor_b64           b64=b64,b64       6:19 8:17 10:19 11:27  scc-out commutes
s_andn2_b32         b32=b32,b32       6:20 8:18 10:20 11:34=s_and_not1_b32 scc-out
s_andn2_b64         b64=b64,b64       6:21 8:19 10:21 11:35=s_and_not1_b64 scc-out
s_orn2_b32          b32=b32,b32       6:22 8:20 10:22 11:36=s_or_not1_b32 scc-out
s_orn2_b64          b64=b64,b64       6:23 8:21 10:23 11:37=s_or_not1_b64 scc-out
s_nand_b32          b32=b32,b32       6:24 8:22 10:24 11:28  scc-out commutes
s_nand_b64          b64=b64,b64       6:25 8:23 10:25 11:29  scc-out commutes
s_nor_b32           b32=b32,b32       6:26 8:24 10:26 11:30  scc-out commutes
s_nor_b64           b64=b64,b64       6:27 8:25 10:27 11:31  scc-out commutes
s_xnor_b32          b32=b32,b32       6:28 8:26 10:28 11:32  scc-out commutes
s_xnor_b64          b64=b64,b64       6:29 8:27 10:29 11:33  scc-out commutes
s_lshl_b32          b32=b32,b32       6:30 8:28 10:30 11:8   scc-out
s_lshl_b64          b64=b64,b32       6:31 8:29 10:31 11:9   scc-out
s_lshr_b32          b32=b32,b32       6:32 8:30 10:32 11:10  scc-out
s_lshr_b64          b64=b64,b32       6:33 8:31 10:33 11:11  scc-out
s_ashr_i32          b32=b32,b32       6:34 8:32 10:34 11:12  scc-out
s_ashr_i64          b64=b64,b32       6:35 8:33 10:35 11:13  scc-out
s_bfm_b32           b32=b32,b32       6:36 8:34 10:36 11:42
s_bfm_b64           b64=b32,b32       6:37 8:35 10:37 11:43
s_mul_i32           b32=b32,b32       6:38 8:36 10:38 11:44  commutes
s_bfe_u32           b32=b32,b32       6:39 8:37 10:39 11:38  scc-out
s_bfe_i32           b32=b32,b32       6:40 8:38 10:40 11:39  scc-out
s_bfe_u64           b64=b64,b32       6:41 8:39 10:41 11:40  scc-out
s_bfe_i64           b64=b64,b32       6:42 8:40 10:42 11:41  scc-out
s_cbranch_g_fork    =b64:i,b64:i      6:43 8:41 10:-         exec
s_absdiff_i32       b32=b32,b32       6:44 8:42 10:44 11:6   scc-out
s_rfe_restore_b64   =b64,b32          8:43 10:-
s_mul_hi_u32        b32=b32,b32       9:44 10:53 11:45       commutes
s_mul_hi_i32        b32=b32,b32       9:45 10:54 11:46       commutes
s_lshl1_add_u32     b32=b32,b32       9:46 11:14             scc-out
s_lshl2_add_u32     b32=b32,b32       9:47 11:15             scc-out
s_lshl3_add_u32     b32=b32,b32       9:48 11:16             scc-out
s_lshl4_add_u32     b32=b32,b32       9:49 11:17             scc-out
s_pack_ll_b32_b16   b32=b32,b32       9:50
s_pack_lh_b32_b16   b32=b32,b32       9:51
s_pack_hh_b32_b16   b32=b32,b32       9:52
s_pack_hl_b32_b16   b32=b32,b32       11:53
s_add_f32           f32=f32,f32       11.5:64
s_sub_f32           f32=f32,f32       11.5:65
s_min_f32           f32=f32,f32       11.5:66 12:66=s_min_num_f32
s_max_f32           f32=f32,f32       11.5:67 12:67=s_max_num_f32
s_mul_f32           f32=f32,f32       11.5:68
s_fmaak_f32         f32=f32,f32,f32:k 11.5:69
s_fmamk_f32         f32=f32,f32:k,f32 11.5:70
s_fmac_f32          f32=f32,f32,f32   11.5:71                accumulates
s_cvt_pkrtz_f16_f32 2f16=f32,f32      11.5:72=s_cvt_pk_rtz_f16_f32
s_add_f16           f16=f16,f16       11.5:73
s_sub_f16           f16=f16,f16       11.5:74
s_min_f16           f16=f16,f16       11.5:75 12:75=s_min_num_f16
s_max_f16           f16=f16,f16       11.5:76 12:76=s_max_num_f16
s_mul_f16           f16=f16,f16       11.5:77
s_fmac_f16          f16=f16,f16,f16   11.5:78                accumulates
s_minimum_f32       f32=f32,f32       12:79
s_maximum_f32       f32=f32,f32       12:80
s_minimum_f16       f16=f16,f16       12:81
s_maximum_f16       f16=f16,f16       12:82
s_add_u64           b64=b64,b64       12:83=s_add_nc_u64
s_sub_u64           b64=b64,b64       12:84=s_sub_nc_u64
s_mul_u64           b64=b64,b64       12:85
`;

export const SOPC = `
s_cmp_eq_i32     =b32,b32 6:0        scc-out commutes
s_cmp_lg_i32     =b32,b32 6:1        scc-out commutes
s_cmp_gt_i32     =b32,b32 6:2        scc-out swap=s_cmp_lt_i32
s_cmp_ge_i32     =b32,b32 6:3        scc-out swap=s_cmp_le_i32
s_cmp_lt_i32     =b32,b32 6:4        scc-out swap=s_cmp_gt_i32
s_cmp_le_i32     =b32,b32 6:5        scc-out swap=s_cmp_ge_i32
s_cmp_eq_u32     =b32,b32 6:6        scc-out commutes
s_cmp_lg_u32     =b32,b32 6:7        scc-out commutes
s_cmp_gt_u32     =b32,b32 6:8        scc-out swap=s_cmp_lt_u32
s_cmp_ge_u32     =b32,b32 6:9        scc-out swap=s_cmp_le_u32
s_cmp_lt_u32     =b32,b32 6:10       scc-out swap=s_cmp_gt_u32
s_cmp_le_u32     =b32,b32 6:11       scc-out swap=s_cmp_ge_u32
s_bitcmp0_b32    =b32,b32 6:12       scc-out
s_bitcmp1_b32    =b32,b32 6:13       scc-out
s_bitcmp0_b64    =b64,b32 6:14       scc-out
s_bitcmp1_b64    =b64,b32 6:15       scc-out
s_setvskip       =b32,b32 6:16 10:-
s_set_gpr_idx_on =b32     8:17 10:-  imm=index-mode m0 m0-out
s_cmp_eq_u64     =b64,b64 8:18 11:16 scc-out commutes
s_cmp_lg_u64     =b64,b64 8:19 11:17 scc-out commutes
s_cmp_lt_f32     =f32,f32 11.5:65    scc-out
s_cmp_eq_f32     =f32,f32 11.5:66    scc-out
s_cmp_le_f32     =f32,f32 11.5:67    scc-out
s_cmp_gt_f32     =f32,f32 11.5:68    scc-out
s_cmp_lg_f32     =f32,f32 11.5:69    scc-out
s_cmp_ge_f32     =f32,f32 11.5:70    scc-out
s_cmp_o_f32      =f32,f32 11.5:71    scc-out
s_cmp_u_f32      =f32,f32 11.5:72    scc-out
s_cmp_nge_f32    =f32,f32 11.5:73    scc-out
s_cmp_nlg_f32    =f32,f32 11.5:74    scc-out
s_cmp_ngt_f32    =f32,f32 11.5:75    scc-out
s_cmp_nle_f32    =f32,f32 11.5:76    scc-out
s_cmp_neq_f32    =f32,f32 11.5:77    scc-out
s_cmp_nlt_f32    =f32,f32 11.5:78    scc-out
s_cmp_lt_f16     =f16,f16 11.5:81    scc-out
s_cmp_eq_f16     =f16,f16 11.5:82    scc-out
s_cmp_le_f16     =f16,f16 11.5:83    scc-out
s_cmp_gt_f16     =f16,f16 11.5:84    scc-out
s_cmp_lg_f16     =f16,f16 11.5:85    scc-out
s_cmp_ge_f16     =f16,f16 11.5:86    scc-out
s_cmp_o_f16      =f16,f16 11.5:87    scc-out
s_cmp_u_f16      =f16,f16 11.5:88    scc-out
s_cmp_nge_f16    =f16,f16 11.5:89    scc-out
s_cmp_nlg_f16    =f16,f16 11.5:90    scc-out
s_cmp_ngt_f16    =f16,f16 11.5:91    scc-out
s_cmp_nle_f16    =f16,f16 11.5:92    scc-out
s_cmp_neq_f16    =f16,f16 11.5:93    scc-out
s_cmp_nlt_f16    =f16,f16 11.5:94    scc-out
`;

export const SOPK = `
s_movk_i32             b32=    6:0                    imm=signed
s_cmovk_i32            b32=    6:2 8:1 10:2           imm=signed scc-in merges
s_cmpk_eq_i32          =b32    6:3 8:2 10:3 12:-      imm=signed scc-out
s_cmpk_lg_i32          =b32    6:4 8:3 10:4 12:-      imm=signed scc-out
s_cmpk_gt_i32          =b32    6:5 8:4 10:5 12:-      imm=signed scc-out
s_cmpk_ge_i32          =b32    6:6 8:5 10:6 12:-      imm=signed scc-out
s_cmpk_lt_i32          =b32    6:7 8:6 10:7 12:-      imm=signed scc-out
s_cmpk_le_i32          =b32    6:8 8:7 10:8 12:-      imm=signed scc-out
s_cmpk_eq_u32          =b32    6:9 8:8 10:9 12:-      imm=unsigned scc-out
s_cmpk_lg_u32          =b32    6:10 8:9 10:10 12:-    imm=unsigned scc-out
s_cmpk_gt_u32          =b32    6:11 8:10 10:11 12:-   imm=unsigned scc-out
s_cmpk_ge_u32          =b32    6:12 8:11 10:12 12:-   imm=unsigned scc-out
s_cmpk_lt_u32          =b32    6:13 8:12 10:13 12:-   imm=unsigned scc-out
s_cmpk_le_u32          =b32    6:14 8:13 10:14 12:-   imm=unsigned scc-out
s_addk_i32             b32=b32 6:15 8:14 10:15 12:15=s_addk_co_i32 imm=signed accumulates scc-out
s_mulk_i32             b32=b32 6:16 8:15 10:16        imm=signed accumulates
s_cbranch_i_fork       =b64    6:17 8:16 10:-         imm=branch exec
s_getreg_b32           b32=    6:18 8:17 10:18 11:17  imm=hwreg
s_setreg_b32           =b32    6:19 8:18 10:19 11:18  imm=hwreg
s_setreg_imm32_b32     =b32:k  6:21 8:20 10:21 11:19  imm=hwreg
s_call_b64             b64=    9:21 10:22 11:20       imm=branch
s_version              =       10:1                   imm=version
s_waitcnt_vscnt        =b32    10:23 11:24 12:-       imm=unsigned
s_waitcnt_vmcnt        =b32    10:24 11:25 12:-       imm=unsigned
s_waitcnt_expcnt       =b32    10:25 11:26 12:-       imm=unsigned
s_waitcnt_lgkmcnt      =b32    10:26 11:27 12:-       imm=unsigned
s_subvector_loop_begin b32=    10:27 11:22 12:-       imm=branch merges exec
s_subvector_loop_end   b32=    10:28 11:23 12:-       imm=branch merges exec
`;

export const SOPP = `
s_nop                      = 6:0                    imm=unsigned
s_endpgm                   = 6:1 11:48              imm=optional
s_branch                   = 6:2 11:32              imm=branch
s_wakeup                   = 8:3 11:52
s_cbranch_scc0             = 6:4 11:33              imm=branch scc-in
s_cbranch_scc1             = 6:5 11:34              imm=branch scc-in
s_cbranch_vccz             = 6:6 11:35              imm=branch vcc
s_cbranch_vccnz            = 6:7 11:36              imm=branch vcc
s_cbranch_execz            = 6:8 11:37              imm=branch
s_cbranch_execnz           = 6:9 11:38              imm=branch
s_barrier                  = 6:10 11:61 12:-
s_setkill                  = 6:11 11:1              imm=unsigned
s_waitcnt                  = 6:12 11:9              imm=waitcnt
s_sethalt                  = 6:13 11:2              imm=unsigned
s_sleep                    = 6:14 11:3              imm=unsigned
s_setprio                  = 6:15 11:53             imm=unsigned
s_sendmsg                  = 6:16 11:54             imm=message m0
s_sendmsghalt              = 6:17 11:55             imm=message m0
s_trap                     = 6:18 11:16             imm=unsigned
s_icache_inv               = 6:19 11:60
s_incperflevel             = 6:20 11:56             imm=unsigned
s_decperflevel             = 6:21 11:57             imm=unsigned
s_ttracedata               = 6:22 11:58             m0
s_cbranch_cdbgsys          = 6:23 11:39 12:-        imm=branch
s_cbranch_cdbguser         = 6:24 11:40 12:-        imm=branch
s_cbranch_cdbgsys_or_user  = 6:25 11:41 12:-        imm=branch
s_cbranch_cdbgsys_and_user = 6:26 11:42 12:-        imm=branch
s_endpgm_saved             = 8:27 11:49
s_set_gpr_idx_off          = 8:28 10:-
s_set_gpr_idx_mode         = 8:29 10:-              imm=index-mode m0 m0-out
s_endpgm_ordered_ps_done   = 9:30 11:50 12:-
s_code_end                 = 10:31
s_inst_prefetch            = 10:32 11:4=s_set_inst_prefetch_distance 12:- imm=unsigned
s_clause                   = 10:33 11:5             imm=unsigned
s_wait_idle                = 10:34 11:10
s_waitcnt_depctr           = 10:35 11:8 12:8=s_wait_alu imm=dependencies
s_round_mode               = 10:36 11:17            imm=unsigned
s_denorm_mode              = 10:37 11:18            imm=unsigned
s_ttracedata_imm           = 10:40 11:59            imm=unsigned
s_delay_alu                = 11:7                   imm=delay
s_wait_event               = 11:11                  imm=unsigned
s_barrier_wait             = 12:20                  imm=unsigned
s_barrier_leave            = 12:21                  imm=optional scc-out
s_wait_loadcnt             = 12:64                  imm=unsigned
s_wait_storecnt            = 12:65                  imm=unsigned
s_wait_samplecnt           = 12:66                  imm=unsigned
s_wait_bvhcnt              = 12:67                  imm=unsigned
s_wait_expcnt              = 12:68                  imm=unsigned
s_wait_dscnt               = 12:70                  imm=unsigned
s_wait_kmcnt               = 12:71                  imm=unsigned
s_wait_loadcnt_dscnt       = 12:72                  imm=unsigned
s_wait_storecnt_dscnt      = 12:73                  imm=unsigned
`;
