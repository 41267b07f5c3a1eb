"""What the math rules ask about a call's operands."""

from wavelens.ir.constants import FloatConstant, IntConstant, Poison
from wavelens.ir.instructions import Call
from wavelens.ir.values import Unresolved


def is_beyond_folding(call: Call) -> bool:
    """An operand cannot be read, or is poison, which is for `undefined-operand` to report."""
    return any(isinstance(each.value, Poison | Unresolved) for each in call.arguments)


def has_only_numbers(call: Call) -> bool:
    return all(isinstance(each.value, FloatConstant | IntConstant) for each in call.arguments)
