"""Tells a counter, which moves on in each pass, from a phi that takes turns among a few values."""

from wavelens.ir.constants import Constant
from wavelens.ir.instructions import Instruction

_STEPS = ("add", "mul", "shl", "or", "lshr", "ashr", "udiv", "sdiv", "getelementptr", "zext", "sext", "trunc")
_MOST_INSTRUCTIONS = 64


def is_counter(phi: Instruction) -> bool:
    """Whether it comes back to itself through arithmetic, as `i + 1` does, and `i ^ 1` and `1 - i` do not."""
    seen = {phi}
    pending = [phi]
    for value in pending:
        for user in value.users:
            if user is phi and value is not phi:
                return True
            if user not in seen and len(seen) < _MOST_INSTRUCTIONS and _carries_count(user, value):
                seen.add(user)
                pending.append(user)
    return False


def _carries_count(user: Instruction, value: Instruction) -> bool:
    if user.opcode == "sub":
        return user.local_operand(0) is value
    if user.opcode == "select":
        # With a constant on one side it starts again, as the index of a ring of buffers does.
        return not any(isinstance(each.value, Constant) for each in user.operands[1:])
    return user.opcode == "phi" or user.opcode in _STEPS
