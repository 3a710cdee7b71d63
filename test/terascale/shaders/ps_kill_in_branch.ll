; Pixels that are killed on one side of a branch still give their neighbours gradients.
define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %x = extractelement <4 x float> %r1, i32 0
  %y = extractelement <4 x float> %r1, i32 1
  %far = fcmp ogt float %x, 0.5
  br i1 %far, label %test, label %join
test:
  %margin = fsub float %y, 0.5
  call void @llvm.r600.kill(float %margin)
  %half = fmul <4 x float> %r0, splat (float 0.5)
  br label %join
join:
  %at = phi <4 x float> [ %half, %test ], [ %r0, %entry ]
  %texel = call <4 x float> @llvm.r600.tex(<4 x float> %at, i32 0, i32 0, i32 0, i32 16, i32 0, i32 1, i32 1, i32 1, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %texel, i32 0, i32 0)
  ret void
}
