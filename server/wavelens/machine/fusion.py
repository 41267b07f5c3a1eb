"""Joins the steps that build a vector element by element into one.

Triton builds each operand of a matrix instruction that way, starting from `poison`. Step by step, every
`insertelement` would copy the whole vector and its marks.
"""

from collections.abc import Sequence, Set

import numpy as np

from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Instruction
from wavelens.machine.code import KeepingOldLanes
from wavelens.machine.parts import Step, fetching
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.values import Array, LaneValue, Marked, rearranged
from wavelens.syntax.types import VectorType


def fuse(steps: Sequence[Step], watched: Set[Instruction]) -> list[Step]:
    """The steps of `watched` instructions stay as they are."""
    # For each `insertelement`, the step that has set each element so far.
    chains: dict[Instruction, dict[int, Step]] = {}
    replacements: dict[Instruction, Step | None] = {}
    for step in steps:
        instruction = step[0]
        if instruction.opcode != "insertelement" or instruction in watched:
            continue
        vector, _, index = (operand.value for operand in instruction.operands)
        if not isinstance(index, IntConstant) or not isinstance(instruction.type, VectorType):
            continue
        if index.value >= instruction.type.count or isinstance(step[1], KeepingOldLanes):
            continue
        is_extended = isinstance(vector, Instruction) and vector.sole_user is instruction and vector in chains
        chain = chains.pop(vector) if is_extended and isinstance(vector, Instruction) else {}
        if index.value in chain:
            continue
        chain[index.value] = step
        if len(chain) < instruction.type.count:
            chains[instruction] = chain
            continue
        # A step fetches its operands by index, so a range gives it the numbers of their registers.
        elements = [chain[position][3](_REGISTER_NUMBERS)[1] for position in range(len(chain))]
        replacements.update(dict.fromkeys(each[0] for each in chain.values()))
        replacements[instruction] = instruction, _build_vector, instruction.index, fetching(elements)
    fused = (replacements.get(step[0], step) for step in steps)
    return [step for step in fused if step]


_REGISTER_NUMBERS: LaneValue = range(1 << 62)


def _build_vector(_: WorkGroup, *elements: LaneValue) -> LaneValue:
    return rearranged(_side_by_side, *elements) if Marked in map(type, elements) else _side_by_side(*elements)


def _side_by_side(*columns: Array) -> Array:
    vector = np.empty((max(map(len, columns)), len(columns)), columns[0].dtype)
    for position, column in enumerate(columns):
        vector[:, position] = column
    return vector
