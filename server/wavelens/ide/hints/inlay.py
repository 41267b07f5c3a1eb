"""Inlay hints: where divergence starts, branches and leaves a loop, costly accesses, and magic numbers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.explain import explain, explain_at, explain_branch
from wavelens.analysis.uniformity.seeds import SourceKind
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.settings import Hints
from wavelens.ide import markdown
from wavelens.ide.immediates import decoded_immediates, hexadecimal_floats, may_have_immediates
from wavelens.ide.lanes.texts import access_hover, cost_hints
from wavelens.ide.lines import counterpart, instructions_on
from wavelens.ide.subjects import describe_subject, has_a_hint_of_its_own
from wavelens.ide.why import verdict, why_markdown
from wavelens.ir.instructions import Instruction, Local
from wavelens.text.span import SegmentSpan

_VALUES_PER_STEP = 64


class Hint(NamedTuple):
    """It stands after the text that it is about."""

    line: int
    column: int
    label: str
    describe: Callable[[], str]

    @property
    def tooltip(self) -> str:
        """Markdown. It is only put together when asked for."""
        return self.describe()


_Found = tuple[SegmentSpan, str, Callable[[], str]]


def hints_between(
    analyzer: Analyzer, uri: str, first_line: int, last_line: int, in_run: Sequence[Facts] = ()
) -> Iterator[list[Hint]]:
    """Yields a few at a time, so that a whole large file can be done in slices.

    `in_run` has facts in which accesses cost what they did in a run.
    """
    wanted = analyzer.settings.hints
    for segment in analyzer.document.segments_between(first_line, last_line) if wanted.enabled else ():
        for facts in (counterpart(each, in_run) for each in analyzer.facts_in(segment)):
            if not facts.target.is_amdgpu:
                continue
            instructions = instructions_on(facts.function, first_line, last_line)
            notable = instructions if wanted.all_values else _notable(facts, instructions, wanted)
            values = [*facts.function.arguments, *notable]
            for start in range(0, len(values), _VALUES_PER_STEP):
                hints = [
                    Hint(span.end_line + segment.start, span.end_column, label, describe)
                    for value in values[start : start + _VALUES_PER_STEP]
                    for span, label, describe in _hints_for(facts, value, wanted, uri)
                ]
                yield sorted(
                    (each for each in hints if first_line <= each.line <= last_line), key=itemgetter(0, 1, 2)
                )
        yield [
            Hint(*each.span[2:], each.rule.name.replace("-", " "), partial(describe_subject, each))
            for each in analyzer.subjects_in(segment)
            if first_line <= each.span.end_line <= last_line and not has_a_hint_of_its_own(each)
        ]


def _notable(facts: Facts, instructions: list[Instruction], wanted: Hints) -> list[Instruction]:
    """Those that may get a hint, which in a large kernel are one in fifty."""
    uniformity = facts.get(Uniformity)
    marked: set[Local] = {*uniformity.seeds.sources, *(use.user for use in uniformity.temporal_uses)}
    marked.update(block.instructions[-1] for block in uniformity.divergent_branches)
    marked.update(facts.function.calls_to(may_have_immediates))
    marked.update(facts.get(cost_hints) if wanted.memory else ())
    return [each for each in instructions if each in marked or "0x" in each.source_text]


def _hints_for(facts: Facts, value: Local, wanted: Hints, uri: str) -> Iterator[_Found]:
    uniformity = facts.get(Uniformity)
    if value.name and (wanted.all_values or (wanted.sources and _starts_divergence(facts, value))):
        explanation = explain(facts, value)
        yield value.name_span or value.span, verdict(explanation), partial(why_markdown, explanation, uri)
    if not isinstance(value, Instruction):
        return
    is_branch = value.is_terminator and len(value.block.successors) > 1
    if wanted.branches and is_branch and uniformity.is_divergent(value):
        explanation = explain_branch(facts, value.block)
        span = value.operands[0].span if value.opcode == "switch" else value.span
        yield span, f"{verdict(explanation)} branch", partial(why_markdown, explanation, uri)
    if wanted.loop_exits and uniformity.divergent_exits:
        for operand in value.operands:
            if not uniformity.is_divergent(operand.value) and uniformity.leaves_divergent_cycle(operand):
                explanation = explain_at(facts, operand.value, value)
                yield operand.span, "leaves divergent loop", partial(why_markdown, explanation, uri)
    if wanted.memory and (cost := facts.get(cost_hints).get(value)):
        yield value.span, cost, partial(access_hover, facts, value)
    readings = [*decoded_immediates(value, facts.target)] if wanted.immediates else []
    readings += hexadecimal_floats(value) if wanted.floats else ()
    yield from (
        (each.span, each.label, partial(markdown.plain, each.detail))
        for each in readings
        if not each.is_plain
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
