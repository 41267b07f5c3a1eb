"""Finds the types in statements that do not fit together."""
