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
    INACTIVE_LANES = "inactive lanes"
    """Shown as uniform, but no fix may rely on that: it reads lanes that may never have run."""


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
    scalar_fields: set[Instruction] = field(default_factory=set)
    """Those of `always_uniform` that only copy a register, and so are divergent after a divergent loop."""
    read_first: Local | None = None
    """In a what-if, a value that counts as having passed through `readfirstlane`."""
    is_single_lane: bool = False

    def add(self, value: Local, kind: SourceKind, reason: str) -> None:
        self.sources[value] = Source(value, kind, reason)

    def pin_fields(self, aggregate: Local, fields: set[int], reason: str) -> list[Instruction]:
        """Makes each `extractvalue` of these fields always uniform, and returns them."""
        extracts = (user for user in aggregate.users if user.opcode == "extractvalue")
        pinned = [each for each in extracts if len(each.indices) == 1 and each.indices[0] in fields]
        self.always_uniform |= dict.fromkeys(pinned, reason)
        return pinned

    def assume(self, value: Local, reason: str) -> None:
        """For a value of which nothing is known, not even that it depends on its operands."""
        self.add(value, SourceKind.ASSUMPTION, reason)
        self.always_uniform.pop(value, None)
        self.opaque[value] = ""
