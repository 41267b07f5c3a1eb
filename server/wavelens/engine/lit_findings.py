"""Judges a lit test as a test: for every RUN line's target, and with no word of an llc that it never runs."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from wavelens.amdgpu.target import Target
from wavelens.engine.lit_test import TestedTarget
from wavelens.engine.runner import Found
from wavelens.engine.steps import Steps
from wavelens.rules.rule import Finding, Rule, Severity
from wavelens.text.span import SegmentSpan

_FAMILIES_ON_LLC = ("backend", "target", "hazard", "miscompile", "tensor")
_TRUE_WITHOUT_LLC = (
    *("unknown-gpu", "unknown-intrinsic", "divergent-barrier", "spin-lock-in-wave"),
    *("missing-convergent", "calling-convention-mismatch", "work-group-size-conflict"),
)
_FAMILIES_ON_COSTS = ("access", "cost")
_RULES_ON_COSTS = ("waterfall-loop", "hidden-uniform")
_MOST_LINES_NAMED = 4


class Judged(NamedTuple):
    rule: Rule
    finding: Finding
    run_lines: tuple[int, ...]
    """Empty if it holds for them all."""


def is_about_cost(rule: Rule) -> bool:
    """Such a finding is usually what a test is there to show."""
    return rule.family in _FAMILIES_ON_COSTS or rule.name in _RULES_ON_COSTS


def is_about_llc(rule: Rule) -> bool:
    is_warning = rule.severity is Severity.WARNING
    return is_about_cost(rule) or (
        is_warning and rule.family in _FAMILIES_ON_LLC and rule.name not in _TRUE_WITHOUT_LLC
    )


def is_for_each_target(rule: Rule) -> bool:
    """Rewrites and costs are worked out for the first target alone."""
    return rule.severity is not Severity.INFO and not is_about_cost(rule) and not rule.for_any_target


def judged(
    found: list[Found],
    first: Target,
    tested: Sequence[TestedTarget],
    check_for: Callable[[Target], Steps[list[Found]]],
) -> Steps[list[Judged]]:
    """`found` are the findings for the `first` target. `check_for` gives the warnings for another."""
    is_compiled = any(each.compiling for each in tested)
    settled = [
        Judged(rule, finding, ())
        for rule, finding in found
        if (is_compiled or not is_about_llc(rule)) and not is_for_each_target(rule)
    ]
    own = [(rule, finding) for rule, finding in found if is_for_each_target(rule)]
    if not any(_is_same(each.target, first) for each in tested):
        tested = [TestedTarget(first, [], []), *tested]
    holding: dict[tuple[Rule, SegmentSpan], list[tuple[TestedTarget, list[Finding]]]] = {}
    for each in sorted(tested, key=lambda each: not _is_same(each.target, first)):
        here: dict[tuple[Rule, SegmentSpan], list[Finding]] = {}
        for rule, finding in own if _is_same(each.target, first) else (yield from check_for(each.target)):
            if each.compiling or not is_about_llc(rule):
                here.setdefault((rule, finding.span), []).append(finding)
        for key, findings in here.items():
            holding.setdefault(key, []).append((each, findings))
    for (rule, _), holders in holding.items():
        settled += _merged(rule, holders, first, tested)
    return settled


def _merged(
    rule: Rule,
    holders: list[tuple[TestedTarget, list[Finding]]],
    first: Target,
    tested: Sequence[TestedTarget],
) -> Iterator[Judged]:
    """One cause is one finding, in the words for the first target that it holds for."""

    def lines_of(each: TestedTarget) -> list[int]:
        return each.compiling if is_about_llc(rule) else each.run_lines

    numbers = sorted({number for each, _ in holders for number in lines_of(each)})
    holds_for_all = all(number in numbers for each in tested for number in lines_of(each))
    earliest, findings = holders[0]
    is_for_first = _is_same(earliest.target, first)
    for finding in findings:
        if is_for_first and (holds_for_all or not numbers):
            yield Judged(rule, finding, ())
        else:
            message = f"{finding.message} ({_named(numbers)})"
            fix = finding.fix if is_for_first else None
            yield Judged(rule, Finding(finding.span, message, fix, finding.notes), tuple(numbers))


def _is_same(target: Target, other: Target) -> bool:
    return target == other and target.triple == other.triple


def _named(numbers: list[int]) -> str:
    *rest, last = map(_ordinal, numbers[:_MOST_LINES_NAMED])
    if len(numbers) > _MOST_LINES_NAMED:
        return f"the {', '.join((*rest, last))} and later RUN lines"
    return f"the {', '.join(rest)} and {last} RUN lines" if rest else f"the {last} RUN line"


def _ordinal(number: int) -> str:
    is_teen = 10 <= number % 100 < 20
    return f"{number}{'th' if is_teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
