"""Which parts of an image address could be 16 bits wide."""

import re
from collections.abc import Mapping

from wavelens.amdgpu.target import Target
from wavelens.analysis.facts import Facts
from wavelens.analysis.float_modes import DENORMAL_DIFFERS, extension_may_flush
from wavelens.ir.constants import FloatConstant, IntConstant
from wavelens.ir.instructions import Instruction, Operand
from wavelens.ir.values import Value
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.rules.shared.narrow_values import exact_half, extended_16_bits
from wavelens.syntax import types

_GRADIENT = re.compile(r"d[str]d[hv]")
_FOLLOWING_A16 = frozenset({"bias", "s", "t", "r", "face", "slice", "fragid", "lod", "clamp", "mip"})


def narrow_address(arguments: NamedArguments, target: Target) -> dict[str, Value] | None:
    """The 16-bit form of every operand that A16 affects, if the GPU has it and they all have one."""
    if not (target.has("a16") or target.has("r128-a16")):
        return None
    return _narrowed(
        {
            name: each
            for name, each in arguments.items()
            if name in _FOLLOWING_A16 or _GRADIENT.fullmatch(name)
        }
    )


def narrow_gradients(arguments: NamedArguments, target: Target) -> dict[str, Value] | None:
    """The same for G16."""
    if not target.has("g16"):
        return None
    return _narrowed({name: each for name, each in arguments.items() if _GRADIENT.fullmatch(name)})


def denormal_risk(arguments: NamedArguments, narrowed: Mapping[str, Value], facts: Facts) -> str | None:
    """A half that is denormal, and that the extension flushes or the texture unit may."""
    for name, half in narrowed.items():
        is_denormal = isinstance(half, FloatConstant) and half.value.is_denormal
        if is_denormal or extension_may_flush(facts, arguments[name].value):
            return DENORMAL_DIFFERS
    return None


def is_sign_extended(operand: Operand) -> bool:
    return isinstance(operand.value, Instruction) and operand.value.opcode == "sext"


def _narrowed(operands: Mapping[str, Operand]) -> dict[str, Value] | None:
    narrowed = {}
    for name, operand in operands.items():
        if (value := _in_16_bits(operand.value)) is None:
            return None
        narrowed[name] = value
    return narrowed or None


def _in_16_bits(value: Value) -> Value | None:
    if value.type is not types.FLOAT and value.type is not types.I32:
        return None
    if isinstance(value, FloatConstant):
        return exact_half(value)
    if isinstance(value, IntConstant):
        return IntConstant(types.I16, value.value) if value.value < 1 << 16 else None
    return extended_16_bits(value)
