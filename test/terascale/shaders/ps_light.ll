define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %l = call float @llvm.r600.dot4(<4 x float> %r0, <4 x float> %r0)
  %n = call float @llvm.r600.recipsqrt.clamped.f32(float %l)
  %a0 = extractelement <4 x float> %r1, i32 0
  %a1 = extractelement <4 x float> %r1, i32 1
  %a2 = extractelement <4 x float> %r1, i32 2
  %a3 = extractelement <4 x float> %r1, i32 3
  %p = call float @llvm.pow.f32(float %n, float %a0)
  %s = call float @llvm.sin.f32(float %a1)
  %f = call float @llvm.floor.f32(float %a2)
  %q = call float @llvm.sqrt.f32(float %a3)
  %o.0 = insertelement <4 x float> poison, float %p, i32 0
  %o.1 = insertelement <4 x float> %o.0, float %s, i32 1
  %o.2 = insertelement <4 x float> %o.1, float %f, i32 2
  %o = insertelement <4 x float> %o.2, float %q, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %o, i32 0, i32 0)
  ret void
}
