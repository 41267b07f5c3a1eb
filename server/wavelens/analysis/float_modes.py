"""The floating-point modes that a call runs in."""

from collections.abc import Iterable

from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.values.float_classes import Special, possible_specials
from wavelens.ir.floats import BFLOAT, FLOAT, FORMATS, FloatBits, FloatFormat
from wavelens.ir.instructions import Call, Instruction, Operand
from wavelens.ir.values import Value

DENORMAL_DIFFERS = "a denormal may be flushed on one side only"

_FIRST_WITH_NUMBER_MINIMUM = 12
_FLUSHING_MODES = ("preserve-sign", "positive-zero")


def is_strict(call: Call) -> bool:
    """Whether exceptions and the rounding mode may be observed."""
    return "strictfp" in call.function.attributes or "strictfp" in call.attributes


def ieee_mode(facts: Facts) -> bool | None:
    """Whether the function runs with IEEE mode on. None if unknown."""
    processor, attributes = facts.target.processor, facts.function.attributes
    if processor and not processor.has_ieee_mode_switch:
        return True
    if not attributes.is_complete:
        return None
    is_shader = facts.get(launch_of).convention in (Convention.SHADER, Convention.CALLABLE_SHADER)
    is_on_by_default = not is_shader or facts.function.calling_convention in ("amdgpu_gfx", "cc 100")
    setting = attributes.strings.get("amdgpu-ieee", "true" if is_on_by_default else "false")
    if setting == "true":
        return True
    # An unknown GPU may be one that cannot turn it off.
    return False if setting == "false" and processor else None


def tells_nans_apart(facts: Facts) -> bool | None:
    """Whether minimum, maximum and median treat a signalling NaN unlike a quiet one. None if unknown.

    They do in IEEE mode, up to gfx11. From gfx12 they prefer a number to any NaN. The sources do not say
    which gfx1170 does.
    """
    processor = facts.target.processor
    if processor and processor.major >= _FIRST_WITH_NUMBER_MINIMUM:
        return False
    return ieee_mode(facts) if processor and processor.has_ieee_mode_switch else None


def keeps_denormals(facts: Facts, format: FloatFormat) -> bool:
    """Whether denormal operands and results are known not to be flushed to zero."""
    # The GPU computes a bfloat as a float, so both modes bear on it.
    formats = (BFLOAT, FLOAT) if format == BFLOAT else (format,)
    return all(_denormal_mode(facts, each) in ("ieee", "ieee,ieee") for each in formats)


def flushes_denormal_operands(facts: Facts, format: FloatFormat) -> bool:
    """Whether a denormal operand is known to read as zero. In a dynamic mode it is not known either way."""
    return _denormal_mode(facts, format).rpartition(",")[2] in _FLUSHING_MODES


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


def _denormal_mode(facts: Facts, format: FloatFormat) -> str:
    """The mode for results, then perhaps a comma and the one for operands. Empty if unknown."""
    attributes = facts.function.attributes
    if not attributes.is_complete or "denormal_fpenv" in attributes:
        return ""
    mode = attributes.strings.get("denormal-fp-math", "ieee")
    return attributes.strings.get("denormal-fp-math-f32", mode) if format == FLOAT else mode
