; The Mandelbrot set, as a pixel shader for gfx11 and later, which interpolate in registers.
; Attribute 0 runs from 0 to 1 across and down.
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(i32 inreg %primitive, <2 x float> %at.sample, <2 x float> %at.centre) {
entry:
  %i = extractelement <2 x float> %at.centre, i32 0
  %j = extractelement <2 x float> %at.centre, i32 1
  %u.corners = call float @llvm.amdgcn.lds.param.load(i32 0, i32 0, i32 %primitive)
  %u.i = call float @llvm.amdgcn.interp.inreg.p10(float %u.corners, float %i, float %u.corners)
  %u = call float @llvm.amdgcn.interp.inreg.p2(float %u.corners, float %j, float %u.i)
  %v.corners = call float @llvm.amdgcn.lds.param.load(i32 1, i32 0, i32 %primitive)
  %v.i = call float @llvm.amdgcn.interp.inreg.p10(float %v.corners, float %i, float %v.corners)
  %v = call float @llvm.amdgcn.interp.inreg.p2(float %v.corners, float %j, float %v.i)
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
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %red, float %green, float %blue, float 1.0, i1 true, i1 true)
  ret void
}
