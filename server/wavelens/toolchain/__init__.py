"""The only package that starts a program, or reads a file that the input points to."""
