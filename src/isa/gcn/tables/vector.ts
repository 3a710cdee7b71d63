/** The vector ALU, but for compares. `../row.ts` says how a row reads. */

export const VOP1 = `
v_nop                      =           6:0                    plain@11
v_mov_b32                  b32=b32     6:1
v_readfirstlane_b32        b32:r=b32:v 6:2                    short
v_cvt_i32_f64              b32=f64     6:3
v_cvt_f64_i32              f64=b32     6:4
v_cvt_f32_i32              f32=b32     6:5
v_cvt_f32_u32              f32=b32     6:6
v_cvt_u32_f32              b32=f32     6:7
v_cvt_i32_f32              b32=f32     6:8
v_cvt_f16_f32              f16=f32     6:10
v_cvt_f32_f16              f32=f16     6:11
v_cvt_rpi_i32_f32          b32=f32     6:12 11:12=v_cvt_nearest_i32_f32
v_cvt_flr_i32_f32          b32=f32     6:13 11:13=v_cvt_floor_i32_f32
v_cvt_off_f32_i4           f32=b32     6:14
v_cvt_f32_f64              f32=f64     6:15
v_cvt_f64_f32              f64=f32     6:16
v_cvt_f32_ubyte0           f32=b32     6:17
v_cvt_f32_ubyte1           f32=b32     6:18
v_cvt_f32_ubyte2           f32=b32     6:19
v_cvt_f32_ubyte3           f32=b32     6:20
v_cvt_u32_f64              b32=f64     6:21
v_cvt_f64_u32              f64=b32     6:22
v_trunc_f64                f64=f64     7:23
v_ceil_f64                 f64=f64     7:24
v_rndne_f64                f64=f64     7:25
v_floor_f64                f64=f64     7:26
v_fract_f32                f32=f32     6:32 8:27 10:32
v_trunc_f32                f32=f32     6:33 8:28 10:33
v_ceil_f32                 f32=f32     6:34 8:29 10:34
v_rndne_f32                f32=f32     6:35 8:30 10:35
v_floor_f32                f32=f32     6:36 8:31 10:36
v_exp_f32                  f32=f32     6:37 8:32 10:37
v_log_clamp_f32            f32=f32     6:38 8:-
v_log_f32                  f32=f32     6:39 8:33 10:39
v_rcp_clamp_f32            f32=f32     6:40 8:-
v_rcp_legacy_f32           f32=f32     6:41 8:-
v_rcp_f32                  f32=f32     6:42 8:34 10:42
v_rcp_iflag_f32            f32=f32     6:43 8:35 10:43
v_rsq_clamp_f32            f32=f32     6:44 8:-
v_rsq_legacy_f32           f32=f32     6:45 8:-
v_rsq_f32                  f32=f32     6:46 8:36 10:46
v_rcp_f64                  f64=f64     6:47 8:37 10:47
v_rcp_clamp_f64            f64=f64     6:48 8:-
v_rsq_f64                  f64=f64     6:49 8:38 10:49
v_rsq_clamp_f64            f64=f64     6:50 8:-
v_sqrt_f32                 f32=f32     6:51 8:39 10:51
v_sqrt_f64                 f64=f64     6:52 8:40 10:52
v_sin_f32                  f32=f32     6:53 8:41 10:53
v_cos_f32                  f32=f32     6:54 8:42 10:54
v_not_b32                  b32=b32     6:55 8:43 10:55
v_bfrev_b32                b32=b32     6:56 8:44 10:56
v_ffbh_u32                 b32=b32     6:57 8:45 10:57 11:57=v_clz_i32_u32
v_ffbl_b32                 b32=b32     6:58 8:46 10:58 11:58=v_ctz_i32_b32
v_ffbh_i32                 b32=b32     6:59 8:47 10:59 11:59=v_cls_i32
v_frexp_exp_i32_f64        b32=f64     6:60 8:48 10:60
v_frexp_mant_f64           f64=f64     6:61 8:49 10:61
v_fract_f64                f64=f64     6:62 8:50 10:62
v_frexp_exp_i32_f32        b32=f32     6:63 8:51 10:63
v_frexp_mant_f32           f32=f32     6:64 8:52 10:64
v_clrexcp                  =           6:65 8:53 10:65 11:-   plain
v_movreld_b32              b32=b32     6:66 8:54 9:- 10:66    m0 plain<10
v_movrels_b32              b32=b32:v   6:67 8:55 9:- 10:67    m0 plain<10
v_movrelsd_b32             b32=b32:v   6:68 8:56 9:- 10:68    m0 plain<10
v_screen_partition_4se_b32 b32=b32     9:55 10:-
v_cvt_f16_u16              f16=b16     8:57 10:80
v_cvt_f16_i16              f16=b16     8:58 10:81
v_cvt_u16_f16              b16=f16     8:59 10:82
v_cvt_i16_f16              b16=f16     8:60 10:83
v_rcp_f16                  f16=f16     8:61 10:84
v_sqrt_f16                 f16=f16     8:62 10:85
v_rsq_f16                  f16=f16     8:63 10:86
v_log_f16                  f16=f16     8:64 10:87
v_exp_f16                  f16=f16     8:65 10:88
v_frexp_mant_f16           f16=f16     8:66 10:89
v_frexp_exp_i16_f16        b16=f16     8:67 10:90
v_floor_f16                f16=f16     8:68 10:91
v_ceil_f16                 f16=f16     8:69 10:92
v_trunc_f16                f16=f16     8:70 10:93
v_rndne_f16                f16=f16     8:71 10:94
v_fract_f16                f16=f16     8:72 10:95
v_sin_f16                  f16=f16     8:73 10:96
v_cos_f16                  f16=f16     8:74 10:97
v_exp_legacy_f32           f32=f32     7:70 8:75 10:-
v_log_legacy_f32           f32=f32     7:69 8:76 10:-
v_cvt_norm_i16_f16         b16=f16     9:77 10:99
v_cvt_norm_u16_f16         b16=f16     9:78 10:100
v_sat_pk_u8_i16            b16=b32     9:79 10:98
v_swap_b32                 b32=b32:v   9:81 10:101            short
v_pipeflush                =           10:27                  plain
v_movrelsd_2_b32           b32=b32:v   10:72                  m0
v_swaprel_b32              b32=b32:v   10:104                 m0 short
v_mov_b16                  b16=b16     11:28                  named-halves
v_swap_b16                 b16=b16:v   11:102                 named-halves short
v_permlane64_b32           b32=b32:v   11:103                 short
v_not_b16                  b16=b16     11:105
v_cvt_i32_i16              b32=b16     11:106
v_cvt_u32_u16              b32=b16     11:107
v_cvt_f32_fp8              f32=b32     12:108                 bytes
v_cvt_f32_bf8              f32=b32     12:109                 bytes
v_cvt_pk_f32_fp8           b64=b32     12:110                 halves
v_cvt_pk_f32_bf8           b64=b32     12:111                 halves
`;

