"""Findings for other programs: JSON, SARIF 2.1.0 and GitHub's workflow commands."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from wavelens import __version__
from wavelens.cli.report import Report, shown_path
from wavelens.cli.terminal import visible
from wavelens.rules.page import page_as_markdown, page_of
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity
from wavelens.text.span import Span
from wavelens.toolchain.sources import SourceLine

Json = dict[str, Any]

_SARIF_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
_GITHUB_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}


def dump_json(data: object, flat_depth: int | None = None) -> str:
    """Bytes that were not UTF-8 become U+FFFD, since strict readers refuse a lone surrogate.

    What lies `flat_depth` levels down is written on one line, which suits long lists of numbers.
    """
    text = (
        json.dumps(data, indent=2, ensure_ascii=False)
        if flat_depth is None
        else _flattened(data, flat_depth, "")
    )
    return re.sub("[\ud800-\udfff]", "\ufffd", text) + "\n"


def _flattened(data: object, depth: int, indent: str) -> str:
    if not (depth and data and isinstance(data, list | dict)):
        return json.dumps(data, ensure_ascii=False)
    inner = f"{indent}  "
    if isinstance(data, list):
        brackets, items = "[]", [_flattened(each, depth - 1, inner) for each in data]
    else:
        brackets, items = (
            "{}",
            [f"{json.dumps(key)}: {_flattened(each, depth - 1, inner)}" for key, each in data.items()],
        )
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{brackets[1]}"


def source_as_json(source: SourceLine | None) -> Json | None:
    return (
        {"path": shown_path(source), "line": source.line, "column": source.column or None} if source else None
    )


def report_as_json(report: Report) -> Json:
    return {
        "path": report.path,
        **_positions(report.span),
        "function": report.function,
        "rule": report.rule,
        "severity": str(report.severity),
        "message": report.message,
        "fix": {"title": report.fix_title, "safe": report.is_fix_safe} if report.fix_title else None,
        "notes": [{**_positions(span), "message": message} for span, message in report.notes],
        "source": source_as_json(report.source),
        "pass": report.pass_name,
        **(
            {"builds": [{"path": path, "line": line} for path, line in report.builds]}
            if report.builds
            else {}
        ),
    }


def as_json(reports: Sequence[Report]) -> str:
    return dump_json(list(map(report_as_json, reports)))


def as_sarif(reports: Sequence[Report]) -> str:
    names = sorted({report.rule for report in reports})
    driver = {"name": "wavelens", "version": __version__, "rules": [_sarif_rule(name) for name in names]}
    results = [
        {
            "ruleId": report.rule,
            "ruleIndex": names.index(report.rule),
            "level": _SARIF_LEVELS[report.severity],
            "message": _sarif_message(report.message_with_pass),
            "locations": [_sarif_location(report.path, report.span)],
            "relatedLocations": [{"id": index, **each} for index, each in enumerate(_sarif_related(report))],
        }
        for report in reports
    ]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return dump_json(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )


def as_github(reports: Sequence[Report]) -> str:
    lines = []
    for report in reports:
        line, column, end_line, end_column = _positions(report.span).values()
        properties = {
            "file": report.path,
            "line": line,
            "endLine": end_line,
            "title": f"wavelens ({report.rule})",
        }
        if line == end_line:  # GitHub refuses columns on a range of lines.
            properties |= {"col": column, "endColumn": end_column}
        listed = ",".join(f"{key}={_github_escaped(str(value), ':,')}" for key, value in properties.items())
        message = report.message_with_pass + (f" ({report.source.label})" if report.source else "")
        lines.append(f"::{_GITHUB_COMMANDS[report.severity]} {listed}::{_github_escaped(message)}\n")
    return "".join(lines)


def _positions(span: Span) -> dict[str, int]:
    return {field: value + 1 for field, value in span._asdict().items()}


def _github_escaped(text: str, also: str = "") -> str:
    return visible(re.sub(f"[%\r\n{also}]", lambda char: f"%{ord(char[0]):02X}", text))


def _sarif_rule(name: str) -> Json:
    rule = all_rules()[name]
    page = page_of(rule)
    return {
        "id": name,
        "shortDescription": {"text": page.summary},
        "help": {"text": page.explanation, "markdown": page_as_markdown(rule)},
        "defaultConfiguration": {"level": _SARIF_LEVELS[rule.severity]},
    }


def _sarif_message(text: str) -> Json:
    """In SARIF, brackets make links and braces make placeholders."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]]", r"\\\g<0>", text))}


def _sarif_related(report: Report) -> Iterator[Json]:
    for span, message in report.notes:
        yield {**_sarif_location(report.path, span), "message": _sarif_message(message)}
    if source := report.source:
        region = {"startLine": source.line} | ({"startColumn": source.column} if source.column else {})
        place = {"artifactLocation": {"uri": _sarif_uri(shown_path(source))}, "region": region}
        yield {"physicalLocation": place, "message": _sarif_message("source")}


def _sarif_uri(path: str) -> str:
    return Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(Path(path).as_posix()))


def _sarif_location(path: str, span: Span) -> Json:
    region = dict(
        zip(("startLine", "startColumn", "endLine", "endColumn"), _positions(span).values(), strict=True)
    )
    return {"physicalLocation": {"artifactLocation": {"uri": _sarif_uri(path)}, "region": region}}
