"""Listens to one run, and keeps all by which it can be told from another."""

from collections.abc import Hashable
from typing import NamedTuple, Protocol

import numpy as np

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.ir.instructions import Argument, Instruction, Local
from wavelens.machine.comparing.effects import Effect, Reader
from wavelens.machine.comparing.latitude import Variation
from wavelens.machine.comparing.promises import Promise
from wavelens.machine.comparing.trials import BYTES_BETWEEN_LANES, Pointer, Trial
from wavelens.machine.endings import Stop
from wavelens.machine.lanes import Lanes
from wavelens.machine.listener import Access, Kind, Listener, Place, Use
from wavelens.machine.memory import addresses
from wavelens.machine.memory.regions import Region
from wavelens.machine.memory.storage import Dense
from wavelens.machine.outcome import Outcome
from wavelens.machine.program import Program
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Cause
from wavelens.semantics.arrays.values import UNDEFINED, Array, LaneValue

_ADDRESS_BITS = 48
_FATAL_USES = {
    Use.ADDRESS: "an address that is poison or undefined",
    Use.BRANCH: "a branch on a value that is poison or undefined",
}


class Subject(Protocol):
    """What a listener needs to know of the function that runs."""

    program: Program
    is_after: bool
    is_kernel: bool

    def promise_of(self, value: Local) -> Promise | None: ...

    def reader_of(self, instruction: Instruction) -> Reader | None: ...


class Fault(NamedTuple):
    """Undefined behaviour."""

    cause: str
    instruction: Instruction
    lanes: Array
    """Their numbers."""


def _stray_access(region: Region) -> str:
    if region.is_allocated:
        return f"an access outside {region.name}"
    return (
        "an access through a null pointer" if region.name == "null" else "an access that hits no allocation"
    )


class Behaviour(Listener):
    group: WorkGroup
    outcome: Outcome

    def __init__(self, subject: Subject, trial: Trial, variation: Variation | None) -> None:
        self.subject = subject
        self.trial = trial
        self.variation = variation
        self.fault: Fault | None = None
        self.effects: list[Effect] = []
        self.accesses: list[tuple[int, Access]] = []
        """Those that others can see, each after the number of barriers and fences before it."""
        self.has_read_memory = False
        self.calls_made: dict[str, Array] = {}
        """How often each lane has called each function that is only declared."""
        self.calls_answered: dict[str, None] = {}
        """Those of them, and the pure ones, that gave a result."""
        self._epoch = 0

    def group_started(self, group: WorkGroup) -> None:
        self.group = group
        # The first version may not count on the zero from an inactive lane, but the second does get it.
        group.doubts_defined_reads = not self.subject.is_after

    def argument_bound(self, argument: Argument, value: LaneValue) -> LaneValue:
        pointer = self.trial.arguments[argument.index]
        if not isinstance(pointer, Pointer):
            promise = self.subject.promise_of(argument)
            self.group.instruction = argument.function.instructions[0]
            return promise.enforced(self.group, value) if promise else value
        if pointer.owner is None:
            return value
        value = self.group.arguments[pointer.owner]
        if getattr(argument.type, "address_space", None) == AddressSpace.LDS and not self.subject.is_kernel:
            self._fill_lds(value)
        spread = (self.group.lane_numbers * BYTES_BETWEEN_LANES).astype(value.dtype)
        return value + spread if pointer.is_spread else value

    def _fill_lds(self, pointer: Array) -> None:
        """A caller has written it."""
        region = self.group.memory.map.region_at(int(addresses.flat_addresses(addresses.LDS, pointer)[0]))
        assert isinstance(region.storage, Dense)
        assert region.shadow
        pattern, data = np.frombuffer(self.trial.contents.pattern, np.uint8), region.storage.data
        data[:] = np.resize(np.roll(pattern, 8 * (region.argument or 0)), len(data))
        region.shadow.write(np.zeros(1, np.int64), len(data), None)

    def watches(self, instruction: Instruction) -> bool:
        return bool(self.subject.reader_of(instruction) or self.subject.promise_of(instruction))

    def computed(
        self, instruction: Instruction, operands: tuple[LaneValue, ...], result: LaneValue
    ) -> LaneValue:
        if read := self.subject.reader_of(instruction):
            name, parts = read(operands)
            self.effects.append(Effect(name, instruction, self.group.lanes.mask, parts))
        promise = self.subject.promise_of(instruction)
        return promise.enforced(self.group, result) if promise else result

    def accessed(self, access: Access) -> None:
        region, offsets = access.place.region, access.place.offsets
        # Any pointer from memory is taken to be good, but not one that a huge index has led astray.
        if not region.is_allocated and (is_astray := offsets >> _ADDRESS_BITS != 0).any():
            self._fail(_stray_access(region), access.place.lanes[is_astray])
        if region.space is AddressSpace.GLOBAL or region.argument is not None:
            self.has_read_memory |= access.kind is not Kind.STORE
        is_own = region.space is AddressSpace.PRIVATE and region.argument is None
        if not (is_own or (self.subject.is_kernel and region.space is AddressSpace.LDS)):
            self.accesses.append((self._epoch, access))

    def fenced(self, instruction: Instruction, lanes: Lanes) -> None:
        self._epoch += 1

    def barrier_passed(self, instruction: Instruction, lanes: Lanes) -> None:
        self._epoch += 1

    def out_of_bounds(self, instruction: Instruction, kind: Kind, place: Place) -> None:
        # A load that is widened or hoisted does no harm on a GPU until its marked value is used.
        if not (self.subject.is_after and kind is Kind.LOAD and place.region.is_allocated):
            self._fail(_stray_access(place.region), place.lanes)

    def marked_value_used(self, instruction: Instruction, use: Use, marks: Array) -> None:
        if use in _FATAL_USES and len(lanes := np.flatnonzero(marks >= UNDEFINED)):
            self._fail(_FATAL_USES[use], lanes)

    def faulted(self, instruction: Instruction, cause: Hashable, lanes: Array) -> None:
        self._fail(cause.value if isinstance(cause, Cause) else str(cause), np.flatnonzero(lanes))

    def _fail(self, cause: str, lanes: Array) -> None:
        instruction = self.group.instruction
        # Tests keep a value alive by a volatile store to `poison` or `null`.
        if not (instruction.opcode in ("load", "store") and "volatile" in instruction.flags):
            self.fault = Fault(cause, instruction, lanes)
            raise Stop(reason=cause)