export const VOP2 = `
v_cndmask_b32        b32=b32,b32,mask      6:0 10:1               negates
v_readlane_b32       b32:r=b32:v,b32:i     6:1 8:-                short
v_writelane_b32      b32=b32:s,b32:i,b32   6:2 8:-                short accumulates
v_add_f32            f32=f32,f32           6:3 8:1 10:3           commutes
v_sub_f32            f32=f32,f32           6:4 8:2 10:4           swap=v_subrev_f32
v_subrev_f32         f32=f32,f32           6:5 8:3 10:5           swap=v_sub_f32
v_mac_legacy_f32     f32=f32,f32,f32       6:6 8:- 10:6 10.3:-    accumulates commutes plain
v_mul_legacy_f32     f32=f32,f32           6:7 8:4 10:7 11:7=v_mul_dx9_zero_f32 commutes
v_mul_f32            f32=f32,f32           6:8 8:5 10:8           commutes
v_mul_i32_i24        b32=b32,b32           6:9 8:6 10:9           commutes clamps
v_mul_hi_i32_i24     b32=b32,b32           6:10 8:7 10:10         commutes
v_mul_u32_u24        b32=b32,b32           6:11 8:8 10:11         commutes clamps
v_mul_hi_u32_u24     b32=b32,b32           6:12 8:9 10:12         commutes
v_min_legacy_f32     f32=f32,f32           6:13 8:-
v_max_legacy_f32     f32=f32,f32           6:14 8:-
v_min_f32            f32=f32,f32           6:15 8:10 10:15 12:21=v_min_num_f32 commutes
v_max_f32            f32=f32,f32           6:16 8:11 10:16 12:22=v_max_num_f32 commutes
v_min_i32            b32=b32,b32           6:17 8:12 10:17        commutes
v_max_i32            b32=b32,b32           6:18 8:13 10:18        commutes
v_min_u32            b32=b32,b32           6:19 8:14 10:19        commutes
v_max_u32            b32=b32,b32           6:20 8:15 10:20        commutes
v_lshr_b32           b32=b32,b32           6:21 8:-               swap=v_lshrrev_b32
v_lshrrev_b32        b32=b32,b32           6:22 8:16 10:22 11:25  swap=v_lshr_b32
v_ashr_i32           b32=b32,b32           6:23 8:-               swap=v_ashrrev_i32
v_ashrrev_i32        b32=b32,b32           6:24 8:17 10:24 11:26  swap=v_ashr_i32
v_lshl_b32           b32=b32,b32           6:25 8:-               swap=v_lshlrev_b32
v_lshlrev_b32        b32=b32,b32           6:26 8:18 10:26 11:24  swap=v_lshl_b32
v_and_b32            b32=b32,b32           6:27 8:19 10:27        commutes
v_or_b32             b32=b32,b32           6:28 8:20 10:28        commutes
v_xor_b32            b32=b32,b32           6:29 8:21 10:29        commutes
v_bfm_b32            b32=b32,b32           6:30 8:-
v_mac_f32            f32=f32,f32,f32       6:31 8:22 10:31 10.3:- accumulates commutes
v_madmk_f32          f32=f32,f32:k,f32     6:32 8:23 10:32 10.3:- short
v_madak_f32          f32=f32,f32,f32:k     6:33 8:24 10:33 10.3:- short commutes
v_bcnt_u32_b32       b32=b32,b32           6:34 8:-
v_mbcnt_lo_u32_b32   b32=b32,b32           6:35 8:-
v_mbcnt_hi_u32_b32   b32=b32,b32           6:36 8:-
v_add_co_u32         b32,mask=b32,b32      6:37=v_add_i32 8:25=v_add_u32 9:25= 10:- clamps commutes
v_sub_co_u32         b32,mask=b32,b32      6:38=v_sub_i32 8:26=v_sub_u32 9:26= 10:- clamps swap=v_subrev_co_u32
v_subrev_co_u32      b32,mask=b32,b32      6:39=v_subrev_i32 8:27=v_subrev_u32 9:27= 10:- clamps swap=v_sub_co_u32
v_addc_co_u32        b32,mask=b32,b32,mask 6:40=v_addc_u32 8:28 9:28= 10:40=v_add_co_ci_u32 11:32 clamps commutes
v_subb_co_u32        b32,mask=b32,b32,mask 6:41=v_subb_u32 8:29 9:29= 10:41=v_sub_co_ci_u32 11:33 clamps swap=v_subbrev_co_u32
v_subbrev_co_u32     b32,mask=b32,b32,mask 6:42=v_subbrev_u32 8:30 9:30= 10:42=v_subrev_co_ci_u32 11:34 clamps swap=v_subb_co_u32
v_ldexp_f32          f32=f32,b32           6:43 8:-
v_cvt_pkaccum_u8_f32 b32=f32,b32           6:44 8:-               merges
v_cvt_pknorm_i16_f32 b32=f32,f32           6:45 8:-
v_cvt_pknorm_u16_f32 b32=f32,f32           6:46 8:-
v_cvt_pkrtz_f16_f32  2f16=f32,f32          6:47 8:- 10:47 11:47=v_cvt_pk_rtz_f16_f32
v_cvt_pk_u16_u32     b32=b32,b32           6:48 8:-
v_cvt_pk_i16_i32     b32=b32,b32           6:49 8:-
v_add_f16            f16=f16,f16           8:31 10:50             commutes
v_sub_f16            f16=f16,f16           8:32 10:51             swap=v_subrev_f16
v_subrev_f16         f16=f16,f16           8:33 10:52             swap=v_sub_f16
v_mul_f16            f16=f16,f16           8:34 10:53             commutes
v_mac_f16            f16=f16,f16,f16       8:35 10:-              accumulates commutes
v_madmk_f16          f16=f16,f16:k,f16     8:36 10:-              short
v_madak_f16          f16=f16,f16,f16:k     8:37 10:-              short commutes
v_add_u16            b16=b16,b16           8:38 10:-              clamps commutes
v_sub_u16            b16=b16,b16           8:39 10:-              clamps swap=v_subrev_u16
v_subrev_u16         b16=b16,b16           8:40 10:-              clamps swap=v_sub_u16
v_mul_lo_u16         b16=b16,b16           8:41 10:-              commutes
v_lshlrev_b16        b16=b16,b16           8:42 10:-
v_lshrrev_b16        b16=b16,b16           8:43 10:-
v_ashrrev_i16        b16=b16,b16           8:44 10:-
v_max_f16            f16=f16,f16           8:45 10:57 12:49=v_max_num_f16 commutes
v_min_f16            f16=f16,f16           8:46 10:58 12:48=v_min_num_f16 commutes
v_max_u16            b16=b16,b16           8:47 10:-              commutes
v_max_i16            b16=b16,b16           8:48 10:-              commutes
v_min_u16            b16=b16,b16           8:49 10:-              commutes
v_min_i16            b16=b16,b16           8:50 10:-              commutes
v_ldexp_f16          f16=f16,b32           8:51 10:59 11:-
v_ldexp_f16          f16=f16,b16           11:59
v_add_u32            b32=b32,b32           9:52 10:37=v_add_nc_u32 clamps commutes
v_sub_u32            b32=b32,b32           9:53 10:38=v_sub_nc_u32 clamps swap=v_subrev_u32
v_subrev_u32         b32=b32,b32           9:54 10:39=v_subrev_nc_u32 clamps swap=v_sub_u32
v_fmac_f32           f32=f32,f32,f32       9:59 10:43             accumulates commutes needs=hasFmac
v_xnor_b32           b32=b32,b32           9:61 10:30             commutes needs=hasFmac
v_illegal            =                     10:0                   short
v_dot2c_f32_f16      f32=2f16,2f16,f32     10:2 11:2=v_dot2acc_f32_f16 12:- accumulates commutes short dpp needs=hasDot
v_dot4c_i32_i8       b32=b32,b32,b32       10:13 11:-             accumulates commutes short dpp needs=hasDot
v_fmamk_f32          f32=f32,f32:k,f32     10:44                  short
v_fmaak_f32          f32=f32,f32,f32:k     10:45                  short commutes
v_fmac_f16           f16=f16,f16,f16       10:54                  accumulates commutes
v_fmamk_f16          f16=f16,f16:k,f16     10:55                  short
v_fmaak_f16          f16=f16,f16,f16:k     10:56                  short commutes
v_pk_fmac_f16        2f16=2f16,2f16,2f16   10:60                  accumulates commutes short dpp<11
v_fmac_legacy_f32    f32=f32,f32,f32       10.3:6 11:6=v_fmac_dx9_zero_f32 12:- accumulates commutes plain
v_add_f64            f64=f64,f64           12:2                   commutes
v_mul_f64            f64=f64,f64           12:6                   commutes
v_min_f64            f64=f64,f64           12:13=v_min_num_f64    commutes
v_max_f64            f64=f64,f64           12:14=v_max_num_f64    commutes
v_lshlrev_b64        b64=b32,b64           12:31                  one-scalar
`;

