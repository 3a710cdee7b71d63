/** Scalar, buffer and flat memory. `../row.ts` says how a row reads. */

export const SMEM = `
s_load_dword               b32=b64,b32       6:0 11:0=s_load_b32    loads
s_load_dwordx2             b64=b64,b32       6:1 11:1=s_load_b64    loads
s_load_dwordx4             b128=b64,b32      6:2 11:2=s_load_b128   loads
s_load_dwordx8             b256=b64,b32      6:3 11:3=s_load_b256   loads
s_load_dwordx16            b512=b64,b32      6:4 11:4=s_load_b512   loads
s_scratch_load_dword       b32=b64,b32       9:5 10.3:-             loads
s_scratch_load_dwordx2     b64=b64,b32       9:6 10.3:-             loads
s_scratch_load_dwordx4     b128=b64,b32      9:7 10.3:-             loads
s_buffer_load_dword        b32=b128,b32      6:8 11:8=s_buffer_load_b32 12:16 loads
s_buffer_load_dwordx2      b64=b128,b32      6:9 11:9=s_buffer_load_b64 12:17 loads
s_buffer_load_dwordx4      b128=b128,b32     6:10 11:10=s_buffer_load_b128 12:18 loads
s_buffer_load_dwordx8      b256=b128,b32     6:11 11:11=s_buffer_load_b256 12:19 loads
s_buffer_load_dwordx16     b512=b128,b32     6:12 11:12=s_buffer_load_b512 12:20 loads
s_store_dword              =b64,b32,b32      8:16 10.3:-            stores
s_store_dwordx2            =b64,b32,b64      8:17 10.3:-            stores
s_store_dwordx4            =b64,b32,b128     8:18 10.3:-            stores
s_scratch_store_dword      =b64,b32,b32      9:21 10.3:-            stores
s_scratch_store_dwordx2    =b64,b32,b64      9:22 10.3:-            stores
s_scratch_store_dwordx4    =b64,b32,b128     9:23 10.3:-            stores
s_buffer_store_dword       =b128,b32,b32     8:24 10.3:-            stores
s_buffer_store_dwordx2     =b128,b32,b64     8:25 10.3:-            stores
s_buffer_store_dwordx4     =b128,b32,b128    8:26 10.3:-            stores
s_dcache_inv               =                 6:31 8:32 11:33
s_dcache_wb                =                 8:33 10.3:-
s_dcache_inv_vol           =                 7:29 8:34 10:-
s_dcache_wb_vol            =                 8:35 10:-
s_memtime                  b64=              6:30 8:36 11:-
s_memrealtime              b64=              8:37 11:-
s_atc_probe                =b64,b32          8:38 11:34             imm=probe
s_atc_probe_buffer         =b128,b32         8:39 11:35             imm=probe
s_dcache_discard           =b64,b32          9:40 10.3:-
s_dcache_discard_x2        =b64,b32          9:41 10.3:-
s_buffer_atomic_swap       b32=b128,b32,b32  9:64 10.3:-            atomic
s_buffer_atomic_cmpswap    b32=b128,b32,b64  9:65 10.3:-            atomic
s_buffer_atomic_add        b32=b128,b32,b32  9:66 10.3:-            atomic
s_buffer_atomic_sub        b32=b128,b32,b32  9:67 10.3:-            atomic
s_buffer_atomic_smin       b32=b128,b32,b32  9:68 10.3:-            atomic
s_buffer_atomic_umin       b32=b128,b32,b32  9:69 10.3:-            atomic
s_buffer_atomic_smax       b32=b128,b32,b32  9:70 10.3:-            atomic
s_buffer_atomic_umax       b32=b128,b32,b32  9:71 10.3:-            atomic
s_buffer_atomic_and        b32=b128,b32,b32  9:72 10.3:-            atomic
s_buffer_atomic_or         b32=b128,b32,b32  9:73 10.3:-            atomic
s_buffer_atomic_xor        b32=b128,b32,b32  9:74 10.3:-            atomic
s_buffer_atomic_inc        b32=b128,b32,b32  9:75 10.3:-            atomic
s_buffer_atomic_dec        b32=b128,b32,b32  9:76 10.3:-            atomic
s_buffer_atomic_swap_x2    b64=b128,b32,b64  9:96 10.3:-            atomic
s_buffer_atomic_cmpswap_x2 b64=b128,b32,b128 9:97 10.3:-            atomic
s_buffer_atomic_add_x2     b64=b128,b32,b64  9:98 10.3:-            atomic
s_buffer_atomic_sub_x2     b64=b128,b32,b64  9:99 10.3:-            atomic
s_buffer_atomic_smin_x2    b64=b128,b32,b64  9:100 10.3:-           atomic
s_buffer_atomic_umin_x2    b64=b128,b32,b64  9:101 10.3:-           atomic
s_buffer_atomic_smax_x2    b64=b128,b32,b64  9:102 10.3:-           atomic
s_buffer_atomic_umax_x2    b64=b128,b32,b64  9:103 10.3:-           atomic
s_buffer_atomic_and_x2     b64=b128,b32,b64  9:104 10.3:-           atomic
s_buffer_atomic_or_x2      b64=b128,b32,b64  9:105 10.3:-           atomic
s_buffer_atomic_xor_x2     b64=b128,b32,b64  9:106 10.3:-           atomic
s_buffer_atomic_inc_x2     b64=b128,b32,b64  9:107 10.3:-           atomic
s_buffer_atomic_dec_x2     b64=b128,b32,b64  9:108 10.3:-           atomic
s_atomic_swap              b32=b64,b32,b32   9:128 10.3:-           atomic
s_atomic_cmpswap           b32=b64,b32,b64   9:129 10.3:-           atomic
s_atomic_add               b32=b64,b32,b32   9:130 10.3:-           atomic
s_atomic_sub               b32=b64,b32,b32   9:131 10.3:-           atomic
s_atomic_smin              b32=b64,b32,b32   9:132 10.3:-           atomic
s_atomic_umin              b32=b64,b32,b32   9:133 10.3:-           atomic
s_atomic_smax              b32=b64,b32,b32   9:134 10.3:-           atomic
s_atomic_umax              b32=b64,b32,b32   9:135 10.3:-           atomic
s_atomic_and               b32=b64,b32,b32   9:136 10.3:-           atomic
s_atomic_or                b32=b64,b32,b32   9:137 10.3:-           atomic
s_atomic_xor               b32=b64,b32,b32   9:138 10.3:-           atomic
s_atomic_inc               b32=b64,b32,b32   9:139 10.3:-           atomic
s_atomic_dec               b32=b64,b32,b32   9:140 10.3:-           atomic
s_atomic_swap_x2           b64=b64,b32,b64   9:160 10.3:-           atomic
s_atomic_cmpswap_x2        b64=b64,b32,b128  9:161 10.3:-           atomic
s_atomic_add_x2            b64=b64,b32,b64   9:162 10.3:-           atomic
s_atomic_sub_x2            b64=b64,b32,b64   9:163 10.3:-           atomic
s_atomic_smin_x2           b64=b64,b32,b64   9:164 10.3:-           atomic
s_atomic_umin_x2           b64=b64,b32,b64   9:165 10.3:-           atomic
s_atomic_smax_x2           b64=b64,b32,b64   9:166 10.3:-           atomic
s_atomic_umax_x2           b64=b64,b32,b64   9:167 10.3:-           atomic
s_atomic_and_x2            b64=b64,b32,b64   9:168 10.3:-           atomic
s_atomic_or_x2             b64=b64,b32,b64   9:169 10.3:-           atomic
s_atomic_xor_x2            b64=b64,b32,b64   9:170 10.3:-           atomic
s_atomic_inc_x2            b64=b64,b32,b64   9:171 10.3:-           atomic
s_atomic_dec_x2            b64=b64,b32,b64   9:172 10.3:-           atomic
s_gl1_inv                  =                 10:31 11:32 12:-
s_get_waveid_in_workgroup  b32=              10:42 10.3:-
s_load_dwordx3             b96=b64,b32       12:5=s_load_b96        loads
s_load_sbyte               b32=b64,b32       12:8=s_load_i8         loads
s_load_ubyte               b32=b64,b32       12:9=s_load_u8         loads
s_load_sshort              b32=b64,b32       12:10=s_load_i16       loads
s_load_ushort              b32=b64,b32       12:11=s_load_u16       loads
s_buffer_load_dwordx3      b96=b128,b32      12:21=s_buffer_load_b96 loads
s_buffer_load_sbyte        b32=b128,b32      12:24=s_buffer_load_i8 loads
s_buffer_load_ubyte        b32=b128,b32      12:25=s_buffer_load_u8 loads
s_buffer_load_sshort       b32=b128,b32      12:26=s_buffer_load_i16 loads
s_buffer_load_ushort       b32=b128,b32      12:27=s_buffer_load_u16 loads
s_prefetch_inst            =b64,b32          12:36                  imm=prefetch
s_prefetch_inst_pc_rel     =-,b32            12:37                  imm=prefetch
s_prefetch_data            =b64,b32          12:38                  imm=prefetch
s_buffer_prefetch_data     =b128,b32         12:39                  imm=prefetch
s_prefetch_data_pc_rel     =-,b32            12:40                  imm=prefetch
`;

