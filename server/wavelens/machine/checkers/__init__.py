"""Listeners that each look for one kind of fault in a run. `inspection.py` puts them to work.

`faults.py` has what they report, as plain data. It is the only file here that does not import NumPy.
"""
