"""The shapes that a kernel's work-group may have, where the IR leaves that open."""

from collections.abc import Iterable, Iterator
from math import prod
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import MAX_WORK_GROUP_SIZE, launch_of
from wavelens.machine.launch import Triple
from wavelens.syntax.types import ArrayType, Type

_POWERS_OF_TWO = (1024, 512, 256, 128, 64, 32)
_USUAL_TILES = ((16, 16), (32, 8), (32, 32), (64, 4), (8, 8), (32, 4), (16, 4))
_MOST_SHAPES = 10


class ShapeLimits(NamedTuple):
    most: int
    is_bounded: bool
    """Whether the author has stated a limit, as with `__launch_bounds__`, which is then the likely size."""
    is_exact: bool
    """Whether the number of work-items is known, though not their layout."""


def shape_limits(facts: Facts) -> ShapeLimits:
    most = min(facts.get(launch_of).flat_limit or MAX_WORK_GROUP_SIZE, MAX_WORK_GROUP_SIZE)
    fewest = (
        facts.function.attributes.strings.get("amdgpu-flat-work-group-size", "").partition(",")[0].strip()
    )
    is_exact = fewest == str(most)
    return ShapeLimits(most, is_exact or most < MAX_WORK_GROUP_SIZE, is_exact)


def rows_to_try(limits: ShapeLimits, arrays: Iterable[Type]) -> list[Triple]:
    """For a kernel that uses only the x id, largest first. An array's length is a likely size."""
    lengths = {length for array in arrays for length in (*_lengths(array), prod(_lengths(array)))}
    counts = {count for count in (*_POWERS_OF_TWO, *sorted(lengths)[-2:], 1) if 0 < count <= limits.most}
    return [(count, 1, 1) for count in sorted(counts, reverse=True)]


def tiles_of_arrays(limits: ShapeLimits, arrays: Iterable[Type]) -> list[Triple]:
    """The shapes that two-dimensional arrays suggest. A row may have one element of padding."""
    planes = (lengths[-2:] for lengths in map(_lengths, arrays) if len(lengths) > 1)
    return list(_allowed(limits, ((width - width % 2, height) for height, width in planes)))


def tiles_to_try(limits: ShapeLimits, arrays: Iterable[Type]) -> list[Triple]:
    usual = _allowed(limits, (*_USUAL_TILES, (limits.most, 1)))
    return list(dict.fromkeys((*tiles_of_arrays(limits, arrays), *usual)))[:_MOST_SHAPES]


def _allowed(limits: ShapeLimits, tiles: Iterable[tuple[int, int]]) -> Iterator[Triple]:
    for width, height in tiles:
        if width * height == limits.most or (0 < width * height < limits.most and not limits.is_exact):
            yield width, height, 1


def _lengths(type: Type) -> list[int]:
    lengths = []
    while isinstance(type, ArrayType):
        lengths.append(type.count)
        type = type.element
    return lengths
