"""Finds the cheapest instruction for a fixed map from each lane to the lane that it reads."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavelens.amdgpu.immediates.dpp import decode_dpp_control, has_dpp_control
from wavelens.amdgpu.processors import Processor
from wavelens.amdgpu.target import Target
from wavelens.analysis.values.lane_values import Lanes
from wavelens.caches import bounded_cache

_ROW_ROR, _ROW_MIRROR, _ROW_HALF_MIRROR, _ROW_SHARE, _ROW_XMASK = 0x120, 0x140, 0x141, 0x150, 0x160
_SWIZZLE_QUAD, _SWIZZLE_ROTATE = 0x8000, 0xC000


class Permutation(NamedTuple):
    intrinsic: str
    selectors: tuple[int, ...] = ()
    """The `i32` operands that say which lanes are read."""
    pattern: str = ""
    """A DPP control's name in assembly."""


@bounded_cache(512)
def permutation_for(sources: Lanes, target: Target) -> Permutation | None:
    return next(_candidates(sources, target.processor, target), None) if target.processor else None


def _candidates(sources: Lanes, processor: Processor, target: Target) -> Iterator[Permutation]:
    """Cheapest first."""
    for control in _dpp_controls(sources) if target.has("dpp") else ():
        if has_dpp_control(control, processor) and (decoded := decode_dpp_control(control, processor)):
            yield Permutation("update.dpp", (control,), decoded.label)
    if target.has("dpp8") and (eight := _within(8, sources)):
        yield Permutation("mov.dpp8", (_packed(eight, 3),))
    if processor.has_permlane16:
        for intrinsic, row_flip in (("permlane16", 0), ("permlanex16", 16)):
            if row := _within(16, [source ^ row_flip for source in sources]):
                yield Permutation(intrinsic, (_packed(row[:8], 4), _packed(row[8:], 4)))
    for pattern in _swizzle_patterns(sources, processor):
        yield Permutation("ds.swizzle", (pattern,))
    if processor.has_permlane64 and all(source == lane ^ 32 for lane, source in enumerate(sources)):
        yield Permutation("permlane64")


def _dpp_controls(sources: Lanes) -> Iterator[int]:
    if quad := _within(4, sources):
        yield _packed(quad, 2)
    if not (row := _within(16, sources)):
        return
    first = row[0]
    is_xor = all(source == lane ^ first for lane, source in enumerate(row))
    if is_xor and first in (7, 15):
        yield _ROW_HALF_MIRROR if first == 7 else _ROW_MIRROR
    if first and _is_rotation(row):
        yield _ROW_ROR + 16 - first
    if len(set(row)) == 1:
        yield _ROW_SHARE + first
    if is_xor:
        yield _ROW_XMASK + first


def _swizzle_patterns(sources: Lanes, processor: Processor) -> Iterator[int]:
    if quad := _within(4, sources):
        yield _SWIZZLE_QUAD + _packed(quad, 2)
    if not (half := _within(32, sources)):
        return
    # Lanes 0 and 31 differ in just those bits that the source takes from the reader's number.
    kept = half[0] ^ half[31]
    if all(source == lane & kept ^ half[0] for lane, source in enumerate(half)):
        yield _packed([kept, half[0] & ~kept, half[0] & kept], 5)
    if processor.has_swizzle_rotate and _is_rotation(half):
        yield _SWIZZLE_ROTATE + (half[0] << 5)


def _within(size: int, sources: Sequence[int]) -> Sequence[int] | None:
    """The first group's map, if no lane reads outside its group of `size` and all groups are alike."""
    group = sources[:size]
    repeats = all(source == lane - lane % size + group[lane % size] for lane, source in enumerate(sources))
    return group if repeats and max(group) < size else None


def _is_rotation(group: Sequence[int]) -> bool:
    return all(source == (lane + group[0]) % len(group) for lane, source in enumerate(group))


def _packed(fields: Sequence[int], width: int) -> int:
    return sum(field << width * place for place, field in enumerate(fields))
