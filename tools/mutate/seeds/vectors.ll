define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %a = load <2 x i16>, ptr addrspace(1) %out
  %b = add <2 x i16> %a, <i16 1, i16 2>
  %c = shufflevector <2 x i16> %a, <2 x i16> %b, <3 x i32> <i32 3, i32 0, i32 poison>
  %d = extractelement <3 x i16> %c, i32 %n
  %e = insertelement <2 x i16> splat (i16 5), i16 %d, i32 1
  %f = bitcast <2 x i16> %e to i32
  store i32 %f, ptr addrspace(1) %out
  ret void
}
