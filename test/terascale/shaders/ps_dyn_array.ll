define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %t = alloca [6 x float], align 4, addrspace(5)
  %a0 = extractelement <4 x float> %r0, i32 0
  %a1 = extractelement <4 x float> %r0, i32 1
  %a2 = extractelement <4 x float> %r0, i32 2
  %a3 = extractelement <4 x float> %r0, i32 3
  %b0 = extractelement <4 x float> %r1, i32 0
  %b1 = extractelement <4 x float> %r1, i32 1
  %b2 = extractelement <4 x float> %r1, i32 2
  %b3 = extractelement <4 x float> %r1, i32 3
  %p0 = getelementptr [6 x float], ptr addrspace(5) %t, i32 0, i32 0
  store float %a0, ptr addrspace(5) %p0
  %p1 = getelementptr [6 x float], ptr addrspace(5) %t, i32 0, i32 1
  store float %a1, ptr addrspace(5) %p1
  %p2 = getelementptr [6 x float], ptr addrspace(5) %t, i32 0, i32 2
  store float %a2, ptr addrspace(5) %p2
  %p3 = getelementptr [6 x float], ptr addrspace(5) %t, i32 0, i32 3
  store float %a3, ptr addrspace(5) %p3
  %p4 = getelementptr [6 x float], ptr addrspace(5) %t, i32 0, i32 4
  store float %b0, ptr addrspace(5) %p4
  %p5 = getelementptr [6 x float], ptr addrspace(5) %t, i32 0, i32 5
  store float %b1, ptr addrspace(5) %p5
  %i = fptosi float %b2 to i32
  %q = getelementptr [6 x float], ptr addrspace(5) %t, i32 0, i32 %i
  %e = load float, ptr addrspace(5) %q
  %o.0 = insertelement <4 x float> poison, float %e, i32 0
  %o.1 = insertelement <4 x float> %o.0, float 0.0, i32 1
  %o.2 = insertelement <4 x float> %o.1, float %e, i32 2
  %o = insertelement <4 x float> %o.2, float 1.0, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %o, i32 0, i32 0)
  ret void
}
