"""Uses the freedom that LLVM leaves a floating-point operation, so that it shows which results can vary.

When the versions differ, the first is run again in a few variations. Each nudges approximate results, and
picks other zeros and NaNs where that is allowed. A result that moves with them may move in the second too.
"""

import numpy as np

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.traits import Crossing, traits_of
from wavelens.ir.fast_math import flags_of
from wavelens.ir.floats import FORMATS, FloatFormat
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.opcodes import FLOAT_OPERATORS
from wavelens.semantics.arrays.floats import classes
from wavelens.semantics.arrays.forms import FLOAT_DTYPES
from wavelens.semantics.arrays.group import Group, Operation
from wavelens.semantics.arrays.rounding import rounded
from wavelens.semantics.arrays.values import (
    POISON,
    Array,
    LaneValue,
    Marked,
    add_marks,
    as_bits,
    data_of,
    in_every_lane,
    marked,
    marks_of,
)

VARIATIONS = 10

_FORMATS = {dtype: FORMATS[name] for name, dtype in FLOAT_DTYPES.items()}
_REWRITING_FLAGS = frozenset({"reassoc", "contract", "arcp", "afn"})
_KEEP_BITS = ("llvm.fabs", "llvm.copysign", "llvm.canonicalize")
_MAY_KEEP_SIGNALLING = ("llvm.minnum", "llvm.maxnum")
_SUMS = ("fadd", "fsub", "llvm.fma", "llvm.fmuladd")
_WAVES = ("sin", "cos")
_LAST_PLACES = (1, 3)
_SIGNALLING = 1


class Variation:
    """The first two go one way and the other throughout. The rest choose for each element."""

    def __init__(self, number: int) -> None:
        self.has_nudged = False
        self._number = number
        self._rng = np.random.default_rng(number)

    def choices(self, shape: tuple[int, ...]) -> Array:
        return np.full(shape, self._number == 0) if self._number < 2 else self._rng.random(shape) < 0.5

    def errors(self, shape: tuple[int, ...]) -> Array:
        """In units of the last place. Their sizes vary, so that two in a row seldom cancel."""
        self.has_nudged = True
        return np.where(self.choices(shape), 1, -1) * self._rng.uniform(*_LAST_PLACES, shape)


def has_latitude(instruction: Instruction) -> bool:
    if not any(type.scalar.text in FORMATS for type in (instruction.type, *instruction.operand_types)):
        return False
    return _is_arithmetic(instruction) or "nsz" in flags_of(instruction)


def _is_arithmetic(instruction: Instruction) -> bool:
    if (name := called_intrinsic(instruction)) is None:
        is_library = isinstance(instruction, Call) and (instruction.callee_name or "").startswith("__ocml_")
        return is_library or instruction.opcode in (*FLOAT_OPERATORS, "fpext", "fptrunc")
    traits = traits_of(name)
    is_move = traits.is_convergent and traits.crossing is not Crossing.POLLS_WAVE and "ma." not in name
    return (
        traits.is_pure and not is_move and name not in _KEEP_BITS and instruction.type.scalar.text in FORMATS
    )


