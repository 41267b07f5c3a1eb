"""The part of a function that its memory costs follow from.

Most of a large kernel computes data rather than addresses, and so do most edits. While this part reads the
same, what was said about the accesses still holds, and they need not be costed again.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import LANE_INTRINSICS, TURN_LANES_OFF
from wavelens.analysis.launch import launch_of
from wavelens.analysis.memory.machine_accesses import orders_memory
from wavelens.analysis.memory.operations import OPCODES, operations_of
from wavelens.ir.instructions import Instruction
from wavelens.ir.recurring import operand_sources, per_line
from wavelens.syntax.types import PointerType

_Words = TypeVar("_Words")
Remarks = list[tuple[_Words, list[Instruction]]]
"""Something said, which holds no IR, and the accesses that it is about."""

_NOTABLE = OPCODES | {"fence", "alloca"}
_SMALLEST_WORTH_KEEPING = 500


class _Basis(NamedTuple):
    text: object
    instructions: list[Instruction]


def kept_remarks(facts: Facts, remark: Callable[[Facts], Remarks[_Words]]) -> Remarks[_Words]:
    """`remark(facts)`, or what it gave for an earlier version of the function with the same basis."""
    basis = facts.get(_basis_of)
    if basis is None:
        return remark(facts)

    def by_place() -> list[tuple[_Words, list[int]]]:
        places = {each: place for place, each in enumerate(basis.instructions)}
        return [(words, [places[each] for each in about]) for words, about in remark(facts)]

    kept = facts.kept(remark, basis.text, by_place)
    return [(words, [basis.instructions[place] for place in places]) for words, places in kept]


def _basis_of(facts: Facts) -> _Basis | None:
    """The accesses, the branches, whatever orders them, and all that their addresses and tests come from."""
    function = facts.function
    is_small = len(function.instructions) < _SMALLEST_WORTH_KEEPING
    if is_small or function.redefinitions or facts.get(launch_of).has_one_work_item:
        return None
    found = {block.instructions[-1] for block in function.blocks if block.instructions}
    pending = [each for last in found if last.opcode != "ret" for each in last.inputs]
    for instruction in function.instructions:
        if instruction.opcode in _NOTABLE and (places := _address_inputs(instruction)) is not None:
            if instruction.opcode == "alloca":
                # What a slot holds depends on every use of it, which is no longer a small part.
                return None
            found.add(instruction)
            for place in places:
                pending.append(instruction.inputs[place])
            if len(instruction.users) == 1:
                found.add(instruction.users[0])
    followed = set()
    for value in pending:
        if value not in followed and isinstance(value, Instruction):
            followed.add(value)
            pending += value.inputs
    found |= followed
    instructions = [each for each in function.instructions if each in found]
    blocks = [
        (block.name, block.instructions[-1].source_text) for block in function.blocks if block.instructions
    ]
    lines = [each.source_text for each in instructions], [each.name for each in instructions]
    user_counts = [len(each.users) == 1 for each in instructions if each.opcode == "load"]
    return _Basis((blocks, lines, user_counts), instructions)


@per_line
def _address_inputs(instruction: Instruction) -> tuple[int, ...] | None:
    """Which of its `inputs` make up an address. None if the instruction has no bearing on memory costs."""
    operations = operations_of(instruction) if instruction.opcode in OPCODES else ()
    if instruction.opcode == "call" and not operations:
        name = called_intrinsic(instruction)
        takes_pointer = any(isinstance(each.scalar, PointerType) for each in instruction.operand_types)
        if not (
            takes_pointer or orders_memory(instruction) or name in LANE_INTRINSICS or name in TURN_LANES_OFF
        ):
            return None
    sources = operand_sources(instruction)
    positions = {
        at for each in operations for at in (each.base, each.record, *each.offsets) if at is not None
    }
    return tuple(source for at in sorted(positions) if isinstance(source := sources[at], int))
