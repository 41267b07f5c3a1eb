"""The meaning of each operation for all the lanes of a work-group, in NumPy. Start at `meanings`."""
