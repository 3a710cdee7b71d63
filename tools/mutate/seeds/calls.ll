define internal signext i16 @twice(i16 inreg %x, ptr addrspace(5) byval(i32) %copy) noinline {
  %1 = load i16, ptr addrspace(5) %copy
  %2 = add i16 %x, %1
  ret i16 %2
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %slot = alloca i32, addrspace(5)
  store i32 %n, ptr addrspace(5) %slot
  %a = tail call signext i16 @twice(i16 inreg 3, ptr addrspace(5) byval(i32) %slot)
  store i16 %a, ptr addrspace(1) %out
  ret void
}
