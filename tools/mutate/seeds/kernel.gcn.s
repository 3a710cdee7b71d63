.amdhsa_code_object_version 5
.amdgpu_lds tile, 64, 4
.globl k
k:
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, outside@gotpcrel32@lo+4
  v_mov_b32 v[1+1], tile@abs32@lo
1: s_cbranch_scc1 1b
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr max(.amdgcn.next_free_vgpr, later)
  .amdhsa_next_free_sgpr alignto(3, 8) + extrasgprs(1, 0, 0)
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
.end_amdhsa_kernel
later = 4

.amd_kernel_code_t
  kernarg_segment_byte_size = 16
.end_amd_kernel_code_t
