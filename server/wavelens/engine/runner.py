"""Runs the enabled rules on one function or segment."""

import logging
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from typing import TypeVar

from wavelens.amdgpu.catalogue import matching_signature
from wavelens.amdgpu.intrinsics import base_name
from wavelens.analysis.facts import Facts
from wavelens.analysis.libraries import is_in_installed_library
from wavelens.engine.steps import Steps
from wavelens.ir.instructions import Call, by_signature
from wavelens.ir.signatures import CallSignature
from wavelens.ir.traits import traits_of, traits_of_segment
from wavelens.rules.rule import CallRule, Finding, FunctionRule, Rule, SegmentFacts, SegmentRule, Severity
from wavelens.syntax import types
from wavelens.syntax.nodes import Kind

Found = tuple[Rule, Finding]
_Rule = TypeVar("_Rule", FunctionRule, SegmentRule)

_LONG_FUNCTION = 200
_CHECKS_PER_SLICE = 200
_log = logging.getLogger(__name__)
_failed_rules: set[str] = set()


class Runner:
    def __init__(self, rules: Iterable[Rule]) -> None:
        rules = list(rules)
        segment_rules = [rule for rule in rules if isinstance(rule, SegmentRule)]
        function_rules = [rule for rule in rules if isinstance(rule, FunctionRule)]
        self._call_rules = [rule for rule in rules if isinstance(rule, CallRule)]
        self._segment_rules_for = lru_cache(maxsize=256)(partial(_with_needs_met, segment_rules))
        self._function_rules_for = lru_cache(maxsize=4096)(partial(_with_needs_met, function_rules))
        self._rules_for = lru_cache(maxsize=4096)(self._match_rules)
        self._rules_named = lru_cache(maxsize=4096)(self._match_name)

    def check_segment(self, facts: SegmentFacts) -> list[Found]:
        found: list[Found] = []
        try:
            traits = traits_of_segment(facts.outline, facts.scope)
        except Exception:
            traits = None  # The rules will meet the same fault, and each then loses only its own finding.
        for rule in self._segment_rules_for(traits, facts.target.is_amdgpu):
            try:
                for finding in rule.run(facts):
                    found.append((rule, finding))
            except Exception:
                report_failure(rule)
        return found

    def check_function(self, facts: Facts) -> Steps[list[Found]]:
        found: list[Found] = []
        is_amdgpu = facts.target.is_amdgpu
        is_long = len(facts.function.instructions) > _LONG_FUNCTION
        for rule in self._function_rules_for(traits_of(facts.function), is_amdgpu):
            try:
                for finding in rule.run(facts):
                    if finding is None:
                        yield
                    else:
                        found.append((rule, finding))
            except Exception:
                report_failure(rule)
            if is_long:
                yield
        if not is_amdgpu:
            return found
        others = [facts.for_target(target) for target in facts.target.alternatives]
        count = 0
        for callee, calls in facts.function.callees.items():
            if callee and not self._rules_named(f"@{callee}"):
                continue
            for signature, alike in by_signature(calls).items():
                for call_rule in self._rules_for(callee, signature):
                    for call in alike:
                        has_findings = _check_call(call_rule, call, facts, others, found)
                        count += 1
                        if count % _CHECKS_PER_SLICE == 0:
                            yield
                        if call_rule.by_form and not has_findings:
                            break
        return found

    def _match_rules(self, callee: str, signature: CallSignature) -> list[CallRule]:
        rules = self._rules_named(f"@{callee}" if callee else "asm" if signature.is_inline_asm else "")
        is_sound = not rules or _fits(base_name(callee) if callee else None, signature)
        return [rule for rule in rules if is_sound or rule.severity is not Severity.INFO]

    def _match_name(self, whole: str) -> list[CallRule]:
        if not whole.startswith(("@llvm.", "asm")):
            return []
        base = base_name(whole[1:])
        return [
            rule for rule in self._call_rules if any(_matches(each, whole, base) for each in rule.patterns)
        ]


def _with_needs_met(rules: list[_Rule], traits: frozenset[Kind | str] | None, is_amdgpu: bool) -> list[_Rule]:
    """`traits` is None if they are not known."""
    return [
        rule
        for rule in rules
        if (is_amdgpu or rule.for_any_target)
        and (traits is None or not rule.needs or not traits.isdisjoint(rule.needs))
    ]


def _check_call(rule: CallRule, call: Call, facts: Facts, others: list[Facts], found: list[Found]) -> bool:
    """Adds to `found`. False if the rule passes the call."""
    try:
        findings = _listed(rule.run(call, facts))
        if findings and not _is_out_of_reach(rule, call, facts):
            found += ((rule, each) for each in _vetted(findings, rule, call, others))
    except Exception:
        report_failure(rule)
        return True
    return bool(findings)


def _matches(pattern: str, whole: str, base: str | None) -> bool:
    name = whole if pattern.startswith("@") or pattern == "asm" else base
    prefix, star, _ = pattern.partition("*")
    # Compiling every pattern would show in the start-up time.
    return name == pattern or bool(name and star and name.startswith(prefix) and fnmatchcase(name, pattern))


def _is_out_of_reach(rule: CallRule, call: Call, facts: Facts) -> bool:
    """An author cannot act on a remark about a library's code."""
    return rule.severity is Severity.INFO and is_in_installed_library(call, facts)


def _vetted(findings: list[Finding], rule: CallRule, call: Call, others: list[Facts]) -> list[Finding]:
    for finding in findings:
        if finding.fix and others:
            _mark_if_not_portable(finding, [(other, _listed(rule.run(call, other))) for other in others])
    return findings


def _mark_if_not_portable(finding: Finding, elsewhere: list[tuple[Facts, list[Finding]]]) -> None:
    """A fix is only safe if the rule makes the very same one for the target of every RUN line."""
    fix = finding.fix
    assert fix
    differing = [
        str(other.target)
        for other, findings in elsewhere
        if not any(each.fix and each.fix.plan == fix.plan and each.fix.risk == fix.risk for each in findings)
    ]
    if differing:
        more = f" and {len(differing) - 1} more" if len(differing) > 1 else ""
        risk = f"not right for another RUN line's {differing[0].replace(', ', ' ')}{more}"
        finding.fix = fix._replace(risk=f"{fix.risk}; {risk}" if fix.risk else risk)


def _fits(intrinsic: str | None, signature: CallSignature) -> bool:
    # The catalogue lets a named type pass for anything. A combine must not take one for a number.
    result, *arguments = (
        types.struct([]) if isinstance(each, types.NamedType) else each
        for each in (signature.result, *signature.arguments)
    )
    return signature.opcode == "call" and (
        intrinsic is None or bool(matching_signature(intrinsic, result, arguments))
    )


def _listed(outcome: Finding | Iterable[Finding] | None) -> list[Finding]:
    return [] if outcome is None else [outcome] if isinstance(outcome, Finding) else list(outcome)


def report_failure(rule: Rule) -> None:
    """A rule that raises loses its own finding and nothing else. Call this while handling the exception."""
    if rule.name not in _failed_rules:
        _failed_rules.add(rule.name)
        _log.exception("the rule %s failed, which is a bug in wavelens; its finding is left out", rule.name)
