"""What the guessed runs of a kernel have reached, and what they say about its launch."""

from collections.abc import Iterable

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.cfg.cycles import Cycle
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction
from wavelens.machine.checkers.checker import Checker
from wavelens.machine.endings import Stop
from wavelens.machine.events import Access, Kind, Place
from wavelens.machine.lanes import Lanes
from wavelens.semantics.arrays.values import LaneValue, data_of
from wavelens.syntax.types import Type

_MOST_PASSES = 20
_IDS_BY_AXIS = ("__ockl_get_local_id", "__ockl_get_global_id", "_Z12get_local_idj", "_Z13get_global_idj")


class Observer(Checker):
    def __init__(self) -> None:
        self.first_steps: dict[Block, int] = {}
        """For each block that has run, how many steps it took to get there."""
        self.reads_rows = False
        """Whether it has asked for a work-item's y or z id."""
        self.lds_arrays: dict[Type, None] = {}

    def block_entered(self, block: Block, lanes: Lanes) -> None:
        self.first_steps.setdefault(block, self.group.steps)

    def accessed(self, access: Access) -> None:
        self.out_of_bounds(access.instruction, access.kind, access.place)

    def out_of_bounds(self, instruction: Instruction, kind: Kind, place: Place) -> None:
        if place.region.type and place.region.space is AddressSpace.LDS:
            self.lds_arrays[place.region.type] = None

    def watches(self, instruction: Instruction) -> bool:
        if not isinstance(instruction, Call):
            return False
        return instruction.callee_name in _IDS_BY_AXIS or is_call_to(
            instruction, "workitem.id.y", "workitem.id.z"
        )

    def computed(
        self, instruction: Instruction, operands: tuple[LaneValue, ...], result: LaneValue
    ) -> LaneValue:
        if isinstance(instruction, Call) and instruction.callee_name in _IDS_BY_AXIS:
            # Where the module defines the function there are no operands, and its body asks instead.
            self.reads_rows |= bool(operands and data_of(operands[0]).any())
        else:
            self.reads_rows = True
        return result


class LoopCutter(Checker):
    """Ends a run in which a loop of the kernel goes on for longer than it takes to learn anything from it."""

    def __init__(self, loops: Iterable[Cycle]) -> None:
        self.long_loop: Cycle | None = None
        self._loops = {loop.header: loop for loop in loops}
        self._passes: dict[Block, int] = {}
        self._last: Block | None = None

    def block_entered(self, block: Block, lanes: Lanes) -> None:
        if self.group.callers:
            return
        if loop := self._loops.get(block):
            goes_on = self._last is not None and self._last in loop
            self._passes[block] = self._passes.get(block, 0) + 1 if goes_on else 1
            if self._passes[block] > _MOST_PASSES:
                self.long_loop = loop
                raise Stop
        self._last = block


class Probe(Checker):
    """Ends a run as soon as it gets to one of some blocks."""

    def __init__(self, goals: set[Block]) -> None:
        self.has_arrived = False
        self._goals = goals

    def block_entered(self, block: Block, lanes: Lanes) -> None:
        if block in self._goals:
            self.has_arrived = True
            raise Stop
