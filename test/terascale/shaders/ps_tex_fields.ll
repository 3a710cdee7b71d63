; Swizzles on both sides, offsets, coordinates in texels, and a fetch that depends on another.
define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
  %turned = shufflevector <4 x float> %r0, <4 x float> <float 0.0, float 1.0, float 0.0, float 0.0>, <4 x i32> <i32 1, i32 0, i32 4, i32 5>
  %a = call <4 x float> @llvm.r600.tex(<4 x float> %turned, i32 2, i32 -3, i32 0, i32 16, i32 0, i32 1, i32 1, i32 1, i32 1)
  %b = call <4 x float> @llvm.r600.tex(<4 x float> %r2, i32 0, i32 1, i32 0, i32 17, i32 1, i32 0, i32 1, i32 1, i32 1)
  %c = call <4 x float> @llvm.r600.tex(<4 x float> %a, i32 0, i32 0, i32 0, i32 18, i32 2, i32 1, i32 1, i32 1, i32 1)
  %both = shufflevector <4 x float> %b, <4 x float> %c, <4 x i32> <i32 3, i32 4, i32 0, i32 6>
  %back = shufflevector <4 x float> %a, <4 x float> poison, <4 x i32> <i32 2, i32 2, i32 1, i32 0>
  call void @llvm.r600.store.swizzle(<4 x float> %both, i32 0, i32 0)
  call void @llvm.r600.store.swizzle(<4 x float> %back, i32 1, i32 0)
  ret void
}
