/** The vector ALU, but for compares. `../row.ts` says how a row reads. */

export const VOP1 = `
v_nop                      =           6:0
v_mov_b32                  b32=b32     6:1
v_readfirstlane_b32        b32:r=b32:v 6:2           short
v_cvt_i32_f64              b32=f64     6:3
v_cvt_f64_i32              f64=b32     6:4
v_cvt_f32_i32              f32=b32     6:5
v_cvt_f32_u32              f32=b32     6:6
v_cvt_u32_f32              b32=f32     6:7
v_cvt_i32_f32              b32=f32     6:8
v_cvt_f16_f32              f16=f32     6:10
v_cvt_f32_f16              f32=f16     6:11
v_cvt_rpi_i32_f32          b32=f32     6:12
v_cvt_flr_i32_f32          b32=f32     6:13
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
v_fract_f32                f32=f32     6:32 8:27
v_trunc_f32                f32=f32     6:33 8:28
v_ceil_f32                 f32=f32     6:34 8:29
v_rndne_f32                f32=f32     6:35 8:30
v_floor_f32                f32=f32     6:36 8:31
v_exp_f32                  f32=f32     6:37 8:32
v_log_clamp_f32            f32=f32     6:38 8:-
v_log_f32                  f32=f32     6:39 8:33
v_rcp_clamp_f32            f32=f32     6:40 8:-
v_rcp_legacy_f32           f32=f32     6:41 8:-
v_rcp_f32                  f32=f32     6:42 8:34
v_rcp_iflag_f32            f32=f32     6:43 8:35
v_rsq_clamp_f32            f32=f32     6:44 8:-
v_rsq_legacy_f32           f32=f32     6:45 8:-
v_rsq_f32                  f32=f32     6:46 8:36
v_rcp_f64                  f64=f64     6:47 8:37
v_rcp_clamp_f64            f64=f64     6:48 8:-
v_rsq_f64                  f64=f64     6:49 8:38
v_rsq_clamp_f64            f64=f64     6:50 8:-
v_sqrt_f32                 f32=f32     6:51 8:39
v_sqrt_f64                 f64=f64     6:52 8:40
v_sin_f32                  f32=f32     6:53 8:41
v_cos_f32                  f32=f32     6:54 8:42
v_not_b32                  b32=b32     6:55 8:43
v_bfrev_b32                b32=b32     6:56 8:44
v_ffbh_u32                 b32=b32     6:57 8:45
v_ffbl_b32                 b32=b32     6:58 8:46
v_ffbh_i32                 b32=b32     6:59 8:47
v_frexp_exp_i32_f64        b32=f64     6:60 8:48
v_frexp_mant_f64           f64=f64     6:61 8:49
v_fract_f64                f64=f64     6:62 8:50
v_frexp_exp_i32_f32        b32=f32     6:63 8:51
v_frexp_mant_f32           f32=f32     6:64 8:52
v_clrexcp                  =           6:65 8:53     plain
v_movreld_b32              b32=b32     6:66 8:54 9:- m0 plain
v_movrels_b32              b32=b32:v   6:67 8:55 9:- m0 plain
v_movrelsd_b32             b32=b32:v   6:68 8:56 9:- m0 plain
v_screen_partition_4se_b32 b32=b32     9:55
v_cvt_f16_u16              f16=b16     8:57
v_cvt_f16_i16              f16=b16     8:58
v_cvt_u16_f16              b16=f16     8:59
v_cvt_i16_f16              b16=f16     8:60
v_rcp_f16                  f16=f16     8:61
v_sqrt_f16                 f16=f16     8:62
v_rsq_f16                  f16=f16     8:63
v_log_f16                  f16=f16     8:64
v_exp_f16                  f16=f16     8:65
v_frexp_mant_f16           f16=f16     8:66
v_frexp_exp_i16_f16        b16=f16     8:67
v_floor_f16                f16=f16     8:68
v_ceil_f16                 f16=f16     8:69
v_trunc_f16                f16=f16     8:70
v_rndne_f16                f16=f16     8:71
v_fract_f16                f16=f16     8:72
v_sin_f16                  f16=f16     8:73
v_cos_f16                  f16=f16     8:74
v_exp_legacy_f32           f32=f32     7:70 8:75
v_log_legacy_f32           f32=f32     7:69 8:76
v_cvt_norm_i16_f16         b16=f16     9:77
v_cvt_norm_u16_f16         b16=f16     9:78
v_sat_pk_u8_i16            b16=b32     9:79
v_swap_b32                 b32=b32:v   9:81          short
`;

