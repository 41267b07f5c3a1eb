"""Runs the formulas of `semantics.integers` and `semantics.gpu_integers` on arrays."""

from functools import partial
from typing import Any

import numpy as np

from wavelens.caches import bounded_cache
from wavelens.ir.opcodes import DIVISIONS, SHIFTS
from wavelens.semantics import gpu_integers, integers
from wavelens.semantics.arrays.elementwise import Compute, elementwise
from wavelens.semantics.arrays.forms import Builder, Form, Request, integer_form
from wavelens.semantics.arrays.group import Cause, Group, Operation
from wavelens.semantics.arrays.packing import reinterpreter
from wavelens.semantics.arrays.values import (
    POISON,
    UNDEFINED,
    Array,
    LaneValue,
    Marked,
    add_marks,
    data_of,
    undefined_bits,
    with_undefined_bits,
)
from wavelens.semantics.integers import Formula
from wavelens.semantics.scalars import OPERAND_COUNTS
from wavelens.semantics.width import Bits, Truth, Width
from wavelens.syntax import types

_BITWISE = {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}
_WRAPPING = {"add": np.add, "sub": np.subtract, "mul": np.multiply}


class ArrayWidth(Width):
    """Integers wider than 64 bits are arrays of Python ints, for which the base class's steps hold."""

    def __init__(self, bits: int) -> None:
        super().__init__(bits)
        self.dtype: np.dtype[Any] = np.min_scalar_type(self.mask)
        self._is_native = bits <= 64
        self._spare_bits = 8 * self.dtype.itemsize - bits
        self._signed_dtype = np.dtype(f"i{self.dtype.itemsize}")

    def wrap(self, value: Bits) -> Bits:
        return value & self.mask if self._spare_bits else value

    def unsigned(self, value: Any) -> Bits:
        if value.dtype.kind == "O" or not self._is_native:
            return (value.astype(object) & self.mask).astype(self.dtype)
        return self.wrap(value.astype(self.dtype, copy=False))

    def signed(self, value: Bits) -> Any:
        if not self._is_native:
            return super().signed(value)
        if self._spare_bits:
            return (value << self._spare_bits).view(self._signed_dtype) >> self._spare_bits
        return value.view(self._signed_dtype)

    def exact(self, value: Bits) -> Any:
        return value.astype(np.uint64 if self.bits <= 32 else object)

    def exact_signed(self, value: Bits) -> Any:
        return self.signed(value).astype(np.int64 if self.bits <= 32 else object)

    def choose(self, condition: Truth, if_true: Bits, if_false: Bits) -> Bits:
        return np.where(condition, np.asarray(if_true, self.dtype), np.asarray(if_false, self.dtype))

    def count_ones(self, value: Bits) -> Bits:
        return np.bitwise_count(value).astype(self.dtype)


@bounded_cache(256)
def width_of(bits: int) -> ArrayWidth:
    return ArrayWidth(bits)


def as_numbers(array: Array) -> Array:
    """An i1 is held as a bool, on which NumPy does no arithmetic."""
    return array.view(np.uint8) if array.dtype.kind == "b" else array


def from_numbers(array: Array, form: Form) -> Array:
    """The low bits of any integers, as that form holds them."""
    return width_of(form.bits).unsigned(array).astype(form.dtype, copy=False)


def signed(array: Array, bits: int) -> Array:
    return width_of(bits).signed(as_numbers(array))


def overflows(opcode: str, a: Array, b: Array, bits: int, is_signed: bool) -> Array:
    """Where an `add`, `sub`, `mul` or `shl` wraps."""
    table = integers.SIGNED_OVERFLOWS if is_signed else integers.UNSIGNED_OVERFLOWS
    return on_arrays(table[opcode], bits)(a, b)


def on_arrays(formula: Formula, bits: int) -> Compute:
    width = width_of(bits)
    if bits == 1:
        return lambda *operands: formula(width, *map(as_numbers, operands)).astype(np.bool_)
    return partial(formula, width)


def _operation(request: Request) -> Operation:
    name, form = request.name, request.result
    request.require(len(request.operand_types) == OPERAND_COUNTS[name] and not form.format)
    compute: Compute
    if name in _BITWISE:
        compute = _BITWISE[name]
    elif name in _WRAPPING and form.fills_dtype:
        compute = _WRAPPING[name]
    else:
        compute = on_arrays(integers.OPERATIONS[name], form.bits)
    conditions = [on_arrays(each, form.bits) for each in integers.poison_conditions(name, request.flags)]
    operation = elementwise(request, compute, conditions)
    if name in DIVISIONS:
        return _checking_divisor(request, operation)
    if name in _BITWISE or name in SHIFTS:
        operation = _following_bits(request, operation, compute)
    return _skipping_checks(request, operation, compute) if conditions and form.fills_dtype else operation


