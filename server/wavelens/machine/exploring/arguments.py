"""Chooses arguments that may lead a run to the blocks that earlier runs left out."""

from collections.abc import Container, Iterator
from itertools import islice

from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.run_subjects import is_from_triton, is_shuffle, touches_lds
from wavelens.analysis.tables import exits_of, stored_values
from wavelens.ir.constants import IntConstant
from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Argument, Call, Instruction
from wavelens.machine.launch import Given
from wavelens.syntax import types
from wavelens.syntax.types import IntType, PointerType

# Multiples of 16, as Triton may have been promised. With tiles of 64 they give 1, 6, 7 and 17 passes.
_OTHER_SIZES = (16, 384, 448, 1040)
_SHORT_COUNT = 16
_SHORT_COUNT_WITH_REMAINDER = 19
_MOST_LOOPS = 64
_MOST_INSTRUCTIONS = 200
_MOST_CHOICES = 8
_LARGEST_CONSTANT = 1 << 14


def untaken_edges(function: Function, reached: Container[Block]) -> Iterator[tuple[Instruction, Block]]:
    """Each branch that has run, with a target that has not, behind which there is something to check."""
    for block in function.blocks:
        if block in reached and block.terminator and block.terminator.operands:
            for target in dict.fromkeys(block.successors):
                if target not in reached and _leads_to_subject(target, reached):
                    yield block.terminator, target


def arguments_to_try(branch: Instruction) -> Iterator[dict[int, Given]]:
    """Changes to the arguments that the branch depends on, the likeliest first."""
    return islice(_changes(*_sources_of(branch)), _MOST_CHOICES)


def loop_bounds(facts: Facts) -> dict[Cycle, list[int]]:
    """For each loop whose length depends on integer arguments, their positions."""
    bounds = {}
    for loop in islice(facts.get(Cycles), _MOST_LOOPS):
        arguments = (each for exit in exits_of(loop) for each in _sources_of(exit)[0])
        if places := [each.index for each in arguments if each.type in (types.I16, types.I32, types.I64)]:
            bounds[loop] = places
    return bounds


def short_count(facts: Facts, place: int, with_remainder: bool) -> int:
    """A count of passes for a loop that steps by 1. A remainder gets to the last copy of an unrolled one."""
    if not with_remainder:
        return _SHORT_COUNT
    promised = facts.get(SourceNames).about(facts.function.arguments[place]).divisibility
    may_be_multiple = is_from_triton(facts) if promised is None else promised > 1
    return _SHORT_COUNT if may_be_multiple else _SHORT_COUNT_WITH_REMAINDER


def _changes(arguments: list[Argument], constants: list[int]) -> Iterator[dict[int, Given]]:
    integers = {each.index: each.type.bits for each in arguments if isinstance(each.type, IntType)}
    named = [near for constant in constants[:2] for near in (constant, constant + 1)]
    for value in dict.fromkeys((*named, *_OTHER_SIZES, 0, 1)):
        fitting = [place for place, bits in integers.items() if value.bit_length() < max(bits, 2)]
        if fitting:
            yield dict.fromkeys(fitting, value)
        if len(fitting) > 1:
            yield {fitting[0]: value}
    for argument in arguments:
        if isinstance(argument.type, PointerType):
            yield {argument.index: None}


def _sources_of(branch: Instruction) -> tuple[list[Argument], list[int]]:
    """The arguments behind its condition, and the constants that they are compared with, nearest first."""
    arguments, constants = [], []
    seen = {branch}
    pending = [branch]
    for instruction in pending:
        if instruction.opcode in ("icmp", "switch"):
            values = (each.value for each in instruction.operands)
            constants += [each.signed for each in values if isinstance(each, IntConstant)]
        for source in stored_values(instruction) if instruction.opcode == "load" else instruction.inputs:
            if isinstance(source, Argument) and source not in arguments:
                arguments.append(source)
            elif isinstance(source, Instruction) and source not in seen and len(seen) < _MOST_INSTRUCTIONS:
                seen.add(source)
                pending.append(source)
    return arguments, [each for each in constants if abs(each) <= _LARGEST_CONSTANT]


def _leads_to_subject(start: Block, reached: Container[Block]) -> bool:
    seen = {start}
    pending = [start]
    for block in pending:
        if any(map(_may_go_wrong, block.instructions)):
            return True
        fresh = [each for each in block.successors if each not in seen and each not in reached]
        seen.update(fresh)
        pending += fresh
    return False


def _may_go_wrong(instruction: Instruction) -> bool:
    if isinstance(instruction, Call):
        is_function = not (instruction.callee_name or "llvm.").startswith("llvm.")
        return is_function or is_shuffle(instruction) or touches_lds(instruction)
    if instruction.opcode not in ("load", "store", "atomicrmw", "cmpxchg"):
        return False
    return "addrspace(1)" not in instruction.source_text
