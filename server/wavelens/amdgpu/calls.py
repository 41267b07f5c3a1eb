"""Recognises calls to AMDGPU intrinsics."""

from typing import TypeGuard

from wavelens.amdgpu.intrinsics import base_name
from wavelens.ir.instructions import Call
from wavelens.ir.values import Value


def intrinsic_of(value: Value | None) -> str | None:
    """`readlane` for a call to `@llvm.amdgcn.readlane.i32`; None for any other value or an unknown name."""
    name = value.callee_name if isinstance(value, Call) else None
    return base_name(name) if name else None


def is_call_to(value: Value | None, *intrinsics: str) -> TypeGuard[Call]:
    return intrinsic_of(value) in intrinsics


def is_generic_call_to(value: Value | None, *intrinsics: str) -> TypeGuard[Call]:
    """Whether it calls, say, `@llvm.fabs.f32` for `fabs`."""
    name = value.callee_name if isinstance(value, Call) else None
    return name is not None and any(f"{name}.".startswith(f"llvm.{each}.") for each in intrinsics)