export const VOP2 = `
v_cndmask_b32        b32=b32,b32,mask      6:0                    negates
v_readlane_b32       b32:r=b32:v,b32:i     6:1 8:-                short
v_writelane_b32      b32=b32:s,b32:i,b32   6:2 8:-                short accumulates
v_add_f32            f32=f32,f32           6:3 8:1                commutes
v_sub_f32            f32=f32,f32           6:4 8:2                swap=v_subrev_f32
v_subrev_f32         f32=f32,f32           6:5 8:3                swap=v_sub_f32
v_mac_legacy_f32     f32=f32,f32,f32       6:6 8:-                accumulates commutes
v_mul_legacy_f32     f32=f32,f32           6:7 8:4                commutes
v_mul_f32            f32=f32,f32           6:8 8:5                commutes
v_mul_i32_i24        b32=b32,b32           6:9 8:6                commutes clamps
v_mul_hi_i32_i24     b32=b32,b32           6:10 8:7               commutes
v_mul_u32_u24        b32=b32,b32           6:11 8:8               commutes clamps
v_mul_hi_u32_u24     b32=b32,b32           6:12 8:9               commutes
v_min_legacy_f32     f32=f32,f32           6:13 8:-
v_max_legacy_f32     f32=f32,f32           6:14 8:-
v_min_f32            f32=f32,f32           6:15 8:10              commutes
v_max_f32            f32=f32,f32           6:16 8:11              commutes
v_min_i32            b32=b32,b32           6:17 8:12              commutes
v_max_i32            b32=b32,b32           6:18 8:13              commutes
v_min_u32            b32=b32,b32           6:19 8:14              commutes
v_max_u32            b32=b32,b32           6:20 8:15              commutes
v_lshr_b32           b32=b32,b32           6:21 8:-               swap=v_lshrrev_b32
v_lshrrev_b32        b32=b32,b32           6:22 8:16              swap=v_lshr_b32
v_ashr_i32           b32=b32,b32           6:23 8:-               swap=v_ashrrev_i32
v_ashrrev_i32        b32=b32,b32           6:24 8:17              swap=v_ashr_i32
v_lshl_b32           b32=b32,b32           6:25 8:-               swap=v_lshlrev_b32
v_lshlrev_b32        b32=b32,b32           6:26 8:18              swap=v_lshl_b32
v_and_b32            b32=b32,b32           6:27 8:19              commutes
v_or_b32             b32=b32,b32           6:28 8:20              commutes
v_xor_b32            b32=b32,b32           6:29 8:21              commutes
v_bfm_b32            b32=b32,b32           6:30 8:-
v_mac_f32            f32=f32,f32,f32       6:31 8:22              accumulates commutes
v_madmk_f32          f32=f32,f32:k,f32     6:32 8:23              short
v_madak_f32          f32=f32,f32,f32:k     6:33 8:24              short commutes
v_bcnt_u32_b32       b32=b32,b32           6:34 8:-
v_mbcnt_lo_u32_b32   b32=b32,b32           6:35 8:-
v_mbcnt_hi_u32_b32   b32=b32,b32           6:36 8:-
v_add_co_u32         b32,mask=b32,b32      6:37=v_add_i32 8:25=v_add_u32 9:25= clamps commutes
v_sub_co_u32         b32,mask=b32,b32      6:38=v_sub_i32 8:26=v_sub_u32 9:26= clamps swap=v_subrev_co_u32
v_subrev_co_u32      b32,mask=b32,b32      6:39=v_subrev_i32 8:27=v_subrev_u32 9:27= clamps swap=v_sub_co_u32
v_addc_co_u32        b32,mask=b32,b32,mask 6:40=v_addc_u32 8:28 9:28= clamps commutes
v_subb_co_u32        b32,mask=b32,b32,mask 6:41=v_subb_u32 8:29 9:29= clamps swap=v_subbrev_co_u32
v_subbrev_co_u32     b32,mask=b32,b32,mask 6:42=v_subbrev_u32 8:30 9:30= clamps swap=v_subb_co_u32
v_ldexp_f32          f32=f32,b32           6:43 8:-
v_cvt_pkaccum_u8_f32 b32=f32,b32           6:44 8:-               merges
v_cvt_pknorm_i16_f32 b32=f32,f32           6:45 8:-
v_cvt_pknorm_u16_f32 b32=f32,f32           6:46 8:-
v_cvt_pkrtz_f16_f32  2f16=f32,f32          6:47 8:-
v_cvt_pk_u16_u32     b32=b32,b32           6:48 8:-
v_cvt_pk_i16_i32     b32=b32,b32           6:49 8:-
v_add_f16            f16=f16,f16           8:31                   commutes
v_sub_f16            f16=f16,f16           8:32                   swap=v_subrev_f16
v_subrev_f16         f16=f16,f16           8:33                   swap=v_sub_f16
v_mul_f16            f16=f16,f16           8:34                   commutes
v_mac_f16            f16=f16,f16,f16       8:35                   accumulates commutes
v_madmk_f16          f16=f16,f16:k,f16     8:36                   short
v_madak_f16          f16=f16,f16,f16:k     8:37                   short commutes
v_add_u16            b16=b16,b16           8:38                   clamps commutes
v_sub_u16            b16=b16,b16           8:39                   clamps swap=v_subrev_u16
v_subrev_u16         b16=b16,b16           8:40                   clamps swap=v_sub_u16
v_mul_lo_u16         b16=b16,b16           8:41                   commutes
v_lshlrev_b16        b16=b16,b16           8:42
v_lshrrev_b16        b16=b16,b16           8:43
v_ashrrev_i16        b16=b16,b16           8:44
v_max_f16            f16=f16,f16           8:45                   commutes
v_min_f16            f16=f16,f16           8:46                   commutes
v_max_u16            b16=b16,b16           8:47                   commutes
v_max_i16            b16=b16,b16           8:48                   commutes
v_min_u16            b16=b16,b16           8:49                   commutes
v_min_i16            b16=b16,b16           8:50                   commutes
v_ldexp_f16          f16=f16,b32           8:51
v_add_u32            b32=b32,b32           9:52                   clamps commutes
v_sub_u32            b32=b32,b32           9:53                   clamps swap=v_subrev_u32
v_subrev_u32         b32=b32,b32           9:54                   clamps swap=v_sub_u32
v_fmac_f32           f32=f32,f32,f32       9:59                   accumulates commutes needs=hasFmac
v_xnor_b32           b32=b32,b32           9:61                   commutes needs=hasFmac
`;

