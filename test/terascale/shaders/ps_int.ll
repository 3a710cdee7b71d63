define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %v = bitcast <4 x float> %r0 to <4 x i32>
  %a0 = extractelement <4 x i32> %v, i32 0
  %a1 = extractelement <4 x i32> %v, i32 1
  %a2 = extractelement <4 x i32> %v, i32 2
  %a3 = extractelement <4 x i32> %v, i32 3
  %x = udiv i32 %a0, %a1
  %y = mul i32 %a2, %a3
  %h = shl i32 %a0, 24
  %z = ashr i32 %h, 24
  %u = lshr i32 %a1, %a2
  %fx = sitofp i32 %x to float
  %fy = sitofp i32 %y to float
  %fz = sitofp i32 %z to float
  %fu = sitofp i32 %u to float
  %o.0 = insertelement <4 x float> poison, float %fx, i32 0
  %o.1 = insertelement <4 x float> %o.0, float %fy, i32 1
  %o.2 = insertelement <4 x float> %o.1, float %fz, i32 2
  %o = insertelement <4 x float> %o.2, float %fu, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %o, i32 0, i32 0)
  ret void
}
