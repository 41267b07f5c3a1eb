"""IR that LLVM's verifier or its AMDGPU backend refuses, which llc reports with no line number."""
