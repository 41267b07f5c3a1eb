"""Dense MFMA and WMMA: each wave computes D = A * B + C, with the matrices spread over its lanes."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wavelens.semantics.arrays import floats, small_floats
from wavelens.semantics.arrays.forms import BFLOAT16, Builder, Form, Request, integer_form
from wavelens.semantics.arrays.group import Cause, Group, Operation
from wavelens.semantics.arrays.integers import signed
from wavelens.semantics.arrays.lane_reads import by_wave, fills_groups, from_waves
from wavelens.semantics.arrays.matrix_layouts import MFMA_LANES, WMMA_SIDE, Layout, mfma_layout, wmma_layout
from wavelens.semantics.arrays.packing import reinterpreter
from wavelens.semantics.arrays.rounding import rounded
from wavelens.semantics.arrays.values import (
    UNDEFINED,
    Array,
    LaneValue,
    Marked,
    add_marks,
    as_bits,
    data_of,
    immediate,
    in_every_lane,
    marked,
    marks_of,
    rearranged,
    take_lanes,
)

_NAME = re.compile(
    r"(?P<family>mfma|wmma)(?:\.scale)?\.(?P<result>\w+)\.(?P<side>\d+)x(?P=side)x(?P<depth>\d+)"
    r"\.?(?P<a>[a-z]\w+)(?:\.(?P<b>[bf][fp]8)|\.1k|\.tied)?"
)
_SCALED_DEPTH = 32
"""How many steps of k share a scale."""
_OPERANDS_REMEMBERED = 32
_WMMA_FORMATS = (0, 1, 4)
"""Those of 8 and 4 bits. No source gives the order of k for 6 bits."""
_INT32 = np.iinfo(np.int32)

Reader = Callable[[LaneValue], LaneValue]
"""From an operand to a vector of its entries, as floats that hold them exactly."""


class _Name(NamedTuple):
    result: str
    side: int
    depth: int
    a: str
    b: str


def builder_for(name: str) -> Builder | None:
    found = _NAME.fullmatch(name)
    if found is None:
        return None
    parts = _Name(
        found["result"], int(found["side"]), int(found["depth"]), found["a"], found["b"] or found["a"]
    )
    if found["family"] == "mfma":
        return lambda request: (_scaled_mfma if parts.a == "f8f6f4" else _mfma)(parts, request)
    return lambda request: (_scaled_wmma if parts.a == "f8f6f4" else _wmma)(parts, request)


def _reader(kind: str, form: Form, request: Request, is_signed: bool = True) -> Reader:
    if kind in small_floats.FORMAT_NAMES:
        return small_floats.unpacker(form, small_floats.small_format(kind, request))
    bits = int(kind.lstrip("bfxiu"))
    split = reinterpreter(form, integer_form(bits, (form.total_bits // bits,)))

    def numbers(codes: Array) -> Array:
        if kind.startswith("i"):
            return (signed(codes, bits) if is_signed else codes).astype(np.float32)
        values = codes.view(BFLOAT16 if kind == "bf16" else f"f{bits // 8}")
        return values if bits >= 32 else values.astype(np.float32)

    is_halves = kind == "f16" and form.dtype == np.float16 and bool(form.shape)

    def read(value: LaneValue) -> LaneValue:
        if is_halves and type(value) is not Marked:
            return value.astype(np.float32)
        codes = split(value)
        return Marked(numbers(codes.data), codes.marks) if type(codes) is Marked else numbers(codes)

    return read


def _matrices(group: Group, array: Array, places: Array) -> Array:
    return in_every_lane(array, group.size).reshape(group.size // group.wave_size, -1).take(places, axis=1)


def _product(group: Group, request: Request, layout: Layout, a: LaneValue, b: LaneValue) -> LaneValue:
    """A * B, held as D is. An entry takes the marks of its row of A and its column of B."""
    request.require(fills_groups(group, group.wave_size), "while some lanes are inactive")

    def matrices(array: Array) -> Array:
        return _matrices(group, array, layout.rows)

    def in_lanes(results: Array) -> Array:
        return results.reshape(len(results), -1).take(layout.results, axis=1).reshape(group.size, -1)

    product = in_lanes(matrices(data_of(a)) @ matrices(data_of(b)).swapaxes(-1, -2))
    if type(a) is not Marked and type(b) is not Marked:
        return product
    row_marks, column_marks = (
        matrices(each.marks if type(each) is Marked else np.zeros_like(each, np.int32)).max(axis=-1)
        for each in (a, b)
    )
    return marked(product, in_lanes(np.maximum(row_marks[..., :, None], column_marks[..., None, :])))


def _quick_product(layout: Layout, read_a: Reader, read_b: Reader) -> Callable[[Group, Array, Array], Array]:
    """The same for an MFMA of one block whose operands have no marks, where a kernel spends much of its time.

    Each run of lanes holds all columns of the same few rows of D. So B times the transpose of those rows of A
    comes out just as the lanes hold it, which saves shuffling the large result.
    """
    side = layout.rows.shape[1]
    rows_of_d = layout.results.reshape(MFMA_LANES, -1)[::side] // side
    left = _remembering(read_b, layout.rows)
    right = _remembering(read_a, np.ascontiguousarray(layout.rows[0, rows_of_d].swapaxes(1, 2)))
    return lambda group, a, b: (left(group, b) @ right(group, a)).reshape(group.size, -1)


def _remembering(read: Reader, places: Array) -> Callable[[Group, Array], Array]:
    """A tile's operands each take part in several products. Holding on to one keeps its `id` from reuse."""
    recent: dict[tuple[int, int], tuple[Array, Array]] = {}

    def matrices(group: Group, operand: Array) -> Array:
        key = id(operand), group.size
        if key not in recent:
            if len(recent) == _OPERANDS_REMEMBERED:
                recent.clear()
            recent[key] = operand, _matrices(group, read(operand), places)
        return recent[key][1]

    return matrices


