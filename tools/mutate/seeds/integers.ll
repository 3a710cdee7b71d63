define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %a = load i32, ptr addrspace(1) %out, align 4
  %b = mul nsw i32 %a, %n
  %c = lshr i32 %b, 3
  %d = call i32 @llvm.smax.i32(i32 %c, i32 7)
  %e = icmp ult i32 %d, %a
  %f = select i1 %e, i32 %d, i32 -1
  %g = trunc i32 %f to i8
  store i8 %g, ptr addrspace(1) %out
  ret void
}
