"""The pointer and the value of a load, a store or an atomic instruction."""

from wavelens.amdgpu.address_spaces import address_space_of
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Instruction
from wavelens.rules.shared.indexes import instructions_with
from wavelens.syntax.types import Type

ACCESSES = ("load", "store", "atomicrmw", "cmpxchg")


def pointer_index(access: Instruction) -> int:
    return 1 if access.opcode == "store" else 0


def space_accessed(instruction: Instruction) -> int | str | None:
    """None for a fence."""
    types = instruction.operand_types
    return address_space_of(types[pointer_index(instruction)]) if types else None


def type_accessed(access: Instruction) -> Type:
    return access.type if access.opcode == "load" else access.operand_types[1 - pointer_index(access)]


def accesses_by_space(facts: Facts) -> dict[int | str | None, list[Instruction]]:
    found: dict[int | str | None, list[Instruction]] = {}
    for access in instructions_with(facts, *ACCESSES):
        found.setdefault(space_accessed(access), []).append(access)
    return found


def atomics_of(facts: Facts) -> list[Instruction]:
    return [
        each
        for each in instructions_with(facts, *ACCESSES)
        if each.flags or each.opcode == "cmpxchg"
        if each.ordering
    ]
