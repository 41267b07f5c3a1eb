"""What every decoder returns, and the bit fiddling that they share."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Decoded:
    label: str
    """Short enough for an inlay hint, in the assembler's words where it has any."""
    detail: str
    """A sentence or two of plain text, for a hover."""


def bits(value: int, low: int, width: int) -> int:
    return value >> low & (1 << width) - 1


def bit_fields(value: int, width: int, count: int) -> list[int]:
    """`count` fields of `width` bits each, lowest first."""
    return [bits(value, index * width, width) for index in range(count)]


def set_bits(value: int, names: Sequence[str]) -> list[str]:
    """The names of the bits that are set; `names` starts at bit 0, and an empty one is skipped."""
    return [name for index, name in enumerate(names) if name and value >> index & 1]


def listing(words: Sequence[object]) -> str:
    """`a, b and c`."""
    *others, last = map(str, words)
    return f"{', '.join(others)} and {last}" if others else last
