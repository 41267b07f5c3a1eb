"""What the builder of an operation is given."""

from collections.abc import Callable
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import address_space_of
from wavelens.amdgpu.processors import Processor
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant
from wavelens.ir.data_layout import DataLayout
from wavelens.ir.instructions import Instruction
from wavelens.machine.endings import Ending, Stop
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.meanings import Meanings


class Context(NamedTuple):
    facts: Facts
    meanings: Meanings
    layout: DataLayout
    cycles: Cycles

    @property
    def gpu(self) -> Processor | None:
        return self.facts.target.processor


Builder = Callable[[Instruction, Context], Operation]


def immediate(instruction: Instruction, place: int) -> IntConstant:
    value = instruction.operands[place].value
    if not isinstance(value, IntConstant):
        raise Stop(Ending.NOT_MODELLED, f"operand {place} must be a constant")
    return value


def space_of(instruction: Instruction, place: int) -> int | str:
    """The address space of an operand."""
    space = address_space_of(instruction.operand_types[place])
    if space is None:
        raise Stop(Ending.NOT_MODELLED, f"operand {place} must be a pointer")
    return space
