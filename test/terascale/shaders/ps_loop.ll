define amdgpu_ps void @main(<4 x float> inreg %r0, <4 x float> inreg %r1, <4 x float> inreg %r2) {
entry:
  %a0 = extractelement <4 x float> %r0, i32 0
  %a1 = extractelement <4 x float> %r0, i32 1
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %n1, %more ]
  %z = phi float [ %a0, %entry ], [ %z2, %more ]
  %esc = fcmp ogt float %z, 4.0
  br i1 %esc, label %done, label %more
more:
  %z1 = fmul float %z, %z
  %z2 = fadd float %z1, %a1
  %n1 = add i32 %n, 1
  %c = icmp slt i32 %n1, 32
  br i1 %c, label %loop, label %done
done:
  %f = sitofp i32 %n to float
  %o.0 = insertelement <4 x float> poison, float %f, i32 0
  %o.1 = insertelement <4 x float> %o.0, float %z, i32 1
  %o.2 = insertelement <4 x float> %o.1, float 0.0, i32 2
  %o = insertelement <4 x float> %o.2, float 1.0, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %o, i32 0, i32 0)
  ret void
}