export const MUBUF = `
buffer_load_format_x         b32=b32,-,b128,b32    6:0                    loads to-lds
buffer_load_format_xy        b64=b32,-,b128,b32    6:1                    loads
buffer_load_format_xyz       b96=b32,-,b128,b32    6:2                    loads
buffer_load_format_xyzw      b128=b32,-,b128,b32   6:3                    loads
buffer_store_format_x        =b32,b32,b128,b32     6:4                    stores
buffer_store_format_xy       =b32,b64,b128,b32     6:5                    stores
buffer_store_format_xyz      =b32,b96,b128,b32     6:6                    stores
buffer_store_format_xyzw     =b32,b128,b128,b32    6:7                    stores
buffer_load_format_d16_x     b32=b32,-,b128,b32    8:8 10:128 11:8=buffer_load_d16_format_x loads d16
buffer_load_format_d16_xy    b64=b32,-,b128,b32    8:9 10:129 11:9=buffer_load_d16_format_xy loads d16
buffer_load_format_d16_xyz   b96=b32,-,b128,b32    8:10 10:130 11:10=buffer_load_d16_format_xyz loads d16
buffer_load_format_d16_xyzw  b128=b32,-,b128,b32   8:11 10:131 11:11=buffer_load_d16_format_xyzw loads d16
buffer_store_format_d16_x    =b32,b32,b128,b32     8:12 10:132 11:12=buffer_store_d16_format_x stores d16
buffer_store_format_d16_xy   =b32,b64,b128,b32     8:13 10:133 11:13=buffer_store_d16_format_xy stores d16
buffer_store_format_d16_xyz  =b32,b96,b128,b32     8:14 10:134 11:14=buffer_store_d16_format_xyz stores d16
buffer_store_format_d16_xyzw =b32,b128,b128,b32    8:15 10:135 11:15=buffer_store_d16_format_xyzw stores d16
buffer_load_format_d16_hi_x  b32=b32,-,b128,b32    9:38 11:38=buffer_load_d16_hi_format_x loads merges
buffer_store_format_d16_hi_x =b32,b32,b128,b32     9:39 11:39=buffer_store_d16_hi_format_x stores
buffer_load_ubyte            b32=b32,-,b128,b32    6:8 8:16 10:8 11:16=buffer_load_u8 loads to-lds
buffer_load_sbyte            b32=b32,-,b128,b32    6:9 8:17 10:9 11:17=buffer_load_i8 loads to-lds
buffer_load_ushort           b32=b32,-,b128,b32    6:10 8:18 10:10 11:18=buffer_load_u16 loads to-lds
buffer_load_sshort           b32=b32,-,b128,b32    6:11 8:19 10:11 11:19=buffer_load_i16 loads to-lds
buffer_load_dword            b32=b32,-,b128,b32    6:12 8:20 10:12 11:20=buffer_load_b32 loads to-lds
buffer_load_dwordx2          b64=b32,-,b128,b32    6:13 8:21 10:13 11:21=buffer_load_b64 loads
buffer_load_dwordx3          b96=b32,-,b128,b32    6:15 8:22 10:15 11:22=buffer_load_b96 loads
buffer_load_dwordx4          b128=b32,-,b128,b32   6:14 8:23 10:14 11:23=buffer_load_b128 loads
buffer_load_ubyte_d16        b32=b32,-,b128,b32    9:32 11:30=buffer_load_d16_u8 loads merges
buffer_load_ubyte_d16_hi     b32=b32,-,b128,b32    9:33 11:33=buffer_load_d16_hi_u8 loads merges
buffer_load_sbyte_d16        b32=b32,-,b128,b32    9:34 11:31=buffer_load_d16_i8 loads merges
buffer_load_sbyte_d16_hi     b32=b32,-,b128,b32    9:35 11:34=buffer_load_d16_hi_i8 loads merges
buffer_load_short_d16        b32=b32,-,b128,b32    9:36 11:32=buffer_load_d16_b16 loads merges
buffer_load_short_d16_hi     b32=b32,-,b128,b32    9:37 11:35=buffer_load_d16_hi_b16 loads merges
buffer_store_byte            =b32,b32,b128,b32     6:24 11:24=buffer_store_b8 stores
buffer_store_byte_d16_hi     =b32,b32,b128,b32     9:25 11:36=buffer_store_d16_hi_b8 stores
buffer_store_short           =b32,b32,b128,b32     6:26 11:25=buffer_store_b16 stores
buffer_store_short_d16_hi    =b32,b32,b128,b32     9:27 11:37=buffer_store_d16_hi_b16 stores
buffer_store_dword           =b32,b32,b128,b32     6:28 11:26=buffer_store_b32 stores
buffer_store_dwordx2         =b32,b64,b128,b32     6:29 11:27=buffer_store_b64 stores
buffer_store_dwordx3         =b32,b96,b128,b32     6:31 8:30 10:31 11:28=buffer_store_b96 stores
buffer_store_dwordx4         =b32,b128,b128,b32    6:30 8:31 10:30 11:29=buffer_store_b128 stores
buffer_atomic_swap           b32=b32,b32,b128,b32  6:48 8:64 10:48 11:51=buffer_atomic_swap_b32 atomic
buffer_atomic_cmpswap        b32=b32,b64,b128,b32  6:49 8:65 10:49 11:52=buffer_atomic_cmpswap_b32 atomic
buffer_atomic_add            b32=b32,b32,b128,b32  6:50 8:66 10:50 11:53=buffer_atomic_add_u32 atomic
buffer_atomic_sub            b32=b32,b32,b128,b32  6:51 8:67 10:51 11:54=buffer_atomic_sub_u32 atomic
buffer_atomic_smin           b32=b32,b32,b128,b32  6:53 8:68 10:53 11:56=buffer_atomic_min_i32 atomic
buffer_atomic_umin           b32=b32,b32,b128,b32  6:54 8:69 10:54 11:57=buffer_atomic_min_u32 atomic
buffer_atomic_smax           b32=b32,b32,b128,b32  6:55 8:70 10:55 11:58=buffer_atomic_max_i32 atomic
buffer_atomic_umax           b32=b32,b32,b128,b32  6:56 8:71 10:56 11:59=buffer_atomic_max_u32 atomic
buffer_atomic_and            b32=b32,b32,b128,b32  6:57 8:72 10:57 11:60=buffer_atomic_and_b32 atomic
buffer_atomic_or             b32=b32,b32,b128,b32  6:58 8:73 10:58 11:61=buffer_atomic_or_b32 atomic
buffer_atomic_xor            b32=b32,b32,b128,b32  6:59 8:74 10:59 11:62=buffer_atomic_xor_b32 atomic
buffer_atomic_inc            b32=b32,b32,b128,b32  6:60 8:75 10:60 11:63=buffer_atomic_inc_u32 atomic
buffer_atomic_dec            b32=b32,b32,b128,b32  6:61 8:76 10:61 11:64=buffer_atomic_dec_u32 atomic
buffer_atomic_rsub           b32=b32,b32,b128,b32  6:52 7:-               atomic
buffer_atomic_fcmpswap       b32=b32,b64,b128,b32  6:62 8:- 10:62 11:80=buffer_atomic_cmpswap_f32 12:- atomic
buffer_atomic_fmin           b32=b32,b32,b128,b32  6:63 8:- 10:63 11:81=buffer_atomic_min_f32 12:81=buffer_atomic_min_num_f32 atomic
buffer_atomic_fmax           b32=b32,b32,b128,b32  6:64 8:- 10:64 11:82=buffer_atomic_max_f32 12:82=buffer_atomic_max_num_f32 atomic
buffer_atomic_swap_x2        b64=b32,b64,b128,b32  6:80 8:96 10:80 11:65=buffer_atomic_swap_b64 atomic
buffer_atomic_cmpswap_x2     b64=b32,b128,b128,b32 6:81 8:97 10:81 11:66=buffer_atomic_cmpswap_b64 atomic
buffer_atomic_add_x2         b64=b32,b64,b128,b32  6:82 8:98 10:82 11:67=buffer_atomic_add_u64 atomic
buffer_atomic_sub_x2         b64=b32,b64,b128,b32  6:83 8:99 10:83 11:68=buffer_atomic_sub_u64 atomic
buffer_atomic_smin_x2        b64=b32,b64,b128,b32  6:85 8:100 10:85 11:69=buffer_atomic_min_i64 atomic
buffer_atomic_umin_x2        b64=b32,b64,b128,b32  6:86 8:101 10:86 11:70=buffer_atomic_min_u64 atomic
buffer_atomic_smax_x2        b64=b32,b64,b128,b32  6:87 8:102 10:87 11:71=buffer_atomic_max_i64 atomic
buffer_atomic_umax_x2        b64=b32,b64,b128,b32  6:88 8:103 10:88 11:72=buffer_atomic_max_u64 atomic
buffer_atomic_and_x2         b64=b32,b64,b128,b32  6:89 8:104 10:89 11:73=buffer_atomic_and_b64 atomic
buffer_atomic_or_x2          b64=b32,b64,b128,b32  6:90 8:105 10:90 11:74=buffer_atomic_or_b64 atomic
buffer_atomic_xor_x2         b64=b32,b64,b128,b32  6:91 8:106 10:91 11:75=buffer_atomic_xor_b64 atomic
buffer_atomic_inc_x2         b64=b32,b64,b128,b32  6:92 8:107 10:92 11:76=buffer_atomic_inc_u64 atomic
buffer_atomic_dec_x2         b64=b32,b64,b128,b32  6:93 8:108 10:93 11:77=buffer_atomic_dec_u64 atomic
buffer_atomic_rsub_x2        b64=b32,b64,b128,b32  6:84 7:-               atomic
buffer_atomic_fcmpswap_x2    b64=b32,b128,b128,b32 6:94 8:- 10:94 11:-    atomic
buffer_atomic_fmin_x2        b64=b32,b64,b128,b32  6:95 8:- 10:95 11:-    atomic
buffer_atomic_fmax_x2        b64=b32,b64,b128,b32  6:96 8:- 10:96 11:-    atomic
buffer_store_lds_dword       =-,-,b128,b32         8:61 10:-              stores m0
buffer_wbinvl1               =                     6:113 8:62 10:-
buffer_wbinvl1_sc            =                     6:112 7:-
buffer_wbinvl1_vol           =                     7:112 8:63 10:-
buffer_gl0_inv               =                     10:113 11:43 12:-
buffer_gl1_inv               =                     10:114 11:44 12:-
buffer_atomic_csub           b32=b32,b32,b128,b32  10.3:52 11:55=buffer_atomic_csub_u32 12:55=buffer_atomic_sub_clamp_u32 atomic
buffer_atomic_add_f32        b32=b32,b32,b128,b32  11:86                  atomic
buffer_atomic_cond_sub_u32   b32=b32,b32,b128,b32  12:80                  atomic
buffer_atomic_pk_add_f16     b32=b32,b32,b128,b32  12:89                  atomic
buffer_atomic_pk_add_bf16    b32=b32,b32,b128,b32  12:90                  atomic
`;

