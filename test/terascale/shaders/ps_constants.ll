; An export can give 0.0 and 1.0 by itself, but not what only resembles them.
define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
  call void @llvm.r600.store.swizzle(<4 x float> <float 0.0, float 1.0, float -0.0, float -1.0>, i32 0, i32 0)
  call void @llvm.r600.store.swizzle(<4 x float> bitcast (<4 x i32> <i32 1, i32 -1, i32 0, i32 1> to <4 x float>), i32 1, i32 0)
  ret void
}
