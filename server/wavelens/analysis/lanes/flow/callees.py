"""Follows lane values into the functions that are called.

A callee is evaluated with the caller's terms as its arguments. What comes out is the summary that `Facts.ask`
remembers, so an edit reaches the caller only if it changes that.

Each call evaluates its callee anew, so the work could grow with the product of their sizes. A function
therefore has an allowance in proportion to its own size, which its calls share equally. No call can use up
another's share, so an answer does not depend on what was asked before it.

Recursion is settled by induction. Suppose that the inner call gives all lanes one result whenever they pass
the same arguments. If the function then does so too, it does at any depth.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wavelens.amdgpu.traits import traits_of
from wavelens.analysis.call_graph import intrinsics_called
from wavelens.analysis.facts import Asker, Facts, Gap, ModuleView
from wavelens.analysis.lanes.flow.evaluator import Evaluator, block_chosen, work_for_each_item
from wavelens.analysis.lanes.flow.every_pass import EveryPass
from wavelens.analysis.lanes.flow.slots import Merge, Slots
from wavelens.analysis.lanes.group.layout import Layout, layout_of
from wavelens.analysis.lanes.instructions.context import Allowance, Context, OutOfWork, Purpose
from wavelens.analysis.lanes.instructions.steps import bits_of, step_of
from wavelens.analysis.lanes.terms.term import Origin, Term, Unknown, unknown
from wavelens.analysis.launch import is_kernel
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.syntax.types import IntType

Constants = tuple[Term | None, ...]
"""The arguments of a call. None stands for any value."""

COSTLY_CALLS = Gap("what each lane gets from some calls", "their callees are too large or too deeply nested")

_WORK_FOR_ANY_FUNCTION = 4096
_WORK_PER_INSTRUCTION = 32
_LEAST_WORK_PER_CALL = 512
_WORK_TO_ENTER_CALLEE = 8
_DEEPEST_CHAIN = 10
_REPLACEABLE = ("weak", "linkonce", "extern_weak")


def starts_with_all_lanes(facts: Facts) -> bool:
    return is_kernel(facts.function) and not facts.get(turns_lanes_off)


def turns_lanes_off(facts: Facts) -> bool:
    return any(traits_of(name).ends_lanes for name in facts.get(intrinsics_called))


class Callees:
    """The outside of a function whose arguments are given, as far as they are known."""

    def __init__(
        self,
        facts: Facts,
        asker: Asker,
        layout: Layout,
        purpose: Purpose,
        arguments: tuple[Term | None, ...] = (),
    ) -> None:
        """`asker` is the facts themselves, unless this is part of a question about the module."""
        self._facts = facts
        self._asker = asker
        self._layout = layout
        self._purpose = purpose
        self._arguments = arguments

    def argument(self, index: int) -> Term | None:
        return self._arguments[index] if index < len(self._arguments) else None

    def result(self, callee: str, arguments: tuple[Term, ...], has_all_lanes: bool, name: str) -> Term | None:
        call = _Call(callee, arguments, has_all_lanes, name)
        work = self._facts.get(_work_per_call)
        result = self._asker.ask(_result_of, call, self._layout, self._purpose, work)
        if isinstance(result, Gap):
            self._facts.note_gap(result)
            return None
        return result


def _work_per_call(facts: Facts) -> int:
    function = facts.function
    calls = [call for call in function.calls if not (call.callee_name or "").startswith("llvm.")]
    total = _WORK_FOR_ANY_FUNCTION + _WORK_PER_INSTRUCTION * len(function.instructions)
    share = max(total // max(len(calls), 1), _LEAST_WORK_PER_CALL)
    # The share is part of each question. As a power of two it stays the same through most edits.
    return 1 << (share.bit_length() - 1)


class _Call(NamedTuple):
    callee: str
    arguments: tuple[Term, ...]
    has_all_lanes: bool
    name: str


def _result_of(
    module: ModuleView, call: _Call, layout: Layout, purpose: Purpose, work: int
) -> Term | Gap | None:
    try:
        return _Frame(module, layout, purpose, Allowance(work)).result(*call)
    except OutOfWork:
        return COSTLY_CALLS


class _Frame(NamedTuple):
    """The outside of a callee."""

    module: ModuleView
    layout: Layout
    purpose: Purpose
    allowance: Allowance
    given: tuple[Term, ...] = ()
    open_calls: tuple[str, ...] = ()
    supposed_calls: tuple[str, ...] = ()
    """The recursive functions that are supposed, for the induction, to give all lanes one result."""

    def argument(self, index: int) -> Term | None:
        return self.given[index]

    def result(self, callee: str, arguments: tuple[Term, ...], has_all_lanes: bool, name: str) -> Term | None:
        if len(self.open_calls) >= _DEEPEST_CHAIN:
            raise OutOfWork
        self.allowance.spend(_WORK_TO_ENTER_CALLEE)
        facts = self.module.facts_of(callee)
        returns = facts.get(_followed_returns) if facts else []
        if facts is None or not returns or len(arguments) != len(facts.function.arguments):
            return None
        if _least_work(facts, arguments, self.layout) > self.allowance.left:
            raise OutOfWork
        inner = self._replace(given=arguments, open_calls=(*self.open_calls, callee))
        if callee not in self.open_calls:
            return inner._evaluated(facts, has_all_lanes and not facts.get(turns_lanes_off), name)
        if not all(each.is_same for each in arguments):
            return None
        shared = unknown(Unknown.FIXED, bits_of(returns[0].operand_types[0]), Origin(name))
        if callee in self.supposed_calls:
            return shared
        any_shared = (
            unknown(Unknown.FIXED, each.bits, Origin(f"{name}({at})")) for at, each in enumerate(arguments)
        )
        inner = inner._replace(given=tuple(any_shared), supposed_calls=(*self.supposed_calls, callee))
        return shared if inner._evaluated(facts, False, name).is_same else None

    def _evaluated(self, facts: Facts, has_all_lanes: bool, name: str) -> Term:
        context = Context(self.layout, self.purpose, self, has_all_lanes, f"{name}/", self.allowance)
        return EveryPass(facts, context).result(facts.get(_followed_returns))


def _followed_returns(facts: Facts) -> list[Instruction]:
    """The `ret` instructions with a value. There are none if the body cannot be relied on."""
    function = facts.function
    if function.prototype.linkage in _REPLACEABLE or not function.is_well_formed:
        return []
    lasts = (block.terminator for block in function.blocks)
    return [last for last in lasts if last and last.opcode == "ret" and last.operands]


def _least_work(callee: Facts, arguments: tuple[Term, ...], layout: Layout) -> int:
    """An estimate, since a call that cannot be finished is not worth starting."""
    values, arithmetic = callee.get(_values_behind_result)
    is_given_ids = any(each.column and not each.atoms for each in arguments)
    return values + arithmetic * work_for_each_item(layout) if is_given_ids else values


def _values_behind_result(facts: Facts) -> tuple[int, int]:
    """How many there are, and how many of them are integer arithmetic."""
    slots = facts.get(Slots)
    pending: list[Local | Merge] = list(facts.get(_followed_returns))
    seen = set(pending)
    for node in pending:
        sources: Iterable[Local | Merge | None] = ()
        if isinstance(node, Merge):
            sources = (content for _, content in node.incoming)
        elif isinstance(node, Instruction) and slots.is_followed(node):
            sources = [slots.read_by(node)]
        elif isinstance(node, Instruction):
            sources = [node.local_operand(0)] if node.opcode == "store" else node.inputs
        fresh = set(filter(None, sources)) - seen
        seen |= fresh
        pending += fresh
    return len(seen), len(
        [each for each in seen if isinstance(each, Instruction) and step_of(each).is_arithmetic]
    )


def calls_made_with(facts: Facts, arguments: Constants) -> Iterator[tuple[Call, Constants]]:
    """The calls that the function can make if it is given these arguments, each with its own."""
    context = Context(facts.get(layout_of), Purpose.AGREEMENT, _Given(arguments), starts_with_all_lanes=False)
    evaluator = EveryPass(facts, context)
    pending = facts.function.blocks[:1]
    reached = set(pending)
    for block in pending:
        taken, branch = block.successors, block.terminator
        choice = evaluator.choice(branch).number if branch and len(taken) > 1 else None
        if branch and choice is not None:
            taken = [block_chosen(branch, choice)]
        fresh = set(taken) - reached
        reached |= fresh
        pending += fresh
    return (
        (call, constants_passed(call, evaluator)) for call in facts.function.calls if call.block in reached
    )


def constants_passed(call: Call, evaluator: Evaluator) -> Constants:
    terms = (
        evaluator.operand(call, place) if isinstance(each.type, IntType) else None
        for place, each in enumerate(call.arguments)
    )
    return tuple(term if term and term.number is not None else None for term in terms)


class _Given(NamedTuple):
    arguments: tuple[Term | None, ...]

    def argument(self, index: int) -> Term | None:
        return self.arguments[index] if index < len(self.arguments) else None

    def result(self, callee: str, arguments: tuple[Term, ...], has_all_lanes: bool, name: str) -> None:
        return None
