define amdgpu_ps void @load_dmask0_x1_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { float, i32 } @llvm.amdgcn.image.load.2d.sl_f32i32s.i32(i32 0, i32 %s, i32 %t, <8 x i32> %r, i32 1, i32 0)
  %d = extractvalue { float, i32 } %v, 0
  %e = extractvalue { float, i32 } %v, 1
  store volatile float %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmask1_x1_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { float, i32 } @llvm.amdgcn.image.load.2d.sl_f32i32s.i32(i32 1, i32 %s, i32 %t, <8 x i32> %r, i32 1, i32 0)
  %d = extractvalue { float, i32 } %v, 0
  %e = extractvalue { float, i32 } %v, 1
  store volatile float %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmask5_x2_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { <2 x float>, i32 } @llvm.amdgcn.image.load.2d.sl_v2f32i32s.i32(i32 5, i32 %s, i32 %t, <8 x i32> %r, i32 1, i32 0)
  %d = extractvalue { <2 x float>, i32 } %v, 0
  %e = extractvalue { <2 x float>, i32 } %v, 1
  store volatile <2 x float> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmask7_x3_lwe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { <3 x float>, i32 } @llvm.amdgcn.image.load.2d.sl_v3f32i32s.i32(i32 7, i32 %s, i32 %t, <8 x i32> %r, i32 2, i32 0)
  %d = extractvalue { <3 x float>, i32 } %v, 0
  %e = extractvalue { <3 x float>, i32 } %v, 1
  store volatile <3 x float> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmaskf_x4_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { <4 x float>, i32 } @llvm.amdgcn.image.load.2d.sl_v4f32i32s.i32(i32 15, i32 %s, i32 %t, <8 x i32> %r, i32 1, i32 0)
  %d = extractvalue { <4 x float>, i32 } %v, 0
  %e = extractvalue { <4 x float>, i32 } %v, 1
  store volatile <4 x float> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmaskf_x4_tfelwe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { <4 x float>, i32 } @llvm.amdgcn.image.load.2d.sl_v4f32i32s.i32(i32 15, i32 %s, i32 %t, <8 x i32> %r, i32 3, i32 0)
  %d = extractvalue { <4 x float>, i32 } %v, 0
  %e = extractvalue { <4 x float>, i32 } %v, 1
  store volatile <4 x float> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmask1_x4_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { <4 x float>, i32 } @llvm.amdgcn.image.load.2d.sl_v4f32i32s.i32(i32 1, i32 %s, i32 %t, <8 x i32> %r, i32 1, i32 0)
  %d = extractvalue { <4 x float>, i32 } %v, 0
  %e = extractvalue { <4 x float>, i32 } %v, 1
  store volatile <4 x float> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @sample_dmask3_x2_lwe(<8 x i32> inreg %r, <4 x i32> inreg %sm, float %s, float %t, ptr addrspace(1) %o) {
  %v = call { <2 x float>, i32 } @llvm.amdgcn.image.sample.2d.sl_v2f32i32s.f32(i32 3, float %s, float %t, <8 x i32> %r, <4 x i32> %sm, i1 false, i32 2, i32 0)
  %d = extractvalue { <2 x float>, i32 } %v, 0
  %e = extractvalue { <2 x float>, i32 } %v, 1
  store volatile <2 x float> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @sample_dmaskf_x4_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, float %s, float %t, ptr addrspace(1) %o) {
  %v = call { <4 x float>, i32 } @llvm.amdgcn.image.sample.2d.sl_v4f32i32s.f32(i32 15, float %s, float %t, <8 x i32> %r, <4 x i32> %sm, i1 false, i32 1, i32 0)
  %d = extractvalue { <4 x float>, i32 } %v, 0
  %e = extractvalue { <4 x float>, i32 } %v, 1
  store volatile <4 x float> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @gather4_dmask1_x4_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, float %s, float %t, ptr addrspace(1) %o) {
  %v = call { <4 x float>, i32 } @llvm.amdgcn.image.gather4.2d.sl_v4f32i32s.f32(i32 1, float %s, float %t, <8 x i32> %r, <4 x i32> %sm, i1 false, i32 1, i32 0)
  %d = extractvalue { <4 x float>, i32 } %v, 0
  %e = extractvalue { <4 x float>, i32 } %v, 1
  store volatile <4 x float> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @gather4_dmask4_x4_lwe(<8 x i32> inreg %r, <4 x i32> inreg %sm, float %s, float %t, ptr addrspace(1) %o) {
  %v = call { <4 x float>, i32 } @llvm.amdgcn.image.gather4.2d.sl_v4f32i32s.f32(i32 4, float %s, float %t, <8 x i32> %r, <4 x i32> %sm, i1 false, i32 2, i32 0)
  %d = extractvalue { <4 x float>, i32 } %v, 0
  %e = extractvalue { <4 x float>, i32 } %v, 1
  store volatile <4 x float> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmask1_d16_x1_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { half, i32 } @llvm.amdgcn.image.load.2d.sl_f16i32s.i32(i32 1, i32 %s, i32 %t, <8 x i32> %r, i32 1, i32 0)
  %d = extractvalue { half, i32 } %v, 0
  %e = extractvalue { half, i32 } %v, 1
  store volatile half %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmask3_d16_x2_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { <2 x half>, i32 } @llvm.amdgcn.image.load.2d.sl_v2f16i32s.i32(i32 3, i32 %s, i32 %t, <8 x i32> %r, i32 1, i32 0)
  %d = extractvalue { <2 x half>, i32 } %v, 0
  %e = extractvalue { <2 x half>, i32 } %v, 1
  store volatile <2 x half> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmask7_d16_x3_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { <3 x half>, i32 } @llvm.amdgcn.image.load.2d.sl_v3f16i32s.i32(i32 7, i32 %s, i32 %t, <8 x i32> %r, i32 1, i32 0)
  %d = extractvalue { <3 x half>, i32 } %v, 0
  %e = extractvalue { <3 x half>, i32 } %v, 1
  store volatile <3 x half> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmaskf_d16_x4_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call { <4 x half>, i32 } @llvm.amdgcn.image.load.2d.sl_v4f16i32s.i32(i32 15, i32 %s, i32 %t, <8 x i32> %r, i32 1, i32 0)
  %d = extractvalue { <4 x half>, i32 } %v, 0
  %e = extractvalue { <4 x half>, i32 } %v, 1
  store volatile <4 x half> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @sample_dmaskf_d16_x4_lwe(<8 x i32> inreg %r, <4 x i32> inreg %sm, float %s, float %t, ptr addrspace(1) %o) {
  %v = call { <4 x half>, i32 } @llvm.amdgcn.image.sample.2d.sl_v4f16i32s.f32(i32 15, float %s, float %t, <8 x i32> %r, <4 x i32> %sm, i1 false, i32 2, i32 0)
  %d = extractvalue { <4 x half>, i32 } %v, 0
  %e = extractvalue { <4 x half>, i32 } %v, 1
  store volatile <4 x half> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @gather4_dmask1_d16_x4_tfe(<8 x i32> inreg %r, <4 x i32> inreg %sm, float %s, float %t, ptr addrspace(1) %o) {
  %v = call { <4 x half>, i32 } @llvm.amdgcn.image.gather4.2d.sl_v4f16i32s.f32(i32 1, float %s, float %t, <8 x i32> %r, <4 x i32> %sm, i1 false, i32 1, i32 0)
  %d = extractvalue { <4 x half>, i32 } %v, 0
  %e = extractvalue { <4 x half>, i32 } %v, 1
  store volatile <4 x half> %d, ptr addrspace(1) %o
  store volatile i32 %e, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps void @load_dmaskf_x4_plain(<8 x i32> inreg %r, <4 x i32> inreg %sm, i32 %s, i32 %t, ptr addrspace(1) %o) {
  %v = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %s, i32 %t, <8 x i32> %r, i32 0, i32 0)
  store volatile <4 x float> %v, ptr addrspace(1) %o
  ret void
}
define amdgpu_ps float @load_dmaskf_only_z_used_tfe(<8 x i32> inreg %r, i32 %s, i32 %t) {
  %v = call { <4 x float>, i32 } @llvm.amdgcn.image.load.2d.sl_v4f32i32s.i32(i32 15, i32 %s, i32 %t, <8 x i32> %r, i32 1, i32 0)
  %d = extractvalue { <4 x float>, i32 } %v, 0
  %e = extractvalue { <4 x float>, i32 } %v, 1
  %z = extractelement <4 x float> %d, i32 2
  %f = uitofp i32 %e to float
  %x = fadd float %z, %f
  ret float %x
}
define amdgpu_ps float @buffer_load_format_x4_tfe(<4 x i32> inreg %r, i32 %i, ptr addrspace(1) %o) {
  %v = call { <4 x float>, i32 } @llvm.amdgcn.struct.buffer.load.format.sl_v4f32i32s(<4 x i32> %r, i32 %i, i32 0, i32 0, i32 0)
  %d = extractvalue { <4 x float>, i32 } %v, 0
  %e = extractvalue { <4 x float>, i32 } %v, 1
  store <4 x float> %d, ptr addrspace(1) %o
  %x = bitcast i32 %e to float
  ret float %x
}
