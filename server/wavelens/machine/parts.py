"""Prepared code. A block is cut into parts, each a run of steps followed by something for the scheduler.

A function's values live in a list of registers. The first hold its arguments and instructions, by their
`index`, and the rest hold its constants. A part is known by its key, and keys sort into running order.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import Array, LaneValue

Registers = list[LaneValue]
Fetch = Callable[[Registers], Sequence[LaneValue]]

Step = tuple[Instruction, Operation, int | slice, Fetch]
"""Sets a register, or several, to the operation's result for the operands that are fetched."""


def fetching(registers: Sequence[int]) -> Fetch:
    if len(registers) > 1:
        return itemgetter(*registers)
    return itemgetter(slice(registers[0], registers[0] + 1) if registers else slice(0))


def registers_fetched(fetch: Fetch) -> Sequence[int]:
    """In a range, each entry is its own index, so fetching from one gives the registers' numbers."""
    every_register: Any = range(sys.maxsize)
    return fetch(every_register)


class Edge(NamedTuple):
    key: int
    phis: Sequence[int]
    incoming: Fetch
    leads_into_cycle: bool
    repeats: range | None
    """If it leads back to a cycle's header, the keys of that cycle's parts."""


class GoOn(NamedTuple):
    """To the next part of a long block."""

    key: int


class Jump(NamedTuple):
    edge: Edge


class Branch(NamedTuple):
    condition: int
    if_true: Edge
    if_false: Edge


class Switch(NamedTuple):
    condition: int
    cases: Sequence[tuple[Array, Edge]]
    default: Edge


class Return(NamedTuple):
    value: int | None


class Enter(NamedTuple):
    """A call to a function of the module."""

    call: Call
    callee: str | int
    """Its name, or the register that has its address."""
    arguments: Fetch
    is_by_value: Sequence[bool]
    then: int


class BarrierWait(NamedTuple):
    then: int


class Leave(NamedTuple):
    """Ends lanes for good: those in which the condition is false, or all if there is none."""

    condition: int | None
    then: int


Exit = GoOn | Jump | Branch | Switch | Return | Enter | BarrierWait | Leave


@dataclass(slots=True, eq=False)
class Part:
    key: int
    block: Block | None
    """Set in the first part of a block."""
    steps: list[Step]
    last: Instruction
    """The instruction that the exit stands for."""
    exit: Exit
    phis: Sequence[Instruction] = ()
    is_resumption: bool = False
    """It has only the exit of the part before it, for lanes that could not take that at once."""
    fused: list[Step] | None = field(default=None, repr=False)
    """What runs if no listener watches any of the steps."""
