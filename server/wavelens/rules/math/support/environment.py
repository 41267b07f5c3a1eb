"""The floating-point modes that a call runs in."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention
from wavelens.ir.floats import FLOAT, FloatBits, FloatFormat
from wavelens.ir.instructions import Call


def is_strict(call: Call) -> bool:
    """Whether exceptions and the rounding mode may be observed."""
    return "strictfp" in call.function.attributes or "strictfp" in call.attributes


def ieee_mode(facts: Facts) -> bool | None:
    """Whether minimum and maximum treat signalling NaNs apart. None if unknown."""
    processor, attributes = facts.target.processor, facts.function.attributes
    if processor and not processor.has_ieee_mode_switch:
        return True
    if not attributes.is_complete:
        return None
    is_shader = facts.launch.convention in (Convention.SHADER, Convention.CALLABLE_SHADER)
    is_on_by_default = not is_shader or facts.function.calling_convention in ("amdgpu_gfx", "cc 100")
    setting = attributes.strings.get("amdgpu-ieee", "true" if is_on_by_default else "false")
    if setting == "true":
        return True
    # An unknown GPU may be one that cannot turn it off.
    return False if setting == "false" and processor else None


def keeps_denormals(facts: Facts, format: FloatFormat) -> bool:
    """Whether denormal operands and results are known not to be flushed to zero."""
    attributes = facts.function.attributes
    mode = attributes.strings.get("denormal-fp-math", "ieee")
    if format == FLOAT:
        mode = attributes.strings.get("denormal-fp-math-f32", mode)
    return attributes.is_complete and mode in ("ieee", "ieee,ieee") and "denormal_fpenv" not in attributes


def may_be_flushed(facts: Facts, *constants: FloatBits) -> bool:
    return any(each.is_denormal and not keeps_denormals(facts, each.format) for each in constants)
