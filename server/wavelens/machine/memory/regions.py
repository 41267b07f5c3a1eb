"""One allocation: an argument's buffer, a global variable, an LDS array or an `alloca`."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.machine.memory.storage import Allowance, Bytes, Dense, Offsets, Sparse
from wavelens.syntax.types import Type

UNWRITTEN = -1
"""What `Shadow.read` gives for a byte that nothing has written."""

_IS_CLEAN, _IS_UNWRITTEN, _IS_MARKED = range(3)
_MARK_BYTES = 4
_MOST_CLEAN_PLACES = 512


class Shadow:
    """Which bytes of LDS or private memory are unwritten, and the marks of the values stored in the rest."""

    def __init__(self, size: int, allowance: Allowance) -> None:
        self.states = Dense(np.full(size, _IS_UNWRITTEN, np.uint8))
        self._allowance = allowance
        self._marks: Dense | None = None
        self._clean: set[Hashable] = set()
        """Places that are known to be written and unmarked. A loop comes back to the same few."""

    def forget(self, lanes: NDArray[np.intp] | None = None, lane_count: int = 1) -> None:
        """Makes all of it unwritten, or the part that belongs to some lanes."""
        self._clean.clear()
        self.states.data.reshape(lane_count, -1)[slice(None) if lanes is None else lanes] = _IS_UNWRITTEN

    def read(self, offsets: Offsets, size: int, place: Hashable = None) -> NDArray[np.int32] | None:
        """`place` is anything that always stands for these same bytes."""
        if place in self._clean:
            return None
        states = self.states.read(offsets, size)
        if not np.count_nonzero(states):
            self._note_clean(place)
            return None
        marks = np.zeros(states.shape, np.int32)
        if self._marks:
            stored = self._marks.read(offsets * _MARK_BYTES, size * _MARK_BYTES).view(np.int32)
            np.copyto(marks, stored, where=states == _IS_MARKED)
        marks[states == _IS_UNWRITTEN] = UNWRITTEN
        return marks

    def write(
        self, offsets: Offsets, size: int, marks: NDArray[np.int32] | None, place: Hashable = None
    ) -> None:
        if marks is None:
            if place not in self._clean:
                self.states.write(offsets, np.zeros((1, size), np.uint8))
                self._note_clean(place)
            return
        self._clean.clear()
        if self._marks is None:
            self._allowance.take(len(self.states.data) * _MARK_BYTES)
            self._marks = Dense(np.zeros(len(self.states.data) * _MARK_BYTES, np.uint8))
        self.states.write(offsets, np.where(marks != 0, _IS_MARKED, _IS_CLEAN).astype(np.uint8))
        self._marks.write(offsets * _MARK_BYTES, np.ascontiguousarray(marks).view(np.uint8))

    def _note_clean(self, place: Hashable) -> None:
        if len(self._clean) == _MOST_CLEAN_PLACES:
            self._clean.clear()
        if place is not None:
            self._clean.add(place)


@dataclass(slots=True, eq=False, repr=False)
class Region:
    name: str
    """Such as `@tile`, `%0` or `the launch's LDS`."""
    space: AddressSpace
    """GLOBAL, LDS or PRIVATE, whatever kind of pointer reaches it."""
    base: int
    """Its address in that space."""
    size: int | None
    """In bytes, for one lane if it is private. None if that is not known."""
    storage: Dense | Sparse
    """In a private region, the lanes' parts follow each other."""
    bounds: range
    """The offsets that may be touched."""
    shadow: Shadow | None = None
    type: Type | None = None
    argument: int | None = None
    """The position of the argument that points to it."""
    is_allocated: bool = True
    """False for what a null or wild pointer leads to."""
    is_guessed: bool = False

    def __repr__(self) -> str:
        return self.name

    def read(self, offsets: Offsets, size: int) -> Bytes:
        """A row of bytes for each offset. For a private region, add `lane * region.size` to the offsets."""
        return self.storage.read(offsets, size)
