"""Finds the 32-bit sum that keeps llc from seeing that two addresses are neighbours.

`p[i]` and `p[i + 1]` lie side by side unless `i + 1` wraps round to 0. C lets an `unsigned` do that, so the
sum has no `nuw`, and llc must keep the two accesses apart.
"""

from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.accesses import Access
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Instruction

_MOST_STEPS = 8
_PROMISES = {"zext": "nuw", "sext": "nsw"}


def wrapping_sum(access: Access, facts: Facts) -> Instruction | None:
    """An `add` of a constant that may wrap, and is then widened into an index of the access's pointer."""
    if access.address.bits <= 32 or access.operation.offsets:
        return None
    pointer = access.instruction.local_operand(access.operation.base)
    for _ in range(_MOST_STEPS):
        if not (isinstance(pointer, Instruction) and pointer.opcode == "getelementptr"):
            break
        for index in pointer.inputs[1:]:
            # An index that is narrower than the pointer is sign-extended.
            extension = "sext"
            if isinstance(index, Instruction) and index.opcode in _PROMISES:
                extension, index = index.opcode, index.local_operand(0)
            # llc takes the index of an `inbounds` step not to be negative, so a signed sum has not wrapped.
            is_trusted = extension == "sext" and "inbounds" in pointer.flags
            if isinstance(index, Instruction) and not is_trusted and _may_wrap(index, extension, facts):
                return index
        pointer = pointer.local_operand(0)
    return None


def _may_wrap(total: Instruction, extension: str, facts: Facts) -> bool:
    if total.opcode != "add" or total.type.text != "i32" or _PROMISES[extension] in total.flags:
        return False
    start, step = (each.value for each in total.operands)
    if not isinstance(step, IntConstant) or step.value == 0:
        return False
    known = facts.get(KnownBitsAnalysis).of(start)
    limit = 1 << 32 if extension == "zext" else 1 << 31
    return known is None or not (step.value < 1 << known.trailing_zeros or known.max + step.value < limit)
