define amdgpu_ps void @main() {
  call void @llvm.amdgcn.kill(i1 false)
  ret void
}
