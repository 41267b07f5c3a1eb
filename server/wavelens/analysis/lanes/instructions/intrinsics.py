"""The intrinsics whose result depends on which lane asks, or on other lanes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from wavelens.amdgpu.lane_moves import (
    Sources,
    bpermute_spans_wave,
    dpp_sources,
    selected_sources,
    swizzle_sources,
)
from wavelens.amdgpu.target import Target
from wavelens.analysis.lanes.group.ids import item_id, lane_number, lanes_below, wave_number, wave_size_term
from wavelens.analysis.lanes.group.layout import Layout
from wavelens.analysis.lanes.group.sizes import DISPATCH_PACKET, IMPLICIT_ARGUMENTS, group_id
from wavelens.analysis.lanes.terms.algebra import add, apply, by_lane, resized
from wavelens.analysis.lanes.terms.columns import APART, Column, column_of
from wavelens.analysis.lanes.terms.mixing import moved
from wavelens.analysis.lanes.terms.term import (
    Factor,
    Origin,
    Term,
    Unknown,
    atom_term,
    settled,
    term_of,
    unknown,
)

_ROW_LANES = 16
_BANK_LANES = 4


class Place(NamedTuple):
    """What is known of the call."""

    name: str
    bits: int
    layout: Layout
    target: Target
    has_all_lanes: Callable[[], bool]

    def unknown(self, kind: Unknown) -> Term:
        return unknown(kind, self.bits, Origin(self.name))

    def shared(self, made_from: Term) -> Term:
        """One result for the wave, which depends on lanes that are not known."""
        return atom_term("across lanes", self.bits, (made_from,), None, Origin(self.name))

    def column(self, values: Sequence[int]) -> Column:
        """The same values in each wave."""
        size = self.layout.wave_size
        return column_of(size, (values[item % size] for item in range(self.layout.items)))


def _move(place: Place, data: Term, sources: Factor) -> Term | None:
    if not place.has_all_lanes() or data.bits != place.bits:
        return None
    column = sources if isinstance(sources, Column) else place.column([sources] * place.layout.wave_size)
    return moved(data, column)


def _move_some(place: Place, data: Term, sources: Sources | None, others: Sequence[Term] = ()) -> Term | None:
    """Where a lane has no source, it gets its own entry of `others`."""
    if sources is None:
        return None
    result = _move(
        place, data, place.column([lane if each is None else each for lane, each in enumerate(sources)])
    )
    missing = {lane: others[lane] for lane, each in enumerate(sources) if each is None}
    for other in dict.fromkeys(missing.values()):
        if result is None or other.bits != place.bits:
            return None
        takes_other = place.column([int(missing.get(lane) is other) for lane in range(len(sources))])
        result = apply("select", place.bits, term_of(1, takes_other), other, result)
    return result


def _is_enabled(lane: int, row_mask: int, bank_mask: int) -> bool:
    """A row has 16 lanes, in four banks of four. A lane is written if its row and its bank both are."""
    row, place = divmod(lane, _ROW_LANES)
    return bool(row_mask & (1 << row)) and bool(bank_mask & (1 << (place // _BANK_LANES)))


def _update_dpp(place: Place, old: Term, data: Term, *immediates: Term) -> Term | None:
    control, rows, banks, gives_zero = (each.number for each in immediates)
    sources = None if control is None else dpp_sources(control, place.layout.wave_size)
    if sources is None or rows is None or banks is None:
        return None
    written = [_is_enabled(lane, rows, banks) for lane in range(len(sources))]
    others = [term_of(place.bits) if is_written and gives_zero else old for is_written in written]
    kept = tuple(source if is_written else None for source, is_written in zip(sources, written, strict=True))
    return _move_some(place, data, kept, others)


def _mov_dpp(place: Place, data: Term, *immediates: Term) -> Term | None:
    return _update_dpp(place, place.unknown(Unknown.DOUBTFUL), data, *immediates)


def _mov_dpp8(place: Place, data: Term, selectors: Term) -> Term | None:
    if selectors.number is None:
        return None
    return _move_some(place, data, selected_sources(selectors.number, 8, place.layout.wave_size))


def _swizzle(place: Place, data: Term, pattern: Term) -> Term | None:
    if pattern.number is None:
        return None
    return _move_some(place, data, swizzle_sources(pattern.number & 0xFFFF, place.layout.wave_size))


def _permlane16(
    row_flip: int, place: Place, _old: Term, data: Term, low: Term, high: Term, *_: Term
) -> Term | None:
    if low.number is None or high.number is None:
        return None
    sources = selected_sources(low.number | high.number << 32, 16, place.layout.wave_size)
    return _move_some(place, data, tuple((each or 0) ^ row_flip for each in sources))


def _permlane16_var(
    row_flip: int, place: Place, _old: Term, data: Term, column: Term, *_: Term
) -> Term | None:
    if column.atoms:
        return None
    lanes = lane_number(place.layout).known_part

    def source(chosen: int, lane: int) -> int:
        row_start = (lane - lane % _ROW_LANES) ^ row_flip
        return row_start + chosen % _ROW_LANES

    return _move(place, data, by_lane(source, 32, column.known_part, lanes))


def _permlane64(place: Place, data: Term) -> Term | None:
    size = place.layout.wave_size
    return _move_some(place, data, tuple((lane ^ 32) % size for lane in range(size)))


def _shuffle(place: Place, data: Term, index: Term, span: int | None = None) -> Term | None:
    """Each lane reads the lane that its index names, within its own `span` of lanes."""
    size = place.layout.wave_size
    span = span or size
    if index.is_same and span == size and (index.atoms or not place.has_all_lanes()):
        return place.shared(data)
    if not index.atoms:
        lanes = lane_number(place.layout).known_part
        return _move(
            place, data, by_lane(lambda at, lane: lane - lane % span + at % span, 32, index.known_part, lanes)
        )
    if not place.has_all_lanes():
        return None
    return data if data.is_same else atom_term("shuffle", place.bits, (data, index), APART, span)


def _bpermute(place: Place, address: Term, data: Term) -> Term | None:
    index = apply("lshr", address.bits, address, term_of(address.bits, 2))
    return _shuffle(place, data, index, None if bpermute_spans_wave(place.target) else 32)


def _read_lane(place: Place, data: Term, index: Term | None = None) -> Term | None:
    # Reading an inactive lane is undefined, so the index makes no difference.
    if data.is_same:
        return data
    index = index or term_of(32)
    if index.atoms or not index.is_same or not place.has_all_lanes():
        return place.shared(data)
    return _shuffle(place, data, index)


def _write_lane(place: Place, data: Term, index: Term, old: Term) -> Term | None:
    if not (data.is_same and index.is_same and index.bits == 32 and data.bits == old.bits):
        return None
    chosen = apply("and", 32, index, term_of(32, place.layout.wave_size - 1))
    return apply("select", old.bits, apply("eq", 1, chosen, lane_number(place.layout)), data, old)


def _ballot(place: Place, vote: Term) -> Term | None:
    if not place.has_all_lanes() or (vote.atoms and not place.layout.is_wave_size_known):
        return place.shared(vote)
    if vote.atoms:
        return atom_term("ballot", place.bits, (vote,), None)
    votes = vote.known_part
    column = votes if isinstance(votes, Column) else place.column([votes] * place.layout.wave_size)
    masks = [sum(bit << lane for lane, bit in enumerate(wave[: place.bits])) for wave in column.waves]
    return term_of(
        place.bits, settled(column.wave_size, [mask for mask in masks for _ in range(column.wave_size)])
    )


def _inverse_ballot(place: Place, mask: Term) -> Term | None:
    return resized(apply("lshr", mask.bits, mask, resized(lane_number(place.layout), mask.bits)), 1)


def _mbcnt(first_lane: int, place: Place, mask: Term, base: Term) -> Term | None:
    if base.bits != 32 or mask.bits != 32:
        return None
    if first_lane >= place.layout.wave_size:
        return base
    return add(base, lanes_below(place.layout, mask, first_lane))


def _item_id(dimension: int, place: Place) -> Term:
    return item_id(place.layout, dimension)


def _group_id(dimension: int, _: Place) -> Term:
    return group_id(dimension)


def _unchanged(_: Place, value: Term, *__: Term) -> Term:
    return value


LANE_INTRINSICS: dict[str, tuple[int, Callable[..., Term | None]]] = {
    **{f"workitem.id.{axis}": (0, partial(_item_id, place)) for place, axis in enumerate("xyz")},
    **{f"workgroup.id.{axis}": (0, partial(_group_id, place)) for place, axis in enumerate("xyz")},
    **dict.fromkeys(("wwm", "strict.wwm", "wqm", "strict.wqm", "softwqm"), (1, _unchanged)),
    "set.inactive": (2, _unchanged),
    "llvm.expect": (2, _unchanged),
    "wave.id": (0, lambda place: wave_number(place.layout)),
    "wavefrontsize": (0, lambda place: wave_size_term(place.layout)),
    "implicitarg.ptr": (0, lambda _: IMPLICIT_ARGUMENTS),
    "dispatch.ptr": (0, lambda _: DISPATCH_PACKET),
    "mbcnt.lo": (2, partial(_mbcnt, 0)),
    "mbcnt.hi": (2, partial(_mbcnt, 32)),
    "readfirstlane": (1, _read_lane),
    "readlane": (2, _read_lane),
    "writelane": (3, _write_lane),
    "ballot": (1, _ballot),
    "inverse.ballot": (1, _inverse_ballot),
    "wave.shuffle": (2, _shuffle),
    "ds.bpermute": (2, _bpermute),
    "ds.swizzle": (2, _swizzle),
    "update.dpp": (6, _update_dpp),
    "mov.dpp": (5, _mov_dpp),
    "mov.dpp8": (2, _mov_dpp8),
    "permlane16": (6, partial(_permlane16, 0)),
    "permlanex16": (6, partial(_permlane16, 16)),
    "permlane16.var": (5, partial(_permlane16_var, 0)),
    "permlanex16.var": (5, partial(_permlane16_var, 16)),
    "permlane64": (1, _permlane64),
}
"""Each with its number of operands. A function gives None where it cannot follow the call."""
