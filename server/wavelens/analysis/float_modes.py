"""The floating-point modes that a call runs in."""

from collections.abc import Iterable

from wavelens.analysis.facts import Facts
from wavelens.analysis.values.float_classes import Special, possible_specials
from wavelens.ir.floats import BFLOAT, FLOAT, FORMATS, FloatBits, FloatFormat
from wavelens.ir.instructions import Call, Instruction, Operand
from wavelens.ir.values import Value
from wavelens.semantics import float_modes

DENORMAL_DIFFERS = "a denormal may be flushed on one side only"


def is_strict(call: Call) -> bool:
    """Whether exceptions and the rounding mode may be observed."""
    return "strictfp" in call.function.attributes or "strictfp" in call.attributes


def ieee_mode(facts: Facts) -> bool | None:
    return float_modes.ieee_mode(facts.function, facts.target)


def tells_nans_apart(facts: Facts) -> bool | None:
    return float_modes.tells_nans_apart(facts.function, facts.target)


def keeps_denormals(facts: Facts, format: FloatFormat) -> bool:
    """Whether denormal operands and results are known not to be flushed to zero."""
    # The GPU computes a bfloat as a float, so both modes bear on it.
    formats = (BFLOAT, FLOAT) if format == BFLOAT else (format,)
    return all(float_modes.keeps_denormals(facts.function.attributes, each) for each in formats)


def flushes_denormal_operands(facts: Facts, format: FloatFormat) -> bool:
    return float_modes.flushes_denormal_operands(facts.function.attributes, format)


def may_be_flushed(facts: Facts, *constants: FloatBits) -> bool:
    return any(each.is_denormal and not keeps_denormals(facts, each.format) for each in constants)


def may_flush(facts: Facts, operands: Iterable[Operand]) -> bool:
    """Whether one of them can be a denormal that an instruction takes for zero."""
    return any(
        not keeps_denormals(facts, FORMATS[each.type.text])
        and possible_specials(each, facts) & Special.DENORMAL
        for each in operands
        if each.type.text in FORMATS
    )


def extension_may_flush(facts: Facts, value: Value) -> bool:
    """Whether it is an `fpext` that can turn a denormal into zero, which its operand would not be."""
    return isinstance(value, Instruction) and value.opcode == "fpext" and may_flush(facts, value.operands)
