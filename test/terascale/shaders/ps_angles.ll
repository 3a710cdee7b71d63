; Angles of many turns, which must be brought into each generation's domain.
define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
  %wide = fmul <4 x float> %r2, <float 1.0, float -1.0, float 7.0, float -7.0>
  %sine = call <4 x float> @llvm.sin.v4f32(<4 x float> %wide)
  %cosine = call <4 x float> @llvm.cos.v4f32(<4 x float> %wide)
  call void @llvm.r600.store.swizzle(<4 x float> %sine, i32 0, i32 0)
  call void @llvm.r600.store.swizzle(<4 x float> %cosine, i32 1, i32 0)
  ret void
}
