"""Values with use lists, blocks, functions and modules."""
