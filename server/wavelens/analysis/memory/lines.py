"""Counts the cache lines that a wave's access touches."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

from wavelens.amdgpu.memory_model import BANK_BYTES

Line = tuple[int, int]
"""A row, and the number of a line within it. Without a run-time stride, there is only row 0."""


class Lines(NamedTuple):
    touched: int
    fewest: int
    """How many could hold the same bytes."""

    @property
    def waste(self) -> float:
        return self.touched / self.fewest


def lines_by_lane(
    addresses: Sequence[int | None], rows: Sequence[int] | None, size: int, line_size: int
) -> list[list[Line]]:
    return [
        []
        if address is None
        else [
            (rows[lane] if rows else 0, line)
            for line in range(address // line_size, (address + size - 1) // line_size + 1)
        ]
        for lane, address in enumerate(addresses)
    ]


def private_lines_by_lane(
    addresses: Sequence[int | None], size: int, wave_size: int, line_size: int
) -> list[list[Line]]:
    """Scratch interleaves the lanes word by word, so lanes that use one private address are neighbours."""

    def lines(lane: int, address: int) -> list[Line]:
        words = range(address // BANK_BYTES, (address + size - 1) // BANK_BYTES + 1)
        return [(0, BANK_BYTES * (word * wave_size + lane) // line_size) for word in words]

    return [[] if address is None else lines(lane, address) for lane, address in enumerate(addresses)]


def lines_of(addresses: Sequence[int | None], rows: Sequence[int] | None, size: int, line_size: int) -> Lines:
    """A run of a gather asks this for every wave, so it makes just one pass, in the order of addresses."""
    by_row: dict[int, list[int]] = {}
    for row, address in zip(rows or repeat(0), addresses, strict=False):
        if address is not None:
            by_row.setdefault(row, []).append(address)
    touched = distinct_bytes = 0
    for starts in map(sorted, by_row.values()):
        end, last_line = starts[0], starts[0] // line_size - 1
        for start in starts:
            new_start, end = max(start, end), start + size
            distinct_bytes += end - new_start
            first_line, last_line = max(start // line_size, last_line + 1), (end - 1) // line_size
            touched += last_line - first_line + 1
    return Lines(touched, -(-distinct_bytes // line_size))


def private_lines_of(addresses: Sequence[int | None], size: int, wave_size: int, line_size: int) -> Lines:
    by_lane = private_lines_by_lane(addresses, size, wave_size, line_size)
    words = sum(map(len, by_lane))
    return Lines(len({line for lines in by_lane for line in lines}), -(-words * BANK_BYTES // line_size))
