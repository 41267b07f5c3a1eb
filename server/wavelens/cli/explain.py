"""`wavelens explain`."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing

from wavelens.analysis.advice import advice
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import describe_lanes
from wavelens.analysis.uniformity.explain import Explanation, explain, explain_at
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.cli.compiled import build_for_check, requested_llc, sources_of
from wavelens.cli.diff import diff_for_terminal
from wavelens.cli.errors import UsageError, complain
from wavelens.cli.explain_source import explain_source
from wavelens.cli.options import open_one
from wavelens.cli.report import reports_of, shown_path
from wavelens.cli.terminal import Style, visible
from wavelens.cli.text_format import report_as_text
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.steps import finish
from wavelens.ide.actions import results_at
from wavelens.ide.compiled.figures import comparison_diff, comparison_text
from wavelens.ide.compiled.hover import became_of
from wavelens.ide.immediates import decoded_immediates, hexadecimal_floats
from wavelens.ide.lanes.figures import costs_of
from wavelens.ide.lanes.lane_map import lane_map_of
from wavelens.ide.lines import document_span, instructions_on
from wavelens.ide.summary import summary_of
from wavelens.ide.why import verdict
from wavelens.ir.debug_info import DebugLines
from wavelens.ir.instructions import Instruction, Local
from wavelens.text.span import Span
from wavelens.toolchain.build import Build
from wavelens.toolchain.comparison import compare_fix
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.llc_options import LlcOptions
from wavelens.toolchain.sources import Sources, is_kernel_source

# A column may follow, as in the positions that `check` prints.
_PLACE = re.compile(r"(.+?):([0-9]{1,9})(?::[0-9]+)?:?", re.DOTALL)


def run(options: Namespace) -> int:
    place = _PLACE.fullmatch(options.place)
    if place is None:
        raise UsageError(f"expected FILE:LINE, such as kernel.ll:12, not {options.place!r}")
    path, line = place[1], int(place[2]) - 1
    if is_kernel_source(path):
        return explain_source(path, line + 1, options)
    analyzer = open_one(path, options)
    buffer, style = analyzer.document.buffer, Style(sys.stdout)
    count = len(buffer.lines) if buffer.lines[-1] else len(buffer.lines) - 1
    if not 0 <= line < count:
        raise UsageError(f"{path} has no line {line + 1}; its last is {count}")
    paragraphs = []
    if facts := analyzer.facts_at(line):
        paragraphs.append(style.paint("strong", visible(f"@{facts.function.name}: {summary_of(facts)}")))
        arguments = [each for each in facts.function.arguments if document_span(each).line == line]
        values = (*arguments, *instructions_on(facts.function, line, line))
        for value in values if facts.target.is_amdgpu else ():
            paragraphs.append("\n".join(_describe(facts, value, style)))
            costs = costs_of(value, facts) if isinstance(value, Instruction) else []
            paragraphs += (
                "\n".join(map(visible, lane_map_of(each, facts).text.split("\n"))) for each in costs
            )
    llc, sources = requested_llc(options), sources_of(path, analyzer.settings)
    paragraphs.append("\n".join(map(visible, _source_chain(analyzer, line, sources))))
    results = list(results_at(analyzer, Span(line, 0, line, len(buffer.line(line)))))
    if build := _build(analyzer, path, llc):
        paragraphs.append("\n".join(map(visible, _machine_code(build, line))))
        results += (each for each in build.results(analyzer) if each.span.line <= line <= each.span.end_line)
    for result, report in zip(results, reports_of(path, analyzer, results, sources), strict=True):
        paragraphs.append(report_as_text(report, style).rstrip("\n"))
        if llc and result.fix:
            with closing(compare_fix(analyzer, result, llc)) as steps:
                comparison = finish(steps)
            change = diff_for_terminal(comparison_diff(comparison), style)
            paragraphs.append(f"{visible(comparison_text(comparison))}\n{change}".rstrip("\n"))
    print("\n\n".join(filter(None, paragraphs)) or f"Line {line + 1} has no value and no findings.")
    return 0


def _source_chain(analyzer: Analyzer, line: int, sources: Sources) -> Iterator[str]:
    frames = (frame for frame in DebugLines(analyzer.document).frames_at(line) if frame.line)
    for depth, source in enumerate(map(sources.line_of, frames)):
        yield f"{'  inlined at' if depth else 'From'} {shown_path(source)}:{source.line}{source.quotation}"


def _build(analyzer: Analyzer, path: str, llc: LlcOptions | None) -> Build | None:
    try:
        return build_for_check(analyzer, path, llc)
    except ToolchainError as error:
        if llc:
            raise
        complain(str(error))
        return None


def _machine_code(build: Build, line: int) -> Iterator[str]:
    if became := became_of(build, line):
        yield f"{became.heading} ({became.origin}):"
        yield from (f"  {text}" for text in became.listing)


def _describe(facts: Facts, value: Local, style: Style) -> Iterator[str]:
    is_branch = isinstance(value, Instruction) and value.is_terminator and len(value.block.successors) > 1
    if value.name or is_branch:
        yield from _explained(value.text if value.name else "This branch", explain(facts, value), style)
        if words := describe_lanes(facts, value):
            yield visible(f"  Lanes: {words.removesuffix('.')}.")
        yield from (visible(f"  {each.text}.") for each in advice(facts, value))
        if (bits := facts.get(KnownBitsAnalysis).of(value)) and not bits.is_unknown:
            yield f"  Known bits: {bits.describe()}."
    if not isinstance(value, Instruction):
        return
    if not (value.name or is_branch):
        for operand in filter(None, dict.fromkeys(value.inputs)):
            yield from _explained(f"Its operand {operand.text}", explain_at(facts, operand, value), style)
    for reading in (*decoded_immediates(value, facts.target), *hexadecimal_floats(value)):
        yield f"  {reading.parameter or 'constant'} = {reading.label}: {reading.detail}"


def _explained(subject: str, explanation: Explanation, style: Style) -> Iterator[str]:
    word = style.paint("divergent" if explanation.is_divergent else "added", verdict(explanation))
    yield f"{visible(subject)} is {word}."
    if not explanation.steps:
        yield visible(f"  {explanation.summary}.")
    numbers = [str(document_span(step.value).line + 1) for step in explanation.steps]
    width = max(map(len, numbers), default=0)
    for number, step in zip(numbers, explanation.steps, strict=True):
        place = style.paint("gutter", f"line {number:>{width}}")
        yield f"  {place}  {visible(step.text)} ({step.kind.value})"
