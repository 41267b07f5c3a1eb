"""Facts about AMD GPUs: processors, targets, intrinsics and immediates."""
