; wavelens: mcpu=gfx942
define amdgpu_kernel void @power(ptr addrspace(1) %out, double %x) {
  %half = fmul double %x, 0.5
  %sine = call double @llvm.sin.f64(double %half)
  store double %sine, ptr addrspace(1) %out
  ret void
}
