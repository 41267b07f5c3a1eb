"""What a pass did to the lanes: which values it made divergent, and which cross-lane operations it moved."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from wavelens.amdgpu.intrinsics import base_name
from wavelens.amdgpu.traits import traits_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.timeline import Step, facts_of
from wavelens.ir.instructions import Instruction
from wavelens.syntax.numbering import without_local_names
from wavelens.text.line_diff import matching_runs


class TurnedDivergent(NamedTuple):
    function: str
    value: str
    line: int


class LaneChanges(NamedTuple):
    turned_divergent: list[TurnedDivergent]
    cross_lane_added: Counter[str]
    cross_lane_removed: Counter[str]


def lane_changes(analyzer: Analyzer, step: Step) -> LaneChanges:
    changes = LaneChanges([], Counter(), Counter())
    for versions in step.versions:
        old, new = (facts_of(analyzer, version) for version in versions)
        if new.target.is_amdgpu:
            changes.turned_divergent.extend(_turned_divergent(old, new))
            before, after = _cross_lane_calls(old), _cross_lane_calls(new)
            changes.cross_lane_added.update(after - before)
            changes.cross_lane_removed.update(before - after)
    return changes


def _turned_divergent(old: Facts, new: Facts) -> Iterator[TurnedDivergent]:
    was, now = old.get(Uniformity), new.get(Uniformity)
    earlier = _counterparts(_values_of(old), _values_of(new))
    for value in _values_of(new):
        if value in earlier and now.is_divergent(value) and not was.is_divergent(earlier[value]):
            yield TurnedDivergent(
                new.function.name, value.text, new.function.scope.segment.start + value.line
            )


def _values_of(facts: Facts) -> list[Instruction]:
    return [each for each in facts.function.instructions if each.name]


def _counterparts(old: list[Instruction], new: list[Instruction]) -> dict[Instruction, Instruction]:
    """A named value keeps its name. A numbered one is renumbered, so it goes by its text and place."""
    texts = ([without_local_names(each.source_text) for each in values] for values in (old, new))
    found = {
        new[new_start + index]: old[start + index]
        for start, new_start, length in matching_runs(*texts)
        for index in range(length)
        if (new[new_start + index].name or "").isdigit()
    }
    named = {each.name: each for each in old if not (each.name or "").isdigit()}
    return found | {each: named[each.name] for each in new if each.name in named}


def _cross_lane_calls(facts: Facts) -> Counter[str]:
    callees = (call.callee_name for call in facts.function.calls)
    return Counter(callee for callee in callees if callee and traits_of(base_name(callee)).is_cross_lane)
