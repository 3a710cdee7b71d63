; steps[i] is how many Collatz steps take i + 1 down to 1.
; Lanes leave the loop at different times.
define amdgpu_kernel void @collatz(ptr addrspace(1) %steps) {
entry:
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %start = add i32 %i, 1
  br label %test

test:
  %n = phi i32 [ %start, %entry ], [ %next, %step ]
  %count = phi i32 [ 0, %entry ], [ %more, %step ]
  %going = icmp ugt i32 %n, 1
  br i1 %going, label %step, label %done

step:
  %odd = trunc i32 %n to i1
  %half = lshr i32 %n, 1
  %triple = mul i32 %n, 3
  %up = add i32 %triple, 1
  %next = select i1 %odd, i32 %up, i32 %half
  %more = add i32 %count, 1
  br label %test

done:
  %at = getelementptr i32, ptr addrspace(1) %steps, i32 %i
  store i32 %count, ptr addrspace(1) %at
  ret void
}
