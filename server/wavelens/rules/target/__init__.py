"""Calls that do not suit the GPU or the LLVM version, and names that neither knows."""
