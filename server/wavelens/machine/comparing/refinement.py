"""Whether the second version's values are among those that the first allows."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from wavelens.semantics.arrays.values import (
    POISON,
    UNDEFINED,
    Array,
    LaneValue,
    Marked,
    as_bits,
    data_of,
    undefined_bits,
)

# How many times the spread of the variations a value may lie outside it.
_MARGIN = 2


def rejected_rows(
    allowed: Sequence[LaneValue],
    got: LaneValue,
    count: int,
    may_be_poison: Callable[[int], bool],
    is_inexact: bool,
) -> Array:
    """`allowed` has the first version's plain run, then any variations of it.

    `may_be_poison` says of an `UNDEFINED` mark whether LLVM counts its cause as poison. Unless
    some variation `is_inexact`, they only made choices, and a float between two of those is no choice.
    """
    is_rejected = np.zeros(count, np.bool_)
    for new, *olds in zip(leaves(got), *map(leaves, allowed), strict=True):
        is_allowed = np.zeros(1, np.bool_)
        for old in olds:
            is_allowed = is_allowed | _refines(old, new, may_be_poison)
        if len(olds) > 1 and (is_inexact or not _is_float(data_of(new))):
            is_allowed = is_allowed | (_is_defined(new) & _is_within_spread(olds, data_of(new)))
        is_rejected |= ~is_allowed.reshape(len(is_allowed), -1).all(axis=1)
    return is_rejected


def leaves(value: LaneValue) -> Iterator[LaneValue]:
    if type(value) is tuple:
        for member in value:
            yield from leaves(member)
    elif value is not None:
        yield value


def says_anything(value: LaneValue) -> bool:
    return any(_is_defined(each).any() for each in leaves(value))


def _is_defined(value: LaneValue) -> Array:
    return value.marks < UNDEFINED if type(value) is Marked else np.ones(1, np.bool_)


def _is_float(data: Array) -> bool:
    return data.dtype.kind not in "ubO"


def _refines(old: LaneValue, new: LaneValue, may_be_poison: Callable[[int], bool]) -> Array:
    first, second = data_of(old), data_of(new)
    changed = as_bits(first) ^ as_bits(second)
    is_same = changed == 0
    if _is_float(first):
        is_same = is_same | (np.isnan(first) & np.isnan(second))
    is_same = is_same & _is_defined(new)
    if type(old) is not Marked:
        return is_same
    keeps_defined_bits = (changed | undefined_bits(new)) & ~undefined_bits(old) == 0
    is_same = is_same | keeps_defined_bits
    if type(new) is Marked:
        is_same = is_same & (new.marks < POISON)
        poisonous = [mark for mark in np.unique(old.marks).tolist() if may_be_poison(mark)]
        is_same = is_same | np.isin(old.marks, poisonous)
    return is_same | (old.marks >= POISON)


def _is_within_spread(olds: Sequence[LaneValue], new: Array) -> Array:
    """An integer that was made from a float's bits moves with it, so the same test serves."""
    seen = np.stack(np.broadcast_arrays(*(data_of(each).astype(np.float64) for each in olds)))
    lowest, highest, number = seen.min(axis=0), seen.max(axis=0), new.astype(np.float64)
    margin = _MARGIN * (highest - lowest)
    # A result that is sometimes a NaN or infinite, and sometimes not, may be anything.
    is_unstable = np.isfinite(seen).any(axis=0) & ~np.isfinite(margin)
    return is_unstable | ((margin > 0) & (number >= lowest - margin) & (number <= highest + margin))
