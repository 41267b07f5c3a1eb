"""A finding together with its rule and its place in a document."""

from typing import NamedTuple

from wavelens.rewrite.plan import Fix
from wavelens.rules.rule import FileNote, Finding, Rule
from wavelens.syntax.segment import Segment
from wavelens.text.span import Span


class Result(NamedTuple):
    """It stays right for as long as the analyzer reports it."""

    rule: Rule
    finding: Finding
    segment: Segment
    function: str | None
    run_lines: tuple[int, ...] = ()
    """In a lit test for several targets, the numbers of the RUN lines that it holds for, unless all."""
    pass_name: str | None = None
    """In a dump, the pass that brought it in."""
    distant_notes: tuple[FileNote, ...] = ()
    """Notes outside the segment. These move with any edit, so only a result that is being shown has them."""

    @property
    def span(self) -> Span:
        return self.finding.span.shifted(self.segment.start)

    @property
    def message(self) -> str:
        return self.finding.message

    @property
    def fix(self) -> Fix | None:
        return self.finding.fix

    @property
    def notes(self) -> list[FileNote]:
        return [*(note.shifted(self.segment.start) for note in self.finding.notes), *self.distant_notes]


def with_pass(message: str, pass_name: str | None) -> str:
    """For a format that has no field for the pass."""
    return f"{message} (pass: {pass_name})" if pass_name else message
