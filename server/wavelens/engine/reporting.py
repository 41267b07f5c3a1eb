"""The findings as a user is shown them, by `check` and by the server alike."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.analysis.facts import Gap
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.coverage import Coverage
from wavelens.engine.results import Result
from wavelens.engine.steps import Steps
from wavelens.engine.timeline import timeline_of
from wavelens.rules.rule import FileNote, Finding
from wavelens.syntax.run_lines import read_run_lines


def has_dumps(analyzer: Analyzer) -> bool:
    return any(module.banner for module in analyzer.document.modules)


class FileCoverage(NamedTuple):
    """What a check left out, and how far it ran each kernel. Silence about the rest proves nothing."""

    skipped_lines: int = 0
    """Of text that is not IR."""
    gaps: tuple[tuple[str, Gap], ...] = ()
    """Each with its function's name."""
    runs: tuple[Coverage, ...] = ()

    def joined(self, other: "FileCoverage") -> "FileCoverage":
        """With that of another share of the same file."""
        return self._replace(gaps=self.gaps + other.gaps, runs=self.runs + other.runs)


class Reported(NamedTuple):
    results: list[Result]
    analyzer: Analyzer
    """The one that did the work. For a file of dumps, it may have a text of its own."""

    @property
    def coverage(self) -> FileCoverage:
        analyzer, document = self.analyzer, self.analyzer.document
        gaps = dict.fromkeys(gap for segment in document.segments for gap in analyzer.gaps_in(segment))
        # The dumps of one kernel count once.
        runs = {
            name if document.module_of(segment).banner else (name, segment): coverage
            for segment in document.segments
            for name, coverage in analyzer.runs.coverage_in(segment).items()
        }
        return FileCoverage(document.skipped_lines, tuple(gaps), tuple(runs.values()))


def reported(analyzer: Analyzer) -> Steps[Reported]:
    """In a file of dumps, each finding appears once, where a pass brought it in.

    Of the findings that take a run, it has those of the kernels that `analyzer.run_kernels` has got to.
    """
    if not has_dumps(analyzer):
        yield from analyzer.work()
        return Reported(with_distant_notes(analyzer, analyzer.results_so_far()), analyzer)
    timeline = yield from timeline_of(analyzer)
    results = [*timeline.outside, *(result for step in timeline.steps for result in step.new)]
    results = with_distant_notes(timeline.analyzer, sorted(results, key=lambda result: result.span))
    if timeline.analyzer is not analyzer:
        results = [_moved_to(analyzer, each) for each in results]
    return Reported(results, timeline.analyzer)


def with_distant_notes(analyzer: Analyzer, results: list[Result]) -> list[Result]:
    """Adds the notes on RUN lines and on definitions, at the places where those are now."""
    document = analyzer.document
    run_lines = read_run_lines(document.buffer.lines) if any(each.run_lines for each in results) else []

    def notes_of(result: Result) -> Iterator[FileNote]:
        yield from result.distant_notes
        for each in (each for each in run_lines if each.number in result.run_lines):
            yield FileNote(each.span, "it holds for this RUN line")
        for key, message in result.finding.symbol_notes:
            if definition := document.module_of(result.segment).definition(key):
                yield FileNote(definition.name_span, message)

    return [
        each._replace(distant_notes=tuple(notes_of(each)))
        if each.run_lines or each.finding.symbol_notes
        else each
        for each in results
    ]


def _moved_to(analyzer: Analyzer, result: Result) -> Result:
    """From the text with its functions rebuilt to the real one. A fix was made for the former, so it goes."""
    segment = analyzer.document.segment_at(result.span.line)
    finding = Finding(result.span.relative_to(segment.start), result.message)
    return result._replace(finding=finding, segment=segment, distant_notes=tuple(result.notes))
