"""What a front end knows of a kernel and leaves out of its IR. Triton keeps it in the `.ttgir`."""

from collections.abc import Mapping
from typing import NamedTuple

TRITON_MULTIPLE = 16
"""Triton compiles a kernel anew for each set of its arguments that are multiples of this."""


class Parameter(NamedTuple):
    name: str | None
    multiple_of: int = 1
    """What the value, or a pointer's address, was known to be a multiple of."""


class KernelSource(NamedTuple):
    function: str
    parameters: tuple[Parameter, ...]
    """In the order of the IR's arguments, which may have hidden ones after them."""
    variables: Mapping[tuple[int, int], str]
    """By line and column of the source, the variable that the operation there helps to compute."""

    def __hash__(self) -> int:
        return hash((self.function, self.parameters))
