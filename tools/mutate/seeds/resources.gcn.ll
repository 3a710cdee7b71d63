define amdgpu_ps float @k(<8 x i32> inreg %image, <4 x i32> inreg %words, float %u, i32 %at) #0 {
  %a = call <2 x float> @llvm.amdgcn.image.sample.lz.1d(i32 3, float %u, <8 x i32> %image, <4 x i32> %words, i1 false, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store(<2 x float> %a, <4 x i32> %words, i32 %at, i32 4, i32 1)
  %b = call i32 @llvm.amdgcn.struct.buffer.atomic.add(i32 %at, <4 x i32> %words, i32 %at, i32 0, i32 0, i32 0)
  %c = call float @llvm.amdgcn.raw.tbuffer.load(<4 x i32> %words, i32 %b, i32 0, i32 20, i32 0)
  ret float %c
}

attributes #0 = { "InitialPSInputAddr"="2" }

!amdgpu.pal.metadata = !{!0}
!0 = !{i32 11274, i32 64}
