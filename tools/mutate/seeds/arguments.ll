define amdgpu_kernel void @k(ptr addrspace(1) %out, <3 x i8> %small, ptr addrspace(4) byref([2 x i32]) align 8 %block, ptr addrspace(3) align 4 %local) #0 !kernel_arg_type !1 !work_group_size_hint !2 {
  %a = load i32, ptr addrspace(4) %block
  store i32 %a, ptr addrspace(3) %local
  store <3 x i8> %small, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,64" "amdgpu-implicitarg-num-bytes"="48" "amdgpu-max-num-workgroups"="1,2,3" "amdgpu-lds-size"="16" "target-features"="+xnack" }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{!"int*", !"char3", !"block", !"int*"}
!2 = !{i32 2, i32 1, i32 1}
