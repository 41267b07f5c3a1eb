"""Names of LLVM's own intrinsics."""

from wavelens.amdgpu.catalogue import mangle
from wavelens.syntax.types import Type


def generic_name(intrinsic: str, overload: Type) -> str:
    """`llvm.sqrt.f16` for `sqrt` and half."""
    return f"llvm.{intrinsic}.{mangle(overload)}"
