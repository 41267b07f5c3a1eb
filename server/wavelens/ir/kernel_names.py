"""The names that a front end recorded for a kernel outside its IR, as Triton does in the `.ttgir` file."""

from typing import NamedTuple

SourcePlace = tuple[str, int, int]
"""A file's name without its folder, a line and a column."""


class SourceArgument(NamedTuple):
    name: str | None = None
    type: str | None = None
    """As Triton's IR spells it, with `*` for a pointer: `i32`, `*bf16`."""
    divisibility: int | None = None
    """What the kernel was compiled to assume: bytes for a pointer, and 1 if nothing. None if unrecorded."""


class KernelNames(NamedTuple):
    function: str
    arguments: tuple[SourceArgument, ...]
    """In the IR's order. Those that the front end adds at the end are left out."""
    variables: tuple[tuple[SourcePlace, str], ...] = ()
    """The place of each expression whose value is assigned to a variable, with the variable's name."""
