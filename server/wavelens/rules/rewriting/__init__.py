"""The old path of `wavelens.rewrite`."""