def _sum(
    group: Group, request: Request, product: LaneValue, c: LaneValue, kind: str, clamps: bool = False
) -> LaneValue:
    """Floats hold an integer product exactly. A GPU rounds a float product's sums in its own order."""
    addend = data_of(c)
    if kind == "i32":
        total = data_of(product).astype(np.int64) + addend.view(np.int32)
        total = (total.clip(_INT32.min, _INT32.max) if clamps else total).astype(np.uint32)
    else:
        group.approximated(request.name)
        total = data_of(product) + (addend.view(BFLOAT16) if addend.dtype.kind == "u" else addend)
        if total.dtype != (dtype := request.result.dtype):
            total = rounded(total, BFLOAT16 if dtype.kind == "u" else dtype).view(dtype)
    for marks in (marks_of(product), marks_of(c)):
        total = total if marks is None else add_marks(total, marks)
    return total


def _lanes_of_b(pattern: int, lanes: Array) -> Array:
    """What `blgp` does: broadcast a half of the wave, rotate it by a quarter, or broadcast a quarter."""
    if pattern in (1, 2):
        return lanes % 32 + 32 * (pattern - 1)
    return (lanes + 16) % MFMA_LANES if pattern == 3 else lanes % 16 + 16 * (pattern - 4)


def _mfma(name: _Name, request: Request) -> Operation:
    result = request.result
    blocks = result.elements * MFMA_LANES // name.side**2
    layout = mfma_layout(name.side, name.depth, blocks, 1 if name.result == "f64" else 4)
    read_a, read_b = (
        _reader(name.a, request.operand(0), request),
        _reader(name.b, request.operand(1), request),
    )
    quick_product = _quick_product(layout, read_a, read_b) if blocks == 1 else None
    is_single = name.result == "f32" and bool(result.shape)

    def operation(group: Group, a: LaneValue, b: LaneValue, c: LaneValue, *modifiers: LaneValue) -> LaneValue:
        request.require(group.wave_size == MFMA_LANES, "in a wave of 32")
        broadcast_size, _, pattern = map(immediate, modifiers)
        request.require(not broadcast_size, "with a broadcast of A")
        if pattern:
            request.require(name.result != "f64" and pattern < 8, "with this `blgp`")
            b = take_lanes(b, group.wave_starts + _lanes_of_b(pattern, group.lane_numbers))
        if quick_product and Marked not in (type(a), type(b)) and fills_groups(group, MFMA_LANES):
            product = quick_product(group, a, b)
            if is_single and type(c) is not Marked and product.dtype == c.dtype:
                group.approximated(request.name)
                product += c
                return product
        else:
            product = _product(group, request, layout, read_a(a), read_b(b))
        if not result.shape:
            product = rearranged(lambda array: array[:, 0], product)
        return _sum(group, request, product, c, name.result)

    return operation


