"""Byte-addressed memory. What was never written holds seeded noise, the same on every run."""

from hashlib import blake2b
from typing import NamedTuple

from tests.wave_model.arithmetic import APERTURES
from tests.wave_model.errors import UndefinedBehavior
from tests.wave_model.values import assemble, elements, regroup

GLOBAL, PRIVATE = 1, 5


class Store(NamedTuple):
    lane: int
    space: int
    address: int
    value: object


def noise(*key):
    return blake2b(repr(key).encode()).digest()


class Memory:
    def __init__(self, seed):
        self.stores = []
        self._seed = seed
        self._bytes = {}
        self._stack_top = 0

    def allocate(self, type):
        self._stack_top += type.stride
        return self._stack_top - type.stride

    def load(self, lane, space, address, type):
        places = self._places(lane, space, address, type)
        data = [self._bytes[at] if at in self._bytes else noise(self._seed, at)[0] for at in places]
        return assemble(data, 8, type)

    def store(self, lane, space, address, type, value):
        places = self._places(lane, space, address, type)
        self._bytes.update(
            zip(places, regroup(elements(value), type.scalar.bits, 8, len(places)), strict=True)
        )
        self.stores.append(Store(lane, space, address, value))

    @staticmethod
    def _places(lane, space, address, type):
        if address is None:
            raise UndefinedBehavior("memory access through poison")
        if space == 0:
            space = next((n for n, base in APERTURES.items() if base >> 32 == address >> 32), GLOBAL)
            address -= APERTURES.get(space, 0)
        region = ("private", lane) if space == PRIVATE else GLOBAL if space in (4, 6) else space
        return [(region, address + n) for n in range(type.stored_bytes)]
