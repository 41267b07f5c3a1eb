"""Tells which intrinsic a call is.

An AMDGPU intrinsic goes by its base name, such as `readlane`. One of LLVM's own goes by its name without the
type suffix, such as `llvm.fabs`, so the two kinds cannot be confused: `sqrt` is not `llvm.sqrt`.
"""

from typing import TypeGuard

from wavelens.amdgpu.intrinsics import PREFIX, base_name, is_type_suffix
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Call
from wavelens.ir.values import Value


def called_intrinsic(value: Value | None) -> str | None:
    """`readlane` for a call to `@llvm.amdgcn.readlane.i32`, and `llvm.fabs` for one to `@llvm.fabs.f32`.

    None for any other value, and for an AMDGPU name that no version of LLVM has.
    """
    callee = value.callee_name if isinstance(value, Call) else None
    return _intrinsic_named(callee) if callee and callee.startswith("llvm.") else None


def intrinsic_of(value: Value | None) -> str | None:
    """As `called_intrinsic`, but None for LLVM's own intrinsics, which the catalogue does not hold."""
    callee = value.callee_name if isinstance(value, Call) else None
    return base_name(callee) if callee else None


def is_call_to(value: Value | None, *intrinsics: str) -> TypeGuard[Call]:
    """The names may be of either kind, as in `is_call_to(value, "sqrt", "llvm.sqrt")`."""
    return called_intrinsic(value) in intrinsics


@bounded_cache(4096)
def _intrinsic_named(callee: str) -> str | None:
    if callee.startswith(PREFIX):
        return base_name(callee)
    dots = (at for at in range(len("llvm."), len(callee)) if callee[at] == ".")
    return callee[: next((at for at in dots if is_type_suffix(callee[at:])), None)]
