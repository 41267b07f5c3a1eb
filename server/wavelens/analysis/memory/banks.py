"""Counts LDS bank conflicts."""

from collections.abc import Sequence
from typing import NamedTuple

from wavelens.amdgpu.memory_model import BANK_BYTES, Banking


class Conflicts(NamedTuple):
    extra_cycles: int
    """Over all lane groups, how many cycles each takes beyond its first."""
    degree: int
    """The most different words that one group needs from one bank."""
    bank: int
    lanes: tuple[int, ...]
    """A bank in which that happens, and a lane for each word that meets there."""


def words_by_bank(
    addresses: Sequence[int | None], size: int, banking: Banking, group: Sequence[int]
) -> dict[int, dict[int, int]]:
    """For each bank, the words that the group needs from it, each with the first lane that does."""
    banks: dict[int, dict[int, int]] = {}
    for lane in group:
        if lane < len(addresses) and (address := addresses[lane]) is not None:
            for word in range(address // BANK_BYTES, (address + size - 1) // BANK_BYTES + 1):
                banks.setdefault(word % banking.banks, {}).setdefault(word, lane)
    return banks


def conflicts_of(addresses: Sequence[int | None], size: int, banking: Banking) -> Conflicts:
    """For one wave, with None for an inactive lane. Lanes that need the same word are served together."""
    extra, worst = 0, Conflicts(0, 1, 0, ())
    for group in banking.groups:
        if banks := words_by_bank(addresses, size, banking, group):
            bank, words = max(banks.items(), key=lambda item: len(item[1]))
            extra += len(words) - 1
            if len(words) > worst.degree:
                worst = Conflicts(0, len(words), bank, tuple(words.values()))
    return worst._replace(extra_cycles=extra)
