"""Folds the places that share one fault into one finding."""

from collections.abc import Sequence

from wavelens.rules.rule import Finding, Note
from wavelens.text.span import SegmentSpan

_MAX_NOTES = 20


def at_first(spans: Sequence[SegmentSpan], message: str, again: str, notes: Sequence[Note] = ()) -> Finding:
    """A finding at the first span, with a note that says `again` at the others."""
    first, *others = sorted(spans)
    if others:
        message += f" (and in {len(others)} more place{'s' * (len(others) > 1)})"
    return Finding(first, message, notes=[*notes, *(Note(span, again) for span in others[:_MAX_NOTES])])
