"""Which lane and element holds each entry of a matrix instruction's operands.

A lane always holds one row of A, or one column of B, C and D. A product does not depend on the order of k as
long as A and B share it, so the tables give the plainest one.
"""

from typing import NamedTuple

import numpy as np

from wavelens.caches import bounded_cache
from wavelens.semantics.arrays.values import Array

MFMA_LANES = 64
WMMA_SIDE = 16


class Layout(NamedTuple):
    """A place counts through a wave's elements, lane after lane."""

    rows: Array
    """By block, row and k: the place of that entry of A. B is held as A would hold its transpose."""
    results: Array
    """By place: the entry of C and D, counted through blocks, then rows, then columns."""


def _rows(side: int, blocks: int, depth: int, per_lane: int) -> Array:
    """Lanes run through the rows, then the blocks, then the parts of k."""
    block, row, k = np.ogrid[:blocks, :side, :depth]
    lane = (k // per_lane * blocks + block) * side + row
    return lane * per_lane + k % per_lane


@bounded_cache(64)
def mfma_layout(side: int, depth: int, blocks: int, run: int) -> Layout:
    """`run` consecutive rows of D stay in one lane: 4, or 1 for doubles. The next lanes hold the next."""
    lane_groups = MFMA_LANES // side
    blocks_side_by_side = max(1, lane_groups * run // side)
    block, row, column = np.ogrid[:blocks, :side, :side]
    element = block * (side * side // MFMA_LANES) + row // (run * lane_groups) * run + row % run
    lane = (row // run % lane_groups * blocks_side_by_side + block % blocks_side_by_side) * side + column
    places = lane * (blocks * side * side // MFMA_LANES) + element
    return Layout(
        _rows(side, blocks, depth, blocks * side * depth // MFMA_LANES), np.argsort(places, axis=None)
    )


@bounded_cache(64)
def wmma_layout(depth: int, wave_size: int, is_repeated: bool) -> Layout:
    """On gfx11 A and B are repeated in each 16 lanes, and those take turns at the rows of D."""
    lane_groups = wave_size // WMMA_SIDE
    lane, element = np.ogrid[:wave_size, : WMMA_SIDE // lane_groups]
    if is_repeated:
        row = element * lane_groups + lane // WMMA_SIDE
    elif wave_size == 64:
        # The upper half of the wave takes over the later four rows of each lane of the lower half.
        row = lane // WMMA_SIDE % 2 * 8 + lane // 32 * 4 + element
    else:
        row = lane // WMMA_SIDE * (WMMA_SIDE // lane_groups) + element
    rows = _rows(WMMA_SIDE, 1, depth, depth if is_repeated else depth // lane_groups)
    return Layout(rows, (row * WMMA_SIDE + lane % WMMA_SIDE).ravel())
