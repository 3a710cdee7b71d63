; A tiled floor and ceiling in perspective, for GCN. floor.r600.ll is the same shader for TeraScale.
;
;   skerry draw examples/floor.gcn.ll --cpu gfx900 --texture examples/tiles.png --mipmaps -o floor.png

target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, i32 inreg %primitive, <2 x float> %at.sample, <2 x float> %at.centre) {
  %i = extractelement <2 x float> %at.centre, i32 0
  %j = extractelement <2 x float> %at.centre, i32 1
  %u.i = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %primitive)
  %u = call float @llvm.amdgcn.interp.p2(float %u.i, float %j, i32 0, i32 0, i32 %primitive)
  %v.i = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 0, i32 %primitive)
  %v = call float @llvm.amdgcn.interp.p2(float %v.i, float %j, i32 1, i32 0, i32 %primitive)

  ; From the middle of the horizon. A point of the floor or the ceiling is as far away as it looks near to that line.
  %x = fsub float %u, 0.5
  %y = fsub float %v, 0.375
  %height = call float @llvm.fabs.f32(float %y)
  %nearness = fadd float %height, 0.015625
  %far = fdiv float 1.0, %nearness
  %side = fmul float %x, %far
  ; Turn the tiles a little.
  %side.s = fmul float %side, 0.875
  %far.s = fmul float %far, 0.375
  %s = fadd float %side.s, %far.s
  %side.t = fmul float %side, -0.375
  %far.t = fmul float %far, 0.875
  %t = fadd float %side.t, %far.t

  %sampler.at = getelementptr i8, ptr addrspace(4) %table, i32 16
  %sampler = load <4 x i32>, ptr addrspace(4) %sampler.at, align 16
  %tiles.at = getelementptr i8, ptr addrspace(4) %table, i32 32
  %tiles = load <8 x i32>, ptr addrspace(4) %tiles.at, align 32
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %s, float %t, <8 x i32> %tiles, <4 x i32> %sampler, i1 false, i32 0, i32 0)

  ; Fade into a haze with distance.
  %scaled = fmul float %height, 3.5
  %clear = call float @llvm.minnum.f32(float %scaled, float 1.0)
  %clear.1 = insertelement <4 x float> poison, float %clear, i32 0
  %clear.4 = shufflevector <4 x float> %clear.1, <4 x float> poison, <4 x i32> zeroinitializer
  %contrast = fsub <4 x float> %texel, <float 1.0, float 0.875, float 0.75, float 1.0>
  %faded = fmul <4 x float> %contrast, %clear.4
  %colour = fadd <4 x float> %faded, <float 1.0, float 0.875, float 0.75, float 1.0>

  ; Discard the corners.
  %down = fsub float %v, 0.5
  %x.2 = fmul float %x, %x
  %down.2 = fmul float %down, %down
  %distance = fadd float %x.2, %down.2
  %inside = fsub float 0.34375, %distance
  %lives = fcmp oge float %inside, 0.0
  call void @llvm.amdgcn.kill(i1 %lives)

  %red = extractelement <4 x float> %colour, i32 0
  %green = extractelement <4 x float> %colour, i32 1
  %blue = extractelement <4 x float> %colour, i32 2
  %alpha = extractelement <4 x float> %colour, i32 3
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %red, float %green, float %blue, float %alpha, i1 true, i1 true)
  ret void
}

declare float @llvm.fabs.f32(float)
declare float @llvm.minnum.f32(float, float)
declare float @llvm.amdgcn.interp.p1(float, i32, i32, i32)
declare float @llvm.amdgcn.interp.p2(float, float, i32, i32, i32)
declare <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32, float, float, <8 x i32>, <4 x i32>, i1, i32, i32)
declare void @llvm.amdgcn.kill(i1)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
