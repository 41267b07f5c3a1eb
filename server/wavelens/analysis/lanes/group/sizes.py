"""The sizes of the work-group and the grid, from the device libraries or the launch's own records."""

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.lanes.group.layout import Layout
from wavelens.analysis.lanes.terms.algebra import add, apply, resized
from wavelens.analysis.lanes.terms.term import Origin, Term, Unknown, term_of, unknown
from wavelens.analysis.lanes.terms.vectors import vector
from wavelens.caches import bounded_cache

GROUP_ID = "the work-group's id"
LATER_GROUPS = "the number of later work-groups"

IMPLICIT_ARGUMENTS = unknown(
    Unknown.SHARED, 64, Origin("the implicit arguments", space=AddressSpace.CONSTANT)
)
DISPATCH_PACKET = unknown(Unknown.SHARED, 64, Origin("the dispatch packet", space=AddressSpace.CONSTANT))

_AXES = range(3)


def group_id(axis: int) -> Term:
    return unknown(Unknown.SHARED, 32, Origin(f"{GROUP_ID} {axis}"))


@bounded_cache(len(_AXES))
def group_count(axis: int) -> Term:
    """It is written as a sum so that, whatever the unknowns are, the grid holds this work-group."""
    later = unknown(Unknown.SHARED, 32, Origin(f"{LATER_GROUPS} {axis}"))
    return add(add(group_id(axis), later), term_of(32, 1))


def is_group_in_grid(smaller: Term, larger: Term) -> bool:
    """Whether the two are a group's id and the count of groups, which the library compares for `blockDim`."""
    is_count = larger.constant == 1 and len(larger.atoms) == 2
    return is_count and any(larger is group_count(axis) and smaller is group_id(axis) for axis in _AXES)


def group_size(layout: Layout, axis: int) -> Term:
    if layout.shape:
        return term_of(32, layout.shape[axis])
    # In the usual launch, a row is a whole number of waves.
    zeros = layout.wave_size.bit_length() - 1 if axis == 0 and layout.has_whole_waves else 0
    return unknown(Unknown.SHARED, 32, Origin(f"the work-group's size {axis}"), zeros)


def grid_size(layout: Layout, axis: int) -> Term:
    """In work-items."""
    return apply("mul", 32, group_count(axis), group_size(layout, axis))


def launch_field(address: Term, bits: int, layout: Layout) -> Term | None:
    """What a load gets, if it reads sizes from the implicit arguments or the dispatch packet."""
    record = term_of(address.bits, address.column or 0, dict(address.atoms))
    if record is not IMPLICIT_ARGUMENTS and record is not DISPATCH_PACKET:
        return None
    fields = _fields(record, layout)
    first = fields.get(address.constant)
    if first is None or bits <= first.bits:
        return first and resized(first, bits)
    # The optimiser may read several fields with one load.
    offsets = range(address.constant, address.constant + bits // 8, first.bits // 8)
    parts = [fields[each] for each in offsets if each in fields and fields[each].bits == first.bits]
    return vector(parts) if len(parts) * first.bits == bits else None


def _fields(record: Term, layout: Layout) -> dict[int, Term]:
    """By their offsets in bytes, as from code object version 5 on."""
    sizes = [resized(group_size(layout, axis), 16) for axis in _AXES]
    if record is DISPATCH_PACKET:
        grid = [grid_size(layout, axis) for axis in _AXES]
        return dict(zip((4, 6, 8, 12, 16, 20), (*sizes, *grid), strict=True))
    return dict(zip((0, 4, 8, 12, 14, 16), (*map(group_count, _AXES), *sizes), strict=True))