class Latitude:
    def __init__(self, instruction: Instruction, plain: Operation, unflushed: Operation | None) -> None:
        """`unflushed` is for a generic operation in a function that may flush denormals, but need not."""
        self._plain, self._unflushed = plain, unflushed
        self._name = called_intrinsic(instruction) or instruction.opcode
        self._is_arithmetic = _is_arithmetic(instruction)
        flags = flags_of(instruction)
        self._ignores_sign_of_zero = "nsz" in flags
        self._may_be_rewritten = self._is_arithmetic and (
            self._name == "llvm.fmuladd" or not _REWRITING_FLAGS.isdisjoint(flags)
        )
        self._is_inexact = self._may_be_rewritten or "fpmath" in instruction.attachments

    def run(self, variation: Variation, group: Group, *given: LaneValue) -> LaneValue:
        operands = [self._varied_operand(variation, group, each) for each in given]
        keeps_denormals = self._unflushed and variation.choices(()).item()
        group.approximations.clear()
        result = (self._unflushed if self._unflushed and keeps_denormals else self._plain)(group, *operands)
        if (format := _format_of(result)) is None:
            return result
        data = in_every_lane(data_of(result), group.size)
        alike = [
            data_of(each)
            for each in operands
            if _format_of(each) and data_of(each).shape[1:] == data.shape[1:]
        ]
        if self._is_inexact or group.approximations:
            data = self._nudged(variation, data, format, alike)
        if self._ignores_sign_of_zero or self._name in _MAY_KEEP_SIGNALLING:
            is_open = data == 0
            for each in () if self._ignores_sign_of_zero else alike:
                is_open = is_open & (each == 0) & (as_bits(alike[0]) != as_bits(alike[1]))
            data = _with_bits(data, is_open, np.where(variation.choices(data.shape), format.sign_bit, 0))
        if self._is_arithmetic:
            is_nan = np.isnan(data)
            for each in alike if self._name in _MAY_KEEP_SIGNALLING else ():
                is_nan = is_nan | (classes(each, format) == _SIGNALLING)
            quiet, highest = format.infinity_bits | format.quiet_bit, 2 * format.sign_bit - 1
            ends = np.array([quiet, highest], as_bits(data).dtype)
            data = _with_bits(data, is_nan, ends.take(variation.choices(data.shape)))
        result = Marked(data, result.marks, result.bits) if type(result) is Marked else data
        if self._may_be_rewritten:
            # Another order of the same steps may overflow or underflow where this one does not.
            is_extreme = np.any(np.broadcast_arrays(*map(_is_extreme, (data, *alike))), axis=0)
            result = add_marks(result, np.where(is_extreme, POISON, 0))
        return result

    def _varied_operand(self, variation: Variation, group: Group, operand: LaneValue) -> LaneValue:
        if (format := _format_of(operand)) is None:
            return operand
        data = in_every_lane(data_of(operand), group.size)
        if self._is_arithmetic:
            # LLVM lets an operation take a signalling NaN for a quiet one.
            data = _with_bits(
                data, np.isnan(data) & variation.choices(data.shape), as_bits(data) | format.quiet_bit
            )
        if self._ignores_sign_of_zero:
            data = _with_bits(
                data, (data == 0) & variation.choices(data.shape), as_bits(data) ^ format.sign_bit
            )
        return marked(data, marks_of(operand))

    def _nudged(self, variation: Variation, data: Array, format: FloatFormat, operands: list[Array]) -> Array:
        numbers = data.astype(np.float64)
        size = np.abs(numbers)
        if self._name in _SUMS:
            # Where the terms cancel, their own rounding errors remain.
            size = np.fmax(size, np.abs(operands[-1].astype(np.float64)))
        elif self._name.removeprefix("llvm.") in _WAVES:
            size = np.ones_like(size)
        step = variation.errors(data.shape) * np.ldexp(size, -format.fraction_bits)
        moved = rounded(numbers + step, data.dtype)
        return np.where(np.isfinite(step) & (step != 0), moved, data)


def quieted(value: LaneValue) -> LaneValue:
    data, format = data_of(value), _format_of(value)
    assert format
    return marked(_with_bits(data, np.isnan(data), as_bits(data) | format.quiet_bit), marks_of(value))


def _format_of(value: LaneValue) -> FloatFormat | None:
    return None if value is None or type(value) is tuple else _FORMATS.get(data_of(value).dtype)


def _with_bits(data: Array, where: Array, bits: Array) -> Array:
    own = as_bits(data)
    return np.where(where, bits.astype(own.dtype), own).view(data.dtype)


def _is_extreme(data: Array) -> Array:
    """Whether a product of three such numbers may leave the normal range."""
    limit, size = 2.0 ** (_FORMATS[data.dtype].bias // 3), np.abs(data.astype(np.float64))
    return (size != 0) & ~((size >= 1 / limit) & (size <= limit))