export const VOP3 = `
v_mad_legacy_f32       f32=f32,f32,f32       6:320 8:448 10:320 10.3:- commutes
v_mad_f32              f32=f32,f32,f32       6:321 8:449 10:321 10.3:- commutes
v_mad_i32_i24          b32=b32,b32,b32       6:322 8:450 10:322 11:522 commutes clamps
v_mad_u32_u24          b32=b32,b32,b32       6:323 8:451 10:323 11:523 commutes clamps
v_cubeid_f32           f32=f32,f32,f32       6:324 8:452 10:324 11:524
v_cubesc_f32           f32=f32,f32,f32       6:325 8:453 10:325 11:525
v_cubetc_f32           f32=f32,f32,f32       6:326 8:454 10:326 11:526
v_cubema_f32           f32=f32,f32,f32       6:327 8:455 10:327 11:527
v_bfe_u32              b32=b32,b32,b32       6:328 8:456 10:328 11:528
v_bfe_i32              b32=b32,b32,b32       6:329 8:457 10:329 11:529
v_bfi_b32              b32=b32,b32,b32       6:330 8:458 10:330 11:530
v_fma_f32              f32=f32,f32,f32       6:331 8:459 10:331 11:531 commutes
v_fma_f64              f64=f64,f64,f64       6:332 8:460 10:332 11:532 commutes
v_lerp_u8              b32=b32,b32,b32       6:333 8:461 10:333 11:533
v_alignbit_b32         b32=b32,b32,b32       6:334 8:462 10:334 11:534
v_alignbyte_b32        b32=b32,b32,b32       6:335 8:463 10:335 11:535
v_mullit_f32           f32=f32,f32,f32       6:336 8:- 10:336 11:536
v_min3_f32             f32=f32,f32,f32       6:337 8:464 10:337 11:537 12:553=v_min3_num_f32
v_min3_i32             b32=b32,b32,b32       6:338 8:465 10:338 11:538 commutes
v_min3_u32             b32=b32,b32,b32       6:339 8:466 10:339 11:539 commutes
v_max3_f32             f32=f32,f32,f32       6:340 8:467 10:340 11:540 12:554=v_max3_num_f32
v_max3_i32             b32=b32,b32,b32       6:341 8:468 10:341 11:541 commutes
v_max3_u32             b32=b32,b32,b32       6:342 8:469 10:342 11:542 commutes
v_med3_f32             f32=f32,f32,f32       6:343 8:470 10:343 11:543 12:561=v_med3_num_f32
v_med3_i32             b32=b32,b32,b32       6:344 8:471 10:344 11:544 commutes
v_med3_u32             b32=b32,b32,b32       6:345 8:472 10:345 11:545 commutes
v_sad_u8               b32=b32,b32,b32       6:346 8:473 10:346 11:546 commutes clamps
v_sad_hi_u8            b32=b32,b32,b32       6:347 8:474 10:347 11:547 commutes clamps
v_sad_u16              b32=b32,b32,b32       6:348 8:475 10:348 11:548 commutes clamps
v_sad_u32              b32=b32,b32,b32       6:349 8:476 10:349 11:549 commutes clamps
v_cvt_pk_u8_f32        b32=f32,b32,b32       6:350 8:477 10:350 11:550
v_div_fixup_f32        f32=f32,f32,f32       6:351 8:478 10:351 11:551 plain
v_div_fixup_f64        f64=f64,f64,f64       6:352 8:479 10:352 11:552
v_lshl_b64             b64=b64,b32           6:353 8:-
v_lshr_b64             b64=b64,b32           6:354 8:-
v_ashr_i64             b64=b64,b32           6:355 8:-
v_lshlrev_b64          b64=b32,b64           8:655 10:767 11:828 12:- one-scalar
v_lshrrev_b64          b64=b32,b64           8:656 10:768 11:829    one-scalar
v_ashrrev_i64          b64=b32,b64           8:657 10:769 11:830    one-scalar
v_add_f64              f64=f64,f64           6:356 8:640 10:356 11:807 12:- commutes
v_mul_f64              f64=f64,f64           6:357 8:641 10:357 11:808 12:- commutes
v_min_f64              f64=f64,f64           6:358 8:642 10:358 11:809 12:- commutes
v_max_f64              f64=f64,f64           6:359 8:643 10:359 11:810 12:- commutes
v_ldexp_f64            f64=f64,b32           6:360 8:644 10:360 11:811
v_mul_lo_u32           b32=b32,b32           6:361 8:645 10:361 11:812 commutes plain
v_mul_hi_u32           b32=b32,b32           6:362 8:646 10:362 11:813 commutes plain
v_mul_lo_i32           b32=b32,b32           6:363 8:-              commutes plain
v_mul_hi_i32           b32=b32,b32           6:364 8:647 10:364 11:814 commutes plain
v_div_scale_f32        f32,mask=f32,f32,f32  6:365 8:480 10:365 11:764 plain
v_div_scale_f64        f64,mask=f64,f64,f64  6:366 8:481 10:366 11:765
v_div_fmas_f32         f32=f32,f32,f32       6:367 8:482 10:367 11:567 vcc commutes plain
v_div_fmas_f64         f64=f64,f64,f64       6:368 8:483 10:368 11:568 vcc commutes
v_msad_u8              b32=b32,b32,b32       6:369 8:484 10:369 11:569 clamps
v_qsad_u8              b64=b64,b32,b64       6:370 7:-              apart
v_qsad_pk_u16_u8       b64=b64,b32,b64       7:370 8:485 10:370 11:570 clamps apart
v_mqsad_pk_u16_u8      b64=b64,b32,b64       6:371 8:486 10:371 11:571 clamps apart
v_trig_preop_f64       f64=f64,b32           6:372 8:658 10:372 11:815
v_mqsad_u32_u8         b128=b64,b32,b128:v   7:373 8:487 10:373 11:573 clamps apart
v_mad_u64_u32          b64,mask=b32,b32,b64  7:374 8:488 10:374 11:766 12:766=v_mad_co_u64_u32 commutes clamps
v_mad_i64_i32          b64,mask=b32,b32,b64  7:375 8:489 10:375 11:767 12:767=v_mad_co_i64_i32 commutes clamps
v_mad_legacy_f16       f16=f16,f16,f16       8:490=v_mad_f16 9:490= 10:- commutes
v_mad_legacy_u16       b16=b16,b16,b16       8:491=v_mad_u16 9:491= 10:- commutes clamps
v_mad_legacy_i16       b16=b16,b16,b16       8:492=v_mad_i16 9:492= 10:- commutes clamps
v_fma_legacy_f16       f16=f16,f16,f16       8:494=v_fma_f16 9:494= 10:- commutes
v_div_fixup_legacy_f16 f16=f16,f16,f16       8:495=v_div_fixup_f16 9:495= 10:-
v_perm_b32             b32=b32,b32,b32       8:493 10:836 11:580
v_mad_u32_u16          b32=b16,b16,b32       9:497 10:883 11:601    commutes clamps halves
v_mad_i32_i16          b32=b16,b16,b32       9:498 10:885 11:602    commutes clamps halves
v_xad_u32              b32=b32,b32,b32       9:499 10:837 11:581    commutes
v_min3_f16             f16=f16,f16,f16       9:500 10:849 11:585 12:555=v_min3_num_f16 halves
v_min3_i16             b16=b16,b16,b16       9:501 10:850 11:586    commutes clamps halves
v_min3_u16             b16=b16,b16,b16       9:502 10:851 11:587    commutes clamps halves
v_max3_f16             f16=f16,f16,f16       9:503 10:852 11:588 12:556=v_max3_num_f16 halves
v_max3_i16             b16=b16,b16,b16       9:504 10:853 11:589    commutes clamps halves
v_max3_u16             b16=b16,b16,b16       9:505 10:854 11:590    commutes clamps halves
v_med3_f16             f16=f16,f16,f16       9:506 10:855 11:591 12:562=v_med3_num_f16 halves
v_med3_i16             b16=b16,b16,b16       9:507 10:856 11:592    commutes clamps halves
v_med3_u16             b16=b16,b16,b16       9:508 10:857 11:593    commutes clamps halves
v_lshl_add_u32         b32=b32,b32,b32       9:509 10:838 11:582
v_add_lshl_u32         b32=b32,b32,b32       9:510 10:839 11:583    commutes
v_add3_u32             b32=b32,b32,b32       9:511 10:877 11:597    commutes
v_lshl_or_b32          b32=b32,b32,b32       9:512 10:879 11:598
v_and_or_b32           b32=b32,b32,b32       9:513 10:881 11:599    commutes
v_or3_b32              b32=b32,b32,b32       9:514 10:882 11:600    commutes
v_mad_f16              f16=f16,f16,f16       9:515 10:-             commutes halves
v_mad_u16              b16=b16,b16,b16       9:516 10:832 11:577    commutes clamps halves
v_mad_i16              b16=b16,b16,b16       9:517 10:862 11:595    commutes clamps halves
v_fma_f16              f16=f16,f16,f16       9:518 10:843 11:584    commutes halves
v_div_fixup_f16        f16=f16,f16,f16       9:519 10:863 11:596    halves
v_interp_p1ll_f16      f32=-,f32:v           8:628 10:834 11:-      m0 imm=attribute
v_interp_p1lv_f16      f32=-,f32:v,f16:v     8:629 10:835 11:-      m0 imm=attribute
v_interp_p2_legacy_f16 f16=-,f32:v,f32:v     8:630=v_interp_p2_f16 9:630= 10:- m0 imm=attribute
v_interp_p2_f16        f16=-,f32:v,f32:v     9:631 10:858 11:-      m0 imm=attribute halves
v_readlane_b32         b32:r=b32:v,b32:i     8:649 10:864           plain
v_writelane_b32        b32=b32:s,b32:i,b32   8:650 10:865           accumulates plain
v_bcnt_u32_b32         b32=b32,b32           8:651 10:868 11:798
v_mbcnt_lo_u32_b32     b32=b32,b32           8:652 10:869 11:799
v_mbcnt_hi_u32_b32     b32=b32,b32           8:653 10:870 11:800
v_bfm_b32              b32=b32,b32           8:659 10:867 11:797
v_ldexp_f32            f32=f32,b32           8:648 10:866 11:796
v_cvt_pkaccum_u8_f32   b32=f32,b32           8:496 10:-             merges
v_cvt_pknorm_i16_f32   b32=f32,f32           8:660 10:872 11:801=v_cvt_pk_norm_i16_f32
v_cvt_pknorm_u16_f32   b32=f32,f32           8:661 10:873 11:802=v_cvt_pk_norm_u16_f32
v_cvt_pkrtz_f16_f32    2f16=f32,f32          8:662 10:-
v_cvt_pk_u16_u32       b32=b32,b32           8:663 10:874 11:803
v_cvt_pk_i16_i32       b32=b32,b32           8:664 10:875 11:804
v_cvt_pknorm_i16_f16   b32=f16,f16           9:665 10:786 11:786=v_cvt_pk_norm_i16_f16 halves
v_cvt_pknorm_u16_f16   b32=f16,f16           9:666 10:787 11:787=v_cvt_pk_norm_u16_f16 halves
v_add_i32              b32=b32,b32           9:668 10:895=v_add_nc_i32 11:806 clamps commutes
v_sub_i32              b32=b32,b32           9:669 10:886=v_sub_nc_i32 11:805 clamps
v_add_i16              b16=b16,b16           9:670 10:781=v_add_nc_i16 clamps halves commutes
v_sub_i16              b16=b16,b16           9:671 10:782=v_sub_nc_i16 clamps halves
v_pack_b32_f16         b32=f16,f16           9:672 10:785           halves
v_xor3_b32             b32=b32,b32,b32       10:376 11:576          commutes
v_add_u16              b16=b16,b16           10:771=v_add_nc_u16    clamps commutes
v_sub_u16              b16=b16,b16           10:772=v_sub_nc_u16    clamps swap=v_subrev_u16
v_mul_lo_u16           b16=b16,b16           10:773                 commutes
v_lshrrev_b16          b16=b16,b16           10:775 11:825
v_ashrrev_i16          b16=b16,b16           10:776 11:826
v_max_u16              b16=b16,b16           10:777                 commutes
v_max_i16              b16=b16,b16           10:778                 commutes
v_min_u16              b16=b16,b16           10:779                 commutes
v_min_i16              b16=b16,b16           10:780                 commutes
v_add_co_u32           b32,mask=b32,b32      10:783 11:768          clamps commutes
v_sub_co_u32           b32,mask=b32,b32      10:784 11:769          clamps swap=v_subrev_co_u32
v_lshlrev_b16          b16=b16,b16           10:788 11:824
v_subrev_co_u32        b32,mask=b32,b32      10:793 11:770          clamps swap=v_sub_co_u32
v_permlane16_b32       b32=b32:v,b32:s,b32:s 10:887 11:603          permutes merges plain
v_permlanex16_b32      b32=b32:v,b32:s,b32:s 10:888 11:604          permutes merges plain
v_fma_legacy_f32       f32=f32,f32,f32       10.3:320 11:521=v_fma_dx9_zero_f32 commutes plain
v_cndmask_b16          b16=b16,b16,mask      11:605                 negates
v_maxmin_f32           f32=f32,f32,f32       11:606 12:617=v_maxmin_num_f32
v_minmax_f32           f32=f32,f32,f32       11:607 12:616=v_minmax_num_f32
v_maxmin_f16           f16=f16,f16,f16       11:608 12:619=v_maxmin_num_f16
v_minmax_f16           f16=f16,f16,f16       11:609 12:618=v_minmax_num_f16
v_maxmin_u32           b32=b32,b32,b32       11:610
v_minmax_u32           b32=b32,b32,b32       11:611
v_maxmin_i32           b32=b32,b32,b32       11:612
v_minmax_i32           b32=b32,b32,b32       11:613
v_dot2_f16_f16         f16=2f16,2f16,f16     11:614
v_dot2_bf16_bf16       bf16=2bf16,2bf16,bf16 11:615
v_cvt_pk_i16_f32       b32=f32,f32           11:774
v_cvt_pk_u16_f32       b32=f32,f32           11:775
v_and_b16              b16=b16,b16           11:866                 commutes
v_or_b16               b16=b16,b16           11:867                 commutes
v_xor_b16              b16=b16,b16           11:868                 commutes
v_minimum3_f32         f32=f32,f32,f32       12:557
v_maximum3_f32         f32=f32,f32,f32       12:558
v_minimum3_f16         f16=f16,f16,f16       12:559
v_maximum3_f16         f16=f16,f16,f16       12:560
v_minimummaximum_f32   f32=f32,f32,f32       12:620
v_maximumminimum_f32   f32=f32,f32,f32       12:621
v_minimummaximum_f16   f16=f16,f16,f16       12:622
v_maximumminimum_f16   f16=f16,f16,f16       12:623
v_s_exp_f32            f32:r=f32:s           12:640                 plain
v_s_exp_f16            f16:r=f16:s           12:641                 plain
v_s_log_f32            f32:r=f32:s           12:642                 plain
v_s_log_f16            f16:r=f16:s           12:643                 plain
v_s_rcp_f32            f32:r=f32:s           12:644                 plain
v_s_rcp_f16            f16:r=f16:s           12:645                 plain
v_s_rsq_f32            f32:r=f32:s           12:646                 plain
v_s_rsq_f16            f16:r=f16:s           12:647                 plain
v_s_sqrt_f32           f32:r=f32:s           12:648                 plain
v_s_sqrt_f16           f16:r=f16:s           12:649                 plain
v_permlane16_var_b32   b32=b32:v,b32:v       12:783                 permutes merges plain
v_permlanex16_var_b32  b32=b32:v,b32:v       12:784                 permutes merges plain
v_minimum_f64          f64=f64,f64           12:833                 commutes
v_maximum_f64          f64=f64,f64           12:834                 commutes
v_minimum_f32          f32=f32,f32           12:869                 commutes
v_maximum_f32          f32=f32,f32           12:870                 commutes
v_minimum_f16          f16=f16,f16           12:871                 commutes
v_maximum_f16          f16=f16,f16           12:872                 commutes
v_cvt_pk_fp8_f32       b16=f32,f32           12:873                 merges
v_cvt_pk_bf8_f32       b16=f32,f32           12:874                 merges
v_cvt_sr_fp8_f32       b32=f32,b32           12:875                 bytes merges
v_cvt_sr_bf8_f32       b32=f32,b32           12:876                 bytes merges
`;

