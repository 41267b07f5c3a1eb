"""The findings as a user is shown them, by `check` and by the server alike."""

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.results import Result
from wavelens.engine.steps import Steps
from wavelens.engine.timeline import timeline_of
from wavelens.rules.rule import FileNote, Finding
from wavelens.syntax.run_lines import read_run_lines


def has_dumps(analyzer: Analyzer) -> bool:
    return any(module.banner for module in analyzer.document.modules)


def reported(analyzer: Analyzer) -> Steps[list[Result]]:
    """In a file of dumps, each finding appears once, where a pass brought it in."""
    if not has_dumps(analyzer):
        return with_run_lines(analyzer, (yield from analyzer.all_results()))
    timeline = yield from timeline_of(analyzer)
    results = [*timeline.outside, *(result for step in timeline.steps for result in step.new)]
    if timeline.analyzer is not analyzer:
        results = [_moved_to(analyzer, result) for result in results]
    return sorted(results, key=lambda result: result.span)


def with_run_lines(analyzer: Analyzer, results: list[Result]) -> list[Result]:
    """Adds a note on each RUN line that a finding holds for."""
    if not any(result.run_lines for result in results):
        return results
    places = {each.number: each.span for each in read_run_lines(analyzer.document.buffer.lines)}

    def notes_of(result: Result) -> tuple[FileNote, ...]:
        spans = (places[number] for number in result.run_lines if number in places)
        return tuple(FileNote(span, "the RUN line that it holds for") for span in spans)

    return [result._replace(distant_notes=notes_of(result)) for result in results]


def _moved_to(analyzer: Analyzer, result: Result) -> Result:
    """From the text with its diffs applied to the real one. A fix was made for the former, so it goes."""
    segment = analyzer.document.segment_at(result.span.line)
    finding = Finding(result.span.relative_to(segment.start), result.message)
    return result._replace(finding=finding, segment=segment, distant_notes=tuple(result.notes))
