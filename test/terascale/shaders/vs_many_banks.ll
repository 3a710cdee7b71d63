define amdgpu_vs void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %a = load <4 x float>, ptr addrspace(8) getelementptr ([1024 x <4 x float>], ptr addrspace(8) null, i32 0, i32 0)
  %b = load <4 x float>, ptr addrspace(9) getelementptr ([1024 x <4 x float>], ptr addrspace(9) null, i32 0, i32 40)
  %c = load <4 x float>, ptr addrspace(10) getelementptr ([1024 x <4 x float>], ptr addrspace(10) null, i32 0, i32 300)
  %d = load <4 x float>, ptr addrspace(23) getelementptr ([1024 x <4 x float>], ptr addrspace(23) null, i32 0, i32 1000)
  %x = fmul <4 x float> %a, %b
  %y = fmul <4 x float> %c, %d
  %z = fadd <4 x float> %x, %y
  %p = fadd <4 x float> %z, %r1
  call void @llvm.r600.store.swizzle(<4 x float> %p, i32 60, i32 1)
  ret void
}
