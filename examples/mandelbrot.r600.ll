; The Mandelbrot set, as a pixel shader for TeraScale.
; Attribute 0 runs from 0 to 1 across and down.
target triple = "r600--"

define amdgpu_ps void @main(<4 x float> inreg %place) {
entry:
  %u = extractelement <4 x float> %place, i32 0
  %v = extractelement <4 x float> %place, i32 1
  %re.wide = fmul float %u, 3.0
  %re = fsub float %re.wide, 2.25
  %im.wide = fmul float %v, 2.25
  %im = fsub float %im.wide, 1.125
  br label %round

round:
  %x = phi float [ 0.0, %entry ], [ %x.next, %round ]
  %y = phi float [ 0.0, %entry ], [ %y.next, %round ]
  %shade = phi float [ 0.0, %entry ], [ %brighter, %round ]
  %xx = fmul float %x, %x
  %yy = fmul float %y, %y
  %apart = fsub float %xx, %yy
  %x.next = fadd float %apart, %re
  %twice = fadd float %x, %x
  %y.next = call float @llvm.fmuladd(float %twice, float %y, float %im)
  %brighter = fadd float %shade, 0.03125
  %size = fadd float %xx, %yy
  %near = fcmp olt float %size, 4.0
  %patient = fcmp olt float %brighter, 1.0
  %again = and i1 %near, %patient
  br i1 %again, label %round, label %paint

paint:
  %green = select i1 %near, float 0.0, float %brighter
  %red = fmul float %green, %green
  %blue = call afn float @llvm.sqrt(float %green)
  %r = insertelement <4 x float> splat (float 1.0), float %red, i32 0
  %rg = insertelement <4 x float> %r, float %green, i32 1
  %rgb = insertelement <4 x float> %rg, float %blue, i32 2
  call void @llvm.r600.store.swizzle(<4 x float> %rgb, i32 0, i32 0)
  ret void
}
