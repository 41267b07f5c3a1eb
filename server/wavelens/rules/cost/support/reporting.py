"""Where a cost is worth telling, and how to tell it once."""

from collections.abc import Sequence

from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Instruction
from wavelens.rules.shared.selection import is_compiled


def runs_optimised(instruction: Instruction, facts: Facts) -> bool:
    """Everything is slow in an `optnone` function, and its author knows."""
    return "optnone" not in facts.function.attributes and is_compiled(instruction, facts)


def and_the_rest(alike: Sequence[Instruction]) -> str:
    """Unrolling repeats a line many times, and the first copy stands for them all."""
    return f" (and {len(alike) - 1} more like it in this function)" if len(alike) > 1 else ""
