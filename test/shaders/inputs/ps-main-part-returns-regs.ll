define amdgpu_ps <{ i32, float, float }> @main(ptr addrspace(6) inreg noalias dereferenceable(4096) align 32 %descs, float inreg %alpharef, i32 inreg %prim, <2 x i32> %persp_sample, <2 x i32> %persp_center, <2 x i32> %persp_centroid, <3 x i32> %pull, <2 x i32> %lin_sample, <2 x i32> %lin_center, <2 x i32> %lin_centroid, float %stipple, float %fx, float %fy, float %fz, float %fw, i32 %face, i32 %anc, float %cov, i32 %fixed) #0 {
  %ij = bitcast <2 x i32> %persp_center to <2 x float>
  %i = extractelement <2 x float> %ij, i32 0
  %j = extractelement <2 x float> %ij, i32 1
  %img = load <8 x i32>, ptr addrspace(6) %descs, align 32, !invariant.load !0
  %sp = getelementptr inbounds <4 x i32>, ptr addrspace(6) %descs, i32 3, !amdgpu.uniform !0
  %smp = load <4 x i32>, ptr addrspace(6) %sp, align 16, !invariant.load !0
  %cp = getelementptr inbounds <4 x i32>, ptr addrspace(6) %descs, i32 4, !amdgpu.uniform !0
  %cb = load <4 x i32>, ptr addrspace(6) %cp, align 16, !invariant.load !0
  %s.1 = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %prim)
  %s = call float @llvm.amdgcn.interp.p2(float %s.1, float %j, i32 0, i32 0, i32 %prim)
  %a = bitcast float %alpharef to i32
  %r0 = insertvalue <{ i32, float, float }> poison, i32 %a, 0
  %r1 = insertvalue <{ i32, float, float }> %r0, float %s, 1
  %r2 = insertvalue <{ i32, float, float }> %r1, float %cov, 2
  ret <{ i32, float, float }> %r2
}
attributes #0 = { "InitialPSInputAddr"="0x2" "amdgpu-32bit-address-high-bits"="0xffff8000" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "no-signed-zeros-fp-math"="true" }
!0 = !{}
