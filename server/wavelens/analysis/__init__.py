"""Per-function analyses: dominators, cycles, uniformity and known bits."""
