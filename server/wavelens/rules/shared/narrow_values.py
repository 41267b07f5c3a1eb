"""The 16-bit value that a wider one stands for."""

from wavelens.ir.constants import FloatConstant
from wavelens.ir.floats import HALF
from wavelens.ir.instructions import Instruction
from wavelens.ir.values import Unresolved, Value
from wavelens.syntax import types

_SOURCE_TYPES = {"fpext": types.HALF, "zext": types.I16, "sext": types.I16}


def extended_16_bits(value: Value | None) -> Value | None:
    """The operand of an extension from `half` or `i16`."""
    if not isinstance(value, Instruction) or value.opcode not in _SOURCE_TYPES:
        return None
    source = value.operands[0].value
    return (
        source if source.type is _SOURCE_TYPES[value.opcode] and not isinstance(source, Unresolved) else None
    )


def exact_half(constant: FloatConstant) -> FloatConstant | None:
    bits = constant.value.exactly(HALF)
    return FloatConstant(types.HALF, bits) if bits else None
