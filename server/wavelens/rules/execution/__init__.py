"""Kernels that compute the wrong thing. Most of these rules read what a run on the CPU showed."""
