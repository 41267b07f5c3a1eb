"""What the tensor rules share."""

from wavelens.ir.constants import Poison, Undefined, VectorConstant, is_all_zero_bits
from wavelens.ir.instructions import Operand
from wavelens.ir.signatures import CallSignature
from wavelens.ir.values import Value
from wavelens.syntax import types

TRANSFERS = ("tensor.load.to.lds", "tensor.store.from.lds")
FIRST_LLVM_WITH_TENSORS = 21
FIRST_LLVM_WITH_FIVE_GROUPS = 23
GROUP_TYPES = tuple(types.vector(count, types.I32) for count in (4, 8, 4, 4, 8))


def is_empty_group(group: Operand | Value) -> bool:
    """Zero, or free to be zero. A lone `undef` element does not count, as in LLVM."""
    value = group.value if isinstance(group, Operand) else group
    if isinstance(value, VectorConstant):
        return all(is_all_zero_bits(each) or isinstance(each, Poison) for each in value.elements)
    return isinstance(value, Undefined)


def group_count(call: CallSignature) -> int | None:
    """How many descriptor groups a call passes. None unless it has the types of some form of a transfer."""
    count = len(call.arguments) - 1
    if call.opcode != "call" or call.result is not types.VOID or count not in (2, 4, 5):
        return None
    return count if call.arguments == (*GROUP_TYPES[:count], types.I32) else None
