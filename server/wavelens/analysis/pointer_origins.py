"""Follows a pointer back through the steps and casts that keep it within one object."""

from wavelens.ir.constants import ConstantExpression
from wavelens.ir.instructions import Instruction
from wavelens.ir.values import Value

_STEPS = ("getelementptr", "addrspacecast", "bitcast")
_MOST_STEPS = 64


def origin_of(pointer: Value) -> Value:
    """The global, argument, `alloca` or other value that it was derived from."""
    for _ in range(_MOST_STEPS):
        if isinstance(pointer, Instruction) and pointer.opcode in _STEPS:
            pointer = pointer.operands[0].value
        elif isinstance(pointer, ConstantExpression) and pointer.opcode in _STEPS:
            pointer = pointer.operands[0]
        else:
            break
    return pointer
