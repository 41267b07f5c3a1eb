"""Turns an address into numbers: where each lane of each wave is, as far as that can be said."""

from collections.abc import Sequence
from typing import NamedTuple

from wavelens.analysis.lanes import Atom, Column, Factor, Layout, Term, in_wave, signed
from wavelens.caches import bounded_cache


class Wave(NamedTuple):
    number: int
    offsets: tuple[int | None, ...]
    """In bytes from the first work-item, leaving out what run-time strides add. None for an inactive lane."""
    rows: tuple[int, ...] | None
    """If lanes lie a run-time stride apart: which lanes are in the same row, counted from 0."""
    steps: tuple[tuple[int, ...], ...] = ()
    """For each lane, how many times each run-time stride is added. Empty if there is no such stride."""


class Spread(NamedTuple):
    """Equal for addresses that differ only by something that all lanes share, so it is a good key."""

    layout: Layout
    bits: int
    column: Column | None
    strides: tuple[Column, ...]
    active: Factor


def spread_of(address: Term, active: Term, layout: Layout) -> Spread:
    """For an address that `is_linear`."""
    strides = tuple(strides_in(address).values())
    return Spread(layout, address.bits, address.column, strides, active.known_part)


def strides_in(address: Term) -> dict[Atom, Column]:
    """The run-time values that tell lanes apart, each with how many times each work-item adds it."""
    return {atom: each for atom, each in address.atoms if isinstance(each, Column) and each.pattern}


@bounded_cache(1024)
def waves_of(spread: Spread) -> tuple[Wave, ...]:
    """All of them, in order."""
    layout, waves = spread.layout, []
    for number in range(-(-layout.items // layout.wave_size)):
        active = in_wave(spread.active, layout, number)
        values = in_wave(spread.column or 0, layout, number)
        offsets = tuple(
            signed(each, spread.bits) if is_on else None for each, is_on in zip(values, active, strict=True)
        )
        strides = ([signed(step, spread.bits) for step in each.waves[number]] for each in spread.strides)
        keys = list(zip(*strides, strict=True))
        order = {
            key: row
            for row, key in enumerate(
                dict.fromkeys(key for key, is_on in zip(keys, active, strict=False) if is_on)
            )
        }
        rows = tuple(order.get(key, 0) for key in keys) if len(order) > 1 else None
        waves.append(Wave(number, offsets, rows, tuple(keys)))
    return tuple(waves)


def from_first_lane(offsets: Sequence[int | None]) -> list[int | None]:
    first = next((each for each in offsets if each is not None), 0)
    return [None if each is None else each - first for each in offsets]


def shifted(offsets: Sequence[int | None], by: int) -> list[int | None]:
    return [None if each is None else each + by for each in offsets]
