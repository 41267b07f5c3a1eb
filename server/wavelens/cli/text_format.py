"""Findings for a person at a terminal."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, zip_longest

from wavelens.analysis.facts import Gap
from wavelens.cli.report import Report, shown_path
from wavelens.cli.terminal import Style, visible
from wavelens.engine.coverage import describe_runs
from wavelens.engine.reporting import FileCoverage
from wavelens.ide.summary import counted
from wavelens.rules.rule import Severity
from wavelens.toolchain.sources import SourceLine

_KINDS = ("error", "warning", "possible rewrite", "remark")


def report_as_text(report: Report, style: Style) -> str:
    span, severity, (text, start, end) = report.span, str(report.severity), report.excerpt
    number = str(span.line + 1)
    margin = " " * len(number)
    place = style.paint("strong", f"{visible(report.path)}:{number}:{span.column + 1}:")
    lead, marked = _width(text[:start]), _width(text[:end])
    carets = " " * lead + style.paint(severity, "^" * max(1, marked - lead))
    lines = [
        f"{place} {style.paint(severity, f'{severity}[{report.rule}]:')} {visible(report.message)}",
        f" {style.paint('gutter', f'{number} |')} {visible(text).expandtabs(4)}",
        f" {style.paint('gutter', f'{margin} |')} {carets}",
        *(f" {style.paint('gutter', f'{margin} =')} {visible(remark)}" for remark in _remarks(report)),
    ]
    return "\n".join(lines) + "\n"


def summary_as_text(
    reports: Sequence[Report], by_path: Mapping[str, FileCoverage], fixes: int, has_fixed: bool
) -> str:
    """A line of counts, and then what was left out."""
    files = len(by_path)
    counts = Counter(map(_kind_of, reports))
    found = ", ".join(counted(counts[kind], kind) for kind in _KINDS if counts[kind])
    sentences = [f"Applied {counted(fixes, 'fix', 'fixes')}."] if has_fixed else []
    sentences.append(f"{found or 'No findings'}{' left' if has_fixed else ''} in {counted(files, 'file')}.")
    if skipped_lines := sum(each.skipped_lines for each in by_path.values()):
        sentences.append(f"Skipped {counted(skipped_lines, 'line')} of text that is not IR.")
    safety = Counter(report.is_fix_safe for report in reports if report.is_in_fix_all)
    if safety[True] and not has_fixed:
        sentences.append(f"{safety[True]:,} can be fixed with --fix.")
    if safety[False]:
        sentences.append(f"{safety[False]:,} can be fixed with --fix --unsafe-fixes.")
    runs = describe_runs([run for each in by_path.values() for run in each.runs])
    ran = [visible(f"On guessed arguments: {runs}.")] if runs else []
    return "\n".join([" ".join(sentences), *ran, *_gaps(by_path)])


def _gaps(by_path: Mapping[str, FileCoverage]) -> Iterator[str]:
    places: dict[Gap, list[str]] = {}
    for path, coverage in by_path.items():
        for function, gap in coverage.gaps:
            places.setdefault(gap, []).append(
                f"@{function} in {path}" if len(by_path) > 1 else f"@{function}"
            )
    for gap, (first, *others) in places.items():
        more = f" and {counted(len(others), 'other function')}" if others else ""
        yield visible(f"Not analysed in {first}{more}: {gap.what}, because {gap.why}.")


def _kind_of(report: Report) -> str:
    if report.severity is Severity.INFO:
        return "possible rewrite" if report.fix_title else "remark"
    return str(report.severity)


def _remarks(report: Report) -> Iterator[str]:
    if report.pass_name:
        yield f"pass: {report.pass_name}"
    if report.source:
        yield f"source: {_quoted(report.source)}"
    for message, alike in groupby(
        zip_longest(report.notes, report.note_sources), key=lambda each: each[0].message
    ):
        notes, sources = zip(*alike, strict=True)
        numbers = ", ".join(str(note.span.line + 1) for note in notes)
        yield f"{'lines' if len(notes) > 1 else 'line'} {numbers}: {message}"
        if len(notes) == 1 and (source := sources[0]) and not _is_same_line(source, report.source):
            yield f"  source: {_quoted(source)}"
    if report.fix_title:
        yield f"fix: {report.fix_title}"


def _quoted(source: SourceLine) -> str:
    column = f":{source.column}" if source.column else ""
    return f"{shown_path(source)}:{source.line}{column}{source.quotation}"


def _is_same_line(source: SourceLine, other: SourceLine | None) -> bool:
    return other is not None and (source.path, source.line) == (other.path, other.line)


def _width(text: str) -> int:
    text = text.expandtabs(4)
    if text.isascii():
        return len(text)
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)
