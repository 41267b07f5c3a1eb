"""Inlay hints: where divergence starts, branches and leaves a loop, and what magic numbers mean."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.explain import Explanation, explain, explain_at, explain_branch
from wavelens.analysis.uniformity.seeds import SourceKind
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.settings import Hints
from wavelens.ide import markdown
from wavelens.ide.immediates import Reading, decoded_immediates, hexadecimal_floats
from wavelens.ide.lines import instructions_on
from wavelens.ide.why import verdict, why_markdown
from wavelens.ir.instructions import Instruction, Local
from wavelens.text.span import SegmentSpan


class Hint(NamedTuple):
    """It stands after the text that it is about."""

    line: int
    column: int
    label: str
    tooltip: str
    """Markdown."""


def hints_between(analyzer: Analyzer, uri: str, first_line: int, last_line: int) -> Iterator[list[Hint]]:
    """Yields a few at a time, so that a whole large file can be done in slices."""
    wanted = analyzer.settings.hints
    if not wanted.enabled:
        return
    for segment in analyzer.document.segments_between(first_line, last_line):
        for facts in analyzer.facts_in(segment):
            if not facts.target.is_amdgpu:
                continue
            function = facts.function
            for value in (*function.arguments, *instructions_on(function, first_line, last_line)):
                found = [
                    Hint(span.end_line + segment.start, span.end_column, label, tooltip)
                    for span, label, tooltip in _hints_for(facts, value, wanted, uri)
                ]
                yield sorted(hint for hint in found if first_line <= hint.line <= last_line)
        yield []


def _hints_for(facts: Facts, value: Local, wanted: Hints, uri: str) -> Iterator[tuple[SegmentSpan, str, str]]:
    def explained(span: SegmentSpan, label: str, explanation: Explanation) -> tuple[SegmentSpan, str, str]:
        return span, label, why_markdown(explanation, uri)

    def read(reading: Reading) -> tuple[SegmentSpan, str, str]:
        return reading.span, reading.label, markdown.plain(reading.detail)

    uniformity = facts.get(Uniformity)
    if value.name and (wanted.all_values or (wanted.sources and _starts_divergence(facts, value))):
        explanation = explain(facts, value)
        yield explained(value.name_span or value.span, verdict(explanation), explanation)
    if not isinstance(value, Instruction):
        return
    if (
        wanted.branches
        and value.is_terminator
        and len(value.block.successors) > 1
        and uniformity.is_divergent(value)
    ):
        explanation = explain_branch(facts, value.block)
        span = value.operands[0].span if value.opcode == "switch" else value.span
        yield explained(span, f"{verdict(explanation)} branch", explanation)
    if wanted.loop_exits and uniformity.divergent_exits:
        for operand in value.operands:
            if not uniformity.is_divergent(operand.value) and uniformity.leaves_divergent_cycle(operand):
                yield explained(
                    operand.span, "leaves divergent loop", explain_at(facts, operand.value, value)
                )
    if wanted.immediates:
        yield from (read(each) for each in decoded_immediates(value, facts.target) if not each.is_plain)
    if wanted.floats:
        yield from map(read, hexadecimal_floats(value))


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
