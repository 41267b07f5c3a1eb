"""Tensor transfers between global memory and LDS."""
