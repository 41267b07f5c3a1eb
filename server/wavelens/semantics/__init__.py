"""What each operation computes, poison included.

The modules at this level work on single numbers and never import NumPy, so that constant folding can call
them. `arrays` gives the same meanings for all the lanes of a work-group at once.
"""
