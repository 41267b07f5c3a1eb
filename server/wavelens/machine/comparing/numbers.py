"""The numbers that inputs are drawn from."""

import math
from enum import Enum
from itertools import chain

import numpy as np

from wavelens.ir.constants import FloatConstant, IntConstant, VectorConstant
from wavelens.ir.floats import DOUBLE, FloatBits, FloatFormat
from wavelens.ir.function import Function
from wavelens.semantics.arrays.forms import Form
from wavelens.semantics.arrays.rounding import rounded
from wavelens.semantics.arrays.values import Array, as_bits
from wavelens.semantics.float_arithmetic import number_of

_MOST_CONSTANTS = 24
_MOST_INSTRUCTIONS_READ = 2000
_LANE_EDGES = (2, 3, 4, 15, 16, 31, 32, 63, 64)
_WORD_EDGES = (0x7F, 0x80, 0xFF, 0x100, 0x7FFF, 0x8000, 0xFFFF, 0x10000, 1 << 23, 1 << 24, 1 << 31, 1 << 32)
_SMALL_INTEGERS = 64
_QUARTERS = 32


class Flavour(Enum):
    """Each value describes memory that is filled with such numbers."""

    PLAIN = "small numbers"
    SPECIAL = "special values"
    NEAR_CONSTANTS = "numbers near the code's constants"
    RANDOM = "random bits"


class Numbers:
    def __init__(self, *functions: Function) -> None:
        self._integers: dict[int, None] = {}
        self._floats: dict[float, None] = {}
        self._pools: dict[tuple[Flavour, np.dtype[np.generic], int], Array] = {}
        by_function = [list(_constants_in(each)) for each in functions]
        common = set.intersection(*map(set, by_function))
        # A constant that only one version has is the likeliest to matter.
        for each in sorted(chain(*by_function), key=lambda constant: constant in common):
            if isinstance(each, IntConstant):
                self._integers[each.signed] = None
            elif each.value.is_finite:
                self._floats[number_of(each.value.bits, each.value.format)] = None

    def draw(self, rng: np.random.Generator, form: Form, flavour: Flavour, shape: tuple[int, ...]) -> Array:
        if flavour is Flavour.RANDOM:
            return _random_bits(rng, form, shape)
        pool = self.pool(form, flavour)
        return pool.take(rng.integers(len(pool), size=shape))

    def pool(self, form: Form, flavour: Flavour) -> Array:
        """For any flavour but `RANDOM`."""
        key = flavour, form.dtype, form.bits
        if key not in self._pools:
            with np.errstate(all="ignore"):
                self._pools[key] = (self._float_pool if form.format else self._integer_pool)(form, flavour)
        return self._pools[key]

    def _integer_pool(self, form: Form, flavour: Flavour) -> Array:
        sign = 1 << (form.bits - 1)
        numbers = [0, 1, -1, sign, sign - 1, -2, sign + 1, *_LANE_EDGES, *_WORD_EDGES]
        if flavour is Flavour.PLAIN:
            numbers = list(range(_SMALL_INTEGERS))
        elif flavour is Flavour.NEAR_CONSTANTS:
            constants = [0, *list(self._integers)[:_MOST_CONSTANTS]]
            numbers = [each + step for step in (0, 1, -1) for each in constants]
            numbers += [-each for each in constants]
            # A constant may be the distance of a shift.
            numbers += [(1 << each) + step for each in constants if 0 < each < form.bits for step in (0, -1)]
        return np.array(list(dict.fromkeys(each % (1 << form.bits) for each in numbers)), form.dtype)

    def _float_pool(self, form: Form, flavour: Flavour) -> Array:
        assert form.format
        if flavour is Flavour.PLAIN:
            return (np.arange(-_QUARTERS // 2, _QUARTERS) / 4).astype(form.dtype)
        if flavour is Flavour.SPECIAL:
            return np.array(_special_floats(form.format), f"u{form.dtype.itemsize}").view(form.dtype)
        integers = [each for each in self._integers if abs(each) < 1 << DOUBLE.bias]
        constants = np.array([*self._floats, 1, *integers][:_MOST_CONSTANTS], np.float64)
        bits = as_bits(rounded(np.concatenate((constants, -constants)), form.dtype))
        return np.concatenate((bits, bits, bits + 1, bits - 1)).view(form.dtype)


def _constants_in(function: Function) -> list[IntConstant | FloatConstant]:
    found = []
    for instruction in function.instructions[:_MOST_INSTRUCTIONS_READ]:
        for operand in instruction.operands:
            value = operand.value
            elements = value.elements if isinstance(value, VectorConstant) else (value,)
            found += [each for each in elements if isinstance(each, IntConstant | FloatConstant)]
    return found


def _special_floats(format: FloatFormat) -> list[int]:
    """Zeros, infinities and NaNs come twice, since most faults of floats lie there."""
    smallest_normal, infinity = 1 << format.fraction_bits, format.infinity_bits
    ordinary = [FloatBits.from_fraction(format, each).bits for each in (1, 2, 1 << 15, 1 << 16, 1 << 31)]
    half = ordinary[0] - smallest_normal
    edges = [0, infinity, infinity | format.quiet_bit]
    sizes = [*edges, *edges, infinity | 1, 1, smallest_normal - 1, smallest_normal, infinity - 1, half]
    return [size | sign for size in (*sizes, *ordinary) for sign in (0, format.sign_bit)]


def _random_bits(rng: np.random.Generator, form: Form, shape: tuple[int, ...]) -> Array:
    count = math.prod(shape)
    if form.dtype.kind == "O":
        size = -(-form.bits // 8)
        numbers = [int.from_bytes(rng.bytes(size), "little") % (1 << form.bits) for _ in range(count)]
        return np.array(numbers, object).reshape(shape)
    words = rng.integers(1 << form.bits, size=shape, dtype=f"u{form.dtype.itemsize}")
    return words.view(form.dtype)