export const VOP3 = `
v_mad_legacy_f32       f32=f32,f32,f32      6:320 8:448            commutes
v_mad_f32              f32=f32,f32,f32      6:321 8:449            commutes
v_mad_i32_i24          b32=b32,b32,b32      6:322 8:450            commutes clamps
v_mad_u32_u24          b32=b32,b32,b32      6:323 8:451            commutes clamps
v_cubeid_f32           f32=f32,f32,f32      6:324 8:452
v_cubesc_f32           f32=f32,f32,f32      6:325 8:453
v_cubetc_f32           f32=f32,f32,f32      6:326 8:454
v_cubema_f32           f32=f32,f32,f32      6:327 8:455
v_bfe_u32              b32=b32,b32,b32      6:328 8:456
v_bfe_i32              b32=b32,b32,b32      6:329 8:457
v_bfi_b32              b32=b32,b32,b32      6:330 8:458
v_fma_f32              f32=f32,f32,f32      6:331 8:459            commutes
v_fma_f64              f64=f64,f64,f64      6:332 8:460            commutes
v_lerp_u8              b32=b32,b32,b32      6:333 8:461
v_alignbit_b32         b32=b32,b32,b32      6:334 8:462
v_alignbyte_b32        b32=b32,b32,b32      6:335 8:463
v_mullit_f32           f32=f32,f32,f32      6:336 8:-
v_min3_f32             f32=f32,f32,f32      6:337 8:464
v_min3_i32             b32=b32,b32,b32      6:338 8:465            commutes
v_min3_u32             b32=b32,b32,b32      6:339 8:466            commutes
v_max3_f32             f32=f32,f32,f32      6:340 8:467
v_max3_i32             b32=b32,b32,b32      6:341 8:468            commutes
v_max3_u32             b32=b32,b32,b32      6:342 8:469            commutes
v_med3_f32             f32=f32,f32,f32      6:343 8:470
v_med3_i32             b32=b32,b32,b32      6:344 8:471            commutes
v_med3_u32             b32=b32,b32,b32      6:345 8:472            commutes
v_sad_u8               b32=b32,b32,b32      6:346 8:473            commutes clamps
v_sad_hi_u8            b32=b32,b32,b32      6:347 8:474            commutes clamps
v_sad_u16              b32=b32,b32,b32      6:348 8:475            commutes clamps
v_sad_u32              b32=b32,b32,b32      6:349 8:476            commutes clamps
v_cvt_pk_u8_f32        b32=f32,b32,b32      6:350 8:477
v_div_fixup_f32        f32=f32,f32,f32      6:351 8:478
v_div_fixup_f64        f64=f64,f64,f64      6:352 8:479
v_lshl_b64             b64=b64,b32          6:353 8:-
v_lshr_b64             b64=b64,b32          6:354 8:-
v_ashr_i64             b64=b64,b32          6:355 8:-
v_lshlrev_b64          b64=b32,b64          8:655
v_lshrrev_b64          b64=b32,b64          8:656
v_ashrrev_i64          b64=b32,b64          8:657
v_add_f64              f64=f64,f64          6:356 8:640            commutes
v_mul_f64              f64=f64,f64          6:357 8:641            commutes
v_min_f64              f64=f64,f64          6:358 8:642            commutes
v_max_f64              f64=f64,f64          6:359 8:643            commutes
v_ldexp_f64            f64=f64,b32          6:360 8:644
v_mul_lo_u32           b32=b32,b32          6:361 8:645            commutes
v_mul_hi_u32           b32=b32,b32          6:362 8:646            commutes
v_mul_lo_i32           b32=b32,b32          6:363 8:-              commutes
v_mul_hi_i32           b32=b32,b32          6:364 8:647            commutes
v_div_scale_f32        f32,mask=f32,f32,f32 6:365 8:480
v_div_scale_f64        f64,mask=f64,f64,f64 6:366 8:481
v_div_fmas_f32         f32=f32,f32,f32      6:367 8:482            vcc commutes
v_div_fmas_f64         f64=f64,f64,f64      6:368 8:483            vcc commutes
v_msad_u8              b32=b32,b32,b32      6:369 8:484            clamps
v_qsad_u8              b64=b64,b32,b64      6:370 7:-              apart
v_qsad_pk_u16_u8       b64=b64,b32,b64      7:370 8:485            clamps apart
v_mqsad_pk_u16_u8      b64=b64,b32,b64      6:371 8:486            clamps apart
v_trig_preop_f64       f64=f64,b32          6:372 8:658
v_mqsad_u32_u8         b128=b64,b32,b128:v  7:373 8:487            clamps apart
v_mad_u64_u32          b64,mask=b32,b32,b64 7:374 8:488            commutes clamps
v_mad_i64_i32          b64,mask=b32,b32,b64 7:375 8:489            commutes clamps
v_mad_legacy_f16       f16=f16,f16,f16      8:490=v_mad_f16 9:490= commutes
v_mad_legacy_u16       b16=b16,b16,b16      8:491=v_mad_u16 9:491= commutes clamps
v_mad_legacy_i16       b16=b16,b16,b16      8:492=v_mad_i16 9:492= commutes clamps
v_fma_legacy_f16       f16=f16,f16,f16      8:494=v_fma_f16 9:494= commutes
v_div_fixup_legacy_f16 f16=f16,f16,f16      8:495=v_div_fixup_f16 9:495=
v_perm_b32             b32=b32,b32,b32      8:493
v_mad_u32_u16          b32=b16,b16,b32      9:497                  commutes clamps halves
v_mad_i32_i16          b32=b16,b16,b32      9:498                  commutes clamps halves
v_xad_u32              b32=b32,b32,b32      9:499                  commutes
v_min3_f16             f16=f16,f16,f16      9:500                  halves
v_min3_i16             b16=b16,b16,b16      9:501                  commutes clamps halves
v_min3_u16             b16=b16,b16,b16      9:502                  commutes clamps halves
v_max3_f16             f16=f16,f16,f16      9:503                  halves
v_max3_i16             b16=b16,b16,b16      9:504                  commutes clamps halves
v_max3_u16             b16=b16,b16,b16      9:505                  commutes clamps halves
v_med3_f16             f16=f16,f16,f16      9:506                  halves
v_med3_i16             b16=b16,b16,b16      9:507                  commutes clamps halves
v_med3_u16             b16=b16,b16,b16      9:508                  commutes clamps halves
v_lshl_add_u32         b32=b32,b32,b32      9:509
v_add_lshl_u32         b32=b32,b32,b32      9:510                  commutes
v_add3_u32             b32=b32,b32,b32      9:511                  commutes
v_lshl_or_b32          b32=b32,b32,b32      9:512
v_and_or_b32           b32=b32,b32,b32      9:513                  commutes
v_or3_b32              b32=b32,b32,b32      9:514                  commutes
v_mad_f16              f16=f16,f16,f16      9:515                  commutes halves
v_mad_u16              b16=b16,b16,b16      9:516                  commutes clamps halves
v_mad_i16              b16=b16,b16,b16      9:517                  commutes clamps halves
v_fma_f16              f16=f16,f16,f16      9:518                  commutes halves
v_div_fixup_f16        f16=f16,f16,f16      9:519                  halves
v_interp_p1ll_f16      f32=-,f32:v          8:628                  m0 imm=attribute
v_interp_p1lv_f16      f32=-,f32:v,f16:v    8:629                  m0 imm=attribute
v_interp_p2_legacy_f16 f16=-,f32:v,f32:v    8:630=v_interp_p2_f16 9:630= m0 imm=attribute
v_interp_p2_f16        f16=-,f32:v,f32:v    9:631                  m0 imm=attribute halves
v_readlane_b32         b32:r=b32:v,b32:i    8:649
v_writelane_b32        b32=b32:s,b32:i,b32  8:650                  accumulates
v_bcnt_u32_b32         b32=b32,b32          8:651
v_mbcnt_lo_u32_b32     b32=b32,b32          8:652
v_mbcnt_hi_u32_b32     b32=b32,b32          8:653
v_bfm_b32              b32=b32,b32          8:659
v_ldexp_f32            f32=f32,b32          8:648
v_cvt_pkaccum_u8_f32   b32=f32,b32          8:496                  merges
v_cvt_pknorm_i16_f32   b32=f32,f32          8:660
v_cvt_pknorm_u16_f32   b32=f32,f32          8:661
v_cvt_pkrtz_f16_f32    2f16=f32,f32         8:662
v_cvt_pk_u16_u32       b32=b32,b32          8:663
v_cvt_pk_i16_i32       b32=b32,b32          8:664
v_cvt_pknorm_i16_f16   b32=f16,f16          9:665                  halves
v_cvt_pknorm_u16_f16   b32=f16,f16          9:666                  halves
v_add_i32              b32=b32,b32          9:668                  clamps commutes
v_sub_i32              b32=b32,b32          9:669                  clamps
v_add_i16              b16=b16,b16          9:670                  clamps halves commutes
v_sub_i16              b16=b16,b16          9:671                  clamps halves
v_pack_b32_f16         b32=f16,f16          9:672                  halves
`;

