"""Looks for inputs on which two versions of a function differ, by running both.

`search.compare` is the way in. `results` is plain data, and can be imported without NumPy.
"""
