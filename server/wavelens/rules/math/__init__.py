"""Floating-point and bit arithmetic."""
