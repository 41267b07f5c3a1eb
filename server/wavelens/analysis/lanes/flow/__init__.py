"""Follows terms through phis, loops, stack slots and calls."""
