"""Follows lane values into the functions that are called, and back to the functions that call.

A callee is evaluated with the caller's terms as its arguments, and a caller for the one argument in question.
What comes out is the summary that `Facts.ask` remembers, so an edit reaches the asker only if it changes
that.

Recursion is settled by induction. Suppose that the inner call gives all lanes one result whenever they pass
the same arguments. If the function then does so too, it does at any depth.
"""

from typing import NamedTuple

from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts, ModuleView
from wavelens.analysis.lanes.every_pass import EveryPass
from wavelens.analysis.lanes.instructions import Context
from wavelens.analysis.lanes.layout import Layout, layout_of
from wavelens.analysis.lanes.merging import one_of
from wavelens.analysis.lanes.steps import bits_of
from wavelens.analysis.lanes.terms import Origin, Term, Unknown, unknown
from wavelens.analysis.launch import Convention, launch_of
from wavelens.ir.call_index import times_named
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call

# Past these limits, a result or an argument is unknown.
_DEEPEST_CHAIN = 10
_MOST_FUNCTIONS = 64
TURN_LANES_OFF = ("kill", "wqm.demote", "init.exec", "init.exec.from.input")
_REPLACEABLE = ("weak", "linkonce", "extern_weak")


def starts_with_all_lanes(facts: Facts) -> bool:
    is_kernel = facts.get(launch_of).convention is Convention.KERNEL
    return is_kernel and not _turns_lanes_off(facts)


def _turns_lanes_off(facts: Facts) -> bool:
    return any(is_call_to(call, *TURN_LANES_OFF) for call in facts.function.calls)


class InModule(NamedTuple):
    """The outside of the function that the user asked about."""

    facts: Facts
    layout: Layout
    follows_callers: bool
    assumes_no_overflow: bool = False

    def argument(self, index: int) -> Term | None:
        if not self.follows_callers or self.facts.get(launch_of).convention is not Convention.CALLABLE:
            return None
        return self.facts.ask(
            _argument_of, self.facts.function.name, index, self.layout, self.assumes_no_overflow
        )

    def result(self, callee: str, arguments: tuple[Term, ...], has_all_lanes: bool, name: str) -> Term | None:
        return self.facts.ask(
            _result_of, callee, arguments, has_all_lanes, name, self.layout, self.assumes_no_overflow
        )


def _result_of(
    module: ModuleView,
    callee: str,
    arguments: tuple[Term, ...],
    has_all_lanes: bool,
    name: str,
    layout: Layout,
    assumes_no_overflow: bool,
) -> Term | None:
    return _Frame(_Walk(module, layout, assumes_no_overflow)).result(callee, arguments, has_all_lanes, name)


def _argument_of(
    module: ModuleView, name: str, index: int, layout: Layout, assumes_no_overflow: bool
) -> Term | None:
    return _Frame(_Walk(module, layout, assumes_no_overflow), function=name).argument(index)


class _Walk:
    """What one question shares among all the functions that it visits."""

    def __init__(self, module: ModuleView, layout: Layout, assumes_no_overflow: bool) -> None:
        self.module = module
        self.layout = layout
        self.assumes_no_overflow = assumes_no_overflow
        self.visits = 0
        self.supposed_arguments: set[tuple[str, int]] = set()
        """Those that were supposed to be the same in all lanes while they were being worked out."""