export const VOP3P = `
v_pk_mad_i16                  2b16=2b16,2b16,2b16         9:0                    commutes
v_pk_mul_lo_u16               2b16=2b16,2b16              9:1                    commutes
v_pk_add_i16                  2b16=2b16,2b16              9:2                    commutes
v_pk_sub_i16                  2b16=2b16,2b16              9:3
v_pk_lshlrev_b16              2b16=2b16,2b16              9:4
v_pk_lshrrev_b16              2b16=2b16,2b16              9:5
v_pk_ashrrev_i16              2b16=2b16,2b16              9:6
v_pk_max_i16                  2b16=2b16,2b16              9:7                    commutes
v_pk_min_i16                  2b16=2b16,2b16              9:8                    commutes
v_pk_mad_u16                  2b16=2b16,2b16,2b16         9:9                    commutes
v_pk_add_u16                  2b16=2b16,2b16              9:10                   commutes
v_pk_sub_u16                  2b16=2b16,2b16              9:11
v_pk_max_u16                  2b16=2b16,2b16              9:12                   commutes
v_pk_min_u16                  2b16=2b16,2b16              9:13                   commutes
v_pk_fma_f16                  2f16=2f16,2f16,2f16         9:14                   commutes
v_pk_add_f16                  2f16=2f16,2f16              9:15                   commutes
v_pk_mul_f16                  2f16=2f16,2f16              9:16                   commutes
v_pk_min_f16                  2f16=2f16,2f16              9:17 12:27=v_pk_min_num_f16 commutes
v_pk_max_f16                  2f16=2f16,2f16              9:18 12:28=v_pk_max_num_f16 commutes
v_mad_mix_f32                 f32=f16,f16,f16             9:32 10:-              mixed needs=hasMadMix
v_mad_mixlo_f16               f16=f16,f16,f16             9:33 10:-              mixed merges needs=hasMadMix
v_mad_mixhi_f16               f16=f16,f16,f16             9:34 10:-              mixed merges needs=hasMadMix
v_fma_mix_f32                 f32=f16,f16,f16             9:32                   mixed needs=hasFmaMix dpp
v_fma_mixlo_f16               f16=f16,f16,f16             9:33                   mixed merges needs=hasFmaMix dpp
v_fma_mixhi_f16               f16=f16,f16,f16             9:34                   mixed merges needs=hasFmaMix dpp
v_dot2_f32_f16                f32=2f16,2f16,f32           9:35 10:19             commutes needs=hasDot dpp
v_dot2_i32_i16                b32=2b16,2b16,b32           9:38 10:20 11:-        commutes needs=hasDot
v_dot2_u32_u16                b32=2b16,2b16,b32           9:39 10:21 11:-        commutes needs=hasDot
v_dot4_i32_i8                 b32=b32,b32,b32             9:40 10:22 11:-        commutes needs=hasDot
v_dot4_u32_u8                 b32=b32,b32,b32             9:41 10:23             commutes needs=hasDot
v_dot8_i32_i4                 b32=b32,b32,b32             9:42 10:24 11:-        commutes needs=hasDot
v_dot8_u32_u4                 b32=b32,b32,b32             9:43 10:25             commutes needs=hasDot
v_dot4_i32_iu8                b32=b32,b32,b32             11:22
v_dot8_i32_iu4                b32=b32,b32,b32             11:24
v_dot2_f32_bf16               f32=2bf16,2bf16,f32         11:26                  commutes dpp
v_wmma_f32_16x16x16_f16       b256/=b256:v,b256:v,b256/   11:64 12:-
v_wmma_f32_16x16x16_f16       b256/=b128/:v,b128/:v,b256/ 12:64
v_wmma_f32_16x16x16_bf16      b256/=b256:v,b256:v,b256/   11:65 12:-
v_wmma_f32_16x16x16_bf16      b256/=b128/:v,b128/:v,b256/ 12:65
v_wmma_f16_16x16x16_f16       b256/=b256:v,b256:v,b256/   11:66 12:-
v_wmma_f16_16x16x16_f16       b128/=b128/:v,b128/:v,b128/ 12:66
v_wmma_bf16_16x16x16_bf16     b256/=b256:v,b256:v,b256/   11:67 12:-
v_wmma_bf16_16x16x16_bf16     b128/=b128/:v,b128/:v,b128/ 12:67
v_wmma_i32_16x16x16_iu8       b256/=b128:v,b128:v,b256/   11:68 12:-
v_wmma_i32_16x16x16_iu8       b256/=b64/:v,b64/:v,b256/   12:68
v_wmma_i32_16x16x16_iu4       b256/=b64:v,b64:v,b256/     11:69 12:-
v_wmma_i32_16x16x16_iu4       b256/=b32/:v,b32/:v,b256/   12:69
v_pk_minimum_f16              2f16=2f16,2f16              12:29                  commutes
v_pk_maximum_f16              2f16=2f16,2f16              12:30                  commutes
v_dot4_f32_fp8_bf8            f32=b32,b32,f32             12:36                  dpp
v_dot4_f32_bf8_fp8            f32=b32,b32,f32             12:37                  dpp
v_dot4_f32_fp8_fp8            f32=b32,b32,f32             12:38                  dpp
v_dot4_f32_bf8_bf8            f32=b32,b32,f32             12:39                  dpp
v_wmma_f32_16x16x16_fp8_fp8   b256/=b64/:v,b64/:v,b256/   12:70
v_wmma_f32_16x16x16_fp8_bf8   b256/=b64/:v,b64/:v,b256/   12:71
v_wmma_f32_16x16x16_bf8_fp8   b256/=b64/:v,b64/:v,b256/   12:72
v_wmma_f32_16x16x16_bf8_bf8   b256/=b64/:v,b64/:v,b256/   12:73
v_wmma_i32_16x16x32_iu4       b256/=b64/:v,b64/:v,b256/   12:74
v_swmmac_f32_16x16x32_f16     b256/=b128/:v,b256/:v,b32:v 12:80                  merges sparse
v_swmmac_f32_16x16x32_bf16    b256/=b128/:v,b256/:v,b32:v 12:81                  merges sparse
v_swmmac_f16_16x16x32_f16     b128/=b128/:v,b256/:v,b32:v 12:82                  merges sparse
v_swmmac_bf16_16x16x32_bf16   b128/=b128/:v,b256/:v,b32:v 12:83                  merges sparse
v_swmmac_i32_16x16x32_iu8     b256/=b64/:v,b128/:v,b32:v  12:84                  merges sparse
v_swmmac_i32_16x16x32_iu4     b256/=b32/:v,b64/:v,b32:v   12:85                  merges sparse
v_swmmac_i32_16x16x64_iu4     b256/=b64/:v,b128/:v,b32:v  12:86                  merges sparse
v_swmmac_f32_16x16x32_fp8_fp8 b256/=b64/:v,b128/:v,b32:v  12:87                  merges sparse
v_swmmac_f32_16x16x32_fp8_bf8 b256/=b64/:v,b128/:v,b32:v  12:88                  merges sparse
v_swmmac_f32_16x16x32_bf8_fp8 b256/=b64/:v,b128/:v,b32:v  12:89                  merges sparse
v_swmmac_f32_16x16x32_bf8_bf8 b256/=b64/:v,b128/:v,b32:v  12:90                  merges sparse
`;

