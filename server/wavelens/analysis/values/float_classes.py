"""Which special floating-point values an operand can hold."""

from collections.abc import Iterable, Sequence
from enum import Flag, auto
from functools import reduce

from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.values.solver import Formula, Solver
from wavelens.ir.attributes import Attributes
from wavelens.ir.constants import FloatConstant
from wavelens.ir.fast_math import flags_of
from wavelens.ir.floats import FORMATS, FloatBits
from wavelens.ir.instructions import Argument, Call, Instruction, Local, Operand
from wavelens.ir.opcodes import FLOAT_OPERATORS
from wavelens.ir.values import Unresolved, Value
from wavelens.syntax.types import HALF, IntType


class Special(Flag):
    """A set of the classes that are not ordinary numbers. Signs are not told apart."""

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


def possible_specials(operand: Operand, facts: Facts) -> Special:
    """A value that a flag or an attribute would turn into poison counts as impossible."""
    excluded = _excluded_by(operand.attributes) | _excluded_by_flags(operand.user)
    return facts.get(_solver).of(operand.value) & ~excluded


def may_signal(operands: Iterable[Operand], facts: Facts) -> bool:
    return any(possible_specials(each, facts) & Special.SIGNALLING for each in operands)


def under_sign_change(value: Value) -> Value | None:
    """The operand of an `fneg`, `fabs` or `copysign`, which has the same magnitude."""
    if not isinstance(value, Instruction):
        return None
    source = None
    if value.opcode == "fneg" or (is_call_to(value, "llvm.fabs", "llvm.copysign") and value.operands):
        source = value.operands[0].value
    elif value.opcode == "fsub":
        match value.operands[0].value:
            case FloatConstant(bits) if bits.is_either_zero and bits.is_negative:
                source = value.operands[1].value
    return source if source and source.type is value.type and not isinstance(source, Unresolved) else None


def _solver(facts: Facts) -> Solver[Special]:
    return Solver(_Classes())


class _Classes:
    def formula(self, value: Local) -> Formula[Special]:
        allowed, sources = ~_excluded_at_definition(value), _same_class_sources(value)
        if not sources:
            return Formula((), lambda: allowed & _made_by(value))
        return Formula(sources, lambda *classes: allowed & reduce(self.merge, classes))

    def of_constant(self, value: Value) -> Special:
        return _made_by(value)

    def unknown(self, value: Local) -> Special:
        return Special.ANY

    def merge(self, first: Special, second: Special) -> Special:
        return first | second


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
    """The operands of a select or a change of sign, one of which has the class of the result."""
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
    if value.opcode in _ARITHMETIC or is_call_to(
        value, "llvm.canonicalize", "llvm.fma", "llvm.fmuladd", "llvm.sqrt"
    ):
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
