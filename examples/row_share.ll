; Lane 3 of each row of 16 shares its value, written as a general shuffle.
; One DPP instruction does the same without going through LDS.
; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 < %s

define amdgpu_kernel void @share(ptr addrspace(1) %data, i32 %bias) {
entry:
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %cell = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %mine = load i32, ptr addrspace(1) %cell
  %row = and i32 %lane, -16
  %from = or i32 %row, 3
  %shared = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %mine, i32 %from)
  %same = call i32 @llvm.amdgcn.readlane.i32(i32 %bias, i32 0)
  %sum = add i32 %shared, %same
  store i32 %sum, ptr addrspace(1) %cell
  ret void
}

declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)
declare i32 @llvm.amdgcn.wave.shuffle.i32(i32, i32)
declare i32 @llvm.amdgcn.readlane.i32(i32, i32)
