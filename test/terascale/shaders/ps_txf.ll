define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %ri = bitcast <4 x float> %r1 to <4 x i32>
  %f = call <4 x i32> @llvm.r600.txf(<4 x i32> %ri, i32 0, i32 0, i32 0, i32 16, i32 0, i32 1, i32 1, i32 1, i32 1)
  %o = bitcast <4 x i32> %f to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %o, i32 0, i32 0)
  ret void
}
