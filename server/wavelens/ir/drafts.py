"""The text that a fix is about to write, parsed so that the values in it can be found and replaced."""

from collections.abc import Callable, Sequence

from wavelens.ir.document import Document
from wavelens.ir.sites import Reference, Site
from wavelens.ir.splices import Splice, spliced
from wavelens.syntax.nodes import Role
from wavelens.syntax.types import Type
from wavelens.text.buffer import narrowed_edit
from wavelens.text.span import SegmentEdit, SegmentSpan

Replacer = Callable[[Reference], str | None]
"""Gives the new text for a use of a value, or None to keep it."""


class Draft:
    def __init__(self, site: Site) -> None:
        """Starts from a statement as it stands."""
        self._site = site

    @classmethod
    def parse(cls, document: Document, text: str) -> "Draft":
        statement = document.parser.parse(text)
        if statement is None:
            raise ValueError(f"a fix wrote a statement that does not parse: {text.strip()}")
        return cls(Site(0, statement))

    @property
    def type(self) -> Type:
        return self._site.type

    @property
    def input_names(self) -> Sequence[str]:
        """The local values that it keeps alive."""
        return self._site.statement.reads

    def text(self, replace: Replacer, name: str | None = None) -> str:
        """`name` is for a result that is numbered implicitly, and is written out."""
        statement = self._site.statement
        splices = [
            Splice(*statement.offsets(use.mention), text)
            for use in self._site.references(Role.VALUE, Role.DEBUG_VALUE)
            if (text := replace(use)) is not None
        ]
        if name:
            start = statement.offset(statement.node.start)
            splices.append(Splice(start, start, f"%{name} = "))
        return spliced(statement.text, splices)


def overwrite(site: Site, text: str) -> list[SegmentEdit]:
    """The smallest edit that turns a statement into the text of its draft; none if they are the same."""
    if text == site.statement.text:
        return []
    span, new = narrowed_edit(*site.position, site.statement.text, text)
    return [SegmentEdit(SegmentSpan(*span), new)]
