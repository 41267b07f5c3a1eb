"""A language server and linter for AMDGPU LLVM IR.

Every module of this package but `api` is private. The rest of the public interface is the `wavelens` command,
its settings and its protocol: see docs/compatibility.md.
"""

__version__ = "0.3.0"
