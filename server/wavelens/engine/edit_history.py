"""Merges several rounds of edits into one round on the original text, keeping each edit small."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from wavelens.text.buffer import narrowed_edit
from wavelens.text.span import Edit


class _Kept(NamedTuple):
    """Characters that no edit touched, by their offsets before and after."""

    before: int
    after: int
    length: int


class EditHistory:
    """Tracks which stretches of the original text survive. The gaps between them are the merged edits.

    If one round turns `a b c` into `a XY c` and the next turns that into `a X c!`, then `a ` and ` c`
    survive, and the merged edits are `b` to `X` and an added `!`.
    """

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._kept = [_Kept(0, 0, sum(map(len, lines)))]

    def record(self, lines: Sequence[str], edits: Iterable[Edit]) -> None:
        """`lines` are the text that the earlier rounds made, and `edits` are about to be applied to it."""
        self._kept = list(_kept_by_both(self._kept, _kept_by(edits, _line_starts(lines))))

    def edits_to(self, final: str) -> list[Edit]:
        """The edits, in order and apart from each other, that turn the original into the last text."""
        original, starts = "".join(self._lines), _line_starts(self._lines)
        edits = []
        before = after = 0
        for kept in (*self._kept, _Kept(len(original), len(final), 0)):
            old, new = original[before : kept.before], final[after : kept.after]
            if old != new:
                line = bisect_right(starts, before, hi=len(self._lines)) - 1
                whole = Edit(narrowed_edit(line, before - starts[line], old, "").span, new)
                # Narrowing a change of several lines could cut into one that should keep its marks.
                edits.append(whole if old.endswith("\n") else narrowed_edit(*whole.span[:2], old, new))
            before, after = kept.before + kept.length, kept.after + kept.length
        return edits


def _line_starts(lines: Sequence[str]) -> list[int]:
    """The last is the length of the text."""
    return list(accumulate(map(len, lines), initial=0))


def _kept_by(edits: Iterable[Edit], starts: list[int]) -> list[_Kept]:
    kept = []
    before = after = 0
    for span, text in sorted(edits, key=lambda edit: edit.span):
        length = starts[span.line] + span.column - before
        kept.append(_Kept(before, after, length))
        before, after = starts[span.end_line] + span.end_column, after + length + len(text)
    return [*kept, _Kept(before, after, starts[-1] - before)]


def _kept_by_both(earlier: list[_Kept], later: list[_Kept]) -> Iterator[_Kept]:
    """Intersects the two lists in the text between the rounds, where both have offsets."""
    i = j = 0
    while i < len(earlier) and j < len(later):
        first, second = earlier[i], later[j]
        first_end, second_end = first.after + first.length, second.before + second.length
        start, end = max(first.after, second.before), min(first_end, second_end)
        if start < end:
            yield _Kept(first.before + start - first.after, second.after + start - second.before, end - start)
        if first_end <= second_end:
            i += 1
        else:
            j += 1