def _skipping_checks(request: Request, checked: Operation, compute: Compute) -> Operation:
    """Most index arithmetic has flags such as `nsw`. Seeing that its operands are small is quicker."""
    name, bits = request.name, request.result.bits
    if name in SHIFTS and "exact" not in request.flags:
        return _shift_by_one_amount(request, checked)
    if name not in ("add", "mul"):
        return checked
    small_bits = request.result.dtype.type(bits - 2 if name == "add" else bits // 2 - 1)

    def operation(group: Group, a: LaneValue, b: LaneValue) -> LaneValue:
        if type(a) is Marked or type(b) is Marked or np.count_nonzero((a | b) >> small_bits):
            return checked(group, a, b)
        return compute(a, b)

    return operation


def _shift_by_one_amount(request: Request, checked: Operation) -> Operation:
    name, width = request.name, width_of(request.result.bits)
    may_overflow = bool(request.flags)

    def operation(group: Group, value: LaneValue, amounts: LaneValue) -> LaneValue:
        if type(value) is Marked or type(amounts) is Marked or amounts.size != 1:
            return checked(group, value, amounts)
        amount = amounts.item()
        if amount >= width.bits or (may_overflow and np.count_nonzero(value >> (width.bits - 1 - amount))):
            return checked(group, value, amounts)
        if name == "ashr":
            return (width.signed(value) >> amount).view(width.dtype)
        return value << amounts if name == "shl" else value >> amounts

    return operation


def _following_bits(request: Request, plain: Operation, compute: Compute) -> Operation:
    """Masking or shifting away the undefined part of a word leaves a defined value."""
    name, width = request.name, width_of(request.result.bits)

    def operation(group: Group, a: LaneValue, b: LaneValue) -> LaneValue:
        result = plain(group, a, b)
        if type(result) is not Marked:
            return result
        first, second = (undefined_bits(each) & width.mask for each in (a, b))
        if name in SHIFTS:
            bits = width.choose(second != 0, width.mask, compute(first, data_of(b)))
        elif name == "xor":
            bits = first | second
        else:
            # A defined 0 settles a bit of an `and`, and a defined 1 settles a bit of an `or`.
            flip = width.mask if name == "or" else 0
            open_a, open_b = ((as_numbers(data_of(each)) ^ flip) for each in (a, b))
            bits = (first | second) & (first | open_a) & (second | open_b)
        return with_undefined_bits(result.data, result.marks, bits)

    return operation


def _checking_divisor(request: Request, divide: Operation) -> Operation:
    is_undefined = on_arrays(partial(integers.division_is_undefined, request.name), request.result.bits)

    def operation(group: Group, a: LaneValue, b: LaneValue) -> LaneValue:
        result = divide(group, a, b)
        where = is_undefined(data_of(a), data_of(b))
        if type(b) is Marked:
            unreliable = b.marks >= UNDEFINED
            where = where & ~unreliable
            if np.count_nonzero(lanes := group.active_among(unreliable)):
                group.fault(Cause.UNDEFINED_DIVISOR, lanes)
        if np.count_nonzero(where) and np.count_nonzero(lanes := group.active_among(where)):
            group.fault(Cause.DIVISION, lanes)
            return group.spoil(result, where, Cause.DIVISION, POISON)
        return result

    return operation


def _comparison(request: Request) -> Operation:
    predicate, bits = request.flags[-1], request.operand(0).bits
    conditions = [on_arrays(each, bits) for each in integers.poison_conditions(predicate, request.flags)]
    return elementwise(request, on_arrays(integers.COMPARISONS[predicate], bits), conditions)


def _three_way_comparison(request: Request) -> Operation:
    sign, form = request.name.removeprefix("llvm.")[0], request.result
    is_less = on_arrays(integers.COMPARISONS[f"{sign}lt"], request.operand(0).bits)
    return elementwise(
        request, lambda a, b: from_numbers(is_less(b, a).astype(np.int8) - is_less(a, b), form)
    )


def _with_overflow(request: Request) -> Operation:
    sign, opcode = request.name[len("llvm.")], request.name[len("llvm.s") :].partition(".")[0]
    bits = request.operand(0).bits
    result = elementwise(request, on_arrays(integers.OPERATIONS[opcode], bits))
    overflow = elementwise(request, partial(overflows, opcode, bits=bits, is_signed=sign == "s"))
    return lambda group, a, b: (result(group, a, b), overflow(group, a, b))


def _gpu_operation(request: Request) -> Operation:
    result = request.result
    request.require(len(request.operand_types) == OPERAND_COUNTS[request.name])
    request.require(result.total_bits in (16, 32, 64))
    word, formula = integer_form(result.total_bits), gpu_integers.OPERATIONS[request.name]
    width = width_of(word.bits)
    packers = [reinterpreter(each, integer_form(each.total_bits)) for each in request.operands]
    unpack = reinterpreter(word, result)

    def operation(group: Group, *operands: LaneValue) -> LaneValue:
        words = [pack(each) for pack, each in zip(packers, operands, strict=True)]
        value = formula(width, *(width.unsigned(data_of(each)) for each in words))
        for each in words:
            if type(each) is Marked:
                value = add_marks(value, each.marks)
        return unpack(value)

    return operation


def _byte_permutation(request: Request) -> Operation:
    """`perm` often takes an undefined source whose bytes it does not pick."""
    plain = _gpu_operation(request)
    request.require(request.result_type is types.I32)
    permute = on_arrays(gpu_integers.OPERATIONS["perm"], 32)

    def operation(group: Group, high: LaneValue, low: LaneValue, selectors: LaneValue) -> LaneValue:
        result = plain(group, high, low, selectors)
        if type(result) is not Marked or type(selectors) is Marked:
            return result
        constant_bytes = permute(selectors & 0, selectors & 0, selectors)
        high_bits, low_bits = undefined_bits(high), undefined_bits(low)
        bits = permute(high_bits, low_bits, selectors) & ~constant_bytes
        return with_undefined_bits(result.data, np.where(bits == 0, np.int32(0), result.marks), bits)

    return operation


BUILDERS: dict[str, Builder] = {
    **dict.fromkeys(integers.OPERATIONS, _operation),
    **dict.fromkeys(gpu_integers.OPERATIONS, _gpu_operation),
    "perm": _byte_permutation,
    "icmp instruction": _comparison,
    "llvm.scmp": _three_way_comparison,
    "llvm.ucmp": _three_way_comparison,
    **{f"llvm.{sign}{opcode}.with.overflow": _with_overflow for sign in "su" for opcode in _WRAPPING},
}
