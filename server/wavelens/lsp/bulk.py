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
    return joined(map(items_as_json, slices), wrapper)


def joined(slices: Iterable[bytes], wrapper: object = HOLE) -> Steps[Serialised]:
    """The same, for slices that are already items with commas between them."""
    before, _, after = _dumps(wrapper).rpartition(_dumps(HOLE))
    pieces = []
    for items in slices:
        if items:
            pieces.append(items)
        yield
    return Serialised([before, b"[", b",".join(pieces), b"]", after])


def items_as_json(items: Sequence[object]) -> bytes:
    return _dumps(items)[1:-1] if items else b""


def in_slices(items: Sequence[_T], convert: Callable[[_T], object]) -> Iterator[list[object]]:
    for start in range(0, len(items), _ITEMS_PER_SLICE):
        yield [convert(item) for item in items[start : start + _ITEMS_PER_SLICE]]


def _dumps(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
