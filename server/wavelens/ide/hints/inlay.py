"""Inlay hints: where divergence starts, branches and leaves a loop, and what magic numbers mean."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.explain import explain, explain_at, explain_branch
from wavelens.analysis.uniformity.seeds import SourceKind
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.settings import Hints
from wavelens.engine.steps import Steps
from wavelens.ide import markdown
from wavelens.ide.answers import Answers
from wavelens.ide.immediates import decoded_immediates, hexadecimal_floats, may_have_immediates
from wavelens.ide.lines import instructions_on
from wavelens.ide.why import verdict, why_pieces
from wavelens.ir.instructions import Instruction, Local
from wavelens.syntax.segment import Segment
from wavelens.text.span import SegmentSpan

_VALUES_PER_STEP = 64


class Hint(NamedTuple):
    """It stands after the text that it is about."""

    line: int
    column: int
    label: str
    pieces: tuple[str | int, ...]
    """Of the tooltip. Its links count lines from the hint's own, so that it can move."""
    uri: str

    @property
    def tooltip(self) -> str:
        """Markdown."""
        return markdown.linked(self.pieces, self.uri, self.line)

    def moved(self, lines: int) -> "Hint":
        return Hint(self.line + lines, *self[1:])


_HINTS: Answers[Hint] = Answers()
_Found = tuple[SegmentSpan, str, Iterable[str | int]]


def hints_in(analyzer: Analyzer, uri: str, segment: Segment) -> Steps[tuple[Hint, ...]]:
    """All of a segment's, in order. It is the same tuple until the segment is outdated or moves."""
    options = analyzer.settings.hints, uri
    if (kept := _HINTS.find(analyzer, segment, options)) is not None:
        return kept
    found: list[Hint] = []
    for hints in _fresh_hints(analyzer, uri, segment, segment.start, segment.stop):
        found += hints
        yield
    return _HINTS.keep(analyzer, segment, found, options)


def hints_between(analyzer: Analyzer, uri: str, first_line: int, last_line: int) -> Iterator[Sequence[Hint]]:
    """Yields a few at a time, so that a whole large file can be done in slices."""
    options = analyzer.settings.hints, uri
    for segment in analyzer.document.segments_between(first_line, last_line):
        if first_line <= segment.start and segment.stop <= last_line + 1:
            yield from (() for _ in hints_in(analyzer, uri, segment))
        kept = _HINTS.find(analyzer, segment, options)
        for hints in _fresh_hints(analyzer, uri, segment, first_line, last_line) if kept is None else [kept]:
            yield [hint for hint in hints if first_line <= hint.line <= last_line]


def _fresh_hints(
    analyzer: Analyzer, uri: str, segment: Segment, first_line: int, last_line: int
) -> Iterator[list[Hint]]:
    wanted = analyzer.settings.hints
    for facts in analyzer.facts_in(segment) if wanted.enabled else ():
        if not facts.target.is_amdgpu:
            continue
        instructions = instructions_on(facts.function, first_line, last_line)
        values = [
            *facts.function.arguments,
            *(instructions if wanted.all_values else _notable(facts, instructions)),
        ]
        for start in range(0, len(values), _VALUES_PER_STEP):
            some = values[start : start + _VALUES_PER_STEP]
            found = (each for value in some for each in _hints_for(facts, value, wanted))
            yield sorted((_placed(each, segment, uri) for each in found), key=lambda hint: hint[:3])


def _notable(facts: Facts, instructions: list[Instruction]) -> list[Instruction]:
    """Those that may get a hint, which in a large kernel are one in fifty."""
    uniformity = facts.get(Uniformity)
    marked: set[Local] = {*uniformity.seeds.sources, *(use.user for use in uniformity.temporal_uses)}
    marked.update(block.instructions[-1] for block in uniformity.divergent_branches)
    marked.update(call for call in facts.function.calls if may_have_immediates(call.callee_name))
    return [each for each in instructions if each in marked or "0x" in each.source_text]


def _placed(found: _Found, segment: Segment, uri: str) -> Hint:
    span, label, pieces = found
    line = span.end_line + segment.start
    relative = tuple(each if isinstance(each, str) else each - line for each in pieces)
    return Hint(line, span.end_column, label, relative, uri)


def _hints_for(facts: Facts, value: Local, wanted: Hints) -> Iterator[_Found]:
    uniformity = facts.get(Uniformity)
    if value.name and (wanted.all_values or (wanted.sources and _starts_divergence(facts, value))):
        explanation = explain(facts, value)
        yield value.name_span or value.span, verdict(explanation), why_pieces(explanation)
    if not isinstance(value, Instruction):
        return
    is_branch = value.is_terminator and len(value.block.successors) > 1
    if wanted.branches and is_branch and uniformity.is_divergent(value):
        explanation = explain_branch(facts, value.block)
        span = value.operands[0].span if value.opcode == "switch" else value.span
        yield span, f"{verdict(explanation)} branch", why_pieces(explanation)
    if wanted.loop_exits and uniformity.divergent_exits:
        for operand in value.operands:
            if not uniformity.is_divergent(operand.value) and uniformity.leaves_divergent_cycle(operand):
                yield (
                    operand.span,
                    "leaves divergent loop",
                    why_pieces(explain_at(facts, operand.value, value)),
                )
    readings = [*decoded_immediates(value, facts.target)] if wanted.immediates else []
    readings += hexadecimal_floats(value) if wanted.floats else ()
    yield from (
        (each.span, each.label, [markdown.plain(each.detail)]) for each in readings if not each.is_plain
    )


def _starts_divergence(facts: Facts, value: Local) -> bool:
    """A source that would be divergent anyway, such as each step of a matrix loop, tells nothing new."""
    uniformity = facts.get(Uniformity)
    source = uniformity.seeds.sources.get(value)
    if source is None or not uniformity.is_divergent(value):
        return False
    if not isinstance(value, Instruction):
        return source.kind is SourceKind.REAL and bool(value.users)
    return not value.is_broken and not any(
        each is None or uniformity.is_divergent(each) for each in value.inputs
    )