export const VOPD = `
v_dual_fmac_f32       f32=f32,f32,f32     11:0                   accumulates
v_dual_fmaak_f32      f32=f32,f32,f32:k   11:1                   commutes
v_dual_fmamk_f32      f32=f32,f32:k,f32   11:2
v_dual_mul_f32        f32=f32,f32         11:3
v_dual_add_f32        f32=f32,f32         11:4
v_dual_sub_f32        f32=f32,f32         11:5
v_dual_subrev_f32     f32=f32,f32         11:6
v_dual_mul_legacy_f32 f32=f32,f32         11:7=v_dual_mul_dx9_zero_f32
v_dual_mov_b32        b32=b32             11:8
v_dual_cndmask_b32    b32=b32,b32,mask    11:9
v_dual_max_f32        f32=f32,f32         11:10 12:10=v_dual_max_num_f32
v_dual_min_f32        f32=f32,f32         11:11 12:11=v_dual_min_num_f32
v_dual_dot2c_f32_f16  f32=2f16,2f16,f32   11:12=v_dual_dot2acc_f32_f16 accumulates
v_dual_dot2c_f32_bf16 f32=2bf16,2bf16,f32 11:13=v_dual_dot2acc_f32_bf16 accumulates
v_dual_add_u32        b32=b32,b32         11:16=v_dual_add_nc_u32
v_dual_lshlrev_b32    b32=b32,b32         11:17
v_dual_and_b32        b32=b32,b32         11:18
`;

export const VINTRP = `
v_interp_p1_f32  f32=-,f32:v     6:0 11:- m0 imm=attribute
v_interp_p2_f32  f32=-,f32:v,f32 6:1 11:- m0 imm=attribute accumulates
v_interp_mov_f32 f32=            6:2 11:- m0 imm=attribute
`;

export const VINTERP = `
v_interp_p10_f32         f32=f32:v,f32:v,f32:v 11:0 m0
v_interp_p2_f32          f32=f32:v,f32:v,f32:v 11:1 m0
v_interp_p10_f16_f32     f32=f32:v,f32:v,f32:v 11:2 m0
v_interp_p2_f16_f32      f16=f32:v,f32:v,f32:v 11:3 m0
v_interp_p10_rtz_f16_f32 f32=f32:v,f32:v,f32:v 11:4 m0
v_interp_p2_rtz_f16_f32  f16=f32:v,f32:v,f32:v 11:5 m0
`;
