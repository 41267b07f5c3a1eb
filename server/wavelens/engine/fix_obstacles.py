"""Why a file's fixes must not be applied, although each is right for the target that wavelens assumed."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from wavelens.amdgpu.processors import processor_of_triple
from wavelens.amdgpu.target import Origin, Target
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.results import Result
from wavelens.engine.settings import TARGET_KEYS
from wavelens.ir.function import Function
from wavelens.rules.rule import SegmentFacts
from wavelens.rules.source.invalid_comment import invalid_comment

_LIKENESS_OF_A_MISSPELT_KEY = 0.5
_TRIPLE_WITH_A_GPU = re.compile(r"amdgpu[0-9]+\.")


class Obstacle(NamedTuple):
    reason: str
    """It completes "not fixed, because ..."."""
    is_fault: bool
    """False for a lit test, which is left alone by design."""


def obstacle_to_fixing_all(analyzer: Analyzer, results: Iterable[Result]) -> Obstacle | None:
    if analyzer.lit_test.has_checks and not analyzer.settings.fix_tests:
        return Obstacle("it is a lit test, whose input a fix would turn into its expected output", False)
    fault = fault_in_target(analyzer, results)
    return Obstacle(fault, True) if fault else None


def fault_in_target(analyzer: Analyzer, results: Iterable[Result]) -> str | None:
    """What casts doubt on the target of these results' fixes.

    After such a fault the next source names the target, and a fix for that one may break the real one.
    """
    fixed = {result.fix.plan.place: result.segment for result in results if result.fix}
    if not fixed:
        return None
    if analyzer.settings.has_faults:
        return "its settings could not all be read"
    if fault := next(_faults_in_comments(analyzer), None):
        return fault
    functions = (place for place in fixed if isinstance(place, Function))
    faults = (_fault_of(function, analyzer.target_of(fixed[function], function)) for function in functions)
    return next(filter(None, faults), None)


def _faults_in_comments(analyzer: Analyzer) -> Iterator[str]:
    document = analyzer.document
    for segment in (each for each in document.segments if each.mentions_wavelens):
        facts = SegmentFacts(document.outline(segment), analyzer.scope_of(segment), analyzer.llvm_version)
        for finding in invalid_comment.run(facts):
            span = finding.span.shifted(segment.start)
            key = document.buffer.slice(span).partition("=")[0].strip().lower()
            if get_close_matches(key[:50], TARGET_KEYS, cutoff=_LIKENESS_OF_A_MISSPELT_KEY):
                yield f"the comment on line {span.line + 1} does not set the target: {finding.message}"


def _fault_of(function: Function, target: Target) -> str | None:
    scope = function.scope
    if scope.triple is None and "triple" in scope.module.possible_keys() and scope.mentions("target triple"):
        return "its target triple does not parse"
    if not target.is_amdgpu:
        return None
    if target.cpu_name and target.processor is None:
        return f"`{target.cpu_name}` is not a known GPU"
    if scope.triple and _TRIPLE_WITH_A_GPU.match(scope.triple) and not processor_of_triple(scope.triple):
        return f"the triple `{scope.triple}` names no known GPU"
    if function.attributes.is_complete:
        return None
    groups = (key for key in scope.module.possible_keys() if key.startswith("#"))
    if broken := next(filter(scope.is_broken, groups), None):
        return f"`attributes {broken}` does not parse"
    if _is_wave_size_assumed(target) and scope.may_lack_definitions:
        return f"the attributes of `@{function.name}` are missing, and may name another wave size; choose one"
    return None


def _is_wave_size_assumed(target: Target) -> bool:
    has_a_choice = target.processor is None or len(target.processor.wave_sizes) > 1
    return has_a_choice and target.wave_size_origin in (Origin.DEFAULT, Origin.PROCESSOR)
