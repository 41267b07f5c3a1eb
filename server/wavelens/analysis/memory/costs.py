"""What each access costs in its worst wave, as the machine access that it becomes part of."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from wavelens.amdgpu.memory_model import BANK_BYTES, Banking, bankings, cache_line, knows_paired_cost
from wavelens.amdgpu.processors import Processor
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import layout_of, low_zeros
from wavelens.analysis.memory.accesses import Access, Accesses
from wavelens.analysis.memory.banks import Conflicts, conflicts_of
from wavelens.analysis.memory.lines import Lines, lines_of, private_lines_of
from wavelens.analysis.memory.machine_accesses import Machine, Piece, machine_accesses
from wavelens.analysis.memory.spread import Spread, Wave, shifted, spread_of, waves_of
from wavelens.caches import bounded_cache

_LONGEST_LINE = 128


class Cost(NamedTuple):
    """It has `conflicts` for LDS and `lines` for other memory, and neither if they are unknown."""

    conflicts: Conflicts | None = None
    lines: Lines | None = None
    wave: Wave | None = None
    addresses: tuple[int | None, ...] = ()
    """Those of the worst wave and machine access, from an origin that keeps their place in a word or line."""
    piece: Piece = Piece(0, 0)
    banking: Banking | None = None
    line_size: int = 0
    guesses: tuple[str, ...] = ()
    why_unknown: str = ""


class Costed(NamedTuple):
    access: Access
    machine: Machine
    spread: Spread | None
    """None if the address is not resolved."""
    cost: Cost


class Costs:
    def __init__(self, facts: Facts) -> None:
        gpu, layout = facts.target.processor, facts.get(layout_of)
        self._gpu = gpu if layout.is_wave_size_known else None
        self._layout = layout
        accesses = zip(facts.get(Accesses).all, facts.get(machine_accesses), strict=True)
        self.all = [self._costed(*each) for each in accesses]

    @cached_property
    def by_index(self) -> dict[int, list[Costed]]:
        """By the index of the instruction."""
        found: dict[int, list[Costed]] = {}
        for each in self.all:
            found.setdefault(each.access.instruction.index, []).append(each)
        return found

    def _costed(self, access: Access, machine: Machine) -> Costed:
        address, operation = access.address, access.operation
        if not address.is_linear:
            return Costed(access, machine, None, _UNRESOLVED)
        spread = spread_of(address, access.active, self._layout)
        if self._gpu is None:
            cost = Cost(why_unknown="the GPU is not known")
        elif access.memory == "flat":
            cost = Cost(why_unknown="a flat pointer may lead to LDS, global or private memory")
        elif access.memory == "lds":
            kind = (
                operation.kind
                if operation.form in ("plain", "ordered")
                else f"{operation.form} {operation.kind}"
            )
            cost = _in_lds(spread, address.constant % 8, machine.pieces, kind, self._gpu)
        else:
            start = address.constant % _LONGEST_LINE if _starts_at_array(access) else None
            cost = _in_cache(spread, start, machine.pieces, access.memory == "private", self._gpu)
        return Costed(access, machine, spread, cost)


_UNRESOLVED = Cost()


def _starts_at_array(access: Access) -> bool:
    """Whether all else that is added to the array's start is a whole number of cache lines."""
    array, address = access.array, access.address
    others = (
        atom.zeros + low_zeros(factor, address.bits) for atom, factor in address.atoms if atom is not array
    )
    return array is not None and all(1 << zeros >= _LONGEST_LINE for zeros in others)


def piece_conflicts(addresses: Sequence[int | None], piece: Piece, banking: Banking) -> Conflicts:
    """The halves of a pair are served in turn."""
    halves = [
        conflicts_of(shifted(addresses, half * piece.size), piece.size, banking)
        for half in range(piece.halves)
    ]
    return max(halves, key=lambda each: each.degree)._replace(
        extra_cycles=sum(each.extra_cycles for each in halves)
    )


