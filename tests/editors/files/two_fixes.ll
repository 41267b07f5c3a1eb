define amdgpu_kernel void @two(i32 %n, ptr addrspace(1) %out) {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  store volatile i32 %first, ptr addrspace(1) %out
  %middle = mul i32 %n, 3
  store volatile i32 %middle, ptr addrspace(1) %out
  %last = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  store volatile i32 %last, ptr addrspace(1) %out
  ret void
}
