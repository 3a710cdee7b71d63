; An array too large for the registers.
define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %array = alloca [160 x <4 x float>], addrspace(5)
  br label %fill
fill:
  %n = phi i32 [ 0, %entry ], [ %next, %fill ]
  %value = phi <4 x float> [ %r0, %entry ], [ %more, %fill ]
  %to = getelementptr <4 x float>, ptr addrspace(5) %array, i32 %n
  store <4 x float> %value, ptr addrspace(5) %to
  %more = fadd <4 x float> %value, %r1
  %next = add i32 %n, 1
  %again = icmp ult i32 %next, 160
  br i1 %again, label %fill, label %pick
pick:
  %x = extractelement <4 x float> %r2, i32 0
  %scaled = fmul float %x, 39.0
  %index = fptosi float %scaled to i32
  %from = getelementptr <4 x float>, ptr addrspace(5) %array, i32 %index
  %picked = load <4 x float>, ptr addrspace(5) %from
  call void @llvm.r600.store.swizzle(<4 x float> %picked, i32 0, i32 0)
  ret void
}
