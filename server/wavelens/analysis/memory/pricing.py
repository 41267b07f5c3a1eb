"""What one execution of an access costs in its worst wave. The lanes' addresses may come from a run."""

from collections.abc import Sequence
from typing import NamedTuple

from wavelens.amdgpu.memory_model import (
    BANK_BYTES,
    Banking,
    bankings,
    cache_line,
    knows_paired_cost,
    possible_bankings,
)
from wavelens.amdgpu.processors import Processor
from wavelens.analysis.memory.banks import Conflicts, conflicts_of
from wavelens.analysis.memory.lines import Lines, lines_of, private_lines_of
from wavelens.analysis.memory.machine_accesses import Piece
from wavelens.analysis.memory.spread import Wave, shifted

LONGEST_LINE = 128


class Shape(NamedTuple):
    """All that the cost of an access depends on, apart from its addresses."""

    gpu: Processor
    wave_size: int
    memory: str
    kind: str
    """As the memory model has it, such as `load` or `transposed load`."""
    pieces: tuple[Piece, ...]


class Degrees(NamedTuple):
    """Of a bank conflict, over all the models that the sources leave open."""

    least: int = 1
    most: int = 1
    published: int | None = None
    """None if the sources disagree, or none gives a model."""

    def __str__(self) -> str:
        return f"{self.most}-way" if self.least == self.most else f"{self.least}- to {self.most}-way"


class Cost(NamedTuple):
    """It has `conflicts` for LDS and `lines` for other memory, and neither if they are unknown."""

    conflicts: Conflicts | None = None
    """In `banking`, which is the likeliest model."""
    lines: Lines | None = None
    wave: Wave | None = None
    addresses: tuple[int | None, ...] = ()
    """Those of the worst wave and machine access, from an origin that keeps their place in a word or line."""
    piece: Piece = Piece(0, 0)
    banking: Banking | None = None
    degrees: Degrees = Degrees()
    line_size: int = 0
    guesses: tuple[str, ...] = ()
    why_unknown: str = ""
    """Why it has no figures or, if it has `conflicts`, why they have no exact count of cycles."""

    @property
    def rank(self) -> tuple[float, ...]:
        """Higher is worse."""
        if self.conflicts:
            return self.degrees.least, self.degrees.most, self.conflicts.extra_cycles
        return (self.lines.waste, self.lines.touched) if self.lines else (0,)


def worst_cost(waves: Sequence[Wave], start: int | None, shape: Shape) -> Cost:
    """`start` is added to each offset. If it is None, each wave's lowest address starts a cache line."""
    waves = _distinct(waves, 2 * BANK_BYTES if shape.memory == "lds" else LONGEST_LINE)
    if not waves:
        return Cost(why_unknown="no lane runs it")
    costs = [cost for wave in waves for cost in costs_of_wave(wave, start, shape)]
    unknown = next((each for each in costs if each.wave is None), None)
    return unknown or max(costs, key=lambda each: each.rank)


def costs_of_wave(wave: Wave, start: int | None, shape: Shape) -> list[Cost]:
    """One for each machine access. The wave must have an active lane."""
    if shape.memory == "flat":
        return [Cost(why_unknown="a flat pointer may lead to LDS, global or private memory")]
    if shape.memory == "lds":
        return [_in_lds(wave, start or 0, piece, shape) for piece in shape.pieces]
    return [_in_cache(wave, start, piece, shape) for piece in shape.pieces]


def models_for(addresses: Sequence[int | None], piece: Piece, shape: Shape) -> tuple[Banking, ...]:
    return possible_bankings(shape.gpu, shape.wave_size, shape.kind, piece.size, _are_8_aligned(addresses))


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


def _are_8_aligned(addresses: Sequence[int | None]) -> bool:
    return all(each % 8 == 0 for each in addresses if each is not None)


def _in_lds(wave: Wave, start: int, piece: Piece, shape: Shape) -> Cost:
    if wave.rows:
        return Cost(why_unknown="its banks depend on a stride that is known only at run time")
    gpu, addresses = shape.gpu, tuple(shifted(wave.offsets, start + piece.start))
    what = f"an LDS {shape.kind.removeprefix('fixed ')} of {piece.size} bytes"
    unmodelled = f"it is not known how {gpu} in wave{shape.wave_size} serves {what}"
    models = models_for(addresses, piece, shape)
    if not models:
        return Cost(why_unknown=unmodelled)
    found = [piece_conflicts(addresses, piece, each) for each in models]
    published = found[
        : len(bankings(gpu, shape.wave_size, shape.kind, piece.size, _are_8_aligned(addresses)))
    ]
    degree, why = found[0].degree, ""
    is_agreed = len({each.degree for each in published}) == 1
    if not is_agreed:
        why = f"the sources disagree on how {gpu} serves {what}" if published else unmodelled
    elif len({each.extra_cycles for each in published}) > 1:
        why = f"the sources disagree on the extra cycles on {gpu}"
    guesses = []
    if models[0].is_guess:
        guesses.append(f"The lane groups of {what} on {gpu} are a guess")
    if piece.halves > 1 and not knows_paired_cost(gpu, shape.kind):
        guesses.append("A paired access is guessed to cost as much as its two halves in turn")
    all_degrees = [each.degree for each in found]
    degrees = Degrees(min(all_degrees), max(all_degrees), degree if is_agreed else None)
    return Cost(found[0], None, wave, addresses, piece, models[0], degrees, 0, tuple(guesses), why)


def _in_cache(wave: Wave, start: int | None, piece: Piece, shape: Shape) -> Cost:
    line, is_private = cache_line(shape.gpu), shape.memory == "private"
    if line is None:
        return Cost(why_unknown=f"the size of a cache line on {shape.gpu} is not known")
    if is_private and wave.rows:
        return Cost(why_unknown="its lines depend on a stride that is known only at run time")
    guesses = []
    if line.is_guess:
        guesses.append(f"A cache line on {shape.gpu} is guessed to be {line.size} bytes")
    if not is_private:
        guesses.append(f"The {'lowest address' if start is None else 'array'} starts a cache line")
    if wave.rows:
        guesses.append("The stride that is known only at run time is a whole number of cache lines")
    if start is None:
        start = -shape.pieces[0].start - min(each for each in wave.offsets if each is not None)
    addresses = tuple(shifted(wave.offsets, start + piece.start))
    lines = (
        private_lines_of(addresses, piece.size, shape.wave_size, line.size)
        if is_private
        else lines_of(addresses, wave.rows, piece.size, line.size)
    )
    return Cost(None, lines, wave, addresses, piece, line_size=line.size, guesses=tuple(guesses))
