"""IR that parses, but that LLVM rejects."""
