define void @k(i32 addrspace(1)* %out, i32 %n) {
  %id = call i32 @llvm.r600.read.tidig.x()
  %at = getelementptr i32 addrspace(1)* %out, i32 %id
  %a = load i32 addrspace(1)* %at, !tbaa !0
  %b = call i32 @llvm.AMDGPU.umul24(i32 %a, i32 %n)
  store i32 %b, i32 addrspace(1)* %at
  ret void
}

declare i32 @llvm.r600.read.tidig.x() readnone
!0 = metadata !{metadata !"int", null}
