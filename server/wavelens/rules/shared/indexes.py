"""Indexes of a function, so that one pass over it serves all the rules that look for something rare."""

from collections import defaultdict

from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call, Instruction
from wavelens.syntax.types import Type


def instructions_with(facts: Facts, *opcodes: str) -> list[Instruction]:
    """Opcode by opcode, and in source order for each."""
    found = facts.get(_by_opcode)
    return [instruction for opcode in opcodes if opcode in found for instruction in found[opcode]]


def _by_opcode(facts: Facts) -> dict[str, list[Instruction]]:
    found = defaultdict(list)
    for instruction in facts.function.instructions:
        found[instruction.opcode].append(instruction)
    return found


def function_calls(facts: Facts) -> list[Call]:
    """For `facts.get`: the calls that are not to intrinsics."""
    named = facts.function.callees.items()
    return [call for name, calls in named if not name.startswith("llvm.") for call in calls]


def scalar_types(facts: Facts) -> set[Type]:
    """For `facts.get`: the types of the arguments and results, with vectors as their elements."""
    return {each.scalar for each in {value.type for value in facts.function.locals}}
