"""Bytes that many lanes read or write at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavelens.machine.endings import Ending, Stop
from wavelens.machine.launch import MAX_MEMORY_BYTES

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]

# NumPy moves integers faster than plain bytes.
_INTEGER_SIZES = (1, 2, 4, 8)
_PAGE_BITS = 10
_PAGE_BYTES = 1 << _PAGE_BITS


class Allowance:
    """Counts the memory that a run takes, apart from the arrays that it was given."""

    def __init__(self) -> None:
        self._left = MAX_MEMORY_BYTES

    def take(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise Stop(Ending.MEMORY_LIMIT, f"it needs more than {MAX_MEMORY_BYTES >> 30} GiB of memory")


class Dense:
    def __init__(self, data: Bytes) -> None:
        self.data = data
        self._views: dict[int, NDArray[Any]] = {}

    def read(self, offsets: Offsets, size: int) -> Bytes:
        """A row of `size` bytes for each offset."""
        return self._pieces(size)[offsets].view(np.uint8).reshape(-1, size)

    def write(self, offsets: Offsets, rows: Bytes) -> None:
        """One row for each offset, or one for all. Of two rows for the same offset, the later stays."""
        pieces = self._pieces(rows.shape[1])
        pieces[offsets] = np.ascontiguousarray(rows).view(pieces.dtype)[:, 0]

    def _pieces(self, size: int) -> NDArray[Any]:
        """A view whose element `n` is the `size` bytes from offset `n`, so that a lane needs one index."""
        view = self._views.get(size)
        if view is None:
            count = max(0, len(self.data) - size + 1)
            dtype = f"u{size}" if size in _INTEGER_SIZES else f"V{size}"
            view = self._views[size] = np.ndarray((count,), dtype, self.data, strides=(1,))
        return view


class Sparse:
    """Holds a repeating pattern at every offset, negative ones too, and takes a page where it is written."""

    def __init__(self, pattern: bytes, allowance: Allowance) -> None:
        self._period = len(pattern)
        self._allowance = allowance
        # The pool starts with enough of the pattern to read a page from any point in it. The pages follow.
        self._used = self._period + _PAGE_BYTES
        self._pool = Dense(np.resize(np.frombuffer(pattern, np.uint8), self._used))
        self._starts: dict[int, int] = {}
        """Where in the pool each written page starts."""

    @property
    def written(self) -> dict[int, bytes]:
        """The pages that were written, by the offset of their first byte."""
        return {
            page << _PAGE_BITS: self._pool.data[start : start + _PAGE_BYTES].tobytes()
            for page, start in sorted(self._starts.items())
        }

    def read(self, offsets: Offsets, size: int) -> Bytes:
        if not self._starts and size <= _PAGE_BYTES:
            return self._pool.read(offsets % self._period, size)
        within = offsets & (_PAGE_BYTES - 1)
        if within.max() + size > _PAGE_BYTES:
            return self.read(_each_byte(offsets, size), 1).reshape(-1, size)
        find = self._starts.get
        starts = np.array([find(page, 0) for page in (offsets >> _PAGE_BITS).tolist()])
        return self._pool.read(np.where(starts > 0, starts + within, offsets % self._period), size)

    def write(self, offsets: Offsets, rows: Bytes) -> None:
        size = rows.shape[1]
        within = offsets & (_PAGE_BYTES - 1)
        if within.max() + size > _PAGE_BYTES:
            self.write(_each_byte(offsets, size), np.broadcast_to(rows, (len(offsets), size)).reshape(-1, 1))
            return
        pages = (offsets >> _PAGE_BITS).tolist()
        if new_pages := set(pages).difference(self._starts):
            self._add(sorted(new_pages))
        self._pool.write(np.array([self._starts[page] for page in pages]) + within, rows)

    def _add(self, pages: list[int]) -> None:
        self._allowance.take(len(pages) * _PAGE_BYTES)
        start, end = self._used, self._used + len(pages) * _PAGE_BYTES
        if end > len(self._pool.data):
            grown = np.empty(2 * end, np.uint8)
            grown[:start] = self._pool.data[:start]
            self._pool = Dense(grown)
        contents = self._pool.read((np.array(pages) << _PAGE_BITS) % self._period, _PAGE_BYTES)
        self._pool.data[start:end] = contents.ravel()
        self._starts.update(zip(pages, range(start, end, _PAGE_BYTES), strict=True))
        self._used = end


def _each_byte(offsets: Offsets, size: int) -> Offsets:
    return (offsets[:, None] + np.arange(size)).ravel()
