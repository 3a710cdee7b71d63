@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer

declare i32 @outside(i32, ...)

define { i32, float } @k(ptr %callee, i32 %n) {
  %a = call i32 (i32, ...) @outside(i32 %n, double 1.0)
  %b = insertvalue { i32, float } poison, i32 %a, 0
  call void %callee(i32 %a)
  ret { i32, float } %b
}
