@shared = addrspace(3) global [4 x i32] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) !reqd_work_group_size !0 {
  %a = atomicrmw add ptr addrspace(3) @shared, i32 %n syncscope("workgroup") monotonic, align 4
  fence syncscope("agent") release
  %b = cmpxchg ptr addrspace(1) %out, i32 %a, i32 3 acq_rel acquire
  %c = extractvalue { i32, i1 } %b, 0
  store atomic i32 %c, ptr addrspace(1) %out seq_cst, align 4
  ret void
}

!0 = !{i32 2, i32 1, i32 1}