export const VOP3P = `
v_pk_mad_i16     2b16=2b16,2b16,2b16 9:0  commutes
v_pk_mul_lo_u16  2b16=2b16,2b16      9:1  commutes
v_pk_add_i16     2b16=2b16,2b16      9:2  commutes
v_pk_sub_i16     2b16=2b16,2b16      9:3
v_pk_lshlrev_b16 2b16=2b16,2b16      9:4
v_pk_lshrrev_b16 2b16=2b16,2b16      9:5
v_pk_ashrrev_i16 2b16=2b16,2b16      9:6
v_pk_max_i16     2b16=2b16,2b16      9:7  commutes
v_pk_min_i16     2b16=2b16,2b16      9:8  commutes
v_pk_mad_u16     2b16=2b16,2b16,2b16 9:9  commutes
v_pk_add_u16     2b16=2b16,2b16      9:10 commutes
v_pk_sub_u16     2b16=2b16,2b16      9:11
v_pk_max_u16     2b16=2b16,2b16      9:12 commutes
v_pk_min_u16     2b16=2b16,2b16      9:13 commutes
v_pk_fma_f16     2f16=2f16,2f16,2f16 9:14 commutes
v_pk_add_f16     2f16=2f16,2f16      9:15 commutes
v_pk_mul_f16     2f16=2f16,2f16      9:16 commutes
v_pk_min_f16     2f16=2f16,2f16      9:17 commutes
v_pk_max_f16     2f16=2f16,2f16      9:18 commutes
v_mad_mix_f32    f32=f16,f16,f16     9:32 mixed needs=hasMadMix
v_mad_mixlo_f16  f16=f16,f16,f16     9:33 mixed merges needs=hasMadMix
v_mad_mixhi_f16  f16=f16,f16,f16     9:34 mixed merges needs=hasMadMix
v_fma_mix_f32    f32=f16,f16,f16     9:32 mixed needs=hasFmaMix
v_fma_mixlo_f16  f16=f16,f16,f16     9:33 mixed merges needs=hasFmaMix
v_fma_mixhi_f16  f16=f16,f16,f16     9:34 mixed merges needs=hasFmaMix
v_dot2_f32_f16   f32=2f16,2f16,f32   9:35 commutes needs=hasDot
v_dot2_i32_i16   b32=2b16,2b16,b32   9:38 commutes needs=hasDot
v_dot2_u32_u16   b32=2b16,2b16,b32   9:39 commutes needs=hasDot
v_dot4_i32_i8    b32=b32,b32,b32     9:40 commutes needs=hasDot
v_dot4_u32_u8    b32=b32,b32,b32     9:41 commutes needs=hasDot
v_dot8_i32_i4    b32=b32,b32,b32     9:42 commutes needs=hasDot
v_dot8_u32_u4    b32=b32,b32,b32     9:43 commutes needs=hasDot
`;

export const VINTRP = `
v_interp_p1_f32  f32=-,f32:v     6:0 m0 imm=attribute
v_interp_p2_f32  f32=-,f32:v,f32 6:1 m0 imm=attribute accumulates
v_interp_mov_f32 f32=            6:2 m0 imm=attribute
`;
