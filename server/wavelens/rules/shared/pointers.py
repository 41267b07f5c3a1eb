"""Follows a pointer through the steps and casts that keep it within one object."""

from collections.abc import Iterator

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


def uses_of_derived(
    origin: Instruction, through: tuple[str, ...]
) -> Iterator[tuple[Instruction, Instruction]]:
    """Each pointer that these opcodes derive from `origin`, and `origin` itself, with each of its users."""
    seen, pending = {origin}, [origin]
    for pointer in pending:
        for user in dict.fromkeys(pointer.users):
            yield pointer, user
            if user.opcode in through and user not in seen:
                seen.add(user)
                pending.append(user)
