"""The rewriter, and one file per rule in a folder per family."""
