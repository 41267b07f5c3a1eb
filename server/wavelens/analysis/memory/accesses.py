"""Every load, store and atomic of a function, with the address that each lane uses."""

from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import (
    TRUE,
    Atom,
    Guards,
    Lanes,
    Origin,
    Term,
    Unknown,
    add,
    apply,
    lane_number,
    multiple,
    resized,
    unevaluated,
    unknown,
)
from wavelens.analysis.memory.masks import in_range, narrowed, unmasked
from wavelens.analysis.memory.operations import OPCODES, SPACE_NAMES, Operation, operations_of
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Instruction

_STRIDE_BITS = 14


class Access(NamedTuple):
    instruction: Instruction
    operation: Operation
    memory: str
    """The space that it reaches. For a flat pointer, that is where it points, if that is known."""
    size: int
    """In bytes per lane."""
    address: Term
    """In the first pass of its loops. It is resolved if it `is_linear`."""
    active: Term
    """It has no atoms, and is 0 for the work-items that certainly take no part."""
    tests: tuple[Term, ...]
    """The masks in its address."""
    assumes_checks_pass: bool

    @property
    def array(self) -> Atom | None:
        """The global, argument or descriptor that the address is an offset from."""
        return _array_of(self.address)


@bounded_cache(4096)
def _array_of(address: Term) -> Atom | None:
    pointers = (atom for atom, factor in address.atoms if factor == 1 and isinstance(atom.detail, Origin))
    found = [atom for atom in pointers if isinstance(atom.detail, Origin) and atom.detail.space is not None]
    named = [
        atom
        for atom in found
        if isinstance(atom.detail, Origin) and not atom.detail.name.startswith("window")
    ]
    return next(iter(named), None) if len(named) == 1 else None


def name_of(array: Atom) -> str:
    assert isinstance(array.detail, Origin)
    return array.detail.name


class Accesses:
    def __init__(self, facts: Facts) -> None:
        self._lanes = facts.get(Lanes)
        self._data_layout = facts.function.scope.data_layout
        self.all = [
            access
            for instruction in facts.function.instructions
            if instruction.opcode in OPCODES
            for operation in operations_of(instruction)
            if (access := self._resolved(instruction, operation))
        ]
        """In source order."""

    def _resolved(self, instruction: Instruction, operation: Operation) -> Access | None:
        size = self._data_layout.store_size(operation.type)
        if not size:
            return None
        evaluator = self._lanes.first_pass
        address = evaluator.operand(instruction, operation.base)
        active, is_assumed = TRUE, False
        tests: tuple[Term, ...] = ()
        if operation.space == "buffer" and operation.offsets:
            address = _buffer_start(address)
        for position in operation.offsets:
            offset = unmasked(evaluator.operand(instruction, position))
            address = add(address, resized(offset.term, address.bits, "widen sext"))
            tests, is_assumed = tests + offset.tests, is_assumed or offset.is_assumed
            if operation.space == "buffer":
                active = apply("and", 1, active, in_range(offset.term))
        if operation.record is not None:
            address = add(address, self._record_offset(instruction, operation, address.bits))
        if operation.lane_step:
            lanes = resized(lane_number(self._lanes.layout), address.bits)
            address = add(address, multiple(lanes, operation.lane_step))
        if not address.is_linear:
            address, more_tests, assumes_more = unmasked(address)
            tests, is_assumed = tests + more_tests, is_assumed or assumes_more
        memory = SPACE_NAMES.get(address.space, "flat") if operation.space == "flat" else operation.space
        guards = evaluator.guards(instruction.block) if address.is_linear else Guards()
        active = guards.mask if active is TRUE else apply("and", 1, active, guards.mask)
        active = narrowed(active, tests) if tests and operation.space == "buffer" else active
        return Access(
            instruction, operation, memory, size, address, active, tests, is_assumed or bool(guards.tests)
        )

    def _record_offset(self, call: Instruction, operation: Operation, bits: int) -> Term:
        assert operation.record is not None
        evaluator = self._lanes.first_pass
        index = resized(evaluator.operand(call, operation.record), bits, "widen zext")
        maker = call.local_operand(operation.base)
        stride = (
            evaluator.operand(maker, 1).number
            if is_call_to(maker, "make.buffer.rsrc") and maker.argument_count == 4
            else None
        )
        if stride is not None and stride < 1 << _STRIDE_BITS:
            return multiple(index, stride)
        return apply("mul", bits, index, unknown(Unknown.SHARED, bits, Origin("the descriptor's stride")))


@bounded_cache(256)
def _buffer_start(descriptor: Term) -> Term:
    origin = descriptor.atom.detail if descriptor.atom else None
    if descriptor.is_same:
        name = origin.name if isinstance(origin, Origin) else "the buffer"
        return unevaluated("start", 64, (descriptor,), Origin(name, space=AddressSpace.BUFFER_RESOURCE))
    return unevaluated("descriptor", 64, (descriptor,))
