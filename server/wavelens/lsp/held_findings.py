"""Keeps a run's findings on the screen while the edited kernel waits for its next run."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from wavelens.engine.results import Result, with_pass
from wavelens.rules.rule import FileNote, Rule
from wavelens.text.buffer import advance
from wavelens.text.span import Edit, Span


class Shown(NamedTuple):
    """What a diagnostic says. Unlike a result, it holds on to nothing of the text that it was found in."""

    rule: Rule
    span: Span
    message: str
    notes: list[FileNote]

    @classmethod
    def of(cls, result: Result) -> "Shown":
        return cls(result.rule, result.span, with_pass(result.message, result.pass_name), result.notes)


class HeldFindings:
    def __init__(self) -> None:
        self.shown: list[Shown] = []

    def follow(self, edit: Edit) -> None:
        """Moves them with the text. One whose text is all replaced is dropped."""
        moved = []
        for each in self.shown:
            if span := _after(each.span, edit):
                notes = [FileNote(at, note.message) for note in each.notes if (at := _after(note.span, edit))]
                moved.append(each._replace(span=span, notes=notes))
        self.shown = moved

    def renew(self, fresh: Iterable[Result], is_unsettled: Callable[[int], bool]) -> None:
        """Takes the latest findings, and keeps the old ones on lines of which no run can tell yet."""
        latest = list(map(Shown.of, fresh))
        found = {(each.rule, each.span.line) for each in latest}
        old = (each for each in self.shown if (each.rule, each.span.line) not in found)
        self.shown = sorted(
            (*latest, *(each for each in old if is_unsettled(each.span.line))), key=lambda each: each.span
        )


def _after(span: Span, edit: Edit) -> Span | None:
    start, end = edit.span[:2], edit.span[2:]
    if start <= span[:2] and span[2:] <= end:
        return None
    new_end = advance(*start, edit.text)

    def moved(line: int, column: int) -> tuple[int, int]:
        if (line, column) < end:
            return min((line, column), start)
        return (
            (new_end[0], new_end[1] + column - end[1])
            if line == end[0]
            else (line + new_end[0] - end[0], column)
        )

    return Span(*moved(*span[:2]), *moved(*span[2:]))
