%pair = type { i8, [3 x i32] }

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %slot = alloca %pair, i32 2, align 8, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  store %pair { i8 1, [3 x i32] zeroinitializer }, ptr addrspace(5) %slot
  %at = getelementptr inbounds %pair, ptr addrspace(5) %slot, i32 0, i32 1, i32 %n
  store volatile i32 6, ptr addrspace(5) %at
  call void @llvm.memcpy.p1.p5.i32(ptr addrspace(1) align 4 %out, ptr addrspace(5) align 4 %slot, i32 8, i1 false)
  ret void
}
