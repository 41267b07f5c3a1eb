"""Every load, store and atomic of a function, with the address that each lane uses."""

from typing import NamedTuple

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import (
    TRUE,
    Atom,
    Evaluator,
    Guards,
    Lanes,
    Origin,
    Term,
    Unknown,
    add,
    apply,
    lane_number,
    low_zeros,
    multiple,
    resized,
    term_of,
    unknown,
)
from wavelens.analysis.memory import buffers
from wavelens.analysis.memory.masks import Unmasked, in_active_lanes, narrowed, unmasked
from wavelens.analysis.memory.operations import (
    OPCODES,
    SPACE_NAMES,
    Operation,
    may_access_memory,
    operations_of,
)
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Instruction

_PLAIN_OPCODES = OPCODES - {"call"}


class Access(NamedTuple):
    instruction: Instruction
    operation: Operation
    memory: str
    """The space that it reaches. For a flat pointer, that is where it points, if that is known."""
    size: int
    """In bytes per lane."""
    address: Term
    """In the first pass of its loops."""
    active: Term
    """It has no atoms, and is 0 for the work-items that certainly take no part."""
    tests: tuple[Term, ...]
    """The masks in its address."""
    assumes_checks_pass: bool
    lacks: str = ""
    """A clause that says what the address leaves out, if it leaves out something that tells lanes apart."""

    @property
    def is_resolved(self) -> bool:
        return self.address.is_linear and not self.lacks

    @property
    def array(self) -> Atom | None:
        """The global, argument or descriptor that the address is an offset from."""
        return _array_of(self.address)

    @property
    def run_time_step(self) -> int:
        """Whatever is added to the array's start at run time is a multiple of this power of two."""
        address, array = self.address, self.array
        others = ((atom, factor) for atom, factor in address.atoms if _unwidened(atom) is not array)
        zeros = (atom.zeros + low_zeros(factor, address.bits) for atom, factor in others)
        return 1 << min(zeros, default=address.bits)


@bounded_cache(4096)
def _array_of(address: Term) -> Atom | None:
    named = [
        atom
        for atom in (_unwidened(each) for each, factor in address.atoms if factor == 1)
        if isinstance(atom.detail, Origin)
        and atom.detail.space is not None
        and not atom.detail.name.startswith("window")
    ]
    return named[0] if len(named) == 1 else None


def _unwidened(atom: Atom) -> Atom:
    """A flat pointer into LDS or private memory holds the 32-bit pointer widened."""
    return (atom.operands[0].atom or atom) if atom.operation == "zext" else atom


def name_of(array: Atom) -> str:
    assert isinstance(array.detail, Origin)
    return array.detail.name


def operations_in(facts: Facts) -> list[tuple[Instruction, Operation]]:
    """In source order."""
    function = facts.function
    instructions = [each for each in function.instructions if each.opcode in _PLAIN_OPCODES]
    for calls in function.callees.values():
        if may_access_memory(called_intrinsic(calls[0]) or ""):
            instructions += (call for call in calls if call.opcode == "call")
    instructions.sort(key=lambda each: each.index)
    return [(each, operation) for each in instructions for operation in operations_of(each)]


def accesses_of(operations: list[tuple[Instruction, Operation]], facts: Facts) -> list[Access]:
    resolver = _Resolver(facts, facts.get(Lanes).first_pass)
    return [access for each in operations if (access := resolver.resolved(*each))]


def in_all_passes(access: Access, facts: Facts) -> Access | None:
    """The access with an address that holds in every pass of its loops, which is resolved less often."""
    if facts.get(Cycles).innermost(access.instruction.block) is None:
        return access
    return facts.get(_resolver_for_all_passes).resolved(access.instruction, access.operation)


def _resolver_for_all_passes(facts: Facts) -> "_Resolver":
    return _Resolver(facts, facts.get(Lanes).exact)


class _Address(NamedTuple):
    parts: Unmasked
    active: Term = TRUE
    lacks: str = ""


class _Resolver:
    def __init__(self, facts: Facts, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._lane = lane_number(facts.get(Lanes).layout)
        self._gpu = facts.target.processor
        self._data_layout = facts.function.scope.data_layout
        self._descriptors: dict[Instruction | None, buffers.Descriptor] = {None: buffers.Descriptor()}

    def resolved(self, instruction: Instruction, operation: Operation) -> Access | None:
        size = self._data_layout.store_size(operation.type)
        if not size:
            return None
        (address, tests, is_assumed), active, lacks = (
            self._in_buffer(instruction, operation, size)
            if operation.space == "buffer" and operation.offsets
            else self._through_pointer(instruction, operation)
        )
        if not address.is_linear:
            address, more_tests, assumes_more = unmasked(address)
            tests, is_assumed = tests + more_tests, is_assumed or assumes_more
        memory = SPACE_NAMES.get(address.space, "flat") if operation.space == "flat" else operation.space
        guards = self._evaluator.guards(instruction.block) if address.is_linear else Guards()
        active = guards.mask if active is TRUE else apply("and", 1, active, guards.mask)
        active = narrowed(active, tests) if tests and operation.space == "buffer" else active
        is_assumed = is_assumed or bool(guards.tests)
        return Access(instruction, operation, memory, size, address, active, tests, is_assumed, lacks)

    def _through_pointer(self, instruction: Instruction, operation: Operation) -> _Address:
        address = self._evaluator.operand(instruction, operation.base)
        for position in operation.offsets:
            offset = self._evaluator.operand(instruction, position)
            address = add(address, resized(offset, address.bits, "widen sext"))
        if operation.lane_step:
            address = add(address, multiple(resized(self._lane, address.bits), operation.lane_step))
        return _Address(Unmasked(address))

    def _in_buffer(self, call: Instruction, operation: Operation, size: int) -> _Address:
        descriptor = self._descriptor(buffers.maker_of(call, operation.base))
        address = buffers.buffer_start(self._evaluator.operand(call, operation.base))
        # The first offset is each lane's own. The others are scalar: neither swizzled nor range-checked.
        own, *scalars = (unmasked(self._evaluator.operand(call, each)) for each in operation.offsets)
        index = None if operation.record is None else self._evaluator.operand(call, operation.record)
        active = buffers.in_range(descriptor, index, own.term)
        own = own._replace(term=in_active_lanes(own.term, active))
        if descriptor.adds_lane:
            index = add(resized(index, 32), self._lane) if index else self._lane
        lacks = ""
        if index and descriptor.stride is None and not index.is_same:
            lacks = "its address depends on a descriptor's stride, which is known only at run time"
        elif descriptor.swizzle and size > descriptor.swizzle.element:
            lacks = "its descriptor's swizzle takes it apart"
        if index and descriptor.stride is None and index.number != 0:
            # Other records lie somewhere else, so they must not pass for neighbours of this one.
            stride = unknown(Unknown.SHARED, 64, Origin("the descriptor's stride"))
            address = add(address, apply("mul", 64, resized(index, 64, "widen zext"), stride))
        address = add(address, buffers.offset_in_buffer(descriptor, index or term_of(32), own.term))
        for each in scalars:
            if each.term.number != 0:
                address = add(address, resized(each.term, 64, "widen sext"))
        return _Address(own._replace(term=address), active, lacks)

    def _descriptor(self, maker: Instruction | None) -> buffers.Descriptor:
        if maker and maker not in self._descriptors:
            stride, extent, flags = (self._evaluator.operand(maker, place).number for place in (1, 2, 3))
            self._descriptors[maker] = buffers.descriptor_with(stride, extent, flags, self._gpu)
        return self._descriptors[maker]
