"""The regions of one run, and which of them an address leads to."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelens.machine.endings import not_modelled
from wavelens.machine.events import Place
from wavelens.machine.launch import Buffer, Launch
from wavelens.machine.memory import addresses
from wavelens.machine.memory.addresses import SlotAllocator, Window
from wavelens.machine.memory.regions import Region, Shadow
from wavelens.machine.memory.storage import Allowance, Bytes, Dense, Offsets, Sparse
from wavelens.syntax.types import Type

_EVERYWHERE = range(-(1 << 63), 1 << 63)
_NEAR_NULL = 1 << 32

Contents = Buffer | Bytes


class Variable(NamedTuple):
    """A global variable, as a run needs it."""

    name: str
    type: Type | None
    slots: range
    contents: Contents
    is_guessed: bool = False


class Piece(NamedTuple):
    place: Place
    rows: NDArray[np.intp] | None
    """Which of the addresses asked about it has. None for all."""
    positions: Offsets
    """Where its entries lie in the region's storage."""


class Reach(NamedTuple):
    inside: list[Piece]
    outside: list[Piece]


class AddressMap:
    def __init__(
        self, launch: Launch, lane_count: int, variable_at: Callable[[Window, int], Variable | None]
    ) -> None:
        self.allowance = Allowance()
        self._lane_count = lane_count
        self._variable_at = variable_at
        self._slots = SlotAllocator(for_module=False)
        self._regions: dict[tuple[Window, int], Region] = {}
        self._lds: list[Region] = []
        self._unallocated: dict[tuple[Window, str], Region] = {}
        self._elsewhere = launch.elsewhere
        self._launch_lds = Variable("the launch's LDS", None, range(1), Buffer(launch.lds_bytes))

    def allocate(self, window: Window, name: str, contents: Contents) -> Region:
        size = contents.size if isinstance(contents, Buffer) else len(contents)
        return self._add(window, Variable(name, None, self._slots.take(window, size or 0), contents))

    def clear_lds(self) -> None:
        for region in self._lds:
            assert region.shadow
            assert isinstance(region.storage, Dense)
            region.shadow.forget()
            region.storage.data.fill(0)

    def region_at(self, flat_address: int) -> Region:
        return self._find(flat_address)[0]

    def reach(self, flat: NDArray[np.int64], lanes: NDArray[np.intp], size: int) -> Reach:
        """Sorts accesses by region, and into those that lie inside it and those that do not."""
        # On short arrays, `min` and `max` take three times as long.
        lowest, highest = flat.item(flat.argmin()), flat.item(flat.argmax())
        if lowest in addresses.RUNTIME:
            raise not_modelled("the runtime's own memory, which `printf`, `assert` and `malloc` use")
        region, start = self._find(lowest)
        all_fit = lowest - start >= region.bounds.start and highest - start + size <= region.bounds.stop
        if all_fit and (region.size is not None or self._find(highest)[0] is region):
            return Reach([_piece(region, lanes, flat - start, size, None)], [])
        rows_by_region: dict[tuple[Region, int], list[int]] = {}
        for row, address in enumerate(flat.tolist()):
            rows_by_region.setdefault(self._find(address), []).append(row)
        reach = Reach([], [])
        for (region, start), listed in rows_by_region.items():
            rows = np.array(listed)
            offsets = flat[rows] - start
            fits = (offsets >= region.bounds.start) & (offsets <= region.bounds.stop - size)
            for pieces, chosen in ((reach.inside, fits), (reach.outside, ~fits)):
                if chosen.any():
                    pieces.append(_piece(region, lanes[rows[chosen]], offsets[chosen], size, rows[chosen]))
        return reach

    def _find(self, flat_address: int) -> tuple[Region, int]:
        """The region, and the flat address of its start."""
        window = addresses.window_at(flat_address)
        slot = window.slot_of(flat_address)
        region = self._regions.get((window, slot))
        if region is None:
            is_launch_lds = window is addresses.LDS and slot == 0
            variable = self._launch_lds if is_launch_lds else self._variable_at(window, slot)
            if variable and not isinstance(variable.contents, Buffer):
                variable = variable._replace(contents=variable.contents.copy())
            region = self._add(window, variable) if variable else self._nowhere(window, flat_address)
        return region, window.aperture + region.base

    def _add(self, window: Window, variable: Variable) -> Region:
        contents, shadow = variable.contents, None
        storage: Dense | Sparse
        size: int | None
        if not isinstance(contents, Buffer):
            size, storage, bounds = len(contents), Dense(contents), range(len(contents))
        elif window.space is addresses.GLOBAL.space:
            size, storage = contents.size, Sparse(contents.pattern, self.allowance)
            bounds = _EVERYWHERE if size is None else range(size)
        else:
            size = contents.size
            bounds = range(addresses.UNKNOWN_LDS_BYTES if size is None else size)
            total = len(bounds) * (self._lane_count if window is addresses.PRIVATE else 1)
            self.allowance.take(2 * total)
            storage, shadow = Dense(np.zeros(total, np.uint8)), Shadow(total, self.allowance)
        base = variable.slots.start << window.slot_bits
        region = Region(variable.name, window.space, base, size, storage, bounds, shadow, variable.type)
        region.is_guessed = variable.is_guessed
        self._regions.update({(window, slot): region for slot in variable.slots})
        if window is addresses.LDS:
            self._lds.append(region)
        return region

    def _nowhere(self, window: Window, flat_address: int) -> Region:
        is_null = abs(flat_address) < _NEAR_NULL
        name = "null" if is_null else "no allocation"
        if (window, name) not in self._unallocated:
            is_global = window.space is addresses.GLOBAL.space
            guess = self._elsewhere if is_global and not is_null else None
            storage = Sparse((guess or Buffer()).pattern, self.allowance)
            size, bounds = (None, _EVERYWHERE) if guess else (0, range(0))
            self._unallocated[window, name] = Region(
                name, window.space, 0, size, storage, bounds, is_allocated=False, is_guessed=bool(guess)
            )
        return self._unallocated[window, name]


def positions_of(place: Place) -> Offsets:
    region = place.region
    if region.space is addresses.PRIVATE.space:
        return place.offsets + place.lanes * len(region.bounds)
    return place.offsets


def _piece(
    region: Region, lanes: NDArray[np.intp], offsets: Offsets, size: int, rows: NDArray[np.intp] | None
) -> Piece:
    place = Place(region, lanes, offsets, size)
    return Piece(place, rows, positions_of(place))
