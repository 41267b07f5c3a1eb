"""A finding as plain data, detached from its document, so that it can come back from another process."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from wavelens.cli.files import current_folder
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.fix_obstacles import obstacle_to_fixing_all
from wavelens.engine.fixing import fixable
from wavelens.engine.results import Result, with_pass
from wavelens.ir.debug_info import DebugLines, Frames
from wavelens.rules.rule import FileNote, Severity
from wavelens.text.buffer import Buffer
from wavelens.text.span import Span
from wavelens.toolchain.sources import SourceLine, Sources

_EXCERPT_WIDTH = 200
_LEAD_WIDTH = 60


class Excerpt(NamedTuple):
    """The finding's first line, cut down if it is long, and the columns to underline in it."""

    text: str
    start: int
    end: int


class Report(NamedTuple):
    path: str
    span: Span
    function: str | None
    rule: str
    severity: Severity
    message: str
    fix_title: str | None
    is_fix_safe: bool
    is_in_fix_all: bool
    notes: list[FileNote]
    excerpt: Excerpt
    pass_name: str | None
    frames: Frames = ()
    note_frames: tuple[Frames, ...] = ()
    """For each note."""
    source: SourceLine | None = None
    note_sources: tuple[SourceLine | None, ...] = ()
    """With `source`, what `with_sources` finds for the frames."""
    builds: tuple[tuple[str, int], ...] = ()
    """For a finding on a source file, its path and line, from 1, in the IR of each build."""

    @property
    def message_with_pass(self) -> str:
        return with_pass(self.message, self.pass_name)


def reports_of(path: str, analyzer: Analyzer, results: Sequence[Result], sources: Sources) -> list[Report]:
    return with_sources(unquoted_reports(path, analyzer, results), sources)


def unquoted_reports(path: str, analyzer: Analyzer, results: Sequence[Result]) -> list[Report]:
    document = analyzer.document
    debug_lines = DebugLines(document)
    with_fixes = fixable(results, unsafe=True)
    in_fix_all = (
        set() if obstacle_to_fixing_all(analyzer, with_fixes) else {each.finding for each in with_fixes}
    )
    return [
        Report(
            path=path,
            span=result.span,
            function=result.function,
            rule=result.rule.name,
            severity=result.rule.severity,
            message=result.message,
            fix_title=result.fix.title if result.fix else None,
            is_fix_safe=bool(result.fix and result.fix.is_safe),
            is_in_fix_all=result.finding in in_fix_all,
            notes=result.notes,
            excerpt=excerpt_of(document.buffer, result.span),
            pass_name=result.pass_name,
            frames=debug_lines.frames_at(result.span.line, or_nearby=True),
            note_frames=tuple(debug_lines.frames_at(note.span.line) for note in result.notes),
        )
        for result in results
    ]


def with_sources(reports: Sequence[Report], sources: Sources) -> list[Report]:
    return [
        each._replace(
            source=sources.own_line(each.frames), note_sources=tuple(map(sources.own_line, each.note_frames))
        )
        for each in reports
    ]


def shown_path(source: SourceLine) -> str:
    """Relative, if the file was found under the current folder."""
    folder = current_folder() if source.is_found else None
    return source.path.removeprefix(os.path.join(folder, "")) if folder else source.path


def excerpt_of(buffer: Buffer, span: Span) -> Excerpt:
    line = buffer.line(span.line)
    end = span.end_column if span.end_line == span.line else len(line)
    skipped = span.column - _LEAD_WIDTH if min(end, span.column + _LEAD_WIDTH) > _EXCERPT_WIDTH else 0
    text = line[skipped : skipped + _EXCERPT_WIDTH]
    text = f"…{text[1:]}" if skipped else text
    if len(line) > skipped + _EXCERPT_WIDTH:
        text += "…"
    return Excerpt(text, span.column - skipped, min(end - skipped, len(text)))
