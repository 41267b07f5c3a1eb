"""Checks one build for an editor, and keeps only plain data."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.reporting import reported
from wavelens.engine.settings import Settings
from wavelens.engine.steps import Steps
from wavelens.ide.source.findings import BuildFinding, is_broken
from wavelens.ide.source.lines import FunctionCode, code_by_function
from wavelens.ir.debug_info import DebugLines
from wavelens.toolchain.builds.of_source import SourceBuild
from wavelens.toolchain.builds.stored import StoredBuild
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.triton_cache import cached_build, with_cached_launch


class CheckedBuild(NamedTuple):
    findings: list[BuildFinding]
    code: dict[str, FunctionCode]
    coverage: dict[str, list[str]]
    """For each function, in words: how far it was run, and what was not analysed."""


def settings_for(build: StoredBuild, of_source: Settings) -> Settings:
    """A cache lies outside the project, so the rules are the source's. The target is the build's own."""
    settings = replace(of_source, chosen_mcpu=None, chosen_wave_size=None)
    return with_cached_launch(settings, build.path)[0]


def check_build(analyzer: Analyzer, build: SourceBuild) -> Steps[CheckedBuild | None]:
    """None if its files are cut short or malformed."""
    yield from analyzer.work()
    yield from analyzer.run_kernels()
    found = yield from reported(analyzer)
    try:
        machine = yield from cached_build(analyzer, build.stored.path)
    except ToolchainError:
        return None
    results = sorted(
        found.results + (machine.results(analyzer) if machine else []), key=lambda each: each.span
    )
    lines = DebugLines(analyzer.document)
    findings = [
        BuildFinding(
            each.rule.name,
            each.rule.severity,
            each.message,
            each.function,
            each.span.line,
            lines.frames_at(each.span.line, or_nearby=True),
            tuple((lines.frames_at(span.line), message) for span, message in each.notes),
        )
        for each in results
    ]
    if is_broken(findings):
        return None
    return CheckedBuild(
        findings, (yield from code_by_function(analyzer, machine, build)), _coverage(analyzer)
    )


def _coverage(analyzer: Analyzer) -> dict[str, list[str]]:
    words = defaultdict(list)
    for segment in analyzer.document.segments:
        for name, run in analyzer.runs.coverage_in(segment).items():
            words[name].append(str(run))
        for name, gap in dict.fromkeys(analyzer.gaps_in(segment)):
            words[name].append(f"not analysed: {gap.what}")
    return words
