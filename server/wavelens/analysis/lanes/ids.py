"""The ids of work-items and lanes, from intrinsics and from the device libraries' functions."""

import re
from collections.abc import Sequence
from math import prod

from wavelens.analysis.lanes.algebra import add, apply, by_lane, resized
from wavelens.analysis.lanes.layout import Layout, item_digits
from wavelens.analysis.lanes.terms import Origin, Term, Unknown, term_of, unknown
from wavelens.caches import bounded_cache

GROUP_ID = "the work-group's id"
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


def group_id(dimension: int) -> Term:
    return unknown(Unknown.SHARED, 32, Origin(f"{GROUP_ID} {dimension}"))


def lanes_below(layout: Layout, mask: Term, first_lane: int) -> Term:
    """What `mbcnt` counts, for a mask without atoms that stands for 32 lanes from `first_lane` on."""

    def count(bits: int, lane: int) -> int:
        return (bits << first_lane & (1 << lane) - 1).bit_count()

    return term_of(32, by_lane(count, 32, mask.known_part, lane_number(layout).known_part))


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
    dimension = arguments[0].number if len(arguments) == 1 else None
    if meaning in ("lane", "sub_group_id"):
        return resized((lane_number if meaning == "lane" else wave_number)(layout), bits)
    if meaning == "local_linear_id":
        return term_of(bits, item_digits(layout, 1, layout.items)) if bits >= 32 else None
    if dimension is None or dimension > 2 or meaning.startswith("wfred_"):
        is_shared = meaning.startswith("wfred_") or (
            meaning in _SHARED and all(each.is_same for each in arguments)
        )
        return unknown(Unknown.SHARED, bits, Origin(name)) if is_shared else None
    if meaning == "local_id":
        return resized(item_id(layout, dimension), bits)
    if meaning == "group_id":
        return resized(group_id(dimension), bits)
    if meaning == "global_id":
        size = library_result("local_size", arguments, bits, layout, name)
        assert size
        return add(
            apply("mul", bits, resized(group_id(dimension), bits), size),
            resized(item_id(layout, dimension), bits),
        )
    if meaning.endswith("local_size") and layout.shape:
        return term_of(bits, layout.shape[dimension])
    # In the usual launch, a row is a whole number of waves.
    zeros = layout.wave_size.bit_length() - 1 if meaning.endswith("local_size") and dimension == 0 else 0
    return unknown(Unknown.SHARED, bits, Origin(f"{meaning} {dimension}"), zeros)
