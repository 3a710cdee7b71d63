; Counts that are masked, and the shifts that rotations and 64-bit integers are made of.
define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
  %value = bitcast <4 x float> %r0 to <4 x i32>
  %count = bitcast <4 x float> %r1 to <4 x i32>
  %low = and <4 x i32> %count, splat (i32 31)
  %left = shl <4 x i32> %value, %low
  %right = ashr <4 x i32> %value, %low
  %turned = call <4 x i32> @llvm.fshl.v4i32(<4 x i32> %value, <4 x i32> %right, <4 x i32> %count)
  %long = bitcast <4 x float> %r0 to <2 x i64>
  %counts = bitcast <4 x float> %r1 to <2 x i64>
  %six = and <2 x i64> %counts, splat (i64 63)
  %down = lshr <2 x i64> %long, %six
  %up = shl <2 x i64> %long, %six
  %mixed = xor <2 x i64> %down, %up
  %a = bitcast <4 x i32> %left to <4 x float>
  %b = bitcast <4 x i32> %turned to <4 x float>
  %c = bitcast <2 x i64> %mixed to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %a, i32 0, i32 0)
  call void @llvm.r600.store.swizzle(<4 x float> %b, i32 1, i32 0)
  call void @llvm.r600.store.swizzle(<4 x float> %c, i32 2, i32 0)
  ret void
}
