"""Findings for a person at a terminal."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from wavelens.cli.report import Report, shown_path
from wavelens.cli.terminal import Style, visible
from wavelens.ide.summary import counted
from wavelens.rules.rule import Severity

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
    reports: Sequence[Report], files: int, fixes: int, has_fixed: bool, skipped_lines: int
) -> str:
    counts = Counter(map(_kind_of, reports))
    found = ", ".join(counted(counts[kind], kind) for kind in _KINDS if counts[kind])
    sentences = [f"Applied {counted(fixes, 'fix', 'fixes')}."] if has_fixed else []
    sentences.append(f"{found or 'No findings'}{' left' * has_fixed} in {counted(files, 'file')}.")
    if skipped_lines:
        sentences.append(f"Skipped {counted(skipped_lines, 'line')} of text that is not IR.")
    safety = Counter(report.is_fix_safe for report in reports if report.is_in_fix_all)
    if safety[True] and not has_fixed:
        sentences.append(f"{safety[True]:,} can be fixed with --fix.")
    if safety[False]:
        sentences.append(f"{safety[False]:,} can be fixed with --fix --unsafe-fixes.")
    return " ".join(sentences)


def _kind_of(report: Report) -> str:
    if report.severity is Severity.INFO:
        return "possible rewrite" if report.fix_title else "remark"
    return str(report.severity)


def _remarks(report: Report) -> Iterator[str]:
    if report.pass_name:
        yield f"pass: {report.pass_name}"
    if source := report.source:
        place = f"{shown_path(source)}:{source.line}" + (f":{source.column}" if source.column else "")
        yield f"source: {place}" + (f": {source.text}" if source.text else "")
    for message, alike in groupby(report.notes, key=attrgetter("message")):
        numbers = [str(note.span.line + 1) for note in alike]
        yield f"{'lines' if len(numbers) > 1 else 'line'} {', '.join(numbers)}: {message}"
    if report.fix_title:
        yield f"fix: {report.fix_title}"


def _width(text: str) -> int:
    text = text.expandtabs(4)
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )
