"""The LDS banks, lane groups and cache lines of each GPU. docs/memory.md has the sources."""

from typing import NamedTuple

from wavelens.amdgpu.processors import Processor
from wavelens.caches import bounded_cache

BANK_BYTES = 4
WIDEST_ACCESS = 16
"""In bytes per lane."""

# The two ways in which wide reads group a half of a wave, as runs of four lanes named by their first.
# So X8 serves lanes 0-3 with 20-23.
_CROSSED = {
    "X8": ((0, 20), (4, 16), (8, 28), (12, 24)),
    "X16": ((0, 12, 20, 24), (4, 8, 16, 28)),
}

# By family, then by access and bytes per lane: the number of banks, and the groups of lanes that can
# conflict. Sn is runs of n lanes. A `?` marks a guess, and `|` parts two models that the sources disagree on.
_CDNA3 = {
    "load": {1: "32 S32?", 2: "32 S32", 4: "32 S32", 8: "32 S16", 12: "32 X8?", 16: "32 X8"},
    "store": {1: "32 S32?", 2: "32 S32?", 4: "32 S32", 8: "32 S16?", 12: "32 S8?", 16: "32 S8"},
}
_RDNA_STORES = {4: "32 S32?", 8: "32 S16?", 16: "32 S8?"}
_CDNA4_LOADS = {4: "32 S32|64 S64", 8: "64 S32", 12: "32 X8", 16: "64 X16"}
_LDS = {
    "gfx9": {
        "load": {1: "32 S32?", 2: "32 S32?", 4: "32 S32", 8: "32 S16?", 12: "32 X8?", 16: "32 X8"},
        "store": {1: "32 S32?", 2: "32 S32?", 4: "32 S32?", 8: "32 S16?", 12: "32 S8?", 16: "32 S8"},
    },
    "gfx942": _CDNA3,
    "gfx950": {
        "load": _CDNA4_LOADS,
        "transposed load": _CDNA4_LOADS,
        "store": {1: "32 S32?", 2: "32 S32?", 4: "32 S32?", 8: "32 S16", 12: "32 S8?", 16: "32 S8?"},
    },
    "gfx11": {"load": {4: "32 S32", 8: "32 S16", 12: "32 X8?", 16: "32 X8"}, "store": _RDNA_STORES},
    "gfx12": {"load": {4: "32 S32", 8: "32 S16", 12: "32 S8", 16: "32 S8"}, "store": _RDNA_STORES},
    "gfx1250": {
        "load": {4: "64 S32?", 8: "64 S32?", 16: "64 S16?"},
        "transposed load": {8: "64 S32", 16: "64 S16"},
        "unaligned transposed load": {8: "64 S16", 16: "64 S16"},
    },
}


class Banking(NamedTuple):
    banks: int
    groups: tuple[tuple[int, ...], ...]
    """The lanes that are served together. Only lanes of one group can conflict."""
    is_guess: bool


class CacheLine(NamedTuple):
    size: int
    is_guess: bool


def _family(gpu: Processor, wave_size: int) -> str | None:
    if gpu.major == 9:
        # The generic processor of gfx942 and gfx950 may be either, and their banks differ.
        by_minor = {0: "gfx9", 4: None if gpu.is_generic else "gfx942", 5: "gfx950"}
        return by_minor.get(gpu.minor)
    if wave_size != 32:
        return None
    return "gfx1250" if gpu.is_gfx1250_family else f"gfx{gpu.major}"


@bounded_cache(256)
def bankings(
    gpu: Processor, wave_size: int, access: str, size: int, is_aligned: bool = True
) -> tuple[Banking, ...]:
    """For a `load`, `store` or `transposed load`. There are none if it is unknown, and two if disputed."""
    family = _LDS.get(_family(gpu, wave_size) or "", {})
    rows = family.get(access if is_aligned else f"unaligned {access}") or family.get(access, {})
    return tuple(_banking(each, wave_size) for each in rows[size].split("|")) if size in rows else ()


@bounded_cache(256)
def possible_bankings(
    gpu: Processor, wave_size: int, access: str, size: int, is_aligned: bool = True
) -> tuple[Banking, ...]:
    """Every model that the sources leave open, with those of `bankings` first.

    Where nobody has measured the groups, they are taken to be as large as the banks can serve in one cycle,
    or half that, which is what one of AMD's own models has.
    """
    published = bankings(gpu, wave_size, access, size, is_aligned)
    if published and not published[0].is_guess:
        return published
    if access not in ("load", "store") and not published:
        return ()
    words = 1 << (-(-size // BANK_BYTES) - 1).bit_length()
    guesses = []
    for banks in [published[0].banks] if published else _bank_counts(gpu):
        lanes = min(banks // words, wave_size)
        guesses += [f"{banks} S{lanes}?", f"{banks} S{max(lanes // 2, 1)}?"]
        if access == "load" and f"X{lanes}" in _CROSSED and size > 8:
            guesses.append(f"{banks} X{lanes}?")
    return tuple(dict.fromkeys((*published, *(_banking(each, wave_size) for each in guesses))))


def _bank_counts(gpu: Processor) -> tuple[int, ...]:
    if gpu.is_gfx1250_family:
        return (64,)
    if gpu.is_gfx940_family and _family(gpu, 64) != "gfx942":
        return (32, 64)
    return (32,) if 9 <= gpu.major <= 12 else ()


def _banking(text: str, wave_size: int) -> Banking:
    banks, grouping = text.rstrip("?").split()
    if grouping in _CROSSED:
        halves = range(0, wave_size, 32)
        runs = [[half + first for first in group] for half in halves for group in _CROSSED[grouping]]
        groups = [tuple(first + lane for first in firsts for lane in range(4)) for firsts in runs]
    else:
        length = int(grouping[1:])
        groups = [tuple(range(first, first + length)) for first in range(0, wave_size, length)]
    return Banking(int(banks), tuple(groups), text.endswith("?"))


def knows_paired_cost(gpu: Processor, access: str) -> bool:
    """Whether it is known that a `read2` or `write2` costs as much as its two halves in turn."""
    return access == "load" and _family(gpu, 64) == "gfx942"


def cache_line(gpu: Processor) -> CacheLine | None:
    """Of the first-level vector cache."""
    if gpu.name in ("gfx906", "gfx908", "gfx90a"):
        return CacheLine(64, is_guess=False)
    if gpu.is_gfx940_family or 10 <= gpu.major <= 12:
        return CacheLine(128, is_guess=gpu.is_gfx1250_family)
    return None
