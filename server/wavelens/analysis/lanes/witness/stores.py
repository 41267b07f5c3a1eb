"""Finds the loads that may read what the function has stored, and so are not free to be anything."""

from functools import cached_property

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.flow.evaluator import Evaluator
from wavelens.analysis.lanes.flow.parting import is_reducible, runs_before
from wavelens.analysis.lanes.terms.term import Atom, Origin, Term
from wavelens.ir.instructions import Instruction


class Stores:
    def __init__(self, facts: Facts, evaluator: Evaluator) -> None:
        self._facts = facts
        self._evaluator = evaluator

    def may_decide(self, atom: Atom) -> bool:
        """Whether it is a load from a buffer that a store can have written before it."""
        if atom.operation != "load" or not atom.operands or not isinstance(atom.detail, Origin):
            return False
        load = self._facts.function.values.get(atom.detail.name.removeprefix("%"))
        stores = [each for base in _buffers_in(atom.operands[0]) for each in self._by_buffer.get(base, ())]
        if not isinstance(load, Instruction):
            return bool(stores)
        return any(self._may_come_before(store, load) for store in stores)

    @cached_property
    def _by_buffer(self) -> dict[Atom, list[Instruction]]:
        found: dict[Atom, list[Instruction]] = {}
        for store in self._facts.function.instructions:
            if store.opcode == "store" and self._facts.get(Cycles).is_reachable(store.block):
                for base in _buffers_in(self._evaluator.operand(store, 1)):
                    found.setdefault(base, []).append(store)
        return found

    def _may_come_before(self, store: Instruction, load: Instruction) -> bool:
        """In the first pass of their loops."""
        if store.block is load.block:
            return store.index < load.index
        return not self._facts.get(is_reducible) or runs_before(store.block, load.block, self._facts)


def _buffers_in(address: Term) -> list[Atom]:
    bases = (atom for atom, factor in address.atoms if factor == 1)
    return [each for each in bases if isinstance(each.detail, Origin) and each.detail.space is not None]
