; A tiled floor and ceiling in perspective, for TeraScale. floor.gcn.ll is the same shader for GCN.
;
;   skerry draw examples/floor.r600.ll --cpu rv770 --texture examples/tiles.png --mipmaps -o floor.png

target triple = "r600--"

define amdgpu_ps void @main(<4 x float> inreg %place) {
  %u = extractelement <4 x float> %place, i32 0
  %v = extractelement <4 x float> %place, i32 1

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

  %s.only = insertelement <4 x float> zeroinitializer, float %s, i32 0
  %st = insertelement <4 x float> %s.only, float %t, i32 1
  %texel = call <4 x float> @llvm.r600.tex(<4 x float> %st, i32 0, i32 0, i32 0, i32 16, i32 0, i32 1, i32 1, i32 1, i32 1)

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
  call void @llvm.r600.kill(float %inside)

  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}

declare float @llvm.fabs.f32(float)
declare float @llvm.minnum.f32(float, float)
declare <4 x float> @llvm.r600.tex(<4 x float>, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare void @llvm.r600.kill(float)
declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)
