define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %a0 = extractelement <4 x float> %r1, i32 0
  %a1 = extractelement <4 x float> %r1, i32 1
  %i = fptosi float %a0 to i32
  %j = fptosi float %a1 to i32
  %e = extractelement <4 x float> %r0, i32 %i
  %o = insertelement <4 x float> %r2, float %e, i32 %j
  call void @llvm.r600.store.swizzle(<4 x float> %o, i32 0, i32 0)
  ret void
}