export const MTBUF = `
tbuffer_load_format_x         b32=b32,-,b128,b32  6:0                    loads
tbuffer_load_format_xy        b64=b32,-,b128,b32  6:1                    loads
tbuffer_load_format_xyz       b96=b32,-,b128,b32  6:2                    loads
tbuffer_load_format_xyzw      b128=b32,-,b128,b32 6:3                    loads
tbuffer_store_format_x        =b32,b32,b128,b32   6:4                    stores
tbuffer_store_format_xy       =b32,b64,b128,b32   6:5                    stores
tbuffer_store_format_xyz      =b32,b96,b128,b32   6:6                    stores
tbuffer_store_format_xyzw     =b32,b128,b128,b32  6:7                    stores
tbuffer_load_format_d16_x     b32=b32,-,b128,b32  8:8 11:8=tbuffer_load_d16_format_x loads d16
tbuffer_load_format_d16_xy    b64=b32,-,b128,b32  8:9 11:9=tbuffer_load_d16_format_xy loads d16
tbuffer_load_format_d16_xyz   b96=b32,-,b128,b32  8:10 11:10=tbuffer_load_d16_format_xyz loads d16
tbuffer_load_format_d16_xyzw  b128=b32,-,b128,b32 8:11 11:11=tbuffer_load_d16_format_xyzw loads d16
tbuffer_store_format_d16_x    =b32,b32,b128,b32   8:12 11:12=tbuffer_store_d16_format_x stores d16
tbuffer_store_format_d16_xy   =b32,b64,b128,b32   8:13 11:13=tbuffer_store_d16_format_xy stores d16
tbuffer_store_format_d16_xyz  =b32,b96,b128,b32   8:14 11:14=tbuffer_store_d16_format_xyz stores d16
tbuffer_store_format_d16_xyzw =b32,b128,b128,b32  8:15 11:15=tbuffer_store_d16_format_xyzw stores d16
`;

