"""`wavelens passes`: what each pass of a dump changed."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from wavelens.cli.compiled import sources_of
from wavelens.cli.errors import UsageError
from wavelens.cli.machine_formats import Json, dump_json, report_as_json
from wavelens.cli.options import open_one
from wavelens.cli.report import Report, reports_of
from wavelens.cli.terminal import Style, visible
from wavelens.engine.pass_changes import LaneChanges, lane_changes
from wavelens.engine.steps import finish
from wavelens.engine.timeline import Step, timeline_of
from wavelens.ide.dumps import pass_title
from wavelens.ide.summary import counted

_MOST_VALUES_NAMED = 8


class _Pass(NamedTuple):
    step: Step
    new: list[Report]
    gone: list[Report]
    lanes: LaneChanges


def run(options: Namespace) -> int:
    timeline = finish(timeline_of(open_one(options.path, options)))
    if not timeline.steps:
        raise UsageError(
            f"{options.path}: holds no dump of a pass; opt and llc write them to standard error "
            "with -print-changed or -print-after-all"
        )
    analyzer = timeline.analyzer
    sources = sources_of(options.path, analyzer.settings)
    passes = [
        _Pass(
            step,
            reports_of(options.path, analyzer, step.new, sources),
            reports_of(options.path, analyzer, step.gone, sources),
            lane_changes(analyzer, step),
        )
        for step in timeline.steps
    ]
    if options.format == "json":
        sys.stdout.write(dump_json(list(map(_as_json, passes))))
    else:
        print("\n".join(_as_text(passes, Style(sys.stdout))))
    return 0


def _as_json(each: _Pass) -> Json:
    dump, lanes = each.step.dump, each.lanes
    return {
        "pass": dump.banner.pass_name,
        "function": dump.function,
        "line": dump.line + 1,
        "new": list(map(report_as_json, each.new)),
        "gone": list(map(report_as_json, each.gone)),
        "turned_divergent": [
            {"function": function, "value": value, "line": line + 1}
            for function, value, line in lanes.turned_divergent
        ],
        "cross_lane_added": dict(lanes.cross_lane_added),
        "cross_lane_removed": dict(lanes.cross_lane_removed),
        "analysed": each.step.is_read,
    }


def _as_text(passes: list[_Pass], style: Style) -> Iterator[str]:
    notable = 0
    for each in passes:
        if changes := list(_changes(each, style)):
            notable += 1
            dump = each.step.dump
            heading = pass_title(dump)
            yield from (f"{style.paint('strong', visible(heading))} (line {dump.line + 1})", *changes, "")
    summary = f"{notable:,} of {counted(len(passes), 'dump')} changed a finding or what the lanes do."
    if unread := sum(not each.step.is_read for each in passes):
        summary += (
            f" {unread:,} could not be analysed; -print-module-scope without =diff prints whole modules."
        )
    yield summary


def _changes(each: _Pass, style: Style) -> Iterator[str]:
    for mark, role, reports in (("+", "added", each.new), ("-", "removed", each.gone)):
        for report in reports:
            kind = style.paint(role, f"{mark} {report.severity}[{report.rule}]")
            yield f"  {kind} line {report.span.line + 1}: {visible(report.message)}"
    if turned := each.lanes.turned_divergent:
        named = [f"{value.value} (line {value.line + 1})" for value in turned[:_MOST_VALUES_NAMED]]
        more = f" and {len(turned) - len(named):,} more" if len(turned) > len(named) else ""
        yield f"  {style.paint('divergent', 'turned divergent:')} {visible(', '.join(named))}{more}"
    for verb, calls in (("added", each.lanes.cross_lane_added), ("removed", each.lanes.cross_lane_removed)):
        if calls:
            yield f"  cross-lane operations {verb}: {visible(_listed(calls))}"


def _listed(calls: Counter[str]) -> str:
    return ", ".join(f"{count} × {callee}" for callee, count in calls.items())
