; RUN: opt -S -passes=instcombine < %s | FileCheck %s

define i32 @double(i32 %x) {
; CHECK-LABEL: @double(
; CHECK-NEXT: shl i32 %x, 2
  %twice = mul i32 %x, 2
  ret i32 %twice
}
