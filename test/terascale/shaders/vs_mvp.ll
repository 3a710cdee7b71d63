define amdgpu_vs void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %m0 = load <4 x float>, ptr addrspace(8) getelementptr ([1024 x <4 x float>], ptr addrspace(8) null, i32 0, i32 0)
  %d0 = call float @llvm.r600.dot4(<4 x float> %m0, <4 x float> %r1)
  %m1 = load <4 x float>, ptr addrspace(8) getelementptr ([1024 x <4 x float>], ptr addrspace(8) null, i32 0, i32 1)
  %d1 = call float @llvm.r600.dot4(<4 x float> %m1, <4 x float> %r1)
  %m2 = load <4 x float>, ptr addrspace(8) getelementptr ([1024 x <4 x float>], ptr addrspace(8) null, i32 0, i32 2)
  %d2 = call float @llvm.r600.dot4(<4 x float> %m2, <4 x float> %r1)
  %m3 = load <4 x float>, ptr addrspace(8) getelementptr ([1024 x <4 x float>], ptr addrspace(8) null, i32 0, i32 3)
  %d3 = call float @llvm.r600.dot4(<4 x float> %m3, <4 x float> %r1)
  %p.0 = insertelement <4 x float> poison, float %d0, i32 0
  %p.1 = insertelement <4 x float> %p.0, float %d1, i32 1
  %p.2 = insertelement <4 x float> %p.1, float %d2, i32 2
  %p = insertelement <4 x float> %p.2, float %d3, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %p, i32 60, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %r2, i32 0, i32 2)
  ret void
}
