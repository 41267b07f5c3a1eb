"""Keeps the JSON of a feature's items for each segment, so that a keystroke redoes only those it outdates.

A new line moves every segment below it. So the JSON is kept as a template, such as `{"startLine":%d}`, with
its line numbers counted from the start of the segment.
"""

import re
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.ide.answers import Answers
from wavelens.lsp.bulk import items_as_json
from wavelens.syntax.segment import Segment

# A quote inside a string has a backslash before it, so this can only match the value of a key.
_LINE_NUMBER = re.compile(rb'(?<=[lL]ine":)[0-9]+')


class _Template(NamedTuple):
    text: bytes
    lines: Sequence[int]

    def moved(self, lines: int) -> "_Template":
        return self


class SegmentJson:
    """For one feature, whose items must name lines only under keys such as `line` and `endLine`."""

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
                for text, lines in kept:
                    yield text % tuple([start + line for line in lines])
                continue
            templates = []
            for json in map(items_as_json, items_in(segment)):
                if json:
                    lines = array("i", [int(line) - start for line in _LINE_NUMBER.findall(json)])
                    templates.append(_Template(_LINE_NUMBER.sub(b"%d", json.replace(b"%", b"%%")), lines))
                yield json
            yield b""
            self._templates.keep(analyzer, segment, templates, options)
