"""Keeps the JSON of a feature's items for each segment, so that a keystroke redoes only those it outdates.

A new line moves every segment below it. So the JSON is kept as a template, such as `{"startLine":%d}`, with
its line numbers counted from the start of the segment.
"""

import json
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.ide.answers import Answers
from wavelens.syntax.segment import Segment

_LINE_KEYS = frozenset({"line", "startLine", "endLine"})


class _Template(NamedTuple):
    text: bytes
    lines: Sequence[int]

    def filled(self, start: int) -> bytes:
        return self.text % tuple([start + line for line in self.lines])

    def moved(self, lines: int) -> "_Template":
        return self


class SegmentJson:
    """For one feature, whose items must name lines only under the keys `line`, `startLine` and `endLine`."""

    def __init__(self) -> None:
        self._templates: Answers[_Template] = Answers()

    def slices(
        self,
        analyzer: Analyzer,
        segments: Iterable[Segment],
        items_in: Callable[[Segment], Iterable[Sequence[object]]],
        options: Hashable = None,
    ) -> Iterator[bytes]:
        """For `bulk.joined`. `items_in` gives items in slices, and `options` is what else they depend on."""
        for segment in segments:
            start = segment.start
            if (kept := self._templates.find(analyzer, segment, options)) is not None:
                yield from (each.filled(start) for each in kept)
                continue
            templates = []
            for items in items_in(segment):
                templates.append(_template_of(items, start))
                yield templates[-1].filled(start)
            yield b""
            self._templates.keep(analyzer, segment, (each for each in templates if each.text), options)


def _template_of(items: Sequence[object], start: int) -> _Template:
    lines = array("i")

    def written(value: object) -> str:
        if isinstance(value, dict):
            return "{" + ",".join([f'"{key}":{member(key, each)}' for key, each in value.items()]) + "}"
        if isinstance(value, list | tuple):
            return "[" + ",".join(map(written, value)) + "]"
        return str(value) if type(value) is int else json.dumps(value).replace("%", "%%")

    def member(key: str, value: Any) -> str:
        if key not in _LINE_KEYS:
            return written(value)
        lines.append(value - start)
        return "%d"

    return _Template(",".join(map(written, items)).encode(), lines)
