"""The functions of ROCm's device libraries, for a module that only declares them.

Those that write through a pointer, and those that ask about the launch, are not here.
"""

import math
import re
from dataclasses import replace
from functools import partial, reduce
from statistics import NormalDist

import numpy as np

from wavelens.semantics import gpu_integers
from wavelens.semantics import integers as formulas
from wavelens.semantics.arrays import floats, gpu_floats, integers, shuffles, votes
from wavelens.semantics.arrays.elementwise import Compute, approximate, elementwise
from wavelens.semantics.arrays.floats import float_operation, from_math, in_doubles
from wavelens.semantics.arrays.forms import Builder, Request, always
from wavelens.semantics.arrays.group import Group, Operation
from wavelens.semantics.arrays.lane_reads import (
    active_by_wave,
    by_wave,
    fills_groups,
    first_active,
    from_waves,
    with_wave_marks,
)
from wavelens.semantics.arrays.values import Array, LaneValue, data_of, immediate
from wavelens.semantics.integers import Formula
from wavelens.semantics.width import Width

_NAME = re.compile(r"__(?P<library>ocml|ockl)_(?P<stem>\w+?)(?:_2?(?P<kind>[fiu])\d+)?")


def _normal_quantile(probability: float) -> float:
    return {0.0: -math.inf, 1.0: math.inf}.get(probability) or NormalDist().inv_cdf(probability)


def _inverse_erf(value: float) -> float:
    """Near zero, going through `1 + value` would lose the digits."""
    if abs(value) < 1e-5:
        return value * math.sqrt(math.pi) / 2 * (1 + math.pi * value * value / 12)
    return math.copysign(_normal_quantile((1 - abs(value)) / 2), value) / math.sqrt(2)


def _gamma(values: Array) -> Array:
    return np.where(values == 0, 1 / values, from_math(math.gamma)(values))


def _length(*coordinates: Array) -> Array:
    return reduce(np.hypot, coordinates)


def _reciprocal_of(function: Compute) -> Compute:
    return lambda *values: 1 / function(*values)


def _in_half_turns(function: Compute) -> Compute:
    return lambda *values: function(*values) / np.pi


def _sine_of_half_turns(values: Array, quarters_ahead: int = 0) -> Array:
    return gpu_floats.sine_of_turns(values / 2, quarters_ahead)


_APPROXIMATE: dict[str, Compute] = {
    **floats.TRANSCENDENTAL,
    **{name: getattr(np, name) for name in ("expm1", "log1p", "cbrt", "hypot")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sinh", "cosh", "tanh")},
    **{
        f"{name}pi": _in_half_turns(floats.TRANSCENDENTAL[name]) for name in ("asin", "acos", "atan", "atan2")
    },
    "sinpi": _sine_of_half_turns,
    "cospi": partial(_sine_of_half_turns, quarters_ahead=1),
    "tanpi": lambda values: _sine_of_half_turns(values) / _sine_of_half_turns(values, 1),
    "powr": lambda base, exponent: np.exp(exponent * np.log(base)),
    "recip": np.reciprocal,
    "sqrt": np.sqrt,
    "rsqrt": _reciprocal_of(np.sqrt),
    "rcbrt": _reciprocal_of(np.cbrt),
    **dict.fromkeys(("len3", "len4"), _length),
    **dict.fromkeys(("rhypot", "rlen3", "rlen4"), _reciprocal_of(_length)),
    "erf": from_math(math.erf),
    "erfc": from_math(math.erfc),
    "erfinv": from_math(_inverse_erf),
    "erfcinv": from_math(lambda value: -_normal_quantile(value / 2) / math.sqrt(2)),
    "ncdf": from_math(lambda value: math.erfc(-value / math.sqrt(2)) / 2),
    "ncdfinv": from_math(_normal_quantile),
    "tgamma": _gamma,
    "lgamma": from_math(math.lgamma, pole=math.inf),
    "i0": lambda values: np.where(np.isinf(values), np.inf, np.i0(values)),
}
_EXACT: dict[str, Compute] = {
    "fdim": lambda a, b: np.where(a <= b, np.zeros(1, a.dtype), a - b),
    "maxmag": lambda a, b: np.select([abs(a) > abs(b), abs(b) > abs(a)], [a, b], floats.maximum_number(a, b)),
    "minmag": lambda a, b: np.select([abs(a) < abs(b), abs(b) < abs(a)], [a, b], floats.minimum_number(a, b)),
    "nextafter": np.nextafter,
    "remainder": in_doubles(from_math(math.remainder)),
    "logb": in_doubles(lambda x: np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log(np.abs(x)))),
}
_TESTS: dict[str, Compute] = {
    "isnan": np.isnan,
    "isinf": np.isinf,
    "isfinite": np.isfinite,
    "isnormal": lambda values: np.isfinite(values) & (abs(values) >= np.finfo(values.dtype).smallest_normal),
    "signbit": np.signbit,
}
_LLVM_NAMES = {
    **{name: f"llvm.{name}" for name in ("fabs", "copysign", "floor", "ceil", "trunc", "rint", "nearbyint")},
    **{name: f"llvm.{name}" for name in ("round", "fma", "fmuladd", "ldexp")},
    **dict.fromkeys(("fmin", "min"), "llvm.minnum"),
    **dict.fromkeys(("fmax", "max"), "llvm.maxnum"),
    "mad": "llvm.fmuladd",
    "fmod": "frem",
    "scalbn": "llvm.ldexp",
    "pown": "llvm.powi",
}


