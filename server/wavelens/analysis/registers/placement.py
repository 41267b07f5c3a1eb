"""Whether a value ends up in scalar or in vector registers.

A divergent value is in vector registers. So is a uniform one that the vector unit computed, and whatever the
scalar unit would have computed from that. In

    %size = fptoui float %scale to i32
    %bytes = shl i32 %size, 2

both are uniform, and on gfx942 both are in vector registers, with %size at fault.
"""

from enum import IntEnum
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import is_kernel
from wavelens.analysis.registers.inlining import may_be_inlined, stays_a_call
from wavelens.analysis.registers.loads import base_of
from wavelens.analysis.registers.read_back import may_be_read_back
from wavelens.analysis.registers.selection import selection_of
from wavelens.analysis.registers.units import Unit
from wavelens.analysis.uniformity.propagation import Caution
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.analysis.values.solver import Formula, Solver
from wavelens.analysis.values.vector_elements import ElementOf, constant_position, element_of
from wavelens.ir.instructions import Argument, Call, Instruction, Local, Operand
from wavelens.ir.values import Unresolved, Value
from wavelens.syntax.types import I1


class Bank(IntEnum):
    """In rising order, since one operand in a vector register is enough to put a result in one."""

    SCALAR = 0
    UNKNOWN = 1
    VECTOR = 2


class Placement(NamedTuple):
    bank: Bank
    culprit: Local | None = None
    """For a uniform value, the instruction that first puts it in a vector register, or that may."""
    reason: str = ""
    """Completes a sentence that starts with the culprit's name."""
    is_divergent: bool = False
    """LLVM takes it to differ between lanes, and the uniformity analysis says why."""


_SHARED_SPACES = (AddressSpace.GLOBAL, AddressSpace.CONSTANT, AddressSpace.LDS)
_SCALAR = Placement(Bank.SCALAR)
_UNKNOWN = Placement(Bank.UNKNOWN)


class Registers:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._uniformity = facts.get(Uniformity)
        self._solver = Solver(_UniformValues(facts))
        self._counts_arguments = not may_be_inlined(facts.function)
        self._sources: dict[Caution, dict[Local, Local]] = {}

    def of(self, use: Operand) -> Placement:
        return self.at(use.value, use.user)

    def at(self, value: Value, user: Instruction) -> Placement:
        """Where `user` finds the value, which matters after a loop that lanes leave at different times."""
        if isinstance(value, Local) and self._uniformity.at(Caution.ASSUMPTIONS).is_divergent_at(value, user):
            return Placement(
                Bank.VECTOR if self._stays_divergent(value, user) else Bank.UNKNOWN, is_divergent=True
            )
        return self._solver.of(value)

    def _stays_divergent(self, value: Local, user: Instruction) -> bool:
        """False where inlining, or the promotion of private memory to registers, may make it uniform."""
        caution = Caution.ARGUMENTS if self._counts_arguments else Caution.REAL_SOURCES
        if self._uniformity.at(caution).is_divergent_at(value, user):
            # Unoptimised code reaches its variables by flat addresses, which on gfx1250 differ by lane.
            has_lane_addresses = self._facts.target.has("globally-addressable-scratch")
            return not (has_lane_addresses and _is_private_address(self._source_of(value, caution)))
        source = self._source_of(value, Caution.ASSUMPTIONS)
        if isinstance(source, Call):
            return stays_a_call(source)
        return isinstance(source, Instruction) and source.opcode == "load" and self._stays_a_load(source)

    def _stays_a_load(self, load: Instruction) -> bool:
        """Whether a flat or private load will neither become a global one nor give way to a register."""
        base = base_of(load.operands[0].value)
        if isinstance(base, Instruction) and base.opcode == "select":
            return self._uniformity.is_certainly_divergent(base.operands[0])
        if address_space_of(base.type) != AddressSpace.FLAT:
            return False
        if isinstance(base, Argument):
            # In a kernel, llc finds out that such a pointer is global.
            return self._counts_arguments and not is_kernel(self._facts.function)
        if isinstance(base, Instruction) and base.opcode == "load":
            return address_space_of(base.operand_types[0]) in _SHARED_SPACES
        return False

    def _source_of(self, value: Local, caution: Caution) -> Local:
        """Where its divergence starts. Chains share their ends, so every step on the way is remembered."""
        causes, sources = self._uniformity.at(caution).causes, self._sources.setdefault(caution, {})
        passed = []
        # An assumed source may have a divergent operand too, but it is the assumption that has to hold.
        seeds = self._uniformity.seeds.sources if caution is Caution.ASSUMPTIONS else {}
        while (
            not (value in sources or value in seeds) and (cause := causes[value.index]) and cause is not value
        ):
            passed.append(value)
            value = cause
        source = sources.get(value, value)
        sources |= dict.fromkeys(passed, source)
        return source


