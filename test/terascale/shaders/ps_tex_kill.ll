define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %c = call <4 x float> @llvm.r600.tex(<4 x float> %r0, i32 0, i32 0, i32 0, i32 16, i32 0, i32 1, i32 1, i32 1, i32 1)
  %c0 = extractelement <4 x float> %c, i32 0
  %c1 = extractelement <4 x float> %c, i32 1
  %c2 = extractelement <4 x float> %c, i32 2
  %c3 = extractelement <4 x float> %c, i32 3
  %k = fsub float %c3, 0.5
  call void @llvm.r600.kill(float %k)
  %t = load <4 x float>, ptr addrspace(8) getelementptr ([1024 x <4 x float>], ptr addrspace(8) null, i32 0, i32 2)
  %o = fmul <4 x float> %c, %t
  call void @llvm.r600.store.swizzle(<4 x float> %o, i32 0, i32 0)
  ret void
}
