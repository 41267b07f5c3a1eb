"""The ways in which a function can be entered. A witness has to be one of them.

A kernel is entered by a launch. A helper is entered by a call, with the launch of the kernel above it, the
arguments of that call, and only the lanes that passed the tests on the way there.
"""

from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from wavelens.analysis.call_graph import calls_to_definitions
from wavelens.analysis.facts import Asker, Facts, Gap, ModuleView
from wavelens.analysis.lanes.flow.callees import Callees, starts_with_all_lanes, turns_lanes_off
from wavelens.analysis.lanes.flow.callers import MOST_CALLERS_UP
from wavelens.analysis.lanes.flow.first_pass import FirstPass
from wavelens.analysis.lanes.group.ids import library_function
from wavelens.analysis.lanes.group.layout import Layout, layout_of, reads_row
from wavelens.analysis.lanes.instructions.context import Context, Purpose
from wavelens.analysis.lanes.terms.term import Term
from wavelens.analysis.lanes.witness.conditions import Hops, promises_of, test_of
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.live_code import is_reached
from wavelens.ir.constants import IntConstant

MOST_TESTS = 256
_MOST_ENTRIES = 8
_TILE_WIDTH = 16
_MANY_CALLS = Gap(
    "whether its lanes differ for some of its callers", "it is called in too many ways, or from too deep"
)


class Rows(Enum):
    """What to take for the rows of a work-group that has several, and whose shape is not known."""

    WHOLE_WAVES = auto()
    TILE = auto()


class Entry(NamedTuple):
    layout: Layout
    """It always has a shape."""
    guesses_rows: bool
    has_all_lanes: bool
    arguments: tuple[Term, ...] = ()
    """There are none if they are free."""
    tests: tuple[Term, ...] = ()
    """What holds in the lanes that come in."""
    promises: tuple[Term, ...] = ()

    def context(self, facts: Facts, asker: Asker, prefix: str = "") -> Context:
        outside = Callees(facts, asker, self.layout, Purpose.WITNESS, self.arguments)
        has_all_lanes = self.has_all_lanes and not facts.get(turns_lanes_off)
        return Context(self.layout, Purpose.WITNESS, outside, has_all_lanes, prefix)


class Entries(NamedTuple):
    some: tuple[Entry, ...]
    gap: Gap | None = None
    """It is there if there are more than these."""


def entries_of(facts: Facts, asker: Asker, rows: Rows, depth: int = MOST_CALLERS_UP) -> Entries:
    is_callable = facts.get(launch_of).convention is Convention.CALLABLE
    calls = asker.ask(_calls_to, facts.function.name, rows, depth) if is_callable else None
    return calls or Entries((_launch_of(facts, asker, rows),))


def _launch_of(facts: Facts, asker: Asker, rows: Rows) -> Entry:
    layout = facts.get(layout_of)
    guesses_rows = layout.shape is None and _has_rows(facts, asker)
    if layout.shape is None:
        width = layout.items
        if guesses_rows:
            width = min(layout.wave_size if rows is Rows.WHOLE_WAVES else _TILE_WIDTH, layout.items)
        height = min(layout.items // width, _TILE_WIDTH)
        layout = layout._replace(items=width * height, shape=(width, height, 1))
    return Entry(layout, guesses_rows, starts_with_all_lanes(facts))


def _has_rows(facts: Facts, asker: Asker, depth: int = MOST_CALLERS_UP) -> bool:
    """Whether it or a callee reads the y or z id."""
    for call in facts.function.calls:
        if library_function(call.callee_name or "") in ("local_id", "global_id") and call.argument_count == 1:
            axis = call.arguments[0].value
            if isinstance(axis, IntConstant) and axis.value > 0:
                return True
    # The library's own function reads all three ids, whichever it is asked for.
    callees = (name for name in facts.get(calls_to_definitions) if not library_function(name))
    return facts.get(reads_row) or (
        depth > 0 and any(asker.ask(_named_has_rows, each, depth - 1) for each in callees)
    )


def _named_has_rows(module: ModuleView, name: str, depth: int) -> bool:
    facts = module.facts_of(name)
    return facts is not None and _has_rows(facts, module, depth)


def _calls_to(module: ModuleView, name: str, rows: Rows, depth: int) -> Entries | None:
    """None if no other function calls it."""
    users = (user for user in module.users_of(name) or () if user.function.name != name)
    callers = [user for user in users if name in user.get(calls_to_definitions)]
    if not callers:
        return None
    if depth == 0:
        return Entries((), _MANY_CALLS)
    found: dict[Entry, None] = {}
    gap = None
    for caller in callers:
        # A kernel has no callers, so one answer about it does for every depth.
        depth_left = depth - 1 if caller.get(launch_of).convention is Convention.CALLABLE else 0
        entries = module.ask(_calls_made_by, caller.function.name, rows, depth_left).get(name, Entries(()))
        found |= dict.fromkeys(entries.some)
        gap = gap or entries.gap
        if len(found) > _MOST_ENTRIES:
            return Entries(tuple(found)[:_MOST_ENTRIES], _MANY_CALLS)
    return Entries(tuple(found), gap)


def _calls_made_by(module: ModuleView, name: str, rows: Rows, depth: int) -> dict[str, Entries]:
    """For all its callees at once. A call in a loop is taken in the first pass."""
    facts = module.facts_of(name)
    if facts is None:
        return {}
    ways_in, hops = entries_of(facts, module, rows, depth), facts.get(Hops)
    calls_by_callee = facts.get(calls_to_definitions)
    found: dict[str, dict[Entry, None]] = {callee: {} for callee in calls_by_callee}
    gaps = dict.fromkeys(calls_by_callee, ways_in.gap)
    for entry in ways_in.some:
        evaluator = FirstPass(facts, entry.context(facts, module, f"{name}/"))
        promises = promises_of(facts, evaluator, module)[:MOST_TESTS]
        for callee, calls in calls_by_callee.items():
            # The callee's own promises are read where it makes them.
            kept = (*entry.promises, *(each.holds for each in promises if each.made_by != callee))
            for call in (each for each in calls if is_reached(each, facts)):
                way = list(islice(hops.losing_lanes(call.block), MOST_TESTS))
                if len(way) == MOST_TESTS or len(found[callee]) > _MOST_ENTRIES:
                    gaps[callee] = _MANY_CALLS
                    break
                made = entry._replace(
                    has_all_lanes=evaluator.has_all_lanes(call.block),
                    arguments=tuple(evaluator.operand(call, at) for at in range(call.argument_count)),
                    tests=(*entry.tests, *(test_of(hop, evaluator) for hop in reversed(way))),
                    promises=tuple(dict.fromkeys(kept)),
                )
                found[callee][made] = None
    return {callee: Entries(tuple(found[callee]), gaps[callee]) for callee in found}
