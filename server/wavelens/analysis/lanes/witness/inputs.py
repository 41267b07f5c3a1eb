"""Chooses the numbers that a trial gives to arguments and to memory."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from wavelens.analysis.lanes.group.sizes import GROUP_ID, LATER_GROUPS
from wavelens.analysis.lanes.terms.integers import signed
from wavelens.analysis.lanes.terms.term import Atom, Origin, Term
from wavelens.analysis.lanes.witness.ingredients import ingredients_of

_SPLITTING_LANE = 7
"""A bound at this lane splits a wave of any size, and no row or tile ends there."""
_NARROWEST_WAVE = 32
_MOST_GROUPS = 4
_LARGEST_COUNT = 1 << 16
_BUFFER_SPACING = 1 << 20
_MOST_BUFFERS = 4095
# Multiplying by the golden ratio spreads neighbouring numbers over all 64 bits.
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def telling_numbers(terms: Iterable[Term]) -> list[int]:
    """Numbers near the constants that the terms mention, which are the likeliest to decide a comparison."""
    constants = {0}
    for term in terms:
        constants.add(term.constant)
        constants.update(each.constant for atom in ingredients_of(term).atoms for each in atom.operands)
    near = ((each, each + 1, each - 1, -each, each - _SPLITTING_LANE) for each in constants)
    return sorted({number for numbers in near for number in numbers})


class Inputs(NamedTuple):
    """One choice of all inputs. It depends on names alone, so it is the same in every process."""

    attempt: int
    first_item: int
    """The number of the wave's first work-item."""
    telling: Sequence[int]

    def of_unknown(self, atom: Atom, lane: int | None = None) -> int:
        """With a lane, it is that lane's own value."""
        origin = atom.detail
        assert isinstance(origin, Origin)
        noise = self._noise(origin.name, lane)
        if origin.name.startswith((GROUP_ID, LATER_GROUPS)):
            is_first_group = self.attempt % 4 < 3
            return 0 if is_first_group else noise % _MOST_GROUPS
        if origin.space is not None and lane is None:
            return (1 + crc32(origin.name.encode(errors="replace")) % _MOST_BUFFERS) * _BUFFER_SPACING
        return self._fitted(self._number(atom, noise, is_shared=lane is None), atom)

    def of_memory(self, atom: Atom, address: tuple[int, ...]) -> int:
        """All loads of one address read the same, as they would if nothing wrote to it."""
        number = self._number(atom, self._noise("memory", address), is_shared=atom.pattern is None)
        return self._fitted(number, atom)

    def of_element(self, element: Atom, whole: int) -> int:
        """A part of a vector that was itself chosen."""
        noise = self._noise(f"element {element.detail}", whole)
        return self._number(element, noise, is_shared=element.pattern is None)

    def _noise(self, name: str, place: object) -> int:
        return crc32(f"{name} {place} {self.attempt}".encode(errors="replace")) * _GOLDEN_RATIO >> 40

    def _number(self, atom: Atom, noise: int, is_shared: bool) -> int:
        if is_shared and self.attempt == 0:
            return (self.first_item + _SPLITTING_LANE) << atom.zeros
        lane = noise % _NARROWEST_WAVE
        small = [each << atom.zeros for each in (0, 0, noise % 4, lane, self.first_item + lane)]
        telling = self.telling[noise % len(self.telling)]
        arbitrary = noise % _LARGEST_COUNT if is_shared else noise * _GOLDEN_RATIO
        choices = (*small, telling, telling, telling, arbitrary)
        number = choices[(noise >> 32) % len(choices)] % (1 << atom.bits)
        # A size or an offset is never negative in a real launch, and one that was would wrap around.
        return abs(signed(number, atom.bits)) if is_shared else number

    def _fitted(self, number: int, atom: Atom) -> int:
        """Brings the number within what the IR promises of the value."""
        origin, modulus = atom.detail, 1 << atom.bits
        assert isinstance(origin, Origin)
        for intervals in origin.ranges:
            if not any((number - low) % modulus < (high - low) % modulus for low, high in intervals):
                low, high = intervals[number % len(intervals)]
                number = (low + number % max((high - low) % modulus, 1)) % modulus
        return (number & ~origin.known.zeros) | origin.known.ones if origin.known else number
