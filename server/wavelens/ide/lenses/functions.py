"""The lens above each AMDGPU function. Placing one takes no analysis; its title does."""

from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.ide.answers import Answers
from wavelens.ide.summary import summary_of
from wavelens.syntax.segment import Segment
from wavelens.text.span import Span


class Lens(NamedTuple):
    span: Span

    def moved(self, lines: int) -> "Lens":
        return Lens(self.span.moved(lines))


class _Title(NamedTuple):
    text: str

    def moved(self, lines: int) -> "_Title":
        return self


_LENSES: Answers[Lens] = Answers()
_TITLES: Answers[_Title] = Answers()


def lenses_in(analyzer: Analyzer, segment: Segment) -> tuple[Lens, ...]:
    """The same tuple until the segment is outdated or moves."""
    if (kept := _LENSES.find(analyzer, segment)) is not None:
        return kept
    functions = analyzer.document.outline(segment).functions
    if not (functions and analyzer.target_of(segment).is_amdgpu):
        functions = []
    return _LENSES.keep(
        analyzer, segment, (Lens(each.header_span.shifted(segment.start)) for each in functions)
    )


def lens_title(analyzer: Analyzer, segment: Segment, index: int) -> str:
    """Of the segment's lens at that place in `lenses_in`."""
    titles = _TITLES.find(analyzer, segment)
    if titles is None:
        titles = _TITLES.keep(analyzer, segment, map(_Title, map(summary_of, analyzer.facts_in(segment))))
    return titles[index].text
