"""Gives the accesses that share one cause one finding."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import layout_of
from wavelens.analysis.live_code import is_reached
from wavelens.analysis.memory.basis import Remarks, kept_remarks
from wavelens.analysis.memory.costs import Costed
from wavelens.analysis.memory.judgement import knows_its_lanes
from wavelens.ir.instructions import Instruction
from wavelens.rules.rule import Finding, Note

_MOST_NOTES = 12


def by_cause(
    costly: Iterable[Costed], cause: Callable[[Costed], Hashable], facts: Facts
) -> list[list[Costed]]:
    groups: dict[Hashable, list[Costed]] = {}
    for each in costly:
        if is_reached(each.access.instruction, facts):
            groups.setdefault((each.access.operation.kind, each.access.array, cause(each)), []).append(each)
    return [loops_first(group, facts) for group in groups.values()]


def loops_first(group: list[Costed], facts: Facts) -> list[Costed]:
    cycles = facts.get(Cycles)
    return sorted(group, key=lambda each: -cycles.depth_of(each.access.instruction.block))


def remark_on(group: list[Costed], message: str) -> tuple[str, list[Instruction]]:
    return message, [each.access.instruction for each in group]


def findings_from(facts: Facts, remark: Callable[[Facts], Remarks[str]]) -> Iterator[Finding]:
    """Each is on the first access of its remark, with the others as its notes."""
    for message, (first, *others) in kept_remarks(facts, remark) if facts.get(knows_its_lanes) else ():
        notes = [Note(each.span, "The same here") for each in others[:_MOST_NOTES]]
        if len(others) > _MOST_NOTES:
            more = len(others) - _MOST_NOTES
            notes[-1] = notes[-1]._replace(message=f"The same here, and in {more} more places")
        launch = "" if facts.get(layout_of).shape else "in the usual launch, "
        yield Finding(first, launch + message, notes=notes)


def subject_of(group: list[Costed], facts: Facts) -> str:
    """Such as `this load in a loop, like 3 more,`."""
    access = group[0].access
    in_loop = " in a loop" if facts.get(Cycles).innermost(access.instruction.block) else ""
    return f"this {access.operation.kind}{in_loop}" + f", like {len(group) - 1} more," * (len(group) > 1)
