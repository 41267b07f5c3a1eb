; Each lane searches a table for its own key, then loads through the descriptor
; that it found. The counter is uniform inside the loop, but not after it.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @lookup(ptr addrspace(1) %keys, ptr addrspace(4) %table, ptr addrspace(1) %out) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  br label %search

search:
  %i = phi i32 [ 0, %entry ], [ %next, %search ]
  %slot = getelementptr i32, ptr addrspace(1) %keys, i32 %i
  %key = load i32, ptr addrspace(1) %slot
  %next = add i32 %i, 1
  %hit = icmp eq i32 %key, %tid
  br i1 %hit, label %found, label %search

found:
  %row = getelementptr <4 x i32>, ptr addrspace(4) %table, i32 %i
  %descriptor = load <4 x i32>, ptr addrspace(4) %row
  %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %descriptor, i32 0, i32 0, i32 1)
  %scaled = fmul float %x, 0x3FF7154760000000
  %cell = getelementptr float, ptr addrspace(1) %out, i32 %tid
  store float %scaled, ptr addrspace(1) %cell
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32>, i32, i32, i32 immarg)

attributes #0 = { "target-cpu"="gfx1100" }
