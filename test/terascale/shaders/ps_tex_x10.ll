define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %t0 = call <4 x float> @llvm.r600.tex(<4 x float> %r1, i32 0, i32 0, i32 0, i32 16, i32 0, i32 1, i32 1, i32 1, i32 1)
  %t1 = call <4 x float> @llvm.r600.texc(<4 x float> %r0, i32 0, i32 0, i32 0, i32 17, i32 1, i32 1, i32 1, i32 1, i32 1)
  %t2 = call <4 x float> @llvm.r600.tex(<4 x float> %r1, i32 0, i32 0, i32 0, i32 18, i32 2, i32 1, i32 1, i32 1, i32 1)
  %t3 = call <4 x float> @llvm.r600.texc(<4 x float> %r0, i32 0, i32 0, i32 0, i32 19, i32 3, i32 1, i32 1, i32 1, i32 1)
  %t4 = call <4 x float> @llvm.r600.tex(<4 x float> %r1, i32 0, i32 0, i32 0, i32 20, i32 4, i32 1, i32 1, i32 1, i32 1)
  %t5 = call <4 x float> @llvm.r600.texc(<4 x float> %r0, i32 0, i32 0, i32 0, i32 21, i32 5, i32 1, i32 1, i32 1, i32 1)
  %t6 = call <4 x float> @llvm.r600.tex(<4 x float> %r1, i32 0, i32 0, i32 0, i32 22, i32 6, i32 1, i32 1, i32 1, i32 1)
  %t7 = call <4 x float> @llvm.r600.texc(<4 x float> %r0, i32 0, i32 0, i32 0, i32 23, i32 7, i32 1, i32 1, i32 1, i32 1)
  %t8 = call <4 x float> @llvm.r600.tex(<4 x float> %r1, i32 0, i32 0, i32 0, i32 24, i32 8, i32 1, i32 1, i32 1, i32 1)
  %t9 = call <4 x float> @llvm.r600.texc(<4 x float> %r0, i32 0, i32 0, i32 0, i32 25, i32 9, i32 1, i32 1, i32 1, i32 1)
  %s0 = fadd <4 x float> %t0, %r2
  %s1 = fadd <4 x float> %t1, %s0
  %s2 = fadd <4 x float> %t2, %s1
  %s3 = fadd <4 x float> %t3, %s2
  %s4 = fadd <4 x float> %t4, %s3
  %s5 = fadd <4 x float> %t5, %s4
  %s6 = fadd <4 x float> %t6, %s5
  %s7 = fadd <4 x float> %t7, %s6
  %s8 = fadd <4 x float> %t8, %s7
  %s9 = fadd <4 x float> %t9, %s8
  call void @llvm.r600.store.swizzle(<4 x float> %s9, i32 0, i32 0)
  ret void
}
