"""Replies too large to serialise in one go, written as JSON a slice at a time."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from wavelens.engine.steps import Steps

HOLE = "\0items"
"""Stands for the array in the `wrapper` of `serialise`."""

_T = TypeVar("_T")
_ITEMS_PER_SLICE = 200


@dataclass(frozen=True, slots=True)
class Serialised:
    """A handler's result that is JSON already."""

    pieces: Sequence[bytes]


def serialise(slices: Iterable[Sequence[object]], wrapper: object = HOLE) -> Steps[Serialised]:
    """One array of all the slices' items, which must be plain JSON. It may pause after each slice."""
    before, _, after = _dumps(wrapper).rpartition(_dumps(HOLE))
    pieces = [before + b"["]
    for items in slices:
        if items:
            pieces.append(b"," * (len(pieces) > 1) + _dumps(items)[1:-1])
        yield
    return Serialised([*pieces, b"]" + after])


def in_slices(items: Sequence[_T], convert: Callable[[_T], object]) -> Iterator[list[object]]:
    for start in range(0, len(items), _ITEMS_PER_SLICE):
        yield [convert(item) for item in items[start : start + _ITEMS_PER_SLICE]]


def _dumps(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
