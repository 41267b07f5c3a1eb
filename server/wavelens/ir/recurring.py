"""Lets an analysis keep what it read off a line, since an edit leaves nearly all lines as they were."""

from collections.abc import Callable
from typing import TypeVar

from wavelens.caches import bounded_cache, register_cache
from wavelens.ir.constants import read_constant
from wavelens.ir.instructions import Instruction
from wavelens.ir.values import Value
from wavelens.syntax.nodes import Form, OperandNode, Role
from wavelens.syntax.statement import Shape

_Reading = TypeVar("_Reading")
_MOST_LINES = 50_000


def per_line(read: Callable[[Instruction], _Reading]) -> Callable[[Instruction], _Reading]:
    """Remembers by text. `read` must use nothing else, and its result must hold no local value or span."""
    readings: dict[str, _Reading] = {}
    register_cache(readings.clear)

    def remembered(instruction: Instruction) -> _Reading:
        text = instruction.statement.text
        try:
            return readings[text]
        except KeyError:
            if len(readings) >= _MOST_LINES:
                readings.clear()
            return readings.setdefault(text, read(instruction))

    return remembered


def operand_sources(instruction: Instruction) -> list[int | Value]:
    """For each operand, its place in `inputs` if it is a local value, or else the constant."""
    statement = instruction.statement
    return [
        each if isinstance(each, int) else read_constant(statement, each) for each in _places(statement.shape)
    ]


@bounded_cache(4096)
def _places(shape: Shape) -> list[int | OperandNode]:
    reads = [each for each in shape.node.mentions if each.role is Role.VALUE]
    return [
        reads.index(each.value.mention)
        if each.value.form is Form.LOCAL and each.value.mention in reads
        else each
        for each in shape.node.operands
    ]
