; Each work-item averages its value with that of its mirror image in the work-group:
;
;   tile[id] = data[id];
;   data[id] = (tile[id] + tile[255 - id]) / 2;
;
; A barrier is missing between the two lines, so wave 0 may read what wave 3 has yet to write.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x float] poison

define amdgpu_kernel void @mirror(ptr addrspace(1) %data) "target-cpu"="gfx942" !reqd_work_group_size !0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %element = getelementptr float, ptr addrspace(1) %data, i32 %id
  %own = load float, ptr addrspace(1) %element
  %own.slot = getelementptr float, ptr addrspace(3) @tile, i32 %id
  store float %own, ptr addrspace(3) %own.slot

  %mirror = sub i32 255, %id
  %mirror.slot = getelementptr float, ptr addrspace(3) @tile, i32 %mirror
  %other = load float, ptr addrspace(3) %mirror.slot
  %sum = fadd float %own, %other
  %mean = fmul float %sum, 0.5
  store float %mean, ptr addrspace(1) %element
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

!0 = !{i32 256, i32 1, i32 1}
