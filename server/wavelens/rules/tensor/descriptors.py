"""What the tensor rules share."""

from wavelens.ir.constants import Poison, Undefined, VectorConstant, is_all_zero_bits
from wavelens.ir.instructions import Operand

TRANSFERS = ("tensor.load.to.lds", "tensor.store.from.lds")
FIRST_LLVM_WITH_FIVE_GROUPS = 23


def is_empty_group(group: Operand) -> bool:
    """Zero, or free to be zero. A lone `undef` element does not count, as in LLVM."""
    value = group.value
    if isinstance(value, VectorConstant):
        return all(is_all_zero_bits(each) or isinstance(each, Poison) for each in value.elements)
    return isinstance(value, Undefined)