def _distinct(waves: Sequence[Wave], period: int) -> list[Wave]:
    """Waves cost the same if their lanes lie alike, and a whole number of periods apart."""
    found: dict[object, Wave] = {}
    for wave in waves:
        first = next((each for each in wave.offsets if each is not None), None)
        if first is not None:
            found.setdefault((tuple(shifted(wave.offsets, first % period - first)), wave.rows), wave)
    return list(found.values())


@bounded_cache(4096)
def _in_lds(spread: Spread, start: int, pieces: tuple[Piece, ...], kind: str, gpu: Processor) -> Cost:
    waves = _distinct(waves_of(spread), 2 * BANK_BYTES)
    if not waves:
        return Cost(why_unknown="no lane runs it")
    if any(wave.rows for wave in waves):
        return Cost(why_unknown="its banks depend on a stride that is known only at run time")
    costs = []
    for wave, piece in ((wave, piece) for wave in waves for piece in pieces):
        addresses = tuple(shifted(wave.offsets, start + piece.start))
        is_aligned = all(each % 8 == 0 for each in addresses if each is not None)
        models = bankings(gpu, spread.layout.wave_size, kind, piece.size, is_aligned)
        what = f"an LDS {kind.removeprefix('fixed ')} of {piece.size} bytes"
        if not models:
            return Cost(
                why_unknown=f"it is not known how {gpu} in wave{spread.layout.wave_size} serves {what}"
            )
        first, *others = (piece_conflicts(addresses, piece, each) for each in models)
        if any(each.degree != first.degree for each in others):
            return Cost(why_unknown=f"the sources disagree on how {gpu} serves {what}")
        guesses = [f"The lane groups of {what} on {gpu} are a guess"] * models[0].is_guess
        if piece.halves > 1 and not knows_paired_cost(gpu, kind):
            guesses.append("A paired access is guessed to cost as much as its two halves in turn")
        why = (
            ""
            if all(each.extra_cycles == first.extra_cycles for each in others)
            else f"the sources disagree on the extra cycles on {gpu}"
        )
        costs.append(Cost(first, None, wave, addresses, piece, models[0], 0, tuple(guesses), why))
    return max(
        costs,
        key=lambda each: (each.conflicts.degree, each.conflicts.extra_cycles) if each.conflicts else (0, 0),
    )


@bounded_cache(4096)
def _in_cache(
    spread: Spread, start: int | None, pieces: tuple[Piece, ...], is_private: bool, gpu: Processor
) -> Cost:
    line = cache_line(gpu)
    waves = _distinct(waves_of(spread), _LONGEST_LINE)
    if line is None or not waves:
        return Cost(
            why_unknown="no lane runs it" if line else f"the size of a cache line on {gpu} is not known"
        )
    guesses = [f"A cache line on {gpu} is guessed to be {line.size} bytes"] * line.is_guess
    if not is_private:
        guesses.append(f"The {'lowest address' if start is None else 'array'} starts a cache line")
    if any(wave.rows for wave in waves):
        guesses.append("The stride that is known only at run time is a whole number of cache lines")
    costs = []
    for wave, piece in ((wave, piece) for wave in waves for piece in pieces):
        lowest = min(each for each in wave.offsets if each is not None)
        origin = -pieces[0].start - lowest if start is None else start
        addresses = tuple(shifted(wave.offsets, origin + piece.start))
        if not is_private:
            lines = lines_of(addresses, wave.rows, piece.size, line.size)
        elif wave.rows:
            return Cost(why_unknown="its lines depend on a stride that is known only at run time")
        else:
            lines = private_lines_of(addresses, piece.size, spread.layout.wave_size, line.size)
        costs.append(Cost(None, lines, wave, addresses, piece, None, line.size, tuple(guesses)))
    return max(
        costs,
        key=lambda each: (
            (each.lines.touched / each.lines.fewest, each.lines.touched) if each.lines else (0, 0)
        ),
    )
