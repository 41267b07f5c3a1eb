"""What is settled about values before divergence spreads."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from wavelens.ir.instructions import Instruction, Local


class SourceKind(Enum):
    REAL = "source"
    ARGUMENT = "argument"
    """Of a callable function, whose callers may well pass uniform values."""
    ASSUMPTION = "assumption"


class Source(NamedTuple):
    value: Local
    kind: SourceKind
    reason: str
    """Completes a sentence that starts with the value's name."""


@dataclass(slots=True)
class Seeds:
    sources: dict[Local, Source] = field(default_factory=dict)
    always_uniform: dict[Local, str] = field(default_factory=dict)
    """Each with its reason, worded as a source's is."""
    opaque: dict[Local, str] = field(default_factory=dict)
    """Results that may well be uniform though an operand is not, each with a clause that says why."""
    masked_ids: set[Instruction] = field(default_factory=set)
    """Shifts and masks of the x id that drop the lane's bits: divergent only if the other operand is."""
    shuffles: set[Instruction] = field(default_factory=set)
    """Divergent only if both the value and the lane index are."""
    is_single_lane: bool = False

    def add(self, value: Local, kind: SourceKind, reason: str) -> None:
        self.sources[value] = Source(value, kind, reason)

    def pin_fields(self, aggregate: Local, fields: set[int], reason: str) -> None:
        """Makes each `extractvalue` of these fields always uniform."""
        for user in aggregate.users:
            indices = user.indices
            if user.opcode == "extractvalue" and len(indices) == 1 and indices[0] in fields:
                self.always_uniform[user] = reason

    def assume(self, value: Local, reason: str) -> None:
        """For a value of which nothing is known, not even that it depends on its operands."""
        self.add(value, SourceKind.ASSUMPTION, reason)
        self.always_uniform.pop(value, None)
        self.opaque[value] = ""
