define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %again ]
  switch i32 %i, label %again [ i32 4, label %exit i32 9, label %never ]
again:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
never:
  unreachable
exit:
  store i32 %i, ptr addrspace(1) %out
  ret void
}
