define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %c = call <4 x float> @llvm.r600.cube(<4 x float> %r0)
  %c0 = extractelement <4 x float> %c, i32 0
  %c1 = extractelement <4 x float> %c, i32 1
  %c2 = extractelement <4 x float> %c, i32 2
  %c3 = extractelement <4 x float> %c, i32 3
  %m = call float @llvm.fabs.f32(float %c2)
  %r = fdiv float 1.0, %m
  %s = call float @llvm.fmuladd.f32(float %c0, float %r, float 1.5)
  %t = call float @llvm.fmuladd.f32(float %c1, float %r, float 1.5)
  %v.0 = insertelement <4 x float> poison, float %t, i32 0
  %v.1 = insertelement <4 x float> %v.0, float %s, i32 1
  %v.2 = insertelement <4 x float> %v.1, float %c3, i32 2
  %v = insertelement <4 x float> %v.2, float %c3, i32 3
  %o = call <4 x float> @llvm.r600.tex(<4 x float> %v, i32 0, i32 0, i32 0, i32 16, i32 0, i32 1, i32 1, i32 1, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %o, i32 0, i32 0)
  ret void
}
