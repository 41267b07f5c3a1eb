; *** IR Dump At Start ***
; ModuleID = 'f.ll'
target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %x) {
  %unused = add i32 %x, 1
  %twice = mul i32 %x, 2
  ret i32 %twice
}
; *** IR Dump After DCEPass on f ***
define i32 @f(i32 %x) {
  %twice = mul i32 %x, 2
  ret i32 %twice
}
; *** IR Dump After SimplifyCFGPass on f ***
define i32 @f(i32 %x) {
  %twice = mul i32 %x, 2
  ret i32 %twice
}
; *** IR Dump After InstCombinePass on f ***
define i32 @f(i32 %x) {
  %twice = shl i32 %x, 2
  ret i32 %twice
}
