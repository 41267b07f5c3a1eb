"""Runs a function on the CPU, with every lane of a work-group in NumPy arrays.

Describe a `launch.Launch`, prepare a `program.Program`, and call `running.run` with some
`listener.Listener`s. It gives an `outcome.Outcome`. The machine knows nothing of findings.

`launch`, `guess`, `listener` and `outcome` are plain data, and can be imported without NumPy.
"""
