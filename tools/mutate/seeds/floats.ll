define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
  %a = load float, ptr addrspace(1) %out
  %b = sitofp i32 %n to float
  %c = fmul contract float %a, 0x3FF8000000000000
  %d = call float @llvm.fma.f32(float %a, float %b, float %c)
  %e = call float @llvm.floor.f32(float %d)
  %f = fcmp olt float %e, 2.5
  %g = zext i1 %f to i16
  store i16 %g, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign" "amdgpu-waves-per-eu"="2,4" "amdgpu-num-vgpr"="32" "amdgpu-num-sgpr"="32" }
