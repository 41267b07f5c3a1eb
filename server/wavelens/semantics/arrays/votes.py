"""The intrinsics that count, poll or combine the lanes of a wave."""

from functools import partial

import numpy as np

from wavelens.caches import bounded_cache
from wavelens.semantics import gpu_integers
from wavelens.semantics.arrays import floats
from wavelens.semantics.arrays.elementwise import Compute, approximate, lanewise
from wavelens.semantics.arrays.forms import Builder, Form, Request, always
from wavelens.semantics.arrays.group import Group, Operation
from wavelens.semantics.arrays.integers import from_numbers, on_arrays
from wavelens.semantics.arrays.lane_reads import (
    active_by_wave,
    by_wave,
    from_waves,
    spoiled_unless_uniform,
    with_wave_marks,
)
from wavelens.semantics.arrays.values import (
    Array,
    LaneValue,
    add_marks,
    data_of,
    immediate,
    lane_marks,
)
from wavelens.semantics.float_arithmetic import PREDICATES
from wavelens.semantics.integers import COMPARISONS, OPERATIONS

_QUAD = 4
_FIRST_INTEGER_PREDICATE = 32
EVERY_LANE = np.ones(1, np.bool_)


@bounded_cache(64)
def _lanes_below(intrinsic: str, wave_size: int, size: int) -> Array:
    return np.resize([gpu_integers.lanes_below(intrinsic, lane) for lane in range(wave_size)], size).astype(
        np.uint32
    )


def _count_below(request: Request) -> Operation:
    count = lanewise(on_arrays(gpu_integers.count_below, 32))
    return lambda group, mask, base: count(
        group, mask, base, _lanes_below(request.name, group.wave_size, group.size)
    )


def ballot(form: Form, group: Group, votes: LaneValue) -> LaneValue:
    cast = by_wave(group, group.active_among(data_of(votes)))
    masks = np.packbits(cast, axis=1, bitorder="little").view(f"u{group.wave_size // 8}")[:, 0]
    return with_wave_marks(group, from_waves(group, from_numbers(masks, form)), votes)


def _inverse_ballot(group: Group, mask: LaneValue) -> LaneValue:
    bits = data_of(mask).astype(np.uint64) >> group.lane_numbers.astype(np.uint64) & 1
    return with_wave_marks(group, spoiled_unless_uniform(group, bits != 0, mask), mask)


def _comparison_mask(request: Request) -> Operation:
    """`icmp` and `fcmp` name their predicate by LLVM's number for it."""
    tests: dict[int, Operation]
    result, operand = request.result, request.operand(0)
    if request.name == "icmp":
        formulas = enumerate(COMPARISONS.values(), _FIRST_INTEGER_PREDICATE)
        tests = {code: lanewise(on_arrays(formula, operand.bits)) for code, formula in formulas}
    else:
        compare = (floats.flushing(request, floats.COMPARISONS[name]) for name in PREDICATES)
        tests = dict(enumerate(map(lanewise, compare)))

    def operation(group: Group, a: LaneValue, b: LaneValue, code: LaneValue) -> LaneValue:
        request.require(immediate(code) in tests, f"with the predicate {immediate(code)}")
        return ballot(result, group, tests[immediate(code)](group, a, b))

    return operation


def _quad_vote(group: Group, votes: LaneValue) -> LaneValue:
    result = group.active_among(data_of(votes)).reshape(-1, _QUAD).any(axis=1).repeat(_QUAD)
    marks = lane_marks(votes)
    if marks is None:
        return result
    counted = np.where(group.active_among(EVERY_LANE), marks, 0)
    return add_marks(result, counted.reshape(-1, _QUAD).max(axis=1).repeat(_QUAD))


def combiner(kind: str, form: Form) -> Compute:
    """For `add`, `min`, `umax`, `fadd`, `fmin` and the like."""
    if form.format:
        return floats.EXACT[f"llvm.{kind[1:]}num" if kind in ("fmin", "fmax") else kind]
    name = {"min": "llvm.smin", "max": "llvm.smax", "umin": "llvm.umin", "umax": "llvm.umax"}.get(kind, kind)
    return on_arrays(OPERATIONS[name], form.bits)


def scanned(group: Group, values: Array, combine: Compute) -> Array:
    """By wave: for each lane, the combination of the active lanes up to and including it."""
    totals, is_set = by_wave(group, values).copy(), active_by_wave(group).copy()
    distance = 1
    while distance < group.wave_size:
        lower, own = totals[:, :-distance], totals[:, distance:]
        has_lower, has_own = is_set[:, :-distance], is_set[:, distance:]
        totals[:, distance:] = np.where(has_lower, np.where(has_own, combine(lower, own), lower), own)
        is_set[:, distance:] = has_lower | has_own
        distance *= 2
    return totals


def reduction(kind: str, request: Request) -> Operation:
    form = request.result
    request.require(not form.shape and bool(form.format) == kind.startswith("f"))
    is_subtraction = kind.endswith("sub")
    combine = combiner(kind.replace("sub", "add"), form)

    def operation(group: Group, value: LaneValue, *_: LaneValue) -> LaneValue:
        totals = scanned(group, data_of(value), combine)[:, -1]
        if is_subtraction:
            totals = combiner(kind, form)(np.zeros(1, form.dtype), totals)
        return with_wave_marks(group, from_waves(group, totals), value)

    # The order of a sum depends on how it is compiled.
    return approximate(request.name, operation) if kind in ("fadd", "fsub") else operation


def _read_register(request: Request) -> Operation:
    register = request.metadata[0]
    request.require(register in ("exec", "exec_lo", "exec_hi"), f"of `{register}`")
    result, whole = request.result, Form(np.dtype(np.uint64), 64, ())
    shift = 32 if register == "exec_hi" else 0
    return lambda group, _: from_numbers(ballot(whole, group, EVERY_LANE) >> shift, result)


_REDUCTIONS = ("add", "sub", "and", "or", "xor", "min", "max", "umin", "umax", "fadd", "fsub", "fmin", "fmax")

BUILDERS: dict[str, Builder] = {
    "wavefrontsize": always(lambda group: np.array([group.wave_size], np.uint32)),
    "mbcnt.lo": _count_below,
    "mbcnt.hi": _count_below,
    "ballot": lambda request: partial(ballot, request.result),
    "inverse.ballot": always(_inverse_ballot),
    "icmp": _comparison_mask,
    "fcmp": _comparison_mask,
    "wqm.vote": always(_quad_vote),
    "llvm.read_register": _read_register,
    **{f"wave.reduce.{kind}": partial(reduction, kind) for kind in _REDUCTIONS},
}
