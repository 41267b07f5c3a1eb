"""Image loads and samples, and their addresses."""