def _is_private_address(source: Local) -> bool:
    is_cast = isinstance(source, Instruction) and source.opcode == "addrspacecast"
    return is_cast or is_call_to(source, "addrspacecast.nonnull")


class _UniformValues:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._uniformity = facts.get(Uniformity)

    def formula(self, value: Local) -> Formula[Placement]:
        settled = self._settled(value)
        if settled is not None:
            return Formula((), lambda: settled)
        assert isinstance(value, Instruction)
        inputs = _inputs_that_matter(value)

        def place(*placements: Placement) -> Placement:
            arrived = (self._arriving(*pair, value) for pair in zip(inputs, placements, strict=True))
            return max(arrived, key=lambda placement: placement.bank, default=_SCALAR)

        if value.opcode != "phi":
            return Formula(inputs, place)
        # A loop has to start from what enters it, which only a plain merge does.
        read_back = [each for each in inputs if self._is_read_back(self._settled(each), each, value)]
        return Formula((), lambda: _UNKNOWN) if read_back else Formula(inputs, None)

    def of_constant(self, value: Value) -> Placement:
        return _UNKNOWN if isinstance(value, Unresolved) else _SCALAR

    def unknown(self, value: Local) -> Placement:
        return _UNKNOWN

    def merge(self, first: Placement, second: Placement) -> Placement:
        return second if second.bank > first.bank else first

    def _settled(self, value: Value) -> Placement | None:
        """The placement of a value that does not depend on where its operands are."""
        if not isinstance(value, Local):
            return self.of_constant(value)
        seeds = self._uniformity.seeds
        if value is seeds.read_first:
            return _SCALAR
        if not isinstance(value, Instruction):
            return _SCALAR if value in seeds.always_uniform else _UNKNOWN
        if value in seeds.masked_ids or is_call_to(value, "workitem.id.x", "workitem.id.y", "workitem.id.z"):
            bits = self._facts.get(KnownBitsAnalysis).of(value)
            if bits is None or bits.constant is not None:
                return _UNKNOWN
            return Placement(Bank.VECTOR, value, "comes from a work-item id, which is in a vector register")
        if self._uniformity.is_divergent(value):
            return _UNKNOWN
        selection = selection_of(value, self._facts)
        if selection.unit is Unit.PINNED or (
            selection.unit is Unit.UNKNOWN and value in seeds.always_uniform
        ):
            return _SCALAR
        if selection.unit is Unit.SCALAR:
            return None
        return Placement(
            Bank.VECTOR if selection.unit is Unit.VECTOR else Bank.UNKNOWN, value, selection.reason
        )

    def _arriving(self, value: Value, placement: Placement, user: Instruction) -> Placement:
        """What an operand does to its user, which would be scalar but for it."""
        if placement.bank is not Bank.VECTOR:
            return placement
        # A condition is a lane mask in scalar registers. Only a select right behind its comparison follows.
        is_loose_condition = value.type is I1 and not (
            user.opcode == "select" and isinstance(value, Instruction) and value.block is user.block
        )
        if is_loose_condition or self._is_read_back(placement, value, user):
            return placement._replace(bank=Bank.UNKNOWN)
        return placement

    def _is_read_back(self, placement: Placement | None, value: Value, user: Instruction) -> bool:
        if placement is None or placement.bank is not Bank.VECTOR or placement.culprit is not value:
            return False
        assert isinstance(value, Instruction)
        # Within the id's own block llc works out divergence afresh, and does not know the work-group size.
        skipped = value.block if value in self._uniformity.seeds.masked_ids else None
        return may_be_read_back(value, user, self._facts, skipped)


def _inputs_that_matter(instruction: Instruction) -> list[Value]:
    """An element that was inserted is found again, wherever the rest of its vector is."""
    if instruction.opcode == "extractelement" and (position := constant_position(instruction)) is not None:
        element = element_of(instruction.operands[0].value, position)
        source = element.vector if isinstance(element, ElementOf) else element
        if all(
            each.block is instruction.block for each in instruction.inputs if isinstance(each, Instruction)
        ):
            return [source]
    return [each.value for each in instruction.operands[: 1 if is_call_to(instruction, "readlane") else None]]
