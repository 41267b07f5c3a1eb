"""Starts the server that the extension carries. It is copied to `bundled/__main__.py`."""

import os
import runpy
import sys

# NumPy is built for one kind of Python, so the extension installs it outside the bundle and names the folder.
if compiled_packages := os.environ.get("WAVELENS_COMPILED_PACKAGES"):
    sys.path.append(compiled_packages)
runpy.run_module("wavelens", run_name="__main__")
