"""Gives the accesses that share one cause one finding."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import layout_of
from wavelens.analysis.live_code import is_reached
from wavelens.analysis.memory.costs import Costed, authors_costs
from wavelens.analysis.memory.screening import may_have_findings
from wavelens.rules.rule import Finding, Note, SymbolNote

_MOST_NOTES = 12


def by_cause(
    is_costly: Callable[[Costed, Facts], bool], cause: Callable[[Costed], Hashable], facts: Facts
) -> Iterable[list[Costed]]:
    groups: dict[Hashable, list[Costed]] = {}
    for each in facts.get(authors_costs) if facts.get(may_have_findings) else ():
        if is_costly(each, facts) and is_reached(each.access.instruction, facts):
            groups.setdefault((each.access.array or each.access.operation.kind, cause(each)), []).append(each)
    return (loops_first(group, facts) for group in groups.values())


def loops_first(group: list[Costed], facts: Facts) -> list[Costed]:
    cycles = facts.get(Cycles)
    return sorted(group, key=lambda each: -cycles.depth_of(each.access.instruction.block))


def finding_on(
    group: list[Costed],
    message: str,
    facts: Facts,
    more_notes: Sequence[Note] = (),
    symbol_notes: Sequence[SymbolNote] = (),
) -> Finding:
    """It is on the first access, with the others as its notes."""
    first, *others = (each.access.instruction for each in group)
    notes = [Note(each.span, "The same here") for each in others[:_MOST_NOTES]]
    if len(others) > _MOST_NOTES:
        more = len(others) - _MOST_NOTES
        notes[-1] = notes[-1]._replace(message=f"The same here, and in {more} more places")
    if group[0].observed:
        message = f"in this run, {message}"
    elif facts.get(layout_of).shape is None:
        message = f"in the usual launch, {message}"
    return Finding(first, message, notes=[*more_notes, *notes], symbol_notes=symbol_notes)


def subject_of(group: list[Costed], facts: Facts) -> str:
    """Such as `this load in a loop, like 3 more,`."""
    access = group[0].access
    in_loop = " in a loop" if facts.get(Cycles).innermost(access.instruction.block) else ""
    others = f", like {len(group) - 1} more," if len(group) > 1 else ""
    return f"this {access.operation.kind}{in_loop}{others}"
