define amdgpu_kernel void @typed(ptr %out) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  br label %loop.body
loop.body:
  store i32 %tid, ptr %out
  ret void
}
