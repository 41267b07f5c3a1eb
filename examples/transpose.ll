; Transposes a 32 x 32 tile through LDS. The read walks down a column, so all its lanes need one bank.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [32 x [32 x float]] poison, align 16

define amdgpu_kernel void @transpose(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %source = getelementptr [32 x float], ptr addrspace(1) %in, i32 %y, i32 %x
  %value = load float, ptr addrspace(1) %source
  %along = getelementptr [32 x float], ptr addrspace(3) @tile, i32 %y, i32 %x
  store float %value, ptr addrspace(3) %along
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %across = getelementptr [32 x float], ptr addrspace(3) @tile, i32 %x, i32 %y
  %turned = load float, ptr addrspace(3) %across
  %target = getelementptr [32 x float], ptr addrspace(1) %out, i32 %y, i32 %x
  store float %turned, ptr addrspace(1) %target
  ret void
}

attributes #0 = { "target-cpu"="gfx1100" }
!0 = !{i32 32, i32 32, i32 1}
