define amdgpu_vs void @main(ptr addrspace(6) inreg %descs, i32 inreg %base, i32 %vid, i32 %rel, i32 %pid, i32 %inst) #0 {
  %vb = load <4 x i32>, ptr addrspace(6) %descs, align 16, !invariant.load !0
  %cp = getelementptr inbounds <4 x i32>, ptr addrspace(6) %descs, i32 1
  %cb = load <4 x i32>, ptr addrspace(6) %cp, align 16, !invariant.load !0
  %ix = add i32 %vid, %base
  %p = call <4 x float> @llvm.amdgcn.struct.buffer.load.format.v4f32(<4 x i32> %vb, i32 %ix, i32 0, i32 0, i32 0)
  %uv = call <4 x float> @llvm.amdgcn.struct.tbuffer.load.v4f32(<4 x i32> %vb, i32 %ix, i32 16, i32 0, i32 77, i32 0)
  %bo = shl i32 %inst, 2
  %bone = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %cb, i32 %bo, i32 0)
  %p0 = extractelement <4 x float> %p, i32 0
  %p1 = extractelement <4 x float> %p, i32 1
  %p2 = extractelement <4 x float> %p, i32 2
  %p3 = extractelement <4 x float> %p, i32 3
  %u0 = extractelement <4 x float> %uv, i32 0
  %u1 = extractelement <4 x float> %uv, i32 1
  %m0 = call <4 x float> @llvm.amdgcn.s.buffer.load.v4f32(<4 x i32> %cb, i32 0, i32 0)
  %m0_0 = extractelement <4 x float> %m0, i32 0
  %m0_1 = extractelement <4 x float> %m0, i32 1
  %m0_2 = extractelement <4 x float> %m0, i32 2
  %m0_3 = extractelement <4 x float> %m0, i32 3
  %o00 = call float @llvm.fmuladd.f32(float %m0_0, float %p0, float %bone)
  %o01 = call float @llvm.fmuladd.f32(float %m0_1, float %p1, float %o00)
  %o02 = call float @llvm.fmuladd.f32(float %m0_2, float %p2, float %o01)
  %o03 = call float @llvm.fmuladd.f32(float %m0_3, float %p3, float %o02)
  %m1 = call <4 x float> @llvm.amdgcn.s.buffer.load.v4f32(<4 x i32> %cb, i32 16, i32 0)
  %m1_0 = extractelement <4 x float> %m1, i32 0
  %m1_1 = extractelement <4 x float> %m1, i32 1
  %m1_2 = extractelement <4 x float> %m1, i32 2
  %m1_3 = extractelement <4 x float> %m1, i32 3
  %o10 = call float @llvm.fmuladd.f32(float %m1_0, float %p0, float %bone)
  %o11 = call float @llvm.fmuladd.f32(float %m1_1, float %p1, float %o10)
  %o12 = call float @llvm.fmuladd.f32(float %m1_2, float %p2, float %o11)
  %o13 = call float @llvm.fmuladd.f32(float %m1_3, float %p3, float %o12)
  %m2 = call <4 x float> @llvm.amdgcn.s.buffer.load.v4f32(<4 x i32> %cb, i32 32, i32 0)
  %m2_0 = extractelement <4 x float> %m2, i32 0
  %m2_1 = extractelement <4 x float> %m2, i32 1
  %m2_2 = extractelement <4 x float> %m2, i32 2
  %m2_3 = extractelement <4 x float> %m2, i32 3
  %o20 = call float @llvm.fmuladd.f32(float %m2_0, float %p0, float %bone)
  %o21 = call float @llvm.fmuladd.f32(float %m2_1, float %p1, float %o20)
  %o22 = call float @llvm.fmuladd.f32(float %m2_2, float %p2, float %o21)
  %o23 = call float @llvm.fmuladd.f32(float %m2_3, float %p3, float %o22)
  %m3 = call <4 x float> @llvm.amdgcn.s.buffer.load.v4f32(<4 x i32> %cb, i32 48, i32 0)
  %m3_0 = extractelement <4 x float> %m3, i32 0
  %m3_1 = extractelement <4 x float> %m3, i32 1
  %m3_2 = extractelement <4 x float> %m3, i32 2
  %m3_3 = extractelement <4 x float> %m3, i32 3
  %o30 = call float @llvm.fmuladd.f32(float %m3_0, float %p0, float %bone)
  %o31 = call float @llvm.fmuladd.f32(float %m3_1, float %p1, float %o30)
  %o32 = call float @llvm.fmuladd.f32(float %m3_2, float %p2, float %o31)
  %o33 = call float @llvm.fmuladd.f32(float %m3_3, float %p3, float %o32)
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %o03, float %o13, float %o23, float %o33, i1 true, i1 false)
  call void @llvm.amdgcn.exp.f32(i32 32, i32 3, float %u0, float %u1, float poison, float poison, i1 false, i1 false)
  ret void
}
attributes #0 = { "amdgpu-32bit-address-high-bits"="0xffff8000" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
!0 = !{}
