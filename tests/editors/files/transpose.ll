; Transposes a 32 x 32 tile through LDS. A row is 128 bytes, so
; every lane of a column meets in one bank.
; wavelens: mcpu=gfx1100 workgroup-size=32,32

@tile = internal addrspace(3) global [32 x [32 x float]] poison

define amdgpu_kernel void @transpose(ptr addrspace(1) %data) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %cell = getelementptr [32 x float], ptr addrspace(1) %data, i32 %y, i32 %x
  %row = load float, ptr addrspace(1) %cell
  %to = getelementptr [32 x float], ptr addrspace(3) @tile, i32 %y, i32 %x
  store float %row, ptr addrspace(3) %to

  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire

  %from = getelementptr [32 x float], ptr addrspace(3) @tile, i32 %x, i32 %y
  %column = load float, ptr addrspace(3) %from
  store float %column, ptr addrspace(1) %cell
  ret void
}
