"""The intrinsics in which each lane reads one other lane."""

from collections.abc import Callable
from functools import partial

import numpy as np

from wavelens.amdgpu import lane_moves
from wavelens.amdgpu.lane_moves import ROW, Sources
from wavelens.caches import bounded_cache
from wavelens.semantics.arrays.forms import Builder, Request, always
from wavelens.semantics.arrays.group import Cause, Group, Operation
from wavelens.semantics.arrays.lane_reads import (
    NO_LANE,
    IfAbsent,
    doubtful_zero,
    falling_back_on,
    first_active,
    read_by_index,
    read_lanes,
    spoiled_unless_uniform,
    undefined,
    with_wave_marks,
    zeros_like,
)
from wavelens.semantics.arrays.values import (
    UNDEFINED,
    Array,
    LaneValue,
    Marked,
    add_marks,
    data_of,
    immediate,
    in_every_lane,
    lane_marks,
    merge,
    take_lanes,
)
from wavelens.semantics.errors import NotModelled

_BYTES_PER_LANE = 4
_HALF_WAVE = 32


@bounded_cache(512)
def _tiled(table: Callable[..., Sources | None], size: int, *arguments: int) -> Array | None:
    """One wave's table, repeated for all the lanes of a group."""
    sources = table(*arguments)
    if sources is None:
        return None
    return np.resize([NO_LANE if each is None else each for each in sources], size)


@bounded_cache(256)
def _written_by_dpp(rows: int, banks: int, wave_size: int, size: int) -> Array | None:
    """None if every lane is."""
    lanes = lane_moves.dpp_enabled_lanes(rows, banks, wave_size)
    return None if all(lanes) else np.resize(lanes, size)


def _update_dpp(group: Group, old: LaneValue, value: LaneValue, *immediates: LaneValue) -> LaneValue:
    control, rows, banks, fills_with_zero = map(immediate, immediates)
    sources = _tiled(lane_moves.dpp_sources, group.size, control, group.wave_size)
    if sources is None:
        raise NotModelled(f"the DPP control {control:#x}")
    result = read_lanes(group, value, sources, falling_back_on(zeros_like(value) if fills_with_zero else old))
    written = _written_by_dpp(rows, banks, group.wave_size, group.size)
    return result if written is None else merge(written, result, old)


def _move_dpp(group: Group, value: LaneValue, *immediates: LaneValue) -> LaneValue:
    """Lanes that it does not write keep whatever the register held."""
    is_written = _update_dpp(group, np.zeros(1, np.bool_), np.ones(1, np.bool_), *immediates[:3], np.zeros(1))
    if immediate(immediates[3]):
        rows, banks = map(immediate, immediates[1:3])
        written = _written_by_dpp(rows, banks, group.wave_size, group.size)
        is_written = np.ones(1, np.bool_) if written is None else written
    result = _update_dpp(group, zeros_like(value), value, *immediates)
    return group.spoil(result, ~is_written, Cause.UNSPECIFIED, UNDEFINED)


def _move_dpp8(group: Group, value: LaneValue, selectors: LaneValue) -> LaneValue:
    sources = _tiled(lane_moves.selected_sources, group.size, immediate(selectors), 8, group.wave_size)
    return read_lanes(group, value, sources, doubtful_zero)


def _swizzle(group: Group, value: LaneValue, offset: LaneValue) -> LaneValue:
    pattern = immediate(offset) & 0xFFFF
    sources = _tiled(lane_moves.swizzle_sources, group.size, pattern, group.wave_size)
    return read_lanes(group, value, sources, doubtful_zero)


def _read_lane(group: Group, value: LaneValue, index: LaneValue) -> LaneValue:
    return spoiled_unless_uniform(group, read_by_index(group, value, index, undefined), index)


def _write_lane(group: Group, value: LaneValue, index: LaneValue, old: LaneValue) -> LaneValue:
    is_chosen = group.lane_numbers == data_of(index) % group.wave_size
    result = merge(is_chosen, spoiled_unless_uniform(group, value, value), old)
    return with_wave_marks(group, spoiled_unless_uniform(group, result, index), index)


def _span_of_permute(request: Request, group: Group) -> int:
    processor = request.setting.target.processor
    span = processor.permute_span if processor else group.wave_size
    request.require(span or group.wave_size == _HALF_WAVE, "in a wave of 64 on this GPU")
    return min(span or _HALF_WAVE, group.wave_size)


def _lane_at(address: LaneValue) -> LaneValue:
    lane = data_of(address) // _BYTES_PER_LANE
    return Marked(lane, address.marks) if type(address) is Marked else lane


def _backward_permute(if_absent: IfAbsent, request: Request) -> Operation:
    return lambda group, address, value: read_by_index(
        group, value, _lane_at(address), if_absent, _span_of_permute(request, group)
    )


