define amdgpu_vs void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %a0 = extractelement <4 x float> %r2, i32 0
  %i = fptosi float %a0 to i32
  %q = getelementptr [1024 x <4 x float>], ptr addrspace(9) null, i32 0, i32 %i
  %b = load <4 x float>, ptr addrspace(9) %q
  %p = fmul <4 x float> %b, %r1
  call void @llvm.r600.store.swizzle(<4 x float> %p, i32 60, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %r2, i32 0, i32 2)
  ret void
}