export const FLAT = `
flat_load_ubyte          b32=b64      7:8 8:16 10:8 11:16=flat_load_u8 loads
flat_load_sbyte          b32=b64      7:9 8:17 10:9 11:17=flat_load_i8 loads
flat_load_ushort         b32=b64      7:10 8:18 10:10 11:18=flat_load_u16 loads
flat_load_sshort         b32=b64      7:11 8:19 10:11 11:19=flat_load_i16 loads
flat_load_dword          b32=b64      7:12 8:20 10:12 11:20=flat_load_b32 loads
flat_load_dwordx2        b64=b64      7:13 8:21 10:13 11:21=flat_load_b64 loads
flat_load_dwordx3        b96=b64      7:15 8:22 10:15 11:22=flat_load_b96 loads
flat_load_dwordx4        b128=b64     7:14 8:23 10:14 11:23=flat_load_b128 loads
flat_load_ubyte_d16      b32=b64      9:32 11:30=flat_load_d16_u8 loads merges
flat_load_ubyte_d16_hi   b32=b64      9:33 11:33=flat_load_d16_hi_u8 loads merges
flat_load_sbyte_d16      b32=b64      9:34 11:31=flat_load_d16_i8 loads merges
flat_load_sbyte_d16_hi   b32=b64      9:35 11:34=flat_load_d16_hi_i8 loads merges
flat_load_short_d16      b32=b64      9:36 11:32=flat_load_d16_b16 loads merges
flat_load_short_d16_hi   b32=b64      9:37 11:35=flat_load_d16_hi_b16 loads merges
flat_store_byte          =b64,b32     7:24 11:24=flat_store_b8 stores
flat_store_byte_d16_hi   =b64,b32     9:25 11:36=flat_store_d16_hi_b8 stores
flat_store_short         =b64,b32     7:26 11:25=flat_store_b16 stores
flat_store_short_d16_hi  =b64,b32     9:27 11:37=flat_store_d16_hi_b16 stores
flat_store_dword         =b64,b32     7:28 11:26=flat_store_b32 stores
flat_store_dwordx2       =b64,b64     7:29 11:27=flat_store_b64 stores
flat_store_dwordx3       =b64,b96     7:31 8:30 10:31 11:28=flat_store_b96 stores
flat_store_dwordx4       =b64,b128    7:30 8:31 10:30 11:29=flat_store_b128 stores
flat_atomic_swap         b32=b64,b32  7:48 8:64 10:48 11:51=flat_atomic_swap_b32 atomic
flat_atomic_cmpswap      b32=b64,b64  7:49 8:65 10:49 11:52=flat_atomic_cmpswap_b32 atomic
flat_atomic_add          b32=b64,b32  7:50 8:66 10:50 11:53=flat_atomic_add_u32 atomic
flat_atomic_sub          b32=b64,b32  7:51 8:67 10:51 11:54=flat_atomic_sub_u32 atomic
flat_atomic_smin         b32=b64,b32  7:53 8:68 10:53 11:56=flat_atomic_min_i32 atomic
flat_atomic_umin         b32=b64,b32  7:54 8:69 10:54 11:57=flat_atomic_min_u32 atomic
flat_atomic_smax         b32=b64,b32  7:55 8:70 10:55 11:58=flat_atomic_max_i32 atomic
flat_atomic_umax         b32=b64,b32  7:56 8:71 10:56 11:59=flat_atomic_max_u32 atomic
flat_atomic_and          b32=b64,b32  7:57 8:72 10:57 11:60=flat_atomic_and_b32 atomic
flat_atomic_or           b32=b64,b32  7:58 8:73 10:58 11:61=flat_atomic_or_b32 atomic
flat_atomic_xor          b32=b64,b32  7:59 8:74 10:59 11:62=flat_atomic_xor_b32 atomic
flat_atomic_inc          b32=b64,b32  7:60 8:75 10:60 11:63=flat_atomic_inc_u32 atomic
flat_atomic_dec          b32=b64,b32  7:61 8:76 10:61 11:64=flat_atomic_dec_u32 atomic
flat_atomic_fcmpswap     b32=b64,b64  7:62 8:- 10:62 11:80=flat_atomic_cmpswap_f32 12:- atomic
flat_atomic_fmin         b32=b64,b32  7:63 8:- 10:63 11:81=flat_atomic_min_f32 12:81=flat_atomic_min_num_f32 atomic
flat_atomic_fmax         b32=b64,b32  7:64 8:- 10:64 11:82=flat_atomic_max_f32 12:82=flat_atomic_max_num_f32 atomic
flat_atomic_swap_x2      b64=b64,b64  7:80 8:96 10:80 11:65=flat_atomic_swap_b64 atomic
flat_atomic_cmpswap_x2   b64=b64,b128 7:81 8:97 10:81 11:66=flat_atomic_cmpswap_b64 atomic
flat_atomic_add_x2       b64=b64,b64  7:82 8:98 10:82 11:67=flat_atomic_add_u64 atomic
flat_atomic_sub_x2       b64=b64,b64  7:83 8:99 10:83 11:68=flat_atomic_sub_u64 atomic
flat_atomic_smin_x2      b64=b64,b64  7:85 8:100 10:85 11:69=flat_atomic_min_i64 atomic
flat_atomic_umin_x2      b64=b64,b64  7:86 8:101 10:86 11:70=flat_atomic_min_u64 atomic
flat_atomic_smax_x2      b64=b64,b64  7:87 8:102 10:87 11:71=flat_atomic_max_i64 atomic
flat_atomic_umax_x2      b64=b64,b64  7:88 8:103 10:88 11:72=flat_atomic_max_u64 atomic
flat_atomic_and_x2       b64=b64,b64  7:89 8:104 10:89 11:73=flat_atomic_and_b64 atomic
flat_atomic_or_x2        b64=b64,b64  7:90 8:105 10:90 11:74=flat_atomic_or_b64 atomic
flat_atomic_xor_x2       b64=b64,b64  7:91 8:106 10:91 11:75=flat_atomic_xor_b64 atomic
flat_atomic_inc_x2       b64=b64,b64  7:92 8:107 10:92 11:76=flat_atomic_inc_u64 atomic
flat_atomic_dec_x2       b64=b64,b64  7:93 8:108 10:93 11:77=flat_atomic_dec_u64 atomic
flat_atomic_fcmpswap_x2  b64=b64,b128 7:94 8:- 10:94 11:-    atomic
flat_atomic_fmin_x2      b64=b64,b64  7:95 8:- 10:95 11:-    atomic
flat_atomic_fmax_x2      b64=b64,b64  7:96 8:- 10:96 11:-    atomic
flat_atomic_add_f32      b32=b64,b32  11:86                  atomic
flat_atomic_csub         b32=b64,b32  12:55=flat_atomic_sub_clamp_u32 atomic
flat_atomic_cond_sub_u32 b32=b64,b32  12:80                  atomic
flat_atomic_pk_add_f16   b32=b64,b32  12:89                  atomic
flat_atomic_pk_add_bf16  b32=b64,b32  12:90                  atomic
`;

