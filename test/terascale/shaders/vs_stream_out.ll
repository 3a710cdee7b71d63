define amdgpu_vs void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
  %sum = fadd <4 x float> %r1, %r2
  %mixed = shufflevector <4 x float> %r1, <4 x float> <float 0.0, float 1.0, float 2.5, float -1.0>, <4 x i32> <i32 3, i32 4, i32 5, i32 0>
  %odd = shufflevector <4 x float> %sum, <4 x float> <float 0.0, float 1.0, float 2.5, float -1.0>, <4 x i32> <i32 6, i32 7, i32 1, i32 1>
  call void @llvm.r600.store.stream.output(<4 x float> %sum, i32 0, i32 0, i32 15)
  call void @llvm.r600.store.stream.output(<4 x float> %mixed, i32 4, i32 3, i32 13)
  call void @llvm.r600.store.swizzle(<4 x float> %r0, i32 60, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %mixed, i32 0, i32 2)
  call void @llvm.r600.store.swizzle(<4 x float> %odd, i32 1, i32 2)
  ret void
}
