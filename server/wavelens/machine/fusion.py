"""Joins the steps that only move elements about.

Compilers build a vector with a chain of `insertelement` and `shufflevector` that starts from `poison`. One by
one, each link would copy the whole vector and its marks. Instead every element is traced to where it was
computed, and only the values that something else uses are put together:

    %a = extractelement <2 x float> %v, i32 1                 dropped
    %b = insertelement <2 x float> poison, float %a, i32 0    dropped
    %c = insertelement <2 x float> %b, float %x, i32 1        %v[1] and %x, side by side

They also carry a vector round a loop as one phi for each element. So all its `extractelement`s become one
step, and putting the same elements together again gives the vector back without a copy.
"""

from collections.abc import Callable, Sequence, Set
from operator import is_, itemgetter
from typing import Any

import numpy as np

from wavelens.ir.constants import IntConstant, VectorConstant
from wavelens.ir.instructions import Instruction
from wavelens.machine.code import ELEMENT_MOVES, KeepingOldLanes
from wavelens.machine.parts import Step, fetching, registers_fetched
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.values import POISON, Array, LaneValue, Marked, add_marks, merge, rearranged
from wavelens.syntax.types import Type, VectorType

_MOST_ELEMENTS = 64
# NumPy copies a few columns faster one by one than together.
_SHORTEST_RUN = 4
_SPLITS_REMEMBERED = 64
_ALL_LANES = slice(None)


_Picks = dict[Instruction, list[int | None]]
_Element = tuple[int, int | None, bool]
"""A register, a column of it unless it holds a scalar, and whether a shuffle's mask has made it poison."""


def fuse(steps: Sequence[Step], watched: Set[Instruction]) -> list[Step]:
    """The steps of `watched` instructions stay as they are."""
    moves = {
        instruction: found
        for instruction, _, _, _ in steps
        if instruction.opcode in ELEMENT_MOVES and instruction not in watched
        if (found := _picks(instruction))
    }
    picks = {
        instruction: moves[instruction]
        for instruction, operation, _, _ in steps
        if instruction in moves and not isinstance(operation, KeepingOldLanes)
    }
    traced: dict[int, list[_Element]] = {}

    def elements_of(register: int, type: Type) -> list[_Element]:
        if register not in traced:
            columns = range(type.count) if isinstance(type, VectorType) else [None]
            traced[register] = [(register, column, False) for column in columns]
        return traced[register]

    fused, resume = [], 0
    for place, step in enumerate(steps):
        instruction, _, _, fetch = step
        if place < resume:
            continue
        if instruction in moves and (run := _extracts_of_whole_vector(steps, place, moves, picks)):
            fused.append(_splitting(run))
            resume = place + len(run)
            continue
        if instruction not in picks:
            fused.append(step)
            continue
        registers, types = registers_fetched(fetch), instruction.operand_types
        pool = elements_of(registers[0], types[0])
        if instruction.opcode != "extractelement":
            pool = pool + elements_of(registers[1], types[1])
        poison = pool[0][0], pool[0][1], True
        chosen = [poison if pick is None else pool[pick] for pick in picks[instruction]]
        if all(user in picks for user in instruction.users):
            traced[instruction.index] = chosen
        else:
            fused.append(_gathering(instruction, chosen))
    return fused


def _picks(instruction: Instruction) -> list[int | None] | None:
    """For each element of the result, its place among those of the operands. None unless all are constant."""
    source, selector = instruction.operand_types[0], instruction.operands[-1].value
    if not isinstance(source, VectorType) or source.count > _MOST_ELEMENTS:
        return None
    if instruction.opcode == "shufflevector":
        if not isinstance(selector, VectorConstant):
            return None
        picks = [each.value if isinstance(each, IntConstant) else None for each in selector.elements]
        return picks if max(pick or 0 for pick in picks) < 2 * source.count else None
    if not isinstance(selector, IntConstant) or selector.value >= source.count:
        return None
    if instruction.opcode == "extractelement":
        return [selector.value]
    return [source.count if place == selector.value else place for place in range(source.count)]


