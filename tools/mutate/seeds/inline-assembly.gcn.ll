define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %a = call i32 asm sideeffect "v_add_f32 $0, $2, $1", "=&v,v,s,~{vcc},~{memory}"(i32 1, i32 %n)
  %b = call i64 asm "s_mov_b64 $0, ${1:n}", "={s[8:9]},i"(i32 4)
  store i32 %a, ptr addrspace(1) %out
  ret void
}
