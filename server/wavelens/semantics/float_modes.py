"""The floating-point modes that a function runs in."""

from wavelens.amdgpu.conventions import CHAINS, SHADERS, convention_name
from wavelens.amdgpu.target import Target
from wavelens.ir.attributes import Attributes
from wavelens.ir.floats import FLOAT, FloatFormat
from wavelens.ir.function import Function

_FLUSHING_MODES = ("preservesign", "positivezero")


def ieee_mode(function: Function, target: Target) -> bool | None:
    """Whether the function runs with IEEE mode on. None if unknown."""
    processor, attributes = target.processor, function.attributes
    if processor and not processor.has_ieee_mode_switch:
        return True
    if not attributes.is_complete:
        return None
    is_on_by_default = convention_name(function.calling_convention) not in SHADERS | CHAINS
    setting = attributes.strings.get("amdgpu-ieee", "true" if is_on_by_default else "false")
    if setting == "true":
        return True
    # An unknown GPU may be one that cannot turn it off.
    return False if setting == "false" and processor else None


def tells_nans_apart(function: Function, target: Target) -> bool | None:
    """Whether minimum, maximum and median treat a signalling NaN unlike a quiet one. None if unknown.

    They do in IEEE mode, up to gfx11. From gfx12 they prefer a number to any NaN. The sources do not say
    which gfx1170 does.
    """
    processor = target.processor
    if processor and processor.has_number_minimum:
        return False
    return ieee_mode(function, target) if processor and processor.has_ieee_mode_switch else None


def keeps_denormals(attributes: Attributes, format: FloatFormat) -> bool:
    """Whether denormal operands and results are known not to be flushed to zero."""
    return set(_denormal_modes(attributes, format)) == {"ieee"}


def flushes_denormal_operands(attributes: Attributes, format: FloatFormat) -> bool:
    """Whether a denormal operand is known to read as zero. In a dynamic mode it is not known either way."""
    return _denormal_modes(attributes, format)[-1] in _FLUSHING_MODES


def _denormal_modes(attributes: Attributes, format: FloatFormat) -> list[str]:
    """The mode for results, then perhaps the one for operands. An unknown mode is empty."""
    if not attributes.is_complete:
        return [""]
    if "denormal_fpenv" in attributes:
        # From LLVM 23, as in `denormal_fpenv(ieee, float: preservesign|ieee)`.
        parts = (
            each.replace(" ", "").rpartition(":") for each in attributes.words["denormal_fpenv"].split(",")
        )
        by_type = {type: modes for type, _, modes in parts}
        general = by_type.get("", "ieee")
        return (by_type.get("float", general) if format == FLOAT else general).split("|")
    general = attributes.strings.get("denormal-fp-math", "ieee")
    modes = attributes.strings.get("denormal-fp-math-f32", general) if format == FLOAT else general
    return modes.replace("-", "").split(",")