def _extracts_of_whole_vector(
    steps: Sequence[Step], start: int, moves: _Picks, fusible: _Picks
) -> Sequence[Step]:
    """The steps from `start` on, if they take each element of one vector in turn, and none can be dropped."""
    first = steps[start][0]
    if (
        first.opcode != "extractelement"
        or moves[first] != [0]
        or not first.inputs
        or first.inputs[0] in fusible
    ):
        return ()
    type = first.operand_types[0]
    assert isinstance(type, VectorType)
    run = steps[start : start + type.count]
    is_whole = len(run) == type.count >= _SHORTEST_RUN and all(
        each.opcode == "extractelement"
        and moves.get(each) == [column]
        and each.index == first.index + column
        and each.inputs == first.inputs
        and not all(user in fusible for user in each.users)
        for column, (each, _, _, _) in enumerate(run)
    )
    return run if is_whole else ()


def _splitting(extracts: Sequence[Step]) -> Step:
    first, count = extracts[0][0], len(extracts)
    results = slice(first.index, first.index + count)
    is_kept = [isinstance(operation, KeepingOldLanes) for _, operation, _, _ in extracts]

    def split(group: WorkGroup, vector: LaneValue, *old: LaneValue) -> list[LaneValue]:
        if type(vector) is Marked:
            columns = [rearranged(itemgetter((_ALL_LANES, column)), vector) for column in range(count)]
        else:
            columns = list(vector.T)
            if len(group.split_vectors) == _SPLITS_REMEMBERED:
                group.split_vectors.clear()
            group.split_vectors[id(columns[0])] = vector, columns
        if not group.has_company:
            return columns
        return [
            merge(group.lanes.mask, new, earlier) if keeps and earlier is not None else new
            for new, earlier, keeps in zip(columns, old, is_kept, strict=True)
        ]

    source = first.inputs[0]
    assert source
    return first, split, results, fetching([source.index, *range(results.start, results.stop)])


def _gathering(instruction: Instruction, elements: Sequence[_Element]) -> Step:
    registers = list(dict.fromkeys(register for register, _, _ in elements))
    copies, count = _copies(elements, registers), len(elements)

    def side_by_side(*sources: Array) -> Array:
        vector = np.empty((max(map(len, sources)), count), sources[0].dtype)
        for destination, source, index in copies:
            vector[destination] = sources[source][index]
        return vector

    is_vector = isinstance(instruction.type, VectorType)
    move: Callable[..., Array] = side_by_side if is_vector else itemgetter(copies[0][2])
    is_poison = [each for _, _, each in elements]
    marks = np.where([is_poison] if is_vector else is_poison, POISON, 0) if any(is_poison) else None

    may_rejoin = is_vector and marks is None and len(registers) == count >= _SHORTEST_RUN

    def gather(group: WorkGroup, *sources: LaneValue) -> LaneValue:
        if may_rejoin and (split := group.split_vectors.get(id(sources[0]))):
            vector, columns = split
            if len(columns) == count and all(map(is_, sources, columns)):
                return vector
        value = rearranged(move, *sources) if Marked in map(type, sources) else move(*sources)
        return value if marks is None else add_marks(value, marks)

    return instruction, gather, instruction.index, fetching(registers)


def _copies(elements: Sequence[_Element], registers: list[int]) -> list[tuple[Any, int, Any]]:
    """Each is an index into the result, the number of a source, and an index into that."""
    copies: list[tuple[Any, int, Any]] = []
    start = 0
    while start < len(elements):
        register, column, _ = elements[start]
        source, length = registers.index(register), 1
        while column is not None and start + length < len(elements):
            if elements[start + length][:2] != (register, column + length):
                break
            length += 1
        if column is not None and length >= _SHORTEST_RUN:
            copies.append(
                (
                    (_ALL_LANES, slice(start, start + length)),
                    source,
                    (_ALL_LANES, slice(column, column + length)),
                )
            )
            start += length
        else:
            copies.append(
                ((_ALL_LANES, start), source, _ALL_LANES if column is None else (_ALL_LANES, column))
            )
            start += 1
    return copies
