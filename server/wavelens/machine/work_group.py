"""All that an operation can reach: the lanes, their ids, memory, and the barrier."""

from collections.abc import Callable, Hashable

import numpy as np

from wavelens.machine.barrier import Barrier
from wavelens.machine.launch import Launch, Order, Triple
from wavelens.machine.memory.address_map import AddressMap, Variable
from wavelens.machine.memory.addresses import Window
from wavelens.machine.memory.pending_copies import PendingCopies
from wavelens.machine.memory.regions import Region
from wavelens.machine.memory.traffic import Memory
from wavelens.machine.observed_group import Hooks, ObservedGroup
from wavelens.semantics.arrays.values import LaneValue


class WorkGroup(ObservedGroup):
    """One object serves for each work-group of a launch in turn."""

    def __init__(
        self, launch: Launch, hooks: Hooks, variable_at: Callable[[Window, int], Variable | None]
    ) -> None:
        super().__init__(launch.wave_count * launch.wave_size, launch.wave_size, hooks)
        self.launch = launch
        self.memory = Memory(self, AddressMap(launch, self.size, variable_at))
        width, height, _ = launch.shape
        flat = np.arange(self.size, dtype=np.uint32)
        self.item_ids = flat % width, flat // width % height, flat // (width * height)
        self.lane_ids = flat % launch.wave_size
        mask = -1 if launch.exec_mask is None else launch.exec_mask
        self.launched = self.lane_sets.of(mask & ((1 << launch.work_items) - 1))
        self.arguments: list[LaneValue] = []
        self.made_regions: dict[Hashable, Region] = {}
        """Those that operations make on first use, such as an `alloca`'s."""
        self.split_vectors: dict[int, tuple[LaneValue, list[LaneValue]]] = {}
        """Recent vectors with their elements, by the `id` of the first element. See `fusion`."""
        self.begin((0, 0, 0))

    def begin(self, id: Triple) -> None:
        self.id = id
        self.steps = 0
        self.clamps_overflow = None
        self.has_company = False
        """Whether other lanes wait in the same function, and so need their old values kept."""
        self.polled: set[Region] = set()
        """The regions that atomic or volatile accesses have read lately, as a wait for another wave would."""
        self.barrier = Barrier(self.launched.waves)
        self.copies = PendingCopies(self, self.memory, self.launch.order is Order.LAST_TO_FIRST)
        self.memory.map.clear_lds()
        self.memory.watchers = 0
