target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @sums(ptr addrspace(1) %data, i32 %rows, i32 %stride) #0 !reqd_work_group_size !0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %start = mul i32 %id, %stride
  br label %loop

loop:
  %row = phi i32 [ 0, %entry ], [ %next, %loop ]
  %before = phi i32 [ 0, %entry ], [ %total, %loop ]
  %index = add i32 %start, %row
  %element = getelementptr i32, ptr addrspace(1) %data, i32 %index
  %term = load i32, ptr addrspace(1) %element
  %total = add i32 %before, %term
  %next = add i32 %row, 1
  %is_done = icmp uge i32 %next, %rows
  br i1 %is_done, label %summed, label %loop

summed:
  %is_first = icmp ult i32 %id, 16
  br i1 %is_first, label %keep, label %exit

keep:
  store i32 %total, ptr addrspace(1) %element
  br label %exit

exit:
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
!0 = !{i32 128, i32 1, i32 1}
