"""Hover: what is under the cursor, then the findings there."""

from collections.abc import Sequence
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.fixing import edits_for
from wavelens.engine.results import Result
from wavelens.ide import markdown
from wavelens.ide.actions import results_at
from wavelens.ide.hover.names import describe_branch, describe_symbol
from wavelens.ide.hover.preview import preview
from wavelens.ide.hover.terms import describe_term
from wavelens.ide.immediates import decoded_immediates, hexadecimal_floats
from wavelens.ide.lanes.texts import access_hover
from wavelens.ide.lines import counterpart, document_span, instructions_on
from wavelens.ide.navigation.symbols import Symbol, symbol_at
from wavelens.ide.subjects import describe_subject
from wavelens.ir.instructions import Call, Instruction
from wavelens.rules.page import page_of
from wavelens.rules.rule import Severity
from wavelens.syntax.terms import term_at
from wavelens.text.span import Span

_MAX_FINDINGS = 3


class Hover(NamedTuple):
    span: Span
    markdown: str


def hover_at(
    analyzer: Analyzer, uri: str, line: int, column: int, in_run: Sequence[Facts] = ()
) -> Hover | None:
    """`in_run` has facts in which accesses cost what they did in a run."""
    parts = []
    if symbol := symbol_at(analyzer, line, column):
        parts.append(Hover(symbol.span, describe_symbol(analyzer, symbol, uri)))
        if symbol.facts and symbol.user and _stands_for(symbol, symbol.user):
            parts.append(Hover(symbol.span, _describe_access(symbol.facts, symbol.user, in_run)))
    elif term := _on_term(analyzer, line, column):
        parts.append(term)
    elif (facts := analyzer.facts_at(line, column)) and (
        found := _in_instruction(facts, uri, line, column, in_run)
    ):
        parts.append(found)
    for result in results_at(analyzer, Span(line, column, line, column))[:_MAX_FINDINGS]:
        parts.append(Hover(result.span, _describe_finding(analyzer, result)))
    subjects = analyzer.subjects_in(analyzer.document.segment_at(line))
    for result in [each for each in subjects if each.span.touches(line, column)][:_MAX_FINDINGS]:
        parts.append(Hover(result.span, describe_subject(result)))
    parts = [part for part in parts if part.markdown]
    return Hover(parts[0].span, "\n\n---\n\n".join(part.markdown for part in parts)) if parts else None


def _stands_for(symbol: Symbol, instruction: Instruction) -> bool:
    """Whether the name is the instruction's own result, or the function that it calls."""
    is_callee = isinstance(instruction, Call) and symbol.key == f"@{instruction.callee_name}"
    return is_callee or symbol.target is instruction


def _describe_access(facts: Facts, instruction: Instruction, in_run: Sequence[Facts]) -> str:
    if not facts.target.is_amdgpu:
        return ""
    facts = counterpart(facts, in_run)
    # The run may have a copy of the function of its own. An index counts the arguments too.
    place = instruction.index - len(facts.function.arguments)
    return access_hover(facts, facts.function.instructions[place])


def _on_term(analyzer: Analyzer, line: int, column: int) -> Hover | None:
    text, segment = analyzer.document.buffer.line(line), analyzer.document.segment_at(line)
    term = None if segment.opens else term_at(text, column)
    if term is None:
        return None
    described = describe_term(term, text, analyzer.target_of(segment), analyzer.scope_of(segment).data_layout)
    return Hover(Span(line, term.start, line, term.end), described) if described else None


def _in_instruction(facts: Facts, uri: str, line: int, column: int, in_run: Sequence[Facts]) -> Hover | None:
    for instruction in instructions_on(facts.function, line, line):
        for reading in (*decoded_immediates(instruction, facts.target), *hexadecimal_floats(instruction)):
            span = document_span(instruction, reading.span)
            if span.touches(line, column):
                name = f"**{markdown.plain(reading.parameter)}** " if reading.parameter else ""
                return Hover(
                    span, f"{name}{markdown.code(reading.label)}\n\n{markdown.plain(reading.detail)}"
                )
        span = document_span(instruction)
        if instruction.is_terminator and span.touches(line, column):
            return Hover(span, describe_branch(facts, instruction.block, uri))
        if span.touches(line, column):
            return Hover(span, _describe_access(facts, instruction, in_run))
    return None


def _describe_finding(analyzer: Analyzer, result: Result) -> str:
    """Editors show the message itself, so this adds the reason and the rewrite."""
    page = page_of(result.rule)
    edits = edits_for(result)
    parts = [f"**{result.rule.name}**: {page.summary}"]
    if result.rule.severity is not Severity.ERROR:
        parts.append(page.explanation.partition("\n\n")[0])
    elif not edits:
        return ""
    if result.fix and edits:
        parts.append(f"**Fix:** {markdown.with_names(result.fix.title)}")
        parts.append(markdown.fenced(preview(analyzer.document.buffer, edits), "diff"))
    return "\n\n".join(parts)
