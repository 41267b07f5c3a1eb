"""Operands that are ignored or undefined, and queries with a known answer."""
