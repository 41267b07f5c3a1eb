"""Which special floating-point values an operand can hold."""

from collections.abc import Iterable, Sequence
from enum import Flag, auto

from wavelens.amdgpu.calls import is_generic_call_to
from wavelens.ir.attributes import Attributes
from wavelens.ir.constants import FloatConstant
from wavelens.ir.floats import FORMATS, FloatBits
from wavelens.ir.instructions import Argument, Call, Instruction, Operand
from wavelens.ir.values import Value
from wavelens.rules.math.support.fast_math import flags_of
from wavelens.rules.math.support.sign_changes import under_sign_change
from wavelens.rules.shared.opcodes import FLOAT_OPERATORS
from wavelens.syntax.types import HALF, IntType

_MAX_VALUES_VISITED = 16


class Special(Flag):
    """Signs are not told apart."""

    NONE = 0
    SIGNALLING = auto()
    QUIET = auto()
    INFINITY = auto()
    ZERO = auto()
    DENORMAL = auto()
    NAN = SIGNALLING | QUIET
    ANY = NAN | INFINITY | ZERO | DENORMAL


_EXCLUDED_BY_FLAG = {"nnan": Special.NAN, "ninf": Special.INFINITY}
_SPELLINGS = {
    Special.SIGNALLING: ({"nan"}, {"snan"}),
    Special.QUIET: ({"nan"}, {"qnan"}),
    Special.INFINITY: ({"inf"}, {"pinf", "ninf"}),
    Special.ZERO: ({"zero"}, {"pzero", "nzero"}),
    Special.DENORMAL: ({"sub"}, {"psub", "nsub"}),
}
_ARITHMETIC = FLOAT_OPERATORS | {"fpext", "fptrunc"}


def possible_specials(operand: Operand) -> Special:
    """A value that a flag or an attribute would turn into poison counts as impossible."""
    found = Special.NONE
    pending = [(operand.value, ~(_excluded_by(operand.attributes) | _excluded_by_flags(operand.user)))]
    for _ in range(_MAX_VALUES_VISITED):
        if not pending:
            return found
        value, allowed = pending.pop()
        allowed &= ~_excluded_at_definition(value)
        sources = _same_class_sources(value)
        pending += ((source, allowed) for source in sources)
        if not sources:
            found |= allowed & _made_by(value)
    for _, allowed in pending:
        found |= allowed
    return found


def may_signal(operands: Iterable[Operand]) -> bool:
    return any(possible_specials(each) & Special.SIGNALLING for each in operands)


def _excluded_by(attributes: Attributes) -> Special:
    words = set(attributes.words.get("nofpclass", "").split())
    excluded = Special.NONE
    for special, spellings in _SPELLINGS.items():
        if "all" in words or any(each <= words for each in spellings):
            excluded |= special
    return excluded


def _excluded_by_flags(instruction: Instruction) -> Special:
    excluded = Special.NONE
    for flag in flags_of(instruction):
        excluded |= _EXCLUDED_BY_FLAG.get(flag, Special.NONE)
    return excluded


def _excluded_at_definition(value: Value) -> Special:
    if isinstance(value, Call):
        return _excluded_by_flags(value) | _excluded_by(value.return_attributes)
    if isinstance(value, Instruction):
        return _excluded_by_flags(value)
    return _excluded_by(value.attributes) if isinstance(value, Argument) else Special.NONE


def _same_class_sources(value: Value) -> Sequence[Value]:
    if not isinstance(value, Instruction) or value.opcode in _ARITHMETIC:
        return ()
    if value.opcode == "select":
        return [each.value for each in value.operands[1:]]
    source = under_sign_change(value)
    return [source] if source else ()


def _made_by(value: Value) -> Special:
    if isinstance(value, FloatConstant):
        return _class_of(value.value)
    if not isinstance(value, Instruction):
        return Special.ANY
    if value.opcode in ("sitofp", "uitofp"):
        source, format = value.operands[0].type, FORMATS.get(value.type.text)
        fits = (
            isinstance(source, IntType) and format and source.bits - (value.opcode == "sitofp") <= format.bias
        )
        return Special.ZERO if fits else Special.ZERO | Special.INFINITY
    if value.opcode == "fpext" and value.operands[0].type is HALF:
        # Even a denormal half is a normal number in the wider types.
        return ~(Special.SIGNALLING | Special.DENORMAL)
    if value.opcode in _ARITHMETIC or is_generic_call_to(value, "canonicalize", "fma", "fmuladd", "sqrt"):
        return ~Special.SIGNALLING
    return Special.ANY


def _class_of(constant: FloatBits) -> Special:
    if constant.is_nan:
        return Special.SIGNALLING if constant.is_signaling else Special.QUIET
    if constant.is_infinite:
        return Special.INFINITY
    return (
        Special.ZERO
        if constant.is_either_zero
        else Special.DENORMAL
        if constant.is_denormal
        else Special.NONE
    )
