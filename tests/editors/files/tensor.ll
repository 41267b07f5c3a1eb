define amdgpu_kernel void @copy(<4 x i32> %source, <8 x i32> %shape, ptr addrspace(1) %out) {
  call void @llvm.amdgcn.tensor.load.to.lds(<4 x i32> %source, <8 x i32> %shape, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, i32 0) ; naïve 🌊
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %sum = add i32 %tid, %group
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
