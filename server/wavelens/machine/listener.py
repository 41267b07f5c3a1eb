"""What a checker can hear of a run.

Lanes are numbered across the work-group, so lane `n` belongs to wave `n // group.wave_size`. During any
hook, `group.instruction` is the instruction being run and `group.lanes` has the lanes that run it. No array
that a hook is given may be written to, and none changes afterwards.
"""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from wavelens.ir.function import Block
from wavelens.ir.instructions import Argument, Instruction
from wavelens.machine.events import Access, Copy, Counter, Kind, MemoryCause, Origin, Place, Use

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from wavelens.machine.lanes import Lanes
    from wavelens.machine.work_group import WorkGroup

__all__ = ["Access", "Copy", "Counter", "Kind", "Listener", "MemoryCause", "Origin", "Place", "Use"]


class Listener:
    """Override what you need. A hook that no listener overrides costs nothing."""

    unwanted_hooks: tuple[str, ...] = ()
    """The names of those that its class overrides, but that this listener has no use for."""

    def group_started(self, group: "WorkGroup") -> None:
        """LDS and private memory are unwritten again."""

    def group_ended(self) -> None:
        """Also called if the run stops inside the group."""

    def block_entered(self, block: Block, lanes: "Lanes") -> None:
        pass

    def accessed(self, access: Access) -> None:
        """After a load, and before a store changes memory. Lanes that are out of bounds are left out."""

    def out_of_bounds(self, instruction: Instruction, kind: Kind, place: Place) -> None:
        """Such a store is dropped, and such a load gives a marked zero.

        A lane that a buffer descriptor's own range check turns away makes no access at all.
        """

    def fenced(self, instruction: Instruction, lanes: "Lanes") -> None:
        """A `fence`, or a library call that includes one. See `operations.synchronisation.fence_of`."""

    def barrier_signalled(self, instruction: Instruction, lanes: "Lanes") -> None:
        """The waves have arrived, and `group.barrier.arrivals` counts it. `s.barrier` signals and waits."""

    def barrier_passed(self, instruction: Instruction, lanes: "Lanes") -> None:
        """The waves' wait is over, and `group.barrier.waits` counts it."""

    def waves_ended(self, waves: "NDArray[np.bool_]") -> None:
        """Later barriers no longer wait for them."""

    def copy_started(self, copy: Copy) -> None:
        pass

    def copy_finished(self, copy: Copy, waves: "NDArray[np.bool_]") -> None:
        """These waves have waited for their part of it."""

    def waited(self, instruction: Instruction, counter: Counter, left: int, lanes: "Lanes") -> None:
        """The waves waited until at most `left` were outstanding, in an intrinsic or in assembly."""

    def marked_value_used(self, instruction: Instruction, use: Use, marks: "NDArray[np.int32]") -> None:
        """`marks` has the highest mark of each lane, and 0 for a lane that is clean or makes no use of it."""

    def faulted(self, instruction: Instruction, cause: Hashable, lanes: "NDArray[np.bool_]") -> None:
        """Undefined behaviour in an operation, such as a division by zero. The run goes on with poison."""

    def watches(self, instruction: Instruction) -> bool:
        """Whether to call `computed` for it. Asked once in a run, before the instruction first runs."""
        return False

    def computed(self, instruction: Instruction, operands: tuple[Any, ...], result: Any) -> Any:
        """Returns the result to go on with, to which it may add marks. Only `group.lanes` mean anything.

        A phi and a call to a function of the module have no `operands`. An instruction without a result,
        such as a store or a branch, has None.
        """
        return result

    def argument_bound(self, argument: Argument, value: Any) -> Any:
        """Returns the value to go on with, to which it may add marks. Called for each work-group."""
        return value


def listening_to(hook: str, listeners: Sequence[Listener]) -> list[Listener]:
    overriding = (each for each in listeners if getattr(type(each), hook) is not getattr(Listener, hook))
    return [each for each in overriding if hook not in each.unwanted_hooks]
