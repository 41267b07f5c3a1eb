"""How a transposing load deals the elements that its lanes have read out to other lanes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wavelens.caches import bounded_cache
from wavelens.semantics.arrays.forms import Form, integer_form
from wavelens.semantics.arrays.group import Group
from wavelens.semantics.arrays.lane_reads import fills_groups
from wavelens.semantics.arrays.packing import reinterpreter
from wavelens.semantics.arrays.values import Array, LaneValue, data_of, in_every_lane, rearranged
from wavelens.semantics.errors import NotModelled


class _Transpose(NamedTuple):
    element_bits: int
    total_bits: int
    lanes: int
    """How many neighbouring lanes trade with each other."""
    source: Callable[[Array, Array], tuple[Array, Array]]
    """From a lane among those and one of its elements, to the lane and the element that it receives."""


_EIGHT_BY_EIGHT = _Transpose(16, 128, 8, lambda lane, element: (element, lane))
_TRANSPOSES = {
    "ds.read.tr16.b64": _Transpose(16, 64, 16, lambda lane, element: (4 * element + lane // 4, lane % 4)),
    "ds.read.tr8.b64": _Transpose(8, 64, 16, lambda lane, element: (2 * element + lane // 8, lane % 8)),
    "ds.read.tr4.b64": _Transpose(4, 64, 16, lambda lane, element: (element, lane)),
    "ds.load.tr16.b128": _EIGHT_BY_EIGHT,
    "ds.load.tr8.b64": _Transpose(
        8, 64, 16, lambda lane, element: (element // 4 * 8 + lane // 8 * 4 + element % 4, lane % 8)
    ),
}


def transposed(name: str, group: Group, loaded: LaneValue) -> LaneValue:
    """The result of that intrinsic, given what a plain load of its type reads in each lane."""
    transpose, data = _TRANSPOSES.get(name), data_of(loaded)
    form = Form(data.dtype, 8 * data.itemsize, data.shape[1:])
    if transpose is None or transpose.total_bits != form.total_bits:
        raise NotModelled(f"`{name}`")
    if not fills_groups(group, transpose.lanes):
        raise NotModelled(f"`{name}` while some lanes are inactive")
    fields = integer_form(transpose.element_bits, (transpose.total_bits // transpose.element_bits,))
    places = _places(name)

    def dealt(array: Array) -> Array:
        tiles = in_every_lane(array, group.size).reshape(-1, len(places))
        return tiles.take(places, axis=1).reshape(group.size, -1)

    if form.bits == fields.bits:
        return rearranged(dealt, loaded)
    return reinterpreter(fields, form)(rearranged(dealt, reinterpreter(form, fields)(loaded)))


@bounded_cache(16)
def _places(name: str) -> Array:
    transpose = _TRANSPOSES[name]
    count = transpose.total_bits // transpose.element_bits
    lane, element = transpose.source(*np.ogrid[: transpose.lanes, :count])
    return (lane * count + element).ravel()
