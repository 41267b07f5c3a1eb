"""Compares two lists of lines in linear time. difflib alone is quadratic where lines repeat, as in IR."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from wavelens.text.span import Edit, Span

_ANCHOR_LINES = 3
_LARGEST_GAP_REFINED = 200
_CONTEXT_LINES = 3


def matching_runs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Where the two agree, in order, as (start in old, start in new, length). Some lengths may be 0.

    After a difference, the two are picked up again at the nearest place where three lines agree.
    """
    at = new_at = 0
    while True:
        size, most = 0, min(len(old) - at, len(new) - new_at)
        while size < most and old[at + size] == new[new_at + size]:
            size += 1
        yield at, new_at, size
        at, new_at = at + size, new_at + size
        if at == len(old) and new_at == len(new):
            return
        stop, new_stop = _next_anchor(old, new, at, new_at)
        if stop > at and new_stop > new_at and max(stop - at, new_stop - new_at) <= _LARGEST_GAP_REFINED:
            blocks = SequenceMatcher(None, old[at:stop], new[new_at:new_stop], False).get_matching_blocks()
            yield from ((at + a, new_at + b, length) for a, b, length in blocks if length)
        at, new_at = stop, new_stop


def unified_hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """The lines of a unified diff below its two names. Lines keep the ends that they have."""
    hunks: list[list[tuple[range, range]]] = []
    at = new_at = 0
    for start, new_start, size in matching_runs(old, new):
        if start > at or new_start > new_at:
            if not hunks or at - hunks[-1][-1][0].stop > 2 * _CONTEXT_LINES:
                hunks.append([])
            hunks[-1].append((range(at, start), range(new_at, new_start)))
        at, new_at = start + size, new_start + size
    for hunk in hunks:
        above = min(_CONTEXT_LINES, hunk[0][0].start)
        below = min(_CONTEXT_LINES, len(old) - hunk[-1][0].stop)
        sides = (
            range(first.start - above, last.stop + below)
            for first, last in zip(hunk[0], hunk[-1], strict=True)
        )
        yield "@@ -{} +{} @@\n".format(*(f"{side.start + bool(side)},{len(side)}" for side in sides))
        at = hunk[0][0].start - above
        for removed, added in hunk:
            yield from (f" {line}" for line in old[at : removed.start])
            yield from (f"-{old[index]}" for index in removed)
            yield from (f"+{new[index]}" for index in added)
            at = removed.stop
        yield from (f" {line}" for line in old[at : at + below])


def edits_between(old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    """Whole lines, in order. Both lists are as `split_lines` gives them, so the last line has no end."""
    at = new_at = 0
    for start, new_start, size in matching_runs(old, new):
        if start > at or new_start > new_at:
            end = (start, 0) if start < len(old) else (start - 1, len(old[-1]))
            yield Edit(Span(*min((at, 0), end), *end), "".join(new[new_at:new_start]))
        at, new_at = start + size, new_start + size


def _next_anchor(old: Sequence[str], new: Sequence[str], at: int, new_at: int) -> tuple[int, int]:
    """The window doubles, so the search costs in proportion to what it skips. The two ends always agree."""
    window = 8
    while True:
        starts = reversed(range(new_at, min(new_at + window, len(new)) + 1))
        first = {tuple(new[start : start + _ANCHOR_LINES]): start for start in starts}
        anchors = [
            (start, first[lines])
            for start in range(at, min(at + window, len(old)) + 1)
            if (lines := tuple(old[start : start + _ANCHOR_LINES])) in first
        ]
        if anchors:
            return min(anchors, key=sum)
        window *= 2
