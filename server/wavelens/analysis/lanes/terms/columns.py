"""A number for each work-item of a work-group, and the pattern of which lanes have equal numbers."""

from array import array
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, reduce
from operator import or_
from weakref import WeakValueDictionary

from wavelens.caches import bounded_cache


class Column:
    """Make one with `column_of`, which gives equal columns the same object, so they compare with `is`."""

    def __init__(self, wave_size: int, values: Sequence[int]) -> None:
        self.wave_size = wave_size
        self.values = values

    @cached_property
    def waves(self) -> list[tuple[int, ...]]:
        size = self.wave_size
        return [tuple(self.values[start : start + size]) for start in range(0, len(self.values), size)]

    @cached_property
    def pattern(self) -> "Pattern":
        return pattern_of(self.wave_size, self.values)

    @cached_property
    def set_bits(self) -> int:
        """The bits that are set for any work-item."""
        return reduce(or_, self.values, 0)


Pattern = Column | None
"""Which lanes of a wave are known to hold equal values: each lane has the number of the first such lane.

`id & 1` has the pattern 0, 1, 0, 1, and so on. None means that all lanes of each wave are equal.
"""

APART = Column(0, ())
"""The pattern in which no two lanes are known to be equal, for a work-group of any size."""

_interned: WeakValueDictionary[Hashable, Column] = WeakValueDictionary()


def column_of(wave_size: int, values: Iterable[int]) -> Column:
    numbers = list(values)
    try:
        # An array takes a fifth of the memory of the numbers themselves, and a function has thousands.
        packed = array("Q", numbers)
    except OverflowError:
        wide = tuple(numbers)
        return _interned.setdefault((wave_size, wide), Column(wave_size, wide))
    key = wave_size, packed.tobytes()
    return _interned.get(key) or _interned.setdefault(key, Column(wave_size, memoryview(key[1]).cast("Q")))


def pattern_of(wave_size: int, keys: Sequence[Hashable]) -> Pattern:
    """Lanes with equal keys are equal."""
    firsts: list[int] = []
    for start in range(0, len(keys), wave_size):
        first_with: dict[Hashable, int] = {}
        firsts += map(first_with.setdefault, keys[start : start + wave_size], range(wave_size))
    return column_of(wave_size, firsts) if any(firsts) else None


def classes_of(pattern: Pattern, like: Column) -> Sequence[int]:
    """The pattern, spelled out for as many work-items as `like` has."""
    if pattern is APART:
        return [item % like.wave_size for item in range(len(like.values))]
    return pattern.values if pattern else [0] * len(like.values)


def combined(patterns: Iterable[Pattern]) -> Pattern:
    """The lanes that are equal in all of the patterns."""
    result = None
    for pattern in patterns:
        if pattern is APART:
            return APART
        if pattern and pattern is not result:
            result = _product(result, pattern) if result else pattern
    return result


@bounded_cache(1024)
def _product(first: Column, second: Column) -> Pattern:
    return pattern_of(first.wave_size, list(zip(first.values, second.values, strict=True)))
