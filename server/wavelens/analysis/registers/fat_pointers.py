"""The descriptor inside a buffer pointer.

llc splits a pointer in address space 7 or 9 into a descriptor and an offset. Only the descriptor has to be
scalar, and a `getelementptr` changes only the offset.
"""

from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.placement import Bank, Placement, Registers
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.constants import Undefined
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.values import Value


class Descriptor(NamedTuple):
    placement: Placement
    origin: Value
    """The pointer that brings the descriptor in, or the select or phi that chooses among several."""


def descriptor_in(pointer: Local, user: Instruction, facts: Facts) -> Descriptor:
    registers, uniformity = facts.get(Registers), facts.get(Uniformity)
    origins, choices = facts.get(_Origins).of(pointer)
    for choice in choices if len(origins) > 1 else ():
        if choice.opcode == "select":
            placement = registers.of(choice.operands[0])
        else:
            branch = uniformity.joins.get(choice.block)
            is_parted = branch is not None and uniformity.is_certainly_divergent(
                branch, counting_arguments=True
            )
            placement = Placement(Bank.VECTOR if is_parted else Bank.SCALAR, is_divergent=is_parted)
        if placement.bank is Bank.VECTOR and placement.is_divergent:
            return Descriptor(placement, choice)
    found = [Descriptor(registers.at(origin, user), origin) for origin in origins]
    return max(
        found, key=lambda each: each.placement.bank, default=Descriptor(Placement(Bank.UNKNOWN), pointer)
    )


class _Origins:
    def __init__(self, facts: Facts) -> None:
        self._bases: dict[Value, Value] = {}
        self._found: dict[Value, tuple[list[Value], list[Instruction]]] = {}

    def of(self, pointer: Value) -> tuple[list[Value], list[Instruction]]:
        """The pointers that it is an offset from, and the selects and phis on the way."""
        base = self._base_of(pointer)
        if base not in self._found:
            origins, choices = [], []
            reached, seen = [base], {base}
            for each in reached:
                if isinstance(each, Instruction) and each.opcode in ("select", "phi"):
                    choices.append(each)
                    bases = (self._base_of(one.value) for one in each.operands[each.opcode == "select" :])
                    new = [one for one in dict.fromkeys(bases) if one not in seen]
                    reached += new
                    seen.update(new)
                elif not isinstance(each, Undefined):
                    origins.append(each)
            self._found[base] = origins, choices
        return self._found[base]

    def _base_of(self, pointer: Value) -> Value:
        passed: dict[Value, None] = {}
        while (
            isinstance(pointer, Instruction) and pointer.opcode == "getelementptr" and pointer not in passed
        ):
            passed[pointer] = None
            pointer = self._bases.get(pointer) or pointer.operands[0].value
        self._bases |= dict.fromkeys(passed, pointer)
        return pointer
