; Reverses 16 words in place, by way of LDS. For gfx9.
; Take out an s_waitcnt, and the emulator says what is read too early.
  .text
  .globl reverse
  .p2align 8
  .type reverse,@function
reverse:
  s_load_dwordx2 s[0:1], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0           ; this lane's offset
  v_sub_u32 v2, 60, v0              ; and its partner's
  s_waitcnt lgkmcnt(0)
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(0)
  ds_write_b32 v0, v1
  ds_read_b32 v1, v2
  s_waitcnt lgkmcnt(0)
  global_store_dword v0, v1, s[0:1]
  s_endpgm

  .rodata
  .p2align 6
  .amdhsa_kernel reverse
    .amdhsa_group_segment_fixed_size 64
    .amdhsa_kernarg_size 8
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 3
    .amdhsa_next_free_sgpr 3
  .end_amdhsa_kernel
