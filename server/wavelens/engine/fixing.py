"""Fix-all: applies fixes to a copy of the text, again and again, until none is left."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from wavelens.analysis.purity import is_removable
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.edit_history import EditHistory
from wavelens.engine.results import Result
from wavelens.engine.runner import report_failure
from wavelens.engine.steps import Steps, finish
from wavelens.engine.unused import UnusedCode
from wavelens.ir.function import Function
from wavelens.ir.module import Module
from wavelens.ir.scope import Scope
from wavelens.rewrite.lowering import declaration_edits, edits_of, function_edits, independent
from wavelens.rewrite.plan import Declaration
from wavelens.rules.rule import Severity
from wavelens.text.buffer import split_lines
from wavelens.text.span import Edit

# Fixes that undo each other would be a bug, and this keeps it from being a hang.
_MAX_ROUNDS = 1000


class Fixed(NamedTuple):
    text: str
    counts: Counter[str]
    """How many fixes of each rule went in."""


def edits_for(result: Result) -> list[Edit] | None:
    """The edits of one result's fix, in order; None if it has none."""
    try:
        return sorted(edits_of(result.fix.plan), key=lambda edit: edit.span) if result.fix else None
    except Exception:
        report_failure(result.rule)
        return None


def fixable(results: Iterable[Result], unsafe: bool = False, spare_unused: bool = True) -> list[Result]:
    """Those whose fixes fix-all applies. It leaves unused code alone, which is often still being written."""
    unused = UnusedCode()

    def is_wanted(result: Result) -> bool:
        fix = result.fix
        if fix is None or not (unsafe or fix.is_safe):
            return False
        if not spare_unused:
            return True
        if result.rule.family == "filecheck":
            return False  # What a test should check is for its author to say, one line at a time.
        # Invalid IR breaks the file whether or not it is used, so that is still mended in place.
        rewritten = () if result.rule.severity is Severity.ERROR else filter(is_removable, fix.plan.splices)
        return not any(each in unused for each in (*fix.plan.erased, *rewritten))

    return list(filter(is_wanted, results))


def fix_all(
    analyzer: Analyzer, unsafe: bool = False, rule: str | None = None, spare_unused: bool = True
) -> Fixed:
    """Without `spare_unused`, it shows all that the rules can do, as when comparing them with LLVM."""
    return finish(_fix_in_rounds(analyzer, rule, unsafe, spare_unused))


def fix_all_as_edits(analyzer: Analyzer, unsafe: bool, rule: str | None) -> Steps[list[Edit]]:
    """The outcome of `fix_all` as small edits, in order. Abandon it if the analyzer's text changes."""
    history = EditHistory(analyzer.document.buffer.lines)
    fixed = yield from _fix_in_rounds(analyzer, rule, unsafe, history=history)
    return history.edits_to(fixed.text) if fixed.counts else []


def _fix_in_rounds(
    analyzer: Analyzer,
    rule: str | None,
    unsafe: bool,
    spare_unused: bool = True,
    history: EditHistory | None = None,
) -> Steps[Fixed]:
    # The fix of a finding that takes a run is never safe, so a safe fix-all need not wait for one.
    yield from analyzer.run_kernels() if unsafe else analyzer.work()
    results = analyzer.results_so_far()
    counts: Counter[str] = Counter()
    text = analyzer.document.buffer.text
    for _ in range(_MAX_ROUNDS):
        edits: list[Edit] = []
        lines: list[int] = []
        wanted = fixable((each for each in results if rule in (None, each.rule.name)), unsafe, spare_unused)
        yield from _plan_round(wanted, edits, lines, counts)
        if not edits:
            break
        text = analyzer.document.buffer.edited(edits)
        if history:
            history.record(analyzer.document.buffer.lines, edits)
        analyzer = Analyzer(text, analyzer.settings, analyzer.document.parser)
        # A fix can only lead to others in its own function, and in those that searched the module.
        plans = (result.fix.plan for result in results if result.fix)
        lines = sorted(lines + [_first_line(plan.place) for plan in plans if plan.scope.has_searched])
        segments = dict.fromkeys(map(analyzer.document.segment_at, _lines_after(edits, lines)))
        analyzer.confine_to(segments)
        yield from analyzer.run_kernels() if unsafe else analyzer.work()
        results = analyzer.results_in(segments)
    return Fixed(text, counts)


def _plan_round(
    results: Iterable[Result], edits: list[Edit], lines: list[int], counts: Counter[str]
) -> Steps[None]:
    """Adds the edits of as many fixes as can go in together, and the first line of each function fixed."""
    by_place: dict[Function | Scope, dict[int, Result]] = {}
    for result in results:
        assert result.fix
        by_place.setdefault(result.fix.plan.place, {})[id(result.fix.plan)] = result
    declarations: dict[Module, dict[str, Declaration]] = {}
    for place, candidates in by_place.items():
        if isinstance(place, Function) and place.scope in by_place:
            continue  # The plain edits of its segment could clash with these, which wait for the next round.
        plans = independent(result.fix.plan for result in candidates.values() if result.fix)
        try:
            edits += function_edits(plans)
        except Exception:
            plans = [plan for plan in plans if edits_for(candidates[id(plan)])][:1]
            edits += function_edits(plans) if plans else []
        for plan in plans:
            counts[candidates[id(plan)].rule.name] += 1
            declarations.setdefault(plan.scope.module, {}).update(plan.declarations)
        lines.append(_first_line(place))
        yield
    for module, needed in declarations.items():
        edits += declaration_edits(module, needed)


def _first_line(place: Function | Scope) -> int:
    return place.scope.segment.start + place.span.line if isinstance(place, Function) else place.segment.start


def _lines_after(edits: list[Edit], lines: list[int]) -> list[int]:
    """Where rising line numbers end up after the edits."""
    upcoming = sorted(edits, reverse=True)
    moved, growth = [], 0
    for line in lines:
        while upcoming and upcoming[-1].span.line < line:
            span, text = upcoming.pop()
            growth += len(split_lines(text)) - 1 - (span.end_line - span.line)
        moved.append(line + growth)
    return moved
