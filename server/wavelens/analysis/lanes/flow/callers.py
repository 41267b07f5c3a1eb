"""Follows a function's arguments back to what its callers pass.

A caller is evaluated once for all the calls that it makes, so a kernel with a thousand helpers is not
evaluated a thousand times.
"""

from collections.abc import Container

from wavelens.analysis.call_graph import calls_to_definitions
from wavelens.analysis.facts import Asker, Facts, ModuleView
from wavelens.analysis.lanes.flow.callees import Callees, starts_with_all_lanes
from wavelens.analysis.lanes.flow.every_pass import EveryPass
from wavelens.analysis.lanes.flow.merging import one_of
from wavelens.analysis.lanes.group.layout import Layout, layout_of
from wavelens.analysis.lanes.instructions.context import Context, Purpose
from wavelens.analysis.lanes.instructions.steps import bits_of, number_term
from wavelens.analysis.lanes.terms.term import Origin, Term, Unknown, unknown
from wavelens.analysis.launch import Convention, launch_of
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call
from wavelens.ir.locating import globals_named

MOST_CALLERS_UP = 8
"""How long a chain of callers is followed. It also ends the walk round a recursion."""

_Arguments = tuple[Term | None, ...]


class CallersAndCallees(Callees):
    """The outside of a function whose arguments are whatever its callers pass."""

    def __init__(
        self, facts: Facts, asker: Asker, layout: Layout, purpose: Purpose, depth: int = MOST_CALLERS_UP
    ) -> None:
        super().__init__(facts, asker, layout, purpose)
        self._depth = depth

    def argument(self, index: int) -> Term | None:
        if self._depth == 0 or self._facts.get(launch_of).convention is not Convention.CALLABLE:
            return None
        name = self._facts.function.name
        return self._asker.ask(_argument_of, name, index, self._layout, self._purpose, self._depth)


def _argument_of(
    module: ModuleView, name: str, index: int, layout: Layout, purpose: Purpose, depth: int
) -> Term | None:
    facts = module.facts_of(name)
    if facts is None or index >= len(facts.function.arguments):
        return None
    bits, origin = bits_of(facts.function.arguments[index].type), Origin(f"{name}({index})")
    doubtful = unknown(Unknown.DOUBTFUL, bits, origin)
    users = module.users_of(name)
    passed = [doubtful] if users is None else []
    for user in users or ():
        if constants := _constants_passed_by(user, name, index):
            passed += (each if each.bits == bits else doubtful for each in constants)
            continue
        # A kernel has no callers, so one answer about it does for every depth.
        depth_left = depth - 1 if user.get(launch_of).convention is Convention.CALLABLE else 0
        calls = module.ask(_arguments_passed_by, user.function.name, layout, purpose, depth_left)
        for arguments in calls.get(name, [()]):
            term = arguments[index] if index < len(arguments) else None
            passed.append(term if term and term.bits == bits else doubtful)
    if passed and facts.function.prototype.linkage not in ("internal", "private"):
        passed.append(unknown(Unknown.INPUT, bits, origin))
    return one_of(passed, origin.name) if passed else None


def _constants_passed_by(user: Facts, callee: str, index: int) -> list[Term]:
    """One for each call, or none unless all pass a number. That spares evaluating the caller."""
    calls = user.get(calls_to_definitions).get(callee, [])
    values = [call.arguments[index].value for call in calls if index < call.argument_count]
    numbers = [term for each in values if isinstance(each, IntConstant) and (term := number_term(each))]
    return numbers if len(numbers) == len(calls) and callee not in user.get(_address_taken) else []


def _address_taken(facts: Facts) -> Container[str]:
    return globals_named(facts.function)


def _arguments_passed_by(
    module: ModuleView, name: str, layout: Layout, purpose: Purpose, depth: int
) -> dict[str, list[_Arguments]]:
    """For each callee, what each call passes. A function whose address is taken is left out."""
    facts = module.facts_of(name)
    if facts is None or not _numbers_lanes_alike(facts.get(layout_of), layout):
        return {}
    outside = CallersAndCallees(facts, module, layout, purpose, depth)
    evaluator = EveryPass(facts, Context(layout, purpose, outside, starts_with_all_lanes(facts), f"{name}/"))
    return {
        callee: [_arguments_at(call, evaluator) for call in calls]
        for callee, calls in facts.get(calls_to_definitions).items()
        if callee not in facts.get(_address_taken)
    }


def _numbers_lanes_alike(first: Layout, second: Layout) -> bool:
    return first == second or (first.wave_size == second.wave_size and first.is_one_row and second.is_one_row)


def _arguments_at(call: Call, evaluator: EveryPass) -> _Arguments:
    terms = [evaluator.operand(call, index) for index in range(call.argument_count)]
    if all(term.is_same for term in terms):
        return tuple(terms)
    # The callee does not see the caller's tests, so it is told where they leave only lanes that agree.
    guards = evaluator.guards(call.block)
    return tuple(
        unknown(Unknown.FIXED, term.bits, Origin(evaluator.name_of((call, index))))
        if not term.is_same and guards.make_same(term)
        else term
        for index, term in enumerate(terms)
    )
