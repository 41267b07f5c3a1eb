"""Says what an access's figures rest on, why it has none, and what pattern its lanes follow."""

from collections import Counter
from itertools import pairwise

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Atom, Lanes, Origin, Term, Unknown, reads_row
from wavelens.analysis.memory.costs import Costed
from wavelens.analysis.memory.spread import Wave, from_first_lane, strides_in, waves_of

_MOST_ATOMS_SEARCHED = 200


def first_wave_of(costed: Costed) -> Wave | None:
    if costed.observed:
        return costed.observed.first_wave
    return waves_of(costed.spread)[0] if costed.spread else None


def offsets_of(costed: Costed) -> list[int | None] | None:
    """For the first wave: each lane's bytes from the first active one. None unless those are numbers."""
    wave = first_wave_of(costed)
    return None if wave is None or wave.rows else from_first_lane(wave.offsets)


def assumptions_of(costed: Costed, facts: Facts) -> list[str]:
    """Sentences without their full stops."""
    access, layout = costed.access, facts.get(Lanes).layout
    if costed.observed or costed.spread is None:
        return list(costed.cost.guesses)
    found = []
    if access.address.column or access.active.column or not access.address.is_same or facts.get(reads_row):
        if layout.shape is None:
            found.append(
                f"The launch is the usual one: up to {layout.items} work-items, in rows of whole waves"
            )
        if not layout.is_wave_size_known:
            found.append(f"The wave size is {layout.wave_size}")
    if access.assumes_checks_pass:
        found.append("Bounds checks pass, and indices are not clamped or wrapped")
    if access.operation.form == "format":
        found.append("The buffer's format is as wide as the value")
    return [*found, *costed.cost.guesses]


def why_unknown(costed: Costed, facts: Facts) -> str:
    """A clause, or nothing if all its figures are known."""
    if costed.spread or costed.observed:
        return costed.cost.why_unknown
    if costed.access.lacks:
        return costed.access.lacks
    atoms = _varying_atoms(costed.access.address)
    if any(each.operation in ("load", "local load") for each in atoms):
        return "its address depends on loaded data"
    if facts.get(Lanes).first_pass.is_exhausted:
        return "the function is too large to follow this far"
    if leaf := next((each for each in atoms if isinstance(each.operation, Unknown)), None):
        name = leaf.detail.name if isinstance(leaf.detail, Origin) else ""
        what = name if name.startswith("%") and "#" not in name else "a value"
        return f"its address depends on {what}, whose lanes are not known"
    return f"its address goes through `{atoms[-1].operation}` with a value that is known only at run time"


def _varying_atoms(term: Term) -> list[Atom]:
    found = [atom for atom, _ in term.atoms if atom.pattern]
    for atom in found:
        if len(found) < _MOST_ATOMS_SEARCHED:
            found += (
                each
                for operand in atom.operands
                for each, _ in operand.atoms
                if each.pattern and each not in found
            )
    return found


def usual_step(costed: Costed) -> int | None:
    """The bytes between most neighbouring lanes of the worst wave. None if most are in different rows."""
    wave = costed.cost.wave or first_wave_of(costed)
    if wave is None:
        return None
    rows = wave.rows or [0] * len(wave.offsets)
    active = [(row, offset) for row, offset in zip(rows, wave.offsets, strict=True) if offset is not None]
    steps = Counter(b - a if row == other else None for (row, a), (other, b) in pairwise(active))
    return steps.most_common(1)[0][0] if steps else 0


def pattern_words(costed: Costed) -> str:
    """A clause such as `neighbouring lanes are 128 bytes apart`."""
    wave, piece, step = costed.cost.wave, costed.cost.piece, usual_step(costed)
    if wave and wave.rows:
        name = _stride_between_rows(costed, wave)
        stride = f"`{name}`" if name else "a run-time stride"
        if step is None:
            return f"neighbouring lanes are in different rows, a multiple of {stride} apart"
        return f"its lanes are in {max(wave.rows) + 1} rows, a multiple of {stride} apart"
    if costed.observed and costed.spread is None and not _has_even_steps(wave, step):
        return "its lanes' addresses are scattered"
    if step is not None and abs(step) > piece.size * piece.halves:
        return f"neighbouring lanes are {abs(step)} bytes apart"
    return "its lanes are in short runs that lie apart"


def _has_even_steps(wave: Wave | None, step: int | None) -> bool:
    """Whether most neighbouring lanes are that far apart."""
    active = [each for each in wave.offsets if each is not None] if wave else []
    return 2 * [second - first for first, second in pairwise(active)].count(step or 0) >= len(active) - 1


def _stride_between_rows(costed: Costed, wave: Wave) -> str | None:
    """The name of the stride that the most neighbouring lanes differ by."""
    changes = Counter(
        place
        for first, second in pairwise(wave.steps)
        for place, (one, other) in enumerate(zip(first, second, strict=True))
        if one != other
    )
    return stride_names(costed)[changes.most_common(1)[0][0]]


def stride_names(costed: Costed) -> list[str | None]:
    """For each of a wave's `steps`, its name in the IR, such as `%n` or `%n * %m`."""
    return list(map(_name_of, strides_in(costed.access.address)))


def _name_of(atom: Atom) -> str | None:
    factors = [each.atom for each in atom.operands]
    if atom.operation in ("zext", "sext", "trunc", "mul"):
        names = [_name_of(each) if each else None for each in factors]
        return " * ".join(filter(None, names)) if all(names) else None
    name = atom.detail.name if isinstance(atom.detail, Origin) else ""
    return name if name.startswith("%") and "#" not in name else None
