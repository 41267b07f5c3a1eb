"""What a launch must meet for a lane to come to a block, and what it must meet to be valid at all."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.call_graph import calls_to_definitions, path_to
from wavelens.analysis.cfg.control import stops_program
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Asker, Facts, structural
from wavelens.analysis.lanes.flow.evaluator import Evaluator
from wavelens.analysis.lanes.instructions.steps import step_of
from wavelens.analysis.lanes.terms.algebra import apply, subtract
from wavelens.analysis.lanes.terms.guards import negated
from wavelens.analysis.lanes.terms.term import Term, term_of, unevaluated
from wavelens.analysis.lanes.witness.ingredients import ingredients_of
from wavelens.analysis.ranges import promised_ranges
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction
from wavelens.syntax.types import IntType


class Hop(NamedTuple):
    """The way to a block from the nearest dominator that is in no other loop than the block is."""

    top: Block
    end: Block
    between: frozenset[Block]
    """With the top, and without the end."""
    loses_lanes: bool
    """Whether a lane can leave the way, and so not come to the end."""

    @property
    def branches(self) -> list[Instruction]:
        blocks = sorted(self.between, key=lambda block: block.index)
        return [each.terminator for each in blocks if each.terminator and len(set(each.successors)) > 1]


@structural
class Hops:
    def __init__(self, facts: Facts) -> None:
        self._dominators = facts.get(Dominators)
        self._cycles = facts.get(Cycles)
        self._hops: dict[Block, Hop | None] = {}
        self._nearest_losing: dict[Block, Hop | None] = {}

    def to(self, end: Block) -> Hop | None:
        """None for the entry."""
        if end not in self._hops:
            self._hops[end] = self._find(end)
        return self._hops[end]

    def losing_lanes(self, block: Block) -> Iterator[Hop]:
        """The hops on the way from the entry that not all lanes need pass, the nearest first."""
        hop = self._nearest(block)
        while hop:
            yield hop
            hop = self._nearest(hop.top)

    def _nearest(self, block: Block) -> Hop | None:
        passed = []
        while block not in self._nearest_losing:
            hop = self.to(block)
            if hop is None or hop.loses_lanes:
                self._nearest_losing[block] = hop
            else:
                passed.append(block)
                block = hop.top
        self._nearest_losing |= dict.fromkeys(passed, self._nearest_losing[block])
        return self._nearest_losing[block]

    def _find(self, end: Block) -> Hop | None:
        dominators = self._dominators
        top = dominators.immediate(end)
        while top and (cycle := self._cycles.innermost(top)) and end not in cycle:
            top = dominators.immediate(cycle.header)
        if top is None:
            return None
        inside = {end}
        pending = [end]
        for block in pending:
            for earlier in block.predecessors:
                is_on_way = dominators.is_reachable(earlier) and not dominators.dominates(end, earlier)
                if is_on_way and earlier is not top and earlier not in inside:
                    inside.add(earlier)
                    pending.append(earlier)
        between = frozenset({top, *pending[1:]})
        return Hop(
            top, end, between, any(each not in inside for block in between for each in block.successors)
        )


def test_of(hop: Hop, evaluator: Evaluator) -> Term:
    """True in the lanes that pass. If several branches decide that, it can only say what they look at."""
    branches = hop.branches
    if len(hop.between) == 1 and branches:
        return evaluator.takes_edge(branches[0], hop.end)
    return unevaluated("several branches", 1, [evaluator.choice(each) for each in branches])


class Promise(NamedTuple):
    holds: Term
    """True in every lane of a valid launch."""
    made_by: str | None = None
    """The callee that may make it, in which case the term can only say which values it may be about."""


def promises_of(facts: Facts, evaluator: Evaluator, asker: Asker) -> list[Promise]:
    """From assumptions, assertions and the ranges of ids. Those of inputs are in their own origins."""
    stated = [(call.block, each) for call in facts.function.calls for each in _stated_by(call, evaluator)]
    for branch, target in _edges_to_failure(facts):
        stated.append((branch.block, negated(evaluator.takes_edge(branch, target))))
    promises = [
        Promise(_where_reached(term, block, evaluator))
        for block, term in stated
        if term.number != 1 and facts.get(Dominators).is_reachable(block)
    ]
    for callee, calls in facts.get(calls_to_definitions).items():
        if asker.ask(path_to, _makes_promises, callee):
            for call in calls:
                places = (at for at, each in enumerate(call.arguments) if isinstance(each.type, IntType))
                arguments = [evaluator.operand(call, at) for at in places]
                promises.append(Promise(unevaluated("checked by a callee", 1, arguments), callee))
    return promises


def _stated_by(call: Call, evaluator: Evaluator) -> Iterator[Term]:
    if is_call_to(call, "llvm.assume") and step_of(call).source_bits[:1] == (1,):
        yield evaluator.operand(call, 0)
    elif is_call_to(call, "workitem.id.x", "workitem.id.y", "workitem.id.z"):
        item = evaluator.term(call)
        for (low, high), *others in promised_ranges(call):
            if not others:
                yield apply("ult", 1, subtract(item, term_of(item.bits, low)), term_of(item.bits, high - low))


def _edges_to_failure(facts: Facts) -> Iterator[tuple[Instruction, Block]]:
    doomed = list(filter(stops_program, facts.function.blocks))
    seen = set(doomed)
    for block in doomed:
        for earlier in dict.fromkeys(block.predecessors):
            if len(set(earlier.successors)) > 1 and earlier.terminator:
                yield earlier.terminator, block
            elif earlier not in seen:
                seen.add(earlier)
                doomed.append(earlier)


def _where_reached(promise: Term, block: Block, evaluator: Evaluator) -> Term:
    """Excuses the lanes that certainly stay away from the block. To excuse too few only hides a witness."""
    guards = evaluator.guards(block)
    for test in (guards.mask, *guards.tests):
        if ingredients_of(test).is_computable and not any(atom.has_symbol for atom, _ in test.atoms):
            promise = apply("or", 1, promise, negated(test))
    return promise


def _makes_promises(facts: Facts) -> bool:
    function = facts.function
    assumes = "llvm.assume" in function.callees
    return assumes or any(map(stops_program, function.blocks))
