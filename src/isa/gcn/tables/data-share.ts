/** The local and global data share. `../row.ts` says how a row reads. */

export const DS = `
ds_add_u32                      =b32,b32         6:0                    atomic
ds_sub_u32                      =b32,b32         6:1                    atomic
ds_rsub_u32                     =b32,b32         6:2                    atomic
ds_inc_u32                      =b32,b32         6:3                    atomic
ds_dec_u32                      =b32,b32         6:4                    atomic
ds_min_i32                      =b32,b32         6:5                    atomic
ds_max_i32                      =b32,b32         6:6                    atomic
ds_min_u32                      =b32,b32         6:7                    atomic
ds_max_u32                      =b32,b32         6:8                    atomic
ds_and_b32                      =b32,b32         6:9                    atomic
ds_or_b32                       =b32,b32         6:10                   atomic
ds_xor_b32                      =b32,b32         6:11                   atomic
ds_mskor_b32                    =b32,b32,b32     6:12                   atomic
ds_write_b32                    =b32,b32         6:13 11:13=ds_store_b32 stores
ds_write2_b32                   =b32,b32,b32     6:14 11:14=ds_store_2addr_b32 stores pair
ds_write2st64_b32               =b32,b32,b32     6:15 11:15=ds_store_2addr_stride64_b32 stores pair
ds_cmpst_b32                    =b32,b32,b32     6:16 11:-              atomic
ds_cmpst_f32                    =b32,b32,b32     6:17 11:-              atomic
ds_min_f32                      =b32,b32         6:18 12:18=ds_min_num_f32 atomic
ds_max_f32                      =b32,b32         6:19 12:19=ds_max_num_f32 atomic
ds_add_rtn_u32                  b32=b32,b32      6:32                   atomic
ds_sub_rtn_u32                  b32=b32,b32      6:33                   atomic
ds_rsub_rtn_u32                 b32=b32,b32      6:34                   atomic
ds_inc_rtn_u32                  b32=b32,b32      6:35                   atomic
ds_dec_rtn_u32                  b32=b32,b32      6:36                   atomic
ds_min_rtn_i32                  b32=b32,b32      6:37                   atomic
ds_max_rtn_i32                  b32=b32,b32      6:38                   atomic
ds_min_rtn_u32                  b32=b32,b32      6:39                   atomic
ds_max_rtn_u32                  b32=b32,b32      6:40                   atomic
ds_and_rtn_b32                  b32=b32,b32      6:41                   atomic
ds_or_rtn_b32                   b32=b32,b32      6:42                   atomic
ds_xor_rtn_b32                  b32=b32,b32      6:43                   atomic
ds_mskor_rtn_b32                b32=b32,b32,b32  6:44                   atomic
ds_wrxchg_rtn_b32               b32=b32,b32      6:45 11:45=ds_storexchg_rtn_b32 atomic
ds_wrxchg2_rtn_b32              b64=b32,b32,b32  6:46 11:46=ds_storexchg_2addr_rtn_b32 atomic pair
ds_wrxchg2st64_rtn_b32          b64=b32,b32,b32  6:47 11:47=ds_storexchg_2addr_stride64_rtn_b32 atomic pair
ds_cmpst_rtn_b32                b32=b32,b32,b32  6:48 11:-              atomic
ds_cmpst_rtn_f32                b32=b32,b32,b32  6:49 11:-              atomic
ds_min_rtn_f32                  b32=b32,b32      6:50 12:50=ds_min_num_rtn_f32 atomic
ds_max_rtn_f32                  b32=b32,b32      6:51 12:51=ds_max_num_rtn_f32 atomic
ds_read_b32                     b32=b32          6:54 11:54=ds_load_b32 loads
ds_read2_b32                    b64=b32          6:55 11:55=ds_load_2addr_b32 loads pair
ds_read2st64_b32                b64=b32          6:56 11:56=ds_load_2addr_stride64_b32 loads pair
ds_add_src2_u32                 =b32             6:128 10.3:-           atomic
ds_sub_src2_u32                 =b32             6:129 10.3:-           atomic
ds_rsub_src2_u32                =b32             6:130 10.3:-           atomic
ds_inc_src2_u32                 =b32             6:131 10.3:-           atomic
ds_dec_src2_u32                 =b32             6:132 10.3:-           atomic
ds_min_src2_i32                 =b32             6:133 10.3:-           atomic
ds_max_src2_i32                 =b32             6:134 10.3:-           atomic
ds_min_src2_u32                 =b32             6:135 10.3:-           atomic
ds_max_src2_u32                 =b32             6:136 10.3:-           atomic
ds_and_src2_b32                 =b32             6:137 10.3:-           atomic
ds_or_src2_b32                  =b32             6:138 10.3:-           atomic
ds_xor_src2_b32                 =b32             6:139 10.3:-           atomic
ds_write_src2_b32               =b32             6:141 10.3:-           atomic
ds_min_src2_f32                 =b32             6:146 10.3:-           atomic
ds_max_src2_f32                 =b32             6:147 10.3:-           atomic
ds_add_u64                      =b32,b64         6:64                   atomic
ds_sub_u64                      =b32,b64         6:65                   atomic
ds_rsub_u64                     =b32,b64         6:66                   atomic
ds_inc_u64                      =b32,b64         6:67                   atomic
ds_dec_u64                      =b32,b64         6:68                   atomic
ds_min_i64                      =b32,b64         6:69                   atomic
ds_max_i64                      =b32,b64         6:70                   atomic
ds_min_u64                      =b32,b64         6:71                   atomic
ds_max_u64                      =b32,b64         6:72                   atomic
ds_and_b64                      =b32,b64         6:73                   atomic
ds_or_b64                       =b32,b64         6:74                   atomic
ds_xor_b64                      =b32,b64         6:75                   atomic
ds_mskor_b64                    =b32,b64,b64     6:76                   atomic
ds_write_b64                    =b32,b64         6:77 11:77=ds_store_b64 stores
ds_write2_b64                   =b32,b64,b64     6:78 11:78=ds_store_2addr_b64 stores pair
ds_write2st64_b64               =b32,b64,b64     6:79 11:79=ds_store_2addr_stride64_b64 stores pair
ds_cmpst_b64                    =b32,b64,b64     6:80 11:-              atomic
ds_cmpst_f64                    =b32,b64,b64     6:81 11:-              atomic
ds_min_f64                      =b32,b64         6:82 12:82=ds_min_num_f64 atomic
ds_max_f64                      =b32,b64         6:83 12:83=ds_max_num_f64 atomic
ds_add_rtn_u64                  b64=b32,b64      6:96                   atomic
ds_sub_rtn_u64                  b64=b32,b64      6:97                   atomic
ds_rsub_rtn_u64                 b64=b32,b64      6:98                   atomic
ds_inc_rtn_u64                  b64=b32,b64      6:99                   atomic
ds_dec_rtn_u64                  b64=b32,b64      6:100                  atomic
ds_min_rtn_i64                  b64=b32,b64      6:101                  atomic
ds_max_rtn_i64                  b64=b32,b64      6:102                  atomic
ds_min_rtn_u64                  b64=b32,b64      6:103                  atomic
ds_max_rtn_u64                  b64=b32,b64      6:104                  atomic
ds_and_rtn_b64                  b64=b32,b64      6:105                  atomic
ds_or_rtn_b64                   b64=b32,b64      6:106                  atomic
ds_xor_rtn_b64                  b64=b32,b64      6:107                  atomic
ds_mskor_rtn_b64                b64=b32,b64,b64  6:108                  atomic
ds_wrxchg_rtn_b64               b64=b32,b64      6:109 11:109=ds_storexchg_rtn_b64 atomic
ds_wrxchg2_rtn_b64              b128=b32,b64,b64 6:110 11:110=ds_storexchg_2addr_rtn_b64 atomic pair
ds_wrxchg2st64_rtn_b64          b128=b32,b64,b64 6:111 11:111=ds_storexchg_2addr_stride64_rtn_b64 atomic pair
ds_cmpst_rtn_b64                b64=b32,b64,b64  6:112 11:-             atomic
ds_cmpst_rtn_f64                b64=b32,b64,b64  6:113 11:-             atomic
ds_min_rtn_f64                  b64=b32,b64      6:114 12:114=ds_min_num_rtn_f64 atomic
ds_max_rtn_f64                  b64=b32,b64      6:115 12:115=ds_max_num_rtn_f64 atomic
ds_read_b64                     b64=b32          6:118 11:118=ds_load_b64 loads
ds_read2_b64                    b128=b32         6:119 11:119=ds_load_2addr_b64 loads pair
ds_read2st64_b64                b128=b32         6:120 11:120=ds_load_2addr_stride64_b64 loads pair
ds_add_src2_u64                 =b32             6:192 10.3:-           atomic
ds_sub_src2_u64                 =b32             6:193 10.3:-           atomic
ds_rsub_src2_u64                =b32             6:194 10.3:-           atomic
ds_inc_src2_u64                 =b32             6:195 10.3:-           atomic
ds_dec_src2_u64                 =b32             6:196 10.3:-           atomic
ds_min_src2_i64                 =b32             6:197 10.3:-           atomic
ds_max_src2_i64                 =b32             6:198 10.3:-           atomic
ds_min_src2_u64                 =b32             6:199 10.3:-           atomic
ds_max_src2_u64                 =b32             6:200 10.3:-           atomic
ds_and_src2_b64                 =b32             6:201 10.3:-           atomic
ds_or_src2_b64                  =b32             6:202 10.3:-           atomic
ds_xor_src2_b64                 =b32             6:203 10.3:-           atomic
ds_write_src2_b64               =b32             6:205 10.3:-           atomic
ds_min_src2_f64                 =b32             6:210 10.3:-           atomic
ds_max_src2_f64                 =b32             6:211 10.3:-           atomic
ds_nop                          =                7:20
ds_add_f32                      =b32,b32         8:21                   atomic
ds_add_rtn_f32                  b32=b32,b32      8:53 10:85 11:121      atomic
ds_add_src2_f32                 =b32             8:149 10.3:-           atomic
ds_wrap_rtn_b32                 b32=b32,b32,b32  7:52 12:-              atomic
ds_condxchg32_rtn_b64           b64=b32,b64      7:126                  atomic
ds_write_b8                     =b32,b32         6:30 11:30=ds_store_b8 stores
ds_write_b16                    =b32,b32         6:31 11:31=ds_store_b16 stores
ds_write_b8_d16_hi              =b32,b32         9:84 10:160 11:160=ds_store_b8_d16_hi stores
ds_write_b16_d16_hi             =b32,b32         9:85 10:161 11:161=ds_store_b16_d16_hi stores
ds_write_b96                    =b32,b96         7:222 11:222=ds_store_b96 stores
ds_write_b128                   =b32,b128        7:223 11:223=ds_store_b128 stores
ds_write_addtid_b32             =-,b32           9:29 10:176 11:176=ds_store_addtid_b32 stores m0
ds_read_i8                      b32=b32          6:57 11:57=ds_load_i8  loads
ds_read_u8                      b32=b32          6:58 11:58=ds_load_u8  loads
ds_read_i16                     b32=b32          6:59 11:59=ds_load_i16 loads
ds_read_u16                     b32=b32          6:60 11:60=ds_load_u16 loads
ds_read_u8_d16                  b32=b32          9:86 10:162 11:162=ds_load_u8_d16 loads merges
ds_read_u8_d16_hi               b32=b32          9:87 10:163 11:163=ds_load_u8_d16_hi loads merges
ds_read_i8_d16                  b32=b32          9:88 10:164 11:164=ds_load_i8_d16 loads merges
ds_read_i8_d16_hi               b32=b32          9:89 10:165 11:165=ds_load_i8_d16_hi loads merges
ds_read_u16_d16                 b32=b32          9:90 10:166 11:166=ds_load_u16_d16 loads merges
ds_read_u16_d16_hi              b32=b32          9:91 10:167 11:167=ds_load_u16_d16_hi loads merges
ds_read_b96                     b96=b32          7:254 11:254=ds_load_b96 loads
ds_read_b128                    b128=b32         7:255 11:255=ds_load_b128 loads
ds_read_addtid_b32              b32=             9:182 10:177 11:177=ds_load_addtid_b32 loads m0
ds_swizzle_b32                  b32=b32          6:53 8:61 10:53        imm=swizzle
ds_permute_b32                  b32=b32,b32      8:62 10:178
ds_bpermute_b32                 b32=b32,b32      8:63 10:179
ds_consume                      b32=             6:61 8:189 10:61       atomic m0
ds_append                       b32=             6:62 8:190 10:62       atomic m0
ds_ordered_count                b32=b32          6:63 8:191 10:63 12:-  atomic m0 gds
ds_gws_sema_release_all         =                7:24 8:152 10:24 12:-  m0 gds
ds_gws_init                     =b32             6:25 8:153 10:25 12:-  m0 gds
ds_gws_sema_v                   =                6:26 8:154 10:26 12:-  m0 gds
ds_gws_sema_br                  =b32             6:27 8:155 10:27 12:-  m0 gds
ds_gws_sema_p                   =                6:28 8:156 10:28 12:-  m0 gds
ds_gws_barrier                  =b32             6:29 8:157 10:29 12:-  m0 gds
ds_cmpstore_b32                 =b32,b32,b32     11:16                  atomic
ds_cmpstore_f32                 =b32,b32,b32     11:17 12:-             atomic
ds_cmpstore_rtn_b32             b32=b32,b32,b32  11:48                  atomic
ds_cmpstore_rtn_f32             b32=b32,b32,b32  11:49 12:-             atomic
ds_cmpstore_b64                 =b32,b64,b64     11:80                  atomic
ds_cmpstore_f64                 =b32,b64,b64     11:81 12:-             atomic
ds_cmpstore_rtn_b64             b64=b32,b64,b64  11:112                 atomic
ds_cmpstore_rtn_f64             b64=b32,b64,b64  11:113 12:-            atomic
ds_add_gs_reg_rtn               b64=-,b32        11:122 12:-            atomic gds
ds_sub_gs_reg_rtn               b64=-,b32        11:123 12:-            atomic gds
ds_bvh_stack_rtn_b32            b32=b32,b32,b128 11:173 12:-            atomic
ds_cond_sub_u32                 =b32,b32         12:152                 atomic
ds_sub_clamp_u32                =b32,b32         12:153                 atomic
ds_pk_add_f16                   =b32,b32         12:154                 atomic
ds_pk_add_bf16                  =b32,b32         12:155                 atomic
ds_cond_sub_rtn_u32             b32=b32,b32      12:168                 atomic
ds_sub_clamp_rtn_u32            b32=b32,b32      12:169                 atomic
ds_pk_add_rtn_f16               b32=b32,b32      12:170                 atomic
ds_pk_add_rtn_bf16              b32=b32,b32      12:171                 atomic
ds_bpermute_fi_b32              b32=b32,b32      12:205
ds_bvh_stack_push4_pop1_rtn_b32 b32=b32,b32,b128 12:224                 atomic
ds_bvh_stack_push8_pop1_rtn_b32 b32=b32,b32,b256 12:225                 atomic
ds_bvh_stack_push8_pop2_rtn_b64 b64=b32,b32,b256 12:226                 atomic
`;

export const LDSDIR = `
lds_param_load  b32= 11:0 12:0=ds_param_load loads m0 imm=attribute
lds_direct_load b32= 11:1 12:1=ds_direct_load loads m0
`;