export const GLOBAL = `
global_load_ubyte             b32=b64,-,b64    9:16 10:8 11:16=global_load_u8 loads to-lds
global_load_sbyte             b32=b64,-,b64    9:17 10:9 11:17=global_load_i8 loads to-lds
global_load_ushort            b32=b64,-,b64    9:18 10:10 11:18=global_load_u16 loads to-lds
global_load_sshort            b32=b64,-,b64    9:19 10:11 11:19=global_load_i16 loads to-lds
global_load_dword             b32=b64,-,b64    9:20 10:12 11:20=global_load_b32 loads to-lds
global_load_dwordx2           b64=b64,-,b64    9:21 10:13 11:21=global_load_b64 loads
global_load_dwordx3           b96=b64,-,b64    9:22 10:15 11:22=global_load_b96 loads
global_load_dwordx4           b128=b64,-,b64   9:23 10:14 11:23=global_load_b128 loads
global_load_ubyte_d16         b32=b64,-,b64    9:32 11:30=global_load_d16_u8 loads merges
global_load_ubyte_d16_hi      b32=b64,-,b64    9:33 11:33=global_load_d16_hi_u8 loads merges
global_load_sbyte_d16         b32=b64,-,b64    9:34 11:31=global_load_d16_i8 loads merges
global_load_sbyte_d16_hi      b32=b64,-,b64    9:35 11:34=global_load_d16_hi_i8 loads merges
global_load_short_d16         b32=b64,-,b64    9:36 11:32=global_load_d16_b16 loads merges
global_load_short_d16_hi      b32=b64,-,b64    9:37 11:35=global_load_d16_hi_b16 loads merges
global_store_byte             =b64,b32,b64     9:24 11:24=global_store_b8 stores
global_store_byte_d16_hi      =b64,b32,b64     9:25 11:36=global_store_d16_hi_b8 stores
global_store_short            =b64,b32,b64     9:26 11:25=global_store_b16 stores
global_store_short_d16_hi     =b64,b32,b64     9:27 11:37=global_store_d16_hi_b16 stores
global_store_dword            =b64,b32,b64     9:28 11:26=global_store_b32 stores
global_store_dwordx2          =b64,b64,b64     9:29 11:27=global_store_b64 stores
global_store_dwordx3          =b64,b96,b64     9:30 10:31 11:28=global_store_b96 stores
global_store_dwordx4          =b64,b128,b64    9:31 10:30 11:29=global_store_b128 stores
global_atomic_swap            b32=b64,b32,b64  9:64 10:48 11:51=global_atomic_swap_b32 atomic
global_atomic_cmpswap         b32=b64,b64,b64  9:65 10:49 11:52=global_atomic_cmpswap_b32 atomic
global_atomic_add             b32=b64,b32,b64  9:66 10:50 11:53=global_atomic_add_u32 atomic
global_atomic_sub             b32=b64,b32,b64  9:67 10:51 11:54=global_atomic_sub_u32 atomic
global_atomic_smin            b32=b64,b32,b64  9:68 10:53 11:56=global_atomic_min_i32 atomic
global_atomic_umin            b32=b64,b32,b64  9:69 10:54 11:57=global_atomic_min_u32 atomic
global_atomic_smax            b32=b64,b32,b64  9:70 10:55 11:58=global_atomic_max_i32 atomic
global_atomic_umax            b32=b64,b32,b64  9:71 10:56 11:59=global_atomic_max_u32 atomic
global_atomic_and             b32=b64,b32,b64  9:72 10:57 11:60=global_atomic_and_b32 atomic
global_atomic_or              b32=b64,b32,b64  9:73 10:58 11:61=global_atomic_or_b32 atomic
global_atomic_xor             b32=b64,b32,b64  9:74 10:59 11:62=global_atomic_xor_b32 atomic
global_atomic_inc             b32=b64,b32,b64  9:75 10:60 11:63=global_atomic_inc_u32 atomic
global_atomic_dec             b32=b64,b32,b64  9:76 10:61 11:64=global_atomic_dec_u32 atomic
global_atomic_swap_x2         b64=b64,b64,b64  9:96 10:80 11:65=global_atomic_swap_b64 atomic
global_atomic_cmpswap_x2      b64=b64,b128,b64 9:97 10:81 11:66=global_atomic_cmpswap_b64 atomic
global_atomic_add_x2          b64=b64,b64,b64  9:98 10:82 11:67=global_atomic_add_u64 atomic
global_atomic_sub_x2          b64=b64,b64,b64  9:99 10:83 11:68=global_atomic_sub_u64 atomic
global_atomic_smin_x2         b64=b64,b64,b64  9:100 10:85 11:69=global_atomic_min_i64 atomic
global_atomic_umin_x2         b64=b64,b64,b64  9:101 10:86 11:70=global_atomic_min_u64 atomic
global_atomic_smax_x2         b64=b64,b64,b64  9:102 10:87 11:71=global_atomic_max_i64 atomic
global_atomic_umax_x2         b64=b64,b64,b64  9:103 10:88 11:72=global_atomic_max_u64 atomic
global_atomic_and_x2          b64=b64,b64,b64  9:104 10:89 11:73=global_atomic_and_b64 atomic
global_atomic_or_x2           b64=b64,b64,b64  9:105 10:90 11:74=global_atomic_or_b64 atomic
global_atomic_xor_x2          b64=b64,b64,b64  9:106 10:91 11:75=global_atomic_xor_b64 atomic
global_atomic_inc_x2          b64=b64,b64,b64  9:107 10:92 11:76=global_atomic_inc_u64 atomic
global_atomic_dec_x2          b64=b64,b64,b64  9:108 10:93 11:77=global_atomic_dec_u64 atomic
global_atomic_fcmpswap        b32=b64,b64,b64  10:62 11:80=global_atomic_cmpswap_f32 12:- atomic
global_atomic_fmin            b32=b64,b32,b64  10:63 11:81=global_atomic_min_f32 12:81=global_atomic_min_num_f32 atomic
global_atomic_fmax            b32=b64,b32,b64  10:64 11:82=global_atomic_max_f32 12:82=global_atomic_max_num_f32 atomic
global_atomic_fcmpswap_x2     b64=b64,b128,b64 10:94 11:-             atomic
global_atomic_fmin_x2         b64=b64,b64,b64  10:95 11:-             atomic
global_atomic_fmax_x2         b64=b64,b64,b64  10:96 11:-             atomic
global_load_addtid_b32        b32=-,-,b64      10.3:22=global_load_dword_addtid 11:40= loads
global_store_addtid_b32       =-,b32,b64       10.3:23=global_store_dword_addtid 11:41= stores
global_atomic_csub            b32=b64,b32,b64  10.3:52 11:55=global_atomic_csub_u32 12:55=global_atomic_sub_clamp_u32 atomic
global_atomic_add_f32         b32=b64,b32,b64  11:86                  atomic
global_inv                    =                12:43
global_wb                     =                12:44
global_wbinv                  =                12:79
global_atomic_cond_sub_u32    b32=b64,b32,b64  12:80                  atomic
global_load_block             b1024=b64,-,b64  12:83                  loads m0
global_store_block            =b64,b1024,b64   12:84                  stores m0
global_load_tr_b128           b128/=b64,-,b64  12:87                  loads
global_load_tr_b64            b64/=b64,-,b64   12:88                  loads
global_atomic_pk_add_f16      b32=b64,b32,b64  12:89                  atomic
global_atomic_pk_add_bf16     b32=b64,b32,b64  12:90                  atomic
global_atomic_ordered_add_b64 b64=b64,b64,b64  12:115                 atomic
`;

