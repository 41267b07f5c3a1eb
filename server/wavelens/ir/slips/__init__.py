"""Finds what the grammar lets through and LLVM does not: wrong words, orderings, alignments and fields.

The grammar takes any word for a flag or an attribute, so that text from any version of LLVM parses.
"""
