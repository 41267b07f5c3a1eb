define amdgpu_kernel void @own_target() "target-cpu"="gfx1100" {
  ret void
}