def _as(name: str, table: dict[str, Builder]) -> Builder:
    return lambda request: table[name](replace(request, name=name))


def _math(stem: str) -> Builder | None:
    if stem in _LLVM_NAMES:
        return _as(_LLVM_NAMES[stem], floats.BUILDERS)
    if stem in _EXACT:
        return partial(float_operation, compute=_EXACT[stem])
    if stem in _TESTS:
        return lambda request: elementwise(
            request, lambda values: _TESTS[stem](values).astype(request.result.dtype)
        )
    if function := _APPROXIMATE.get(stem.removeprefix("native_")):
        return lambda request: approximate(request.name, float_operation(request, in_doubles(function)))
    return None


def _high_product(is_signed: bool) -> Formula:
    def formula(width: Width, a: Array, b: Array) -> Array:
        exact = width.exact_signed if is_signed else width.exact
        return width.unsigned(exact(a) * exact(b) >> width.bits)

    return formula


def _integer_formula(stem: str, is_signed: bool) -> Formula | None:
    sign = "s" if is_signed else "u"
    by_stem: dict[str, Formula] = {
        "add_sat": formulas.OPERATIONS[f"llvm.{sign}add.sat"],
        "sub_sat": formulas.OPERATIONS[f"llvm.{sign}sub.sat"],
        "clz": formulas.leading_zeros,
        "ctz": formulas.trailing_zeros,
        "popcount": formulas.OPERATIONS["llvm.ctpop"],
        "mul_hi": _high_product(is_signed),
        "mul24": gpu_integers.OPERATIONS["mul.i24" if is_signed else "mul.u24"],
        "bitalign": formulas.funnel_right,
        "bytealign": gpu_integers.OPERATIONS["alignbyte"],
    }
    return by_stem.get(stem)


def _poll(wants_all: bool, request: Request) -> Operation:
    dtype = request.result.dtype

    def operation(group: Group, value: LaneValue) -> LaneValue:
        votes_cast = data_of(value) == 0 if wants_all else data_of(value) != 0
        found = by_wave(group, group.active_among(votes_cast)).any(axis=1)
        return with_wave_marks(
            group, from_waves(group, (~found if wants_all else found).astype(dtype)), value
        )

    return operation


def _active_lanes_below(group: Group) -> LaneValue:
    active = active_by_wave(group)
    return (active.cumsum(axis=1) - active).astype(np.uint32).ravel()


def _combination(stem: str, kind: str) -> str:
    """The name that `wave.reduce` has for it."""
    step = stem.partition("_")[2]
    return kind + step if kind == "f" or (kind == "u" and step in ("min", "max")) else step


def _identity(combination: str, request: Request) -> Array:
    form = request.result
    if form.format:
        return np.array([{"fadd": 0, "fmin": np.inf, "fmax": -np.inf}[combination]], form.dtype)
    width = integers.width_of(form.bits)
    by_name = {"and": width.mask, "umin": width.mask, "min": width.sign_bit - 1, "max": width.sign_bit}
    return np.array([by_name.get(combination, 0)], form.dtype)


def _scan(combination: str, request: Request) -> Operation:
    combine, identity = votes.combiner(combination, request.result), _identity(combination, request)

    def operation(group: Group, value: LaneValue, is_inclusive: LaneValue) -> LaneValue:
        request.require(fills_groups(group, group.wave_size), "while some lanes are inactive")
        totals = votes.scanned(group, data_of(value), combine)
        if not immediate(is_inclusive):
            totals = np.roll(totals, 1, axis=1)
            totals[:, 0] = identity
        return with_wave_marks(group, totals.ravel(), value)

    return approximate(request.name, operation) if combination == "fadd" else operation


def _broadcast(request: Request) -> Operation:
    read_lane = shuffles.BUILDERS["readlane"](request)
    return lambda group, value, index: read_lane(group, value, first_active(group, index))


_KERNEL_FUNCTIONS: dict[str, Builder] = {
    "lane": always(lambda group: group.lane_numbers.astype(np.uint32)),
    "activelane": always(_active_lanes_below),
    "wfany": partial(_poll, False),
    "wfall": partial(_poll, True),
    "wfbcast": _broadcast,
    "fdot2": _as("fdot2", gpu_floats.BUILDERS),
    **{f"{sign}dot{n}": _as(f"{sign}dot{n}", integers.BUILDERS) for sign in "su" for n in (2, 4, 8)},
}


def builder_for(name: str) -> Builder | None:
    found = _NAME.fullmatch(name)
    if found is None:
        return None
    stem, kind = found["stem"], found["kind"] or ""
    if found["library"] == "ocml":
        return _math(stem) if kind == "f" else None
    if re.fullmatch("wf(red|scan)_(add|min|max|and|or|xor)", stem):
        return partial(votes.reduction if stem.startswith("wfred") else _scan, _combination(stem, kind))
    if formula := _integer_formula(stem, is_signed=kind == "i"):
        return lambda request: elementwise(request, integers.on_arrays(formula, request.result.bits))
    return _KERNEL_FUNCTIONS.get(stem)
