; Every instruction and kind of constant that the readers know, for comparing them with each other.
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

%pair = type { i8, [3 x i32] }

@table = internal addrspace(4) constant [3 x i64] [i64 1, i64 -9223372036854775808, i64 4294967296], align 16
@text = addrspace(4) constant [4 x i8] c"a\22\\\00"
@mixed = protected addrspace(1) global <{ half, ptr, i128, <2 x double> }> <{
  half 0xH3C01, ptr addrspacecast (ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 8) to ptr),
  i128 -18446744073709551617, <2 x double> <double 0.5, double 0x7FF0000000000001> }>
@shared = addrspace(3) global [8 x float] poison
@outside = external addrspace(1) global i32
@"odd name" = weak addrspace(1) global %pair zeroinitializer
@settings = addrspace(4) externally_initialized constant i32 0
@other = alias i32 (i32, ptr addrspace(5)), ptr @callee

declare i32 @printf(ptr addrspace(4), ...)

define linkonce_odr hidden signext i32 @callee(i32 inreg %x, ptr addrspace(5) byval(%pair) align 8 %copy) noinline {
  %1 = load volatile i32, ptr addrspace(5) %copy
  %2 = sdiv exact i32 %x, %1
  ret i32 %2
}

define amdgpu_kernel void @kernel(ptr addrspace(1) noalias %out, i32 %n, <2 x float> %v) #0 !reqd_work_group_size !1 {
entry:
  %slot = alloca %pair, i32 2, align 8, addrspace(5)
  br label %late

early:
  %sum = add nuw nsw i32 %made.late, -5
  switch i32 %sum, label %loop [ i32 1, label %exit
                                 i32 2, label %exit ]
late:
  %made.late = call signext i32 @other(i32 inreg %n, ptr addrspace(5) byval(%pair) align 8 %slot)
  br label %early

loop:
  %i = phi i32 [ %next, %loop ], [ 0, %early ]
  %f = phi nnan float [ 0x7FF4000000000000, %early ], [ %quotient, %loop ]
  %field = getelementptr inbounds nuw %pair, ptr addrspace(1) %out, i32 %i, i32 1, i32 2
  %word = load i32, ptr addrspace(1) %field, align 4, !invariant.load !{}
  %wide = zext nneg i32 %word to i64
  %narrow = trunc nuw i64 %wide to i16
  %real = sitofp i16 %narrow to float
  %negated = fneg nsz float %real
  %quotient = fdiv arcp contract float %f, %negated, !fpmath !2
  %less = fcmp ninf ult float %quotient, 1.5
  %chosen = select fast i1 %less, <2 x float> %v, <2 x float> splat (float 2.0)
  %put = insertelement <2 x float> %chosen, float %real, i32 %i
  %mixed = shufflevector <2 x float> %put, <2 x float> zeroinitializer, <3 x i32> <i32 1, i32 poison, i32 2>
  %got = extractelement <3 x float> %mixed, i64 2
  %root = tail call afn float @llvm.sqrt.f32(float %got)
  store float %root, ptr addrspace(3) getelementptr ([8 x float], ptr addrspace(3) @shared, i32 0, i32 3), !nontemporal !3
  %next = or disjoint i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit

exit:
  %old = atomicrmw volatile uinc_wrap ptr addrspace(1) @outside, i32 7 syncscope("agent-one-as") acq_rel
  %both = cmpxchg weak ptr addrspace(1) %out, i32 %old, i32 3 syncscope("workgroup") release acquire, align 8
  %flag = extractvalue { i32, i1 } %both, 1
  %frozen = freeze i1 %flag
  %nested = insertvalue %pair { i8 1, [3 x i32] undef }, i32 %old, 1, 2
  store %pair %nested, ptr addrspace(1) @"odd name"
  fence syncscope("wavefront") seq_cst
  %seen = load atomic i32, ptr addrspace(1) %out monotonic, align 4
  store atomic i64 ptrtoint (ptr addrspace(1) @mixed to i64), ptr addrspace(1) %out release, align 8
  call void @llvm.memcpy.p1.p4.i64(ptr addrspace(1) align 4 %out, ptr addrspace(4) align 16 @table, i64 24, i1 true)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %moved = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,v"(i32 %id)
  %count = call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @text, i32 %moved, double 1.0e100)
  br i1 %frozen, label %done, label %never

never:
  unreachable

done:
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx900" "no-value" }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 64, i32 1, i32 1}
!2 = !{float 2.5}
!3 = !{i32 1}
