"""The work-group that lane values are worked out for."""

from collections.abc import Sequence
from math import ceil, prod
from typing import NamedTuple

from wavelens.analysis.call_graph import intrinsics_called
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.terms.columns import Column, column_of
from wavelens.analysis.lanes.terms.term import Factor
from wavelens.analysis.launch import MAX_WORK_GROUP_SIZE, launch_of
from wavelens.caches import bounded_cache


class Layout(NamedTuple):
    """Without a shape it is the *usual launch*: as large as the function allows, with rows of whole waves."""

    wave_size: int
    items: int
    """How many work-items there are."""
    shape: tuple[int, ...] | None
    is_wave_size_known: bool

    @property
    def has_whole_waves(self) -> bool:
        return self.items % self.wave_size == 0

    @property
    def wave_count(self) -> int:
        return ceil(self.items / self.wave_size)

    @property
    def is_one_row(self) -> bool:
        return self.shape is None or self.shape[1:] == (1, 1)


def layout_of(facts: Facts) -> Layout:
    launch = facts.get(launch_of)
    shape = launch.required_size or facts.target.workgroup_size
    if shape and prod(shape) > MAX_WORK_GROUP_SIZE:
        shape = None
    count = prod(shape) if shape else min(launch.flat_limit or MAX_WORK_GROUP_SIZE, MAX_WORK_GROUP_SIZE)
    # Lanes that differ in a wave of 32 differ in one of 64 too, so the smaller size warns of nothing false.
    return Layout(launch.wave_size or 32, count, shape, launch.wave_size is not None)


def in_wave(factor: Factor, layout: Layout, wave: int) -> Sequence[int]:
    """The number in each lane of one wave."""
    start = wave * layout.wave_size
    if isinstance(factor, Column):
        return tuple(factor.values[start : start + layout.wave_size])
    return [factor] * min(layout.wave_size, layout.items - start)


def reads_row(facts: Facts) -> bool:
    return not facts.get(intrinsics_called).isdisjoint(("workitem.id.y", "workitem.id.z"))


@bounded_cache(64)
def item_digits(layout: Layout, step: int, limit: int) -> Column:
    """Each work-item's number, divided by `step`, modulo `limit`. Every kind of id is one of these."""
    return column_of(layout.wave_size, (item // step % limit for item in range(layout.items)))