def _forward_permute(request: Request) -> Operation:
    def operation(group: Group, address: LaneValue, value: LaneValue) -> LaneValue:
        span = _span_of_permute(request, group)
        lanes = np.arange(group.size)
        targets = lanes // span * span + data_of(_lane_at(address)) % span
        writers = lanes if group.active is None else lanes[group.active]
        # Of several writers to one lane, the highest wins.
        sources = np.full(group.size, NO_LANE)
        np.maximum.at(sources, targets[writers], writers)
        return with_wave_marks(
            group, merge(sources == NO_LANE, zeros_like(value), take_lanes(value, sources)), address
        )

    return operation


def _permute_row(
    crosses_rows: bool,
    group: Group,
    old: LaneValue,
    value: LaneValue,
    columns: LaneValue,
    fetches_inactive: LaneValue,
    fills_with_zero: LaneValue,
) -> LaneValue:
    rows = group.lane_numbers // ROW
    sources = (rows ^ 1 if crosses_rows else rows) * ROW + (data_of(columns) % ROW).astype(np.intp)
    if_absent = falling_back_on(zeros_like(value) if immediate(fills_with_zero) else old)
    result = read_lanes(group, value, sources, undefined if immediate(fetches_inactive) else if_absent)
    return add_marks(result, columns.marks) if type(columns) is Marked else result


def _permute_row_by_selectors(
    crosses_rows: bool,
    group: Group,
    old: LaneValue,
    value: LaneValue,
    low: LaneValue,
    high: LaneValue,
    *controls: LaneValue,
) -> LaneValue:
    """The two selectors hold four bits for each lane of a row."""
    column = group.lane_numbers % ROW
    columns = np.where(column < ROW // 2, data_of(low), data_of(high)) >> 4 * (column % (ROW // 2))
    result = _permute_row(crosses_rows, group, old, value, columns, *controls)
    return with_wave_marks(group, spoiled_unless_uniform(group, result, low, high), low, high)


def _swap_halves(group: Group, value: LaneValue) -> LaneValue:
    """A wave of 32 has no other half, and there the instruction does nothing."""
    return read_lanes(group, value, (group.lane_numbers ^ _HALF_WAVE) % group.wave_size, undefined)


def _trade(distance: int, group: Group, first: LaneValue, second: LaneValue, *_: LaneValue) -> LaneValue:
    """Each upper run of `distance` lanes in `first` trades places with the run below it in `second`."""
    lanes = group.lane_numbers
    is_upper = lanes & distance != 0
    partners = (lanes ^ distance) % group.wave_size
    from_second = read_lanes(group, second, np.where(is_upper, partners, lanes), undefined)
    from_first = read_lanes(group, first, np.where(is_upper, lanes, partners), undefined)
    return merge(is_upper, from_second, first), merge(is_upper, second, from_first)


def _within_runs(
    move: Callable[[Array, Array, Array], Array],
    group: Group,
    value: LaneValue,
    by: LaneValue,
    size: LaneValue,
) -> LaneValue:
    """gfx1250's shuffles in runs of `size` lanes. The sources do not agree on what lies past a run's end."""
    run = in_every_lane(data_of(size), group.size).astype(np.int64)
    if np.count_nonzero(group.active_among((run == 0) | (run & (run - 1) != 0) | (run > group.wave_size))):
        raise NotModelled("a `permlane` group whose size is no power of two within the wave")
    run = run.clip(1, group.wave_size)
    own = group.lane_numbers % run
    place = move(own, data_of(by).astype(np.int64), run)
    sources = np.where(
        (place >= 0) & (place < run), (group.lane_numbers - own + place) % group.wave_size, NO_LANE
    )
    result = spoiled_unless_uniform(group, read_lanes(group, value, sources, undefined), by, size)
    marks = lane_marks(by, size)
    return result if marks is None else add_marks(result, marks)


_MOVES_WITHIN_RUNS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "bcast": lambda own, by, run: by % run,
    "up": lambda own, by, run: own - by,
    "down": lambda own, by, run: own + by,
    "xor": lambda own, by, run: own ^ by,
}
_OPERATIONS: dict[str, Operation] = {
    "readfirstlane": first_active,
    "readlane": _read_lane,
    "writelane": _write_lane,
    "wave.shuffle": partial(read_by_index, if_absent=undefined),
    "update.dpp": _update_dpp,
    "mov.dpp": _move_dpp,
    "mov.dpp8": _move_dpp8,
    "ds.swizzle": _swizzle,
    "permlane16": partial(_permute_row_by_selectors, False),
    "permlanex16": partial(_permute_row_by_selectors, True),
    "permlane16.var": partial(_permute_row, False),
    "permlanex16.var": partial(_permute_row, True),
    "permlane64": _swap_halves,
    "permlane16.swap": partial(_trade, ROW),
    "permlane32.swap": partial(_trade, _HALF_WAVE),
    **{f"permlane.{name}": partial(_within_runs, move) for name, move in _MOVES_WITHIN_RUNS.items()},
}

BUILDERS: dict[str, Builder] = {
    **{name: always(operation) for name, operation in _OPERATIONS.items()},
    "ds.bpermute": partial(_backward_permute, doubtful_zero),
    "ds.bpermute.fi.b32": partial(_backward_permute, undefined),
    "ds.permute": _forward_permute,
}
