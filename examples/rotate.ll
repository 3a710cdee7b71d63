; Turns each point about the z axis, then scales it to unit length.
; The four components are independent, so they fill TeraScale's slots.
define amdgpu_kernel void @rotate(ptr addrspace(1) %points, float %cos, float %sin) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x float>, ptr addrspace(1) %points, i32 %i
  %p = load <4 x float>, ptr addrspace(1) %at

  %minus = fneg float %sin
  %c.x = insertelement <4 x float> splat (float 1.0), float %cos, i32 0
  %c = insertelement <4 x float> %c.x, float %cos, i32 1
  %s.x = insertelement <4 x float> zeroinitializer, float %minus, i32 0
  %s = insertelement <4 x float> %s.x, float %sin, i32 1
  %swapped = shufflevector <4 x float> %p, <4 x float> poison, <4 x i32> <i32 1, i32 0, i32 2, i32 3>
  %along = fmul <4 x float> %p, %c
  %turned = call <4 x float> @llvm.fmuladd(<4 x float> %swapped, <4 x float> %s, <4 x float> %along)

  %squares = fmul <4 x float> %turned, %turned
  %sum = call reassoc float @llvm.vector.reduce.fadd(float -0.0, <4 x float> %squares)
  %length = call afn float @llvm.sqrt(float %sum)
  %scale = fdiv afn float 1.0, %length
  %scale.x = insertelement <4 x float> poison, float %scale, i32 0
  %scales = shufflevector <4 x float> %scale.x, <4 x float> poison, <4 x i32> zeroinitializer
  %unit = fmul <4 x float> %turned, %scales
  store <4 x float> %unit, ptr addrspace(1) %at
  ret void
}
