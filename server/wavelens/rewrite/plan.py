"""What a rule asked to change. Cheap to record; `lowering` turns it into edits when someone wants them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from wavelens.ir.function import Function
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.scope import Scope
from wavelens.ir.splices import Splice
from wavelens.ir.values import Value
from wavelens.syntax.names import LOCAL_NAME, canonical
from wavelens.text.span import SegmentEdit

FRESH_NAME = re.compile("\udffe([0-9]+)\udffe")
"""Stands for `Plan.stems[N]` in recorded text. No decoded file holds this surrogate."""


class Declaration(NamedTuple):
    text: str
    """Empty to remove the function's declaration."""
    beside: str
    """The name of the function whose declaration or body it follows, or replaces if that is its own."""


@dataclass
class Plan:
    place: Function | Scope
    """A plan that has only `text_edits` needs no function, and may name its segment's scope instead."""
    erased: set[Instruction] = field(default_factory=set)
    replacements: dict[Instruction, str] = field(default_factory=dict)
    """The text that takes the place of each use of an erased instruction."""
    splices: dict[Instruction, list[Splice]] = field(default_factory=dict)
    revalued: set[Instruction] = field(default_factory=set)
    """Instructions that now yield something else, so that debug records may no longer name them."""
    insertions: dict[Instruction, list[str]] = field(default_factory=dict)
    """New instructions, by the one that they precede."""
    stems: list[str] = field(default_factory=list)
    declarations: dict[str, Declaration] = field(default_factory=dict)
    text_edits: list[SegmentEdit] = field(default_factory=list)

    @property
    def function(self) -> Function:
        assert isinstance(self.place, Function)
        return self.place

    @property
    def scope(self) -> Scope:
        return self.place.scope if isinstance(self.place, Function) else self.place

    @property
    def changed(self) -> set[Instruction]:
        return {*self.erased, *self.splices}

    @property
    def relied_on(self) -> set[Local | Value]:
        """The values that its new text may name, and the instructions that it writes next to."""
        texts = [
            *self.replacements.values(),
            *(text for texts in self.insertions.values() for text in texts),
            *(splice.text for splices in self.splices.values() for splice in splices),
        ]
        values = self.place.values if isinstance(self.place, Function) else {}
        named = (values.get(canonical(name)) for text in texts for name in LOCAL_NAME.findall(text))
        return {*filter(None, named), *self.insertions}


class Fix(NamedTuple):
    action: str
    """The title without its warning."""
    plan: Plan
    risk: str | None = None
    """Why it is unsafe. A safe fix gives the same results in every lane, with no known slow-down."""

    @property
    def is_safe(self) -> bool:
        return self.risk is None

    @property
    def title(self) -> str:
        return f"{self.action} (unsafe: {self.risk})" if self.risk else self.action
