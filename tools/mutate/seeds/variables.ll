@table = internal addrspace(4) constant [3 x i32] [i32 1, i32 2, i32 3], align 16
@text = addrspace(4) constant [3 x i8] c"a\22\00"
@"odd name" = weak protected addrspace(1) global { half, ptr addrspace(4) } { half 0xH3C01, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 4) }
@zeros = addrspace(1) global [2 x i64] zeroinitializer
@other = alias i64, ptr addrspace(1) @zeros

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %n
  %a = load i32, ptr addrspace(4) %at, !invariant.load !{}
  %flat = addrspacecast ptr addrspace(1) %out to ptr
  store i32 %a, ptr %flat
  ret void
}
