define amdgpu_kernel void @"<b>flow</b>"(i32 %limit) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %is_low = icmp ult i32 %tid, 16
  br i1 %is_low, label %"<i>low</i>", label %merge

"<i>low</i>":
  br label %merge

merge:
  %"`[x](y)<i>z</i>" = phi i32 [ 1, %"<i>low</i>" ], [ 2, %entry ]
  br label %count

count:
  %i = phi i32 [ 0, %merge ], [ %next, %count ]
  %next = add i32 %i, %"`[x](y)<i>z</i>"
  %done = icmp uge i32 %next, %limit
  br i1 %done, label %exit, label %count

exit:
  ret void
}
