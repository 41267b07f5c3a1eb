"""What the rules on intrinsics and GPUs share."""
