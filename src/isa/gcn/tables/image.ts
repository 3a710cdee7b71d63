/** Images and exports. `../row.ts` says how a row reads. */

export const MIMG = `
image_load                   b32=b32,-,b256       6:0                    loads
image_load_mip               b32=b32,-,b256       6:1                    loads
image_load_pck               b32=b32,-,b256       6:2                    loads
image_load_pck_sgn           b32=b32,-,b256       6:3                    loads
image_load_mip_pck           b32=b32,-,b256       6:4                    loads
image_load_mip_pck_sgn       b32=b32,-,b256       6:5                    loads
image_store                  =b32,b32,b256        6:8 11:6               stores
image_store_mip              =b32,b32,b256        6:9 11:7               stores
image_store_pck              =b32,b32,b256        6:10 11:8              stores
image_store_mip_pck          =b32,b32,b256        6:11 11:9              stores
image_get_resinfo            b32=b32,-,b256       6:14 11:23
image_atomic_swap            b32=b32,b32,b256     6:15 8:16 10:15 11:10  atomic
image_atomic_cmpswap         b32=b32,b64,b256     6:16 8:17 10:16 11:11  atomic
image_atomic_add             b32=b32,b32,b256     6:17 8:18 10:17 11:12 12:12=image_atomic_add_uint atomic
image_atomic_sub             b32=b32,b32,b256     6:18 8:19 10:18 11:13 12:13=image_atomic_sub_uint atomic
image_atomic_rsub            b32=b32,b32,b256     6:19 8:-               atomic
image_atomic_smin            b32=b32,b32,b256     6:20 11:14 12:14=image_atomic_min_int atomic
image_atomic_umin            b32=b32,b32,b256     6:21 11:15 12:15=image_atomic_min_uint atomic
image_atomic_smax            b32=b32,b32,b256     6:22 11:16 12:16=image_atomic_max_int atomic
image_atomic_umax            b32=b32,b32,b256     6:23 11:17 12:17=image_atomic_max_uint atomic
image_atomic_and             b32=b32,b32,b256     6:24 11:18             atomic
image_atomic_or              b32=b32,b32,b256     6:25 11:19             atomic
image_atomic_xor             b32=b32,b32,b256     6:26 11:20             atomic
image_atomic_inc             b32=b32,b32,b256     6:27 11:21 12:21=image_atomic_inc_uint atomic
image_atomic_dec             b32=b32,b32,b256     6:28 11:22 12:22=image_atomic_dec_uint atomic
image_atomic_fcmpswap        b32=b32,b64,b256     6:29 8:- 10:29 11:-    atomic
image_atomic_fmin            b32=b32,b32,b256     6:30 8:- 10:30 11:- 12:132=image_atomic_min_flt atomic
image_atomic_fmax            b32=b32,b32,b256     6:31 8:- 10:31 11:- 12:133=image_atomic_max_flt atomic
image_sample                 b32=b32,-,b256,b128  6:32 11:27             loads
image_sample_cl              b32=b32,-,b256,b128  6:33 11:64             loads
image_sample_d               b32=b64,-,b256,b128  6:34 11:28             loads
image_sample_d_cl            b32=b64,-,b256,b128  6:35 11:65             loads
image_sample_l               b32=b32,-,b256,b128  6:36 11:29             loads
image_sample_b               b32=b64,-,b256,b128  6:37 11:30             loads
image_sample_b_cl            b32=b64,-,b256,b128  6:38 11:66             loads
image_sample_lz              b32=b32,-,b256,b128  6:39 11:31             loads
image_sample_c               b32=b64,-,b256,b128  6:40 11:32             loads
image_sample_c_cl            b32=b64,-,b256,b128  6:41 11:67             loads
image_sample_c_d             b32=b96,-,b256,b128  6:42 11:33             loads
image_sample_c_d_cl          b32=b96,-,b256,b128  6:43 11:68             loads
image_sample_c_l             b32=b64,-,b256,b128  6:44 11:34             loads
image_sample_c_b             b32=b96,-,b256,b128  6:45 11:35             loads
image_sample_c_b_cl          b32=b96,-,b256,b128  6:46 11:69             loads
image_sample_c_lz            b32=b64,-,b256,b128  6:47 11:36             loads
image_sample_o               b32=b64,-,b256,b128  6:48 11:37             loads
image_sample_cl_o            b32=b64,-,b256,b128  6:49 11:70             loads
image_sample_d_o             b32=b96,-,b256,b128  6:50 11:38             loads
image_sample_d_cl_o          b32=b96,-,b256,b128  6:51 11:71             loads
image_sample_l_o             b32=b64,-,b256,b128  6:52 11:39             loads
image_sample_b_o             b32=b96,-,b256,b128  6:53 11:40             loads
image_sample_b_cl_o          b32=b96,-,b256,b128  6:54 11:72             loads
image_sample_lz_o            b32=b64,-,b256,b128  6:55 11:41             loads
image_sample_c_o             b32=b96,-,b256,b128  6:56 11:42             loads
image_sample_c_cl_o          b32=b96,-,b256,b128  6:57 11:73             loads
image_sample_c_d_o           b32=b128,-,b256,b128 6:58 11:43             loads
image_sample_c_d_cl_o        b32=b128,-,b256,b128 6:59 11:74             loads
image_sample_c_l_o           b32=b96,-,b256,b128  6:60 11:44             loads
image_sample_c_b_o           b32=b128,-,b256,b128 6:61 11:45             loads
image_sample_c_b_cl_o        b32=b128,-,b256,b128 6:62 11:75             loads
image_sample_c_lz_o          b32=b96,-,b256,b128  6:63 11:46             loads
image_gather4                b32=b32,-,b256,b128  6:64 11:47             loads gathers
image_gather4_cl             b32=b32,-,b256,b128  6:65 11:96             loads gathers
image_gather4_l              b32=b32,-,b256,b128  6:68 11:48             loads gathers
image_gather4_b              b32=b64,-,b256,b128  6:69 11:49             loads gathers
image_gather4_b_cl           b32=b64,-,b256,b128  6:70 11:97             loads gathers
image_gather4_lz             b32=b32,-,b256,b128  6:71 11:50             loads gathers
image_gather4_c              b32=b64,-,b256,b128  6:72 11:51             loads gathers
image_gather4_c_cl           b32=b64,-,b256,b128  6:73 11:98             loads gathers
image_gather4_c_l            b32=b64,-,b256,b128  6:76 11:99             loads gathers
image_gather4_c_b            b32=b96,-,b256,b128  6:77 11:100            loads gathers
image_gather4_c_b_cl         b32=b96,-,b256,b128  6:78 11:101            loads gathers
image_gather4_c_lz           b32=b64,-,b256,b128  6:79 11:52             loads gathers
image_gather4_o              b32=b64,-,b256,b128  6:80 11:53             loads gathers
image_gather4_cl_o           b32=b64,-,b256,b128  6:81 11:-              loads gathers
image_gather4_l_o            b32=b64,-,b256,b128  6:84 11:-              loads gathers
image_gather4_b_o            b32=b96,-,b256,b128  6:85 11:-              loads gathers
image_gather4_b_cl_o         b32=b96,-,b256,b128  6:86 11:-              loads gathers
image_gather4_lz_o           b32=b64,-,b256,b128  6:87 11:54             loads gathers
image_gather4_c_o            b32=b96,-,b256,b128  6:88 11:-              loads gathers
image_gather4_c_cl_o         b32=b96,-,b256,b128  6:89 11:-              loads gathers
image_gather4_c_l_o          b32=b96,-,b256,b128  6:92 11:-              loads gathers
image_gather4_c_b_o          b32=b128,-,b256,b128 6:93 11:-              loads gathers
image_gather4_c_b_cl_o       b32=b128,-,b256,b128 6:94 11:-              loads gathers
image_gather4_c_lz_o         b32=b96,-,b256,b128  6:95 11:55             loads gathers
image_gather4h               b32=b32,-,b256,b128  9:66 10:97 11:144      loads gathers
image_get_lod                b32=b32,-,b256,b128  6:96 11:56
image_sample_cd              b32=b64,-,b256,b128  6:104 11:-             loads
image_sample_cd_cl           b32=b64,-,b256,b128  6:105 11:-             loads
image_sample_c_cd            b32=b96,-,b256,b128  6:106 11:-             loads
image_sample_c_cd_cl         b32=b96,-,b256,b128  6:107 11:-             loads
image_sample_cd_o            b32=b96,-,b256,b128  6:108 11:-             loads
image_sample_cd_cl_o         b32=b96,-,b256,b128  6:109 11:-             loads
image_sample_c_cd_o          b32=b128,-,b256,b128 6:110 11:-             loads
image_sample_c_cd_cl_o       b32=b128,-,b256,b128 6:111 11:-             loads
image_msaa_load              b32=b32,-,b256       10:128 11:24           loads gathers@11 needs=hasRayTracing
image_sample_d_g16           b32=b32,-,b256,b128  10:162 11:57           loads
image_sample_d_cl_g16        b32=b32,-,b256,b128  10:163 11:95           loads
image_sample_c_d_g16         b32=b32,-,b256,b128  10:170 11:58           loads
image_sample_c_d_cl_g16      b32=b32,-,b256,b128  10:171 11:84           loads
image_sample_d_o_g16         b32=b32,-,b256,b128  10:178 11:59           loads
image_sample_d_cl_o_g16      b32=b32,-,b256,b128  10:179 11:85           loads
image_sample_c_d_o_g16       b32=b32,-,b256,b128  10:186 11:60           loads
image_sample_c_d_cl_o_g16    b32=b32,-,b256,b128  10:187 11:86           loads
image_bvh_intersect_ray      b128=b32,-,b128      10:230 11:25           loads rays needs=hasRayTracing
image_bvh64_intersect_ray    b128=b32,-,b128      10:231 11:26           loads rays needs=hasRayTracing
image_sample_cd_g16          b32=b32,-,b256,b128  10:232 11:-            loads
image_sample_cd_cl_g16       b32=b32,-,b256,b128  10:233 11:-            loads
image_sample_c_cd_g16        b32=b32,-,b256,b128  10:234 11:-            loads
image_sample_c_cd_cl_g16     b32=b32,-,b256,b128  10:235 11:-            loads
image_sample_cd_o_g16        b32=b32,-,b256,b128  10:236 11:-            loads
image_sample_cd_cl_o_g16     b32=b32,-,b256,b128  10:237 11:-            loads
image_sample_c_cd_o_g16      b32=b32,-,b256,b128  10:238 11:-            loads
image_sample_c_cd_cl_o_g16   b32=b32,-,b256,b128  10:239 11:-            loads
image_bvh_dual_intersect_ray b320=b32,-,b128      12:128                 loads rays needs=hasRayTracing
image_bvh8_intersect_ray     b320=b32,-,b128      12:129                 loads rays needs=hasRayTracing
image_atomic_add_flt         b32=b32,b32,b256     12:131                 atomic
image_atomic_pk_add_f16      b32=b32,b32,b256     12:134                 atomic
image_atomic_pk_add_bf16     b32=b32,b32,b256     12:135                 atomic
`;

export const EXP = `
exp =b32,b32,b32,b32 6:0 12:0=export
`;