def _scaled_mfma(name: _Name, request: Request) -> Operation:
    layout = mfma_layout(name.side, name.depth, 1, 4)
    # LLVM takes two literal scales of 0 to mean the instruction that has none.
    has_literal_scales = request.literals[6] and request.literals[8]
    parts = MFMA_LANES // name.side

    def entries(group: Group, index: int, operand: LaneValue, format: int, scale: LaneValue) -> LaneValue:
        request.require(format < len(small_floats.FORMAT_NAMES), f"with the format {format}")
        small = small_floats.small_format(small_floats.FORMAT_NAMES[format], request)
        values = small_floats.unpacker(request.operand(index), small)(operand)
        request.require(
            data_of(values).shape[1] >= _SCALED_DEPTH, "with an operand too narrow for its format"
        )
        values = rearranged(lambda array: in_every_lane(array[:, :_SCALED_DEPTH], group.size), values)
        if small.bits == 8:
            values = rearranged(in_order_of_k, values)
        if scale is None:
            return values
        scaled = marked(
            data_of(values) * small_floats.powers_of_two(data_of(scale))[:, None], marks_of(values)
        )
        return add_marks(scaled, scale.marks) if type(scale) is Marked else scaled

    def in_order_of_k(array: Array) -> Array:
        """A lane's 8-bit entries come from both halves of k. Narrower ones, and the scales, run straight."""
        halves = array.reshape(-1, parts, name.side, 2, _SCALED_DEPTH // 2)
        by_row = halves.transpose(0, 2, 3, 1, 4).reshape(-1, name.side, parts, _SCALED_DEPTH)
        return by_row.swapaxes(1, 2).reshape(-1, _SCALED_DEPTH)

    def byte_of(scale: LaneValue, selector: LaneValue) -> LaneValue:
        octets = reinterpreter(integer_form(32), integer_form(8, (4,)))(scale)
        return rearranged(lambda array: array[:, immediate(selector) % 4], octets)

    def operation(group: Group, a: LaneValue, b: LaneValue, c: LaneValue, *rest: LaneValue) -> LaneValue:
        request.require(group.wave_size == MFMA_LANES, "in a wave of 32")
        format_a, format_b, selector_a, scale_a, selector_b, scale_b = rest
        is_plain = has_literal_scales and not (immediate(scale_a) or immediate(scale_b))
        a = entries(group, 0, a, immediate(format_a), None if is_plain else byte_of(scale_a, selector_a))
        b = entries(group, 1, b, immediate(format_b), None if is_plain else byte_of(scale_b, selector_b))
        return _sum(group, request, _product(group, request, layout, a, b), c, name.result)

    return operation


def _wmma(name: _Name, request: Request) -> Operation:
    """Around A, B and C stand immediates, which differ by generation and by version of LLVM."""
    forms = request.operands
    at_a, at_b, at_c = (index for index, form in enumerate(forms) if form.shape or form.bits >= 32)
    has_signs, has_modifier = at_a > 0, at_c > at_b + 1
    is_integer = name.result == "i32"
    readers = {
        (at, is_signed): _reader(kind, forms[at], request, is_signed)
        for at, kind in ((at_a, name.a), (at_b, name.b))
        for is_signed in (True, False)
    }
    entries = forms[at_a].total_bits // int(name.a.lstrip("bfpiu"))
    is_repeated = entries == name.depth
    # On gfx1250, the older form with two trailing immediates has only hints for reuse.
    has_clamp = is_integer and len(forms) - at_c - 1 != 2
    clamp_at = len(forms) - 1
    is_sparse_in_c = is_repeated and request.result.bits == 16

    def entries_of(operands: tuple[LaneValue, ...], at: int) -> LaneValue:
        """The flag before a matrix says that integers are signed, or that floats are negated."""
        is_flagged = has_signs and bool(immediate(operands[at - 1]))
        values = readers[at, is_flagged](operands[at])
        return marked(-data_of(values), marks_of(values)) if is_flagged and not is_integer else values

    def operation(group: Group, *operands: LaneValue) -> LaneValue:
        held = WMMA_SIDE**2 // group.wave_size
        request.require(
            request.result.elements == (2 * held if is_sparse_in_c else held), "in this wave size"
        )
        request.require(
            is_repeated or entries * group.wave_size == WMMA_SIDE * name.depth, "in this wave size"
        )
        a, b, c = entries_of(operands, at_a), entries_of(operands, at_b), operands[at_c]
        product = _product(group, request, wmma_layout(name.depth, group.wave_size, is_repeated), a, b)
        if is_repeated:
            product = _spoiled_unless_repeated(group, product, a, b)
        if has_modifier:
            c = _modified(c, immediate(operands[at_c - 1]))
        if not is_sparse_in_c:
            return _sum(
                group, request, product, c, name.result, has_clamp and bool(immediate(operands[clamp_at]))
            )
        return _sum_in_halves(group, request, product, c, name.result, immediate(operands[-1]))

    return operation


def _scaled_wmma(name: _Name, request: Request) -> Operation:
    """gfx1250's product of small floats, with or without a scale for each 32 steps of k."""
    layout, half = wmma_layout(name.depth, 32, is_repeated=False), name.depth // 2

    def entries(group: Group, at: int, format: LaneValue, operand: LaneValue) -> LaneValue:
        request.require(immediate(format) in _WMMA_FORMATS, f"with the format {immediate(format)}")
        small = small_floats.small_format(small_floats.FORMAT_NAMES[immediate(format)], request)
        values = small_floats.unpacker(request.operand(at), small)(operand)
        request.require(data_of(values).shape[1] >= half, "with an operand too narrow for its format")

        def in_order_of_k(array: Array) -> Array:
            """A row's two lanes take turns at k, with 16 bytes each."""
            turns = in_every_lane(array[:, :half], group.size).reshape(
                -1, 2, WMMA_SIDE, small.bits // 2, 128 // small.bits
            )
            by_row = turns.transpose(0, 2, 3, 1, 4).reshape(-1, WMMA_SIDE, 2, half)
            return by_row.swapaxes(1, 2).reshape(-1, half)

        return rearranged(in_order_of_k, values)

    def scaled(
        group: Group, values: LaneValue, selector: LaneValue, format: LaneValue, scales: LaneValue
    ) -> LaneValue:
        """One half of the wave holds each row's four scales, and the selector says which."""
        request.require(not immediate(format), "with scales that are no powers of two")
        holders = group.wave_starts + immediate(selector) % 2 * WMMA_SIDE + group.lane_numbers % WMMA_SIDE
        octets = reinterpreter(integer_form(32), integer_form(8, (4,)))(take_lanes(scales, holders))
        blocks = (group.lane_numbers[:, None] // WMMA_SIDE * half + np.arange(half)) // _SCALED_DEPTH
        own = rearranged(lambda array: np.take_along_axis(array, blocks, axis=1), octets)
        result = marked(data_of(values) * small_floats.powers_of_two(data_of(own)), marks_of(values))
        return add_marks(result, own.marks) if type(own) is Marked else result

    def operation(group: Group, *operands: LaneValue) -> LaneValue:
        request.require(group.wave_size == 32, "in a wave of 64")
        format_a, a, format_b, b, modifier, c, *scales = operands
        a, b = entries(group, 1, format_a, a), entries(group, 3, format_b, b)
        if ".scale." in request.name:
            a, b = scaled(group, a, *scales[:3]), scaled(group, b, *scales[3:6])
        product = _product(group, request, layout, a, b)
        return _sum(group, request, product, _modified(c, immediate(modifier)), name.result)

    return operation


def _spoiled_unless_repeated(group: Group, product: LaneValue, *operands: LaneValue) -> LaneValue:
    for operand in operands:
        copies = by_wave(group, as_bits(data_of(operand))).reshape(
            -1, group.wave_size // WMMA_SIDE, WMMA_SIDE * data_of(operand).shape[1]
        )
        if np.count_nonzero(differs := copies[:, 1:] != copies[:, :1]):
            waves = from_waves(group, differs.any(axis=(1, 2)))
            product = group.spoil(product, waves, Cause.NOT_UNIFORM, UNDEFINED)
    return product


def _modified(c: LaneValue, modifier: int) -> LaneValue:
    """Bit 1 takes the absolute value, and bit 0 then negates."""
    values = np.abs(data_of(c)) if modifier & 2 else data_of(c)
    return marked(floats.negated(values) if modifier & 1 else values, marks_of(c))


def _sum_in_halves(
    group: Group, request: Request, product: LaneValue, c: LaneValue, kind: str, half: int
) -> LaneValue:
    """gfx11 holds each 16-bit result in one half of a register. Only the tied forms keep the other half."""
    total = _sum(group, request, product, rearranged(lambda array: array[:, half::2], c), kind)
    is_written = np.arange(request.result.elements) % 2 == half
    result = rearranged(lambda new, old: np.where(is_written, new.repeat(2, axis=1), old), total, c)
    if request.name.endswith(".tied"):
        return result
    return group.spoil(result, ~is_written[None], Cause.UNSPECIFIED, UNDEFINED)
