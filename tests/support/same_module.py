"""Compares modules with LLVM's eyes."""

import tempfile
from pathlib import Path


def without_local_names(llvm, text):
    """LLVM's print of a module, which must be valid, with every value and block numbered afresh."""
    with tempfile.TemporaryDirectory() as folder:
        # LLVM drops names only as it reads bitcode.
        bitcode = Path(folder, "module.bc")
        assembled = llvm.run("llvm-as", "-o", bitcode, text=text)
        assert not assembled.returncode, assembled.stderr
        printed = llvm.run("opt", "-S", "-discard-value-names", "-mtriple=amdgcn--", bitcode)
    assert not printed.returncode, printed.stderr
    return printed.stdout.partition("\n")[2]