export const SCRATCH = `
scratch_load_ubyte         b32=b32,-,b32   9:16 10:8 11:16=scratch_load_u8 loads to-lds
scratch_load_sbyte         b32=b32,-,b32   9:17 10:9 11:17=scratch_load_i8 loads to-lds
scratch_load_ushort        b32=b32,-,b32   9:18 10:10 11:18=scratch_load_u16 loads to-lds
scratch_load_sshort        b32=b32,-,b32   9:19 10:11 11:19=scratch_load_i16 loads to-lds
scratch_load_dword         b32=b32,-,b32   9:20 10:12 11:20=scratch_load_b32 loads to-lds
scratch_load_dwordx2       b64=b32,-,b32   9:21 10:13 11:21=scratch_load_b64 loads
scratch_load_dwordx3       b96=b32,-,b32   9:22 10:15 11:22=scratch_load_b96 loads
scratch_load_dwordx4       b128=b32,-,b32  9:23 10:14 11:23=scratch_load_b128 loads
scratch_load_ubyte_d16     b32=b32,-,b32   9:32 11:30=scratch_load_d16_u8 loads merges
scratch_load_ubyte_d16_hi  b32=b32,-,b32   9:33 11:33=scratch_load_d16_hi_u8 loads merges
scratch_load_sbyte_d16     b32=b32,-,b32   9:34 11:31=scratch_load_d16_i8 loads merges
scratch_load_sbyte_d16_hi  b32=b32,-,b32   9:35 11:34=scratch_load_d16_hi_i8 loads merges
scratch_load_short_d16     b32=b32,-,b32   9:36 11:32=scratch_load_d16_b16 loads merges
scratch_load_short_d16_hi  b32=b32,-,b32   9:37 11:35=scratch_load_d16_hi_b16 loads merges
scratch_store_byte         =b32,b32,b32    9:24 11:24=scratch_store_b8 stores
scratch_store_byte_d16_hi  =b32,b32,b32    9:25 11:36=scratch_store_d16_hi_b8 stores
scratch_store_short        =b32,b32,b32    9:26 11:25=scratch_store_b16 stores
scratch_store_short_d16_hi =b32,b32,b32    9:27 11:37=scratch_store_d16_hi_b16 stores
scratch_store_dword        =b32,b32,b32    9:28 11:26=scratch_store_b32 stores
scratch_store_dwordx2      =b32,b64,b32    9:29 11:27=scratch_store_b64 stores
scratch_store_dwordx3      =b32,b96,b32    9:30 10:31 11:28=scratch_store_b96 stores
scratch_store_dwordx4      =b32,b128,b32   9:31 10:30 11:29=scratch_store_b128 stores
scratch_load_block         b1024=b32,-,b32 12:83                  loads m0
scratch_store_block        =b32,b1024,b32  12:84                  stores m0
`;
