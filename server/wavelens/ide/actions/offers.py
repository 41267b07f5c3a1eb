"""What the user can do about the findings in a range."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.fix_obstacles import fault_in_target, obstacle_to_fixing_all
from wavelens.engine.fixing import edits_for, fixable
from wavelens.engine.results import Result
from wavelens.engine.suppression import ignore_in_file, ignore_on_line
from wavelens.rules.rule import Severity
from wavelens.text.span import Edit, Span

_MAX_FINDINGS = 20
_NUMBERED = re.compile(r"`%?[0-9]+`")


class QuickFix(NamedTuple):
    title: str
    result: Result
    edits: list[Edit] | None
    """None stands for fixing every finding of the rule, which is worked out only once it is chosen."""
    is_preferred: bool = False


def results_at(analyzer: Analyzer, span: Span) -> list[Result]:
    segments = analyzer.document.segments_between(span.line, span.end_line)
    return [result for result in analyzer.results_in(segments[:_MAX_FINDINGS]) if result.span.meets(span)]


def in_fix_all(analyzer: Analyzer) -> list[Result]:
    """Of the findings so far, those that fix-all would mend with a safe fix."""
    results = fixable(analyzer.results_so_far())
    return [] if obstacle_to_fixing_all(analyzer, results) else results


def has_numbering_error(analyzer: Analyzer, span: Span) -> bool:
    """Whether a validity error on the span's lines is about a numbered value or block."""
    results = results_at(analyzer, _whole_lines(analyzer, span))
    return any(each.rule.family == "validity" and _NUMBERED.search(each.message) for each in results)


def _whole_lines(analyzer: Analyzer, span: Span) -> Span:
    return Span(span.line, 0, span.end_line, len(analyzer.document.buffer.line(span.end_line)))


def quick_fixes(analyzer: Analyzer, span: Span) -> Iterator[QuickFix]:
    """For the findings on the span's lines, since editors ask wherever the cursor happens to be."""
    buffer = analyzer.document.buffer
    results = results_at(analyzer, _whole_lines(analyzer, span))
    results = sorted(results, key=lambda result: not result.span.meets(span))[:_MAX_FINDINGS]
    for result in results:
        # Mending invalid IR does not depend on the target.
        if result.rule.severity is not Severity.ERROR and fault_in_target(analyzer, [result]):
            continue
        if result.fix and (edits := edits_for(result)):
            yield QuickFix(result.fix.title, result, edits, result.fix.is_safe)
    firsts = {result.rule: result for result in reversed(results)}
    counts = Counter(each.rule for each in in_fix_all(analyzer)) if firsts else {}
    for rule, result in reversed(firsts.items()):
        if result.fix and result.fix.is_safe and counts[rule] > 1:
            yield QuickFix(f"Fix every {rule.name} in this file", result, None)
    for rule, result in reversed(firsts.items()):
        if rule.severity is not Severity.ERROR:
            yield QuickFix(
                f"Ignore {rule.name} on this line", result, [ignore_on_line(buffer, rule.name, result.span)]
            )
            yield QuickFix(f"Ignore {rule.name} in this file", result, [ignore_in_file(buffer, rule.name)])
