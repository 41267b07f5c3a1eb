"""The ids of work-items and lanes, from intrinsics and from the device libraries' functions."""

import re
from collections.abc import Sequence
from math import prod

from wavelens.analysis.lanes.group.layout import Layout, item_digits
from wavelens.analysis.lanes.group.sizes import grid_size, group_count, group_id, group_size
from wavelens.analysis.lanes.terms.algebra import add, apply, by_lane, resized
from wavelens.analysis.lanes.terms.term import Origin, Term, Unknown, term_of, unknown
from wavelens.caches import bounded_cache

ROW_ID = "the row's id"

# ROCm's device library, OpenCL's built-ins as clang mangles them, and ZLUDA's stand-ins for PTX registers.
_LIBRARY = re.compile(
    r"__ockl_get_(\w+)|_Z\d+get_(\w+)[jv]|__zluda_ptx_impl_sreg_(\w+)|__ockl_(lane_u32|wfred_\w+)"
)
_SYNONYMS = {
    "tid": "local_id",
    "ctaid": "group_id",
    "ntid": "local_size",
    "nctaid": "num_groups",
} | dict.fromkeys(("laneid", "lane_u32", "sub_group_local_id"), "lane")
_VARYING = frozenset({"local_id", "global_id", "local_linear_id", "lane", "sub_group_id"})
_SHARED = frozenset(
    {
        "group_id",
        "local_size",
        "enqueued_local_size",
        "num_groups",
        "global_size",
        "global_offset",
        "work_dim",
    }
    | {"sub_group_size", "max_sub_group_size", "num_sub_groups"}
)


@bounded_cache(256)
def item_id(layout: Layout, dimension: int) -> Term:
    if layout.shape:
        return term_of(32, item_digits(layout, prod(layout.shape[:dimension]), layout.shape[dimension]))
    if dimension:
        return unknown(Unknown.SHARED, 32, Origin(f"{ROW_ID} {dimension}"))
    return term_of(32, item_digits(layout, 1, layout.items))


def lane_number(layout: Layout) -> Term:
    return term_of(32, item_digits(layout, 1, layout.wave_size))


def wave_number(layout: Layout) -> Term:
    return term_of(32, item_digits(layout, layout.wave_size, layout.items))


def lanes_below(layout: Layout, mask: Term, first_lane: int) -> Term:
    """What `mbcnt` counts, for a mask that stands for 32 lanes from `first_lane` on."""

    def lower_lanes(lane: int) -> int:
        return ((1 << lane) - 1) >> first_lane

    lower = term_of(32, by_lane(lower_lanes, 32, lane_number(layout).known_part))
    return apply("llvm.ctpop", 32, apply("and", 32, mask, lower))


def wave_size_term(layout: Layout) -> Term:
    if layout.is_wave_size_known:
        return term_of(32, layout.wave_size)
    return unknown(Unknown.FIXED, 32, Origin("the wave size"), zeros=5)


@bounded_cache(1024)
def library_function(name: str) -> str | None:
    """What a device library's function gives, such as `local_id`, if it is one that wavelens knows."""
    found = _LIBRARY.fullmatch(name)
    meaning = next(filter(None, found.groups())) if found else ""
    meaning = _SYNONYMS.get(meaning, meaning)
    return meaning if meaning in _VARYING | _SHARED or meaning.startswith("wfred_") else None


def library_result(
    meaning: str, arguments: Sequence[Term], bits: int, layout: Layout, name: str
) -> Term | None:
    """`name` is for a result that is unknown but shared."""
    axis = arguments[0].number if len(arguments) == 1 else None
    if axis is not None and axis <= 2 and (term := _along_axis(meaning, axis, bits, layout)):
        return resized(term, bits)
    match meaning:
        case "lane":
            return resized(lane_number(layout), bits)
        case "sub_group_id":
            return resized(wave_number(layout), bits)
        case "local_linear_id":
            return resized(term_of(32, item_digits(layout, 1, layout.items)), bits)
        case "sub_group_size" | "max_sub_group_size" if layout.has_whole_waves:
            return resized(wave_size_term(layout), bits)
        case "num_sub_groups" if layout.shape and layout.is_wave_size_known:
            return term_of(bits, layout.wave_count)
    is_shared = meaning.startswith("wfred_") or (
        meaning in _SHARED and all(each.is_same for each in arguments)
    )
    return unknown(Unknown.FIXED, bits, Origin(name)) if is_shared else None


def _along_axis(meaning: str, axis: int, bits: int, layout: Layout) -> Term | None:
    match meaning:
        case "local_id":
            return item_id(layout, axis)
        case "group_id":
            return group_id(axis)
        case "local_size" | "enqueued_local_size":
            return group_size(layout, axis)
        case "num_groups":
            return group_count(axis)
        case "global_size":
            return grid_size(layout, axis)
        case "global_id":
            start = apply("mul", bits, resized(group_id(axis), bits), resized(group_size(layout, axis), bits))
            return add(start, resized(item_id(layout, axis), bits))
    return None
