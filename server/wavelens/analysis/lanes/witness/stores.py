"""Finds the loads that may read what the function has stored, and so are not free to be anything."""

from functools import cached_property

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.call_graph import path_to
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.flow.evaluator import Evaluator
from wavelens.analysis.lanes.flow.parting import is_reducible, runs_before
from wavelens.analysis.lanes.flow.slots import Slots
from wavelens.analysis.lanes.terms.term import Atom, Origin, Term
from wavelens.ir.instructions import Call, Instruction
from wavelens.syntax.types import PointerType

_WRITTEN_OPERANDS = {"store": [1], "atomicrmw": [0], "cmpxchg": [0]}


class Stores:
    def __init__(self, facts: Facts, evaluator: Evaluator) -> None:
        self._facts = facts
        self._evaluator = evaluator

    def may_decide(self, atom: Atom) -> bool:
        """Whether it is a load from a buffer that a store, an atomic or a callee can have written first."""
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
            is_reachable = self._facts.get(Cycles).is_reachable(store.block)
            for position in _written_operands(store, self._facts) if is_reachable else ():
                for base in _buffers_in(self._evaluator.operand(store, position)):
                    found.setdefault(base, []).append(store)
        return found

    def _may_come_before(self, store: Instruction, load: Instruction) -> bool:
        """In the first pass of their loops."""
        if store.block is load.block:
            return store.index < load.index
        return not self._facts.get(is_reducible) or runs_before(store.block, load.block, self._facts)


def _written_operands(instruction: Instruction, facts: Facts) -> list[int]:
    """The positions of the pointers through which it may write."""
    if not isinstance(instruction, Call):
        return _WRITTEN_OPERANDS.get(instruction.opcode, [])
    if name := called_intrinsic(instruction):
        return [0] if name.startswith("llvm.mem") and instruction.argument_count else []
    callee = instruction.prototype
    if callee and not callee.is_declaration and not facts.ask(path_to, _writes_beyond_its_stack, callee.name):
        return []
    return [place for place, each in enumerate(instruction.arguments) if isinstance(each.type, PointerType)]


def _writes_beyond_its_stack(facts: Facts) -> bool:
    own = facts.get(Slots).stores
    return any(
        each not in own and (each.opcode in _WRITTEN_OPERANDS or _may_write_unseen(each))
        for each in facts.function.instructions
    )


def _may_write_unseen(instruction: Instruction) -> bool:
    if not isinstance(instruction, Call):
        return False
    if name := called_intrinsic(instruction):
        return name.startswith("llvm.mem")
    callee = instruction.prototype
    takes_pointer = any(isinstance(each, PointerType) for each in instruction.operand_types)
    return takes_pointer and (callee is None or callee.is_declaration)


def _buffers_in(address: Term) -> list[Atom]:
    bases = (atom for atom, factor in address.atoms if factor == 1)
    return [each for each in bases if isinstance(each.detail, Origin) and each.detail.space is not None]