class _Frame(NamedTuple):
    """The outside of a function that is visited on the way."""

    walk: _Walk
    function: str = ""
    given: tuple[Term, ...] | None = None
    """Its arguments, if the walk came from its caller."""
    open_calls: tuple[str, ...] = ()
    supposed_calls: tuple[str, ...] = ()
    open_arguments: tuple[tuple[str, int], ...] = ()

    @property
    def _is_spent(self) -> bool:
        return (
            len(self.open_calls) + len(self.open_arguments) >= _DEEPEST_CHAIN
            or self.walk.visits >= _MOST_FUNCTIONS
        )

    def _evaluator(self, facts: Facts, has_all_lanes: bool, prefix: str) -> EveryPass:
        self.walk.visits += 1
        return EveryPass(
            facts, Context(self.walk.layout, self, has_all_lanes, prefix, self.walk.assumes_no_overflow)
        )

    def result(self, callee: str, arguments: tuple[Term, ...], has_all_lanes: bool, name: str) -> Term | None:
        facts = None if self._is_spent else self.walk.module.facts_of(callee)
        if (
            facts is None
            or facts.function.prototype.linkage in _REPLACEABLE
            or not facts.function.is_well_formed
        ):
            return None
        function = facts.function
        returns = [
            last
            for block in function.blocks
            if (last := block.terminator) and last.opcode == "ret" and last.operands
        ]
        if not returns or len(arguments) != len(function.arguments):
            return None
        bits = bits_of(returns[0].operand_types[0])
        inner = self._replace(function=callee, given=arguments, open_calls=(*self.open_calls, callee))
        shared = unknown(Unknown.FIXED, bits, Origin(name))
        is_recursive = callee in self.open_calls
        if is_recursive:
            if not all(each.is_same for each in arguments):
                return None
            if callee in self.supposed_calls:
                return shared
            any_shared = (
                unknown(Unknown.FIXED, each.bits, Origin(f"{name}({at})"))
                for at, each in enumerate(arguments)
            )
            inner = inner._replace(given=tuple(any_shared), supposed_calls=(*self.supposed_calls, callee))
        has_all_lanes &= not is_recursive and not _turns_lanes_off(facts)
        evaluator = inner._evaluator(facts, has_all_lanes, f"{name}/")
        result = evaluator.result(returns)
        if is_recursive:
            return shared if result.is_same else None
        return result

    def argument(self, index: int) -> Term | None:
        if self.given is not None:
            return self.given[index]
        walk, key = self.walk, (self.function, index)
        facts = None if self._is_spent else walk.module.facts_of(self.function)
        if (
            facts is None
            or facts.get(launch_of).convention is not Convention.CALLABLE
            or index >= len(facts.function.arguments)
        ):
            return None
        bits, name = bits_of(facts.function.arguments[index].type), f"@{self.function}({index})"
        if key in self.open_arguments:
            walk.supposed_arguments.add(key)
            return unknown(Unknown.FIXED, bits, Origin(name))
        doubtful = unknown(Unknown.DOUBTFUL, bits, Origin(name))
        foreign = unknown(Unknown.INPUT, bits, Origin(name))
        passed = [term if term and term.bits == bits else doubtful for term in self._passed(index, name)]
        if facts.function.prototype.linkage not in ("internal", "private"):
            passed.append(foreign)
        if key in walk.supposed_arguments and not all(each.is_same for each in passed):
            passed.append(doubtful)
        return one_of(passed, name, "caller") if set(passed) - {foreign} else None

    def _passed(self, index: int, name: str) -> list[Term | None]:
        """What each call passes. None stands for callers that cannot be followed."""
        users = self.walk.module.users_of(self.function)
        if users is None:
            return [None]
        passed: list[Term | None] = []
        for place, user in enumerate(users):
            calls = [call for call in user.function.calls if call.callee_name == self.function]
            if (
                self._is_spent
                or times_named(user.function, self.function) != len(calls)
                or not self._fits(user)
            ):
                passed.append(None)
                continue
            frame = _Frame(
                self.walk, user.function.name, open_arguments=(*self.open_arguments, (self.function, index))
            )
            evaluator = frame._evaluator(user, starts_with_all_lanes(user), f"{name}<{place}")
            passed += (
                _argument_at(evaluator, call, index, f"{name}<{place}.{at}") for at, call in enumerate(calls)
            )
        return passed

    def _fits(self, caller: Facts) -> bool:
        """Whether the ids mean the same in the caller as in the function that asked."""
        theirs, ours = layout_of(caller), self.walk.layout
        return theirs == ours or (
            theirs.wave_size == ours.wave_size and theirs.is_one_row and ours.is_one_row
        )


def _argument_at(evaluator: EveryPass, call: Call, index: int, name: str) -> Term | None:
    if index >= call.argument_count:
        return None
    term, guards = evaluator.operand(call, index), evaluator.guards(call.block)
    if term.is_same:
        return term
    if guards.make_same(term):
        return unknown(Unknown.FIXED, term.bits, Origin(name))
    # The callee does not see the caller's tests, so it could find a difference that they rule out.
    return None if guards.zeros else term


def blocks_reached_with(facts: Facts, arguments: tuple[Term | None, ...]) -> set[Block]:
    """Those that the function can run if it is given these arguments. None stands for any value."""
    evaluator = EveryPass(
        facts, Context(facts.get(layout_of), _Given(arguments), starts_with_all_lanes=False)
    )
    pending = facts.function.blocks[:1]
    reached = set(pending)
    for block in pending:
        taken, branch = block.successors, block.terminator
        if branch and len(taken) > 1 and (choice := evaluator.choice(branch).number) is not None:
            taken = [taken[1 - choice]] if branch.opcode == "br" else taken
        fresh = set(taken) - reached
        reached |= fresh
        pending += fresh
    return reached


class _Given(NamedTuple):
    arguments: tuple[Term | None, ...]

    def argument(self, index: int) -> Term | None:
        return self.arguments[index] if index < len(self.arguments) else None

    def result(self, callee: str, arguments: tuple[Term, ...], has_all_lanes: bool, name: str) -> None:
        return None
