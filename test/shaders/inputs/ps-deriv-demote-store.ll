define amdgpu_ps void @main(ptr addrspace(6) inreg noalias dereferenceable(4096) align 32 %descs, float inreg %alpharef, i32 inreg %prim, <2 x i32> %persp_sample, <2 x i32> %persp_center, <2 x i32> %persp_centroid, <3 x i32> %pull, <2 x i32> %lin_sample, <2 x i32> %lin_center, <2 x i32> %lin_centroid, float %stipple, float %fx, float %fy, float %fz, float %fw, i32 %face, i32 %anc, float %cov, i32 %fixed) #0 {
entry:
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
  %t.1 = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 0, i32 %prim)
  %t = call float @llvm.amdgcn.interp.p2(float %t.1, float %j, i32 1, i32 0, i32 %prim)
  %flat = call float @llvm.amdgcn.interp.mov(i32 2, i32 0, i32 1, i32 %prim)
  %slot = bitcast float %flat to i32
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 1, <4 x i32> %cb, i32 %slot, i32 0, i32 0)
  %back = icmp eq i32 %face, 0
  br i1 %back, label %demote, label %go
demote:
  call void @llvm.amdgcn.wqm.demote(i1 false)
  br label %go
go:
  %si = bitcast float %s to i32
  %tl = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %si, i32 0, i32 15, i32 15, i1 true)
  %tr = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %si, i32 85, i32 15, i32 15, i1 true)
  %tlf = bitcast i32 %tl to float
  %trf = bitcast i32 %tr to float
  %d = fsub float %trf, %tlf
  %ddx = call float @llvm.amdgcn.wqm.f32(float %d)
  %c = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %s, float %t, <8 x i32> %img, <4 x i32> %smp, i1 false, i32 0, i32 0)
  %c0 = extractelement <4 x float> %c, i32 0
  %c1 = extractelement <4 x float> %c, i32 1
  %c2 = extractelement <4 x float> %c, i32 2
  %c3 = extractelement <4 x float> %c, i32 3
  %e = call <4 x float> @llvm.amdgcn.image.sample.d.2d.v4f32.f32.f32(i32 15, float %ddx, float 0.0, float 0.0, float %ddx, float %c0, float %c1, <8 x i32> %img, <4 x i32> %smp, i1 false, i32 0, i32 0)
  %e0 = extractelement <4 x float> %e, i32 0
  %e1 = extractelement <4 x float> %e, i32 1
  %e2 = extractelement <4 x float> %e, i32 2
  %e3 = extractelement <4 x float> %e, i32 3
  %live = call i1 @llvm.amdgcn.live.mask()
  %a = select i1 %live, float %e3, float 0.0
  call void @llvm.amdgcn.raw.buffer.store.f32(float %e0, <4 x i32> %cb, i32 %old, i32 0, i32 0)
  call void @llvm.amdgcn.exp.f32(i32 8, i32 1, float %fz, float poison, float poison, float poison, i1 false, i1 false)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %e0, float %e1, float %e2, float %a, i1 true, i1 true)
  ret void
}
attributes #0 = { "InitialPSInputAddr"="0x2" "amdgpu-32bit-address-high-bits"="0xffff8000" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "no-signed-zeros-fp-math"="true" }
!0 = !{}
