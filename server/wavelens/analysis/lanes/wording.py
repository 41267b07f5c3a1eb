"""Says in words how a value varies across the lanes, such as `4 x lane + a uniform base: 0, 4, 8, ...`."""

from collections.abc import Sequence

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.answers import Agreement, Lanes
from wavelens.analysis.lanes.instructions.steps import count_of, is_integer
from wavelens.analysis.lanes.lists import all_lane_ranges, first_values, lane_ranges
from wavelens.analysis.lanes.terms.columns import APART, Column
from wavelens.analysis.lanes.terms.integers import signed
from wavelens.analysis.lanes.terms.term import Atom, Origin, Term
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Instruction, Local

_MOST_PARTS = 3


def describe_lanes(facts: Facts, value: Local, user: Instruction | None = None) -> str | None:
    """A sentence without its full stop. None if it would add nothing to LLVM's verdict."""
    uniformity, lanes = facts.get(Uniformity), facts.get(Lanes)
    is_uniform = uniformity.is_uniform_at(value, user) if user else not uniformity.is_divergent(value)
    if is_uniform or not value.name or not facts.function.blocks:
        return None
    agreement = lanes.agreement(value, user)
    block = user.block if user else None
    term = lanes.exact.term(value, block)
    is_number = is_integer(value.type) and count_of(value.type) == 1
    if agreement is Agreement.SAME:
        if not term.is_same:
            return "The same in the lanes that run this, which a test above has picked"
        launch = "" if lanes.layout.shape else " in a launch whose rows are whole waves"
        shared = _shared_value(term) if is_number and not term.atoms else "The same in every lane"
        return f"{shared}{launch}, although LLVM must assume otherwise"
    if is_number:
        if formula := _formula(term):
            return formula
        if formula := _formula(lanes.first_pass.term(value, block)):
            is_in_loop = lanes.is_in_loop(value)
            caveat = "in the first pass of its loop" if is_in_loop else "unless an index overflows"
            return f"{formula} ({caveat})"
    if agreement is Agreement.UNKNOWN:
        return None
    is_certain = lanes.differs_whatever_the_data(value, user)
    words = "Certainly differs between lanes" if is_certain else "Differs between lanes as the data does"
    return words if term.pattern is None or term.pattern is APART else words + _groups(term.pattern.waves[0])


def _shared_value(term: Term) -> str:
    """For a term without atoms, on which the lanes of each wave agree."""
    known = term.known_part
    if not isinstance(known, Column):
        return f"Always {('false', 'true')[known] if term.bits == 1 else signed(known, term.bits)}"
    by_wave = [wave[0] for wave in known.waves]
    if term.bits == 1:
        return f"True in every lane of {lane_ranges(by_wave, noun='wave')} and false in the others"
    return "The same in every lane"


def _groups(classes: Sequence[int]) -> str:
    count = len(set(classes))
    if count in (1, len(classes)):
        return ""
    run = len(classes) // count
    if all(each == lane // run * run for lane, each in enumerate(classes)):
        return f", but is the same in each group of {run}"
    if all(each == lane % count for lane, each in enumerate(classes)):
        return f", and repeats every {count} lanes"
    return f", with at most {count} values in a wave"


def _formula(term: Term) -> str | None:
    """For a term in which only columns tell the lanes apart."""
    if term.is_same or not term.is_linear:
        return None
    scaled = [(atom, factor) for atom, factor in term.atoms if isinstance(factor, Column) and factor.pattern]
    has_base = len(scaled) < len(term.atoms)
    known = term.column if has_base else term.known_part
    columns = [each for each in (known, *(factor for _, factor in scaled)) if isinstance(each, Column)]
    wave = min(_first_varying_wave(column) for column in columns if column.pattern)
    where = f" in wave {wave}" if wave else ""
    if term.bits == 1:
        if term.atoms or not isinstance(known, Column):
            return None
        return f"True in {all_lane_ranges(known.waves[wave])}{where}"
    values = (
        _numbers(known, wave, term.bits) if isinstance(known, Column) else [signed(known or 0, term.bits)]
    )
    if has_base:
        values = [each - values[0] for each in values]
    parts = sorted(_product(_numbers(factor, wave, term.bits), _name_of(atom)) for atom, factor in scaled)
    words = _in_lane_bits(values) if any(values) else ""
    if words is None:
        words = "a fixed pattern" if parts else "A fixed pattern"
    if words:
        parts.append(words)
    if has_base:
        parts.append("a uniform base")
    formula = " + ".join(parts).replace("+ -", "- ") + where
    return formula if scaled else f"{formula}: {first_values(values)}"


def _first_varying_wave(column: Column) -> int:
    return next(number for number, wave in enumerate(column.waves) if len(set(wave)) > 1)


def _numbers(column: Column, wave: int, bits: int) -> list[int]:
    return [signed(each, bits) for each in column.waves[wave]]


def _product(factors: list[int], name: str) -> str:
    words = _in_lane_bits(factors) or "a fixed pattern"
    return f"({words}) x {name}" if " + " in words else f"{words} x {name}"


def _name_of(atom: Atom) -> str:
    while atom.operation in ("zext", "sext", "trunc") and (inner := atom.operands[0].atom):
        atom = inner
    name = atom.detail.name if isinstance(atom.detail, Origin) else ""
    return name if name.startswith("%") and "#" not in name and not atom.operands else "a uniform value"


def name_of_factor(term: Term) -> str | None:
    """The unknown that the lanes step by, if they step by one."""
    scaled = (atom for atom, factor in term.atoms if isinstance(factor, Column) and factor.pattern)
    return min(map(_name_of, scaled), default=None)


def _in_lane_bits(values: Sequence[int]) -> str | None:
    """Such as `4 x (lane % 16) + 128 x (lane / 16)`, if each bit of the lane's number adds a fixed amount."""
    weights = [values[1 << bit] - values[0] for bit in range((len(values) - 1).bit_length())]
    sums = (
        values[0] + sum(weight for bit, weight in enumerate(weights) if lane & (1 << bit))
        for lane in range(len(values))
    )
    if list(sums) != list(values):
        return None
    # Bits whose weights keep doubling make up one field of the lane's number.
    starts = [bit for bit, weight in enumerate(weights) if bit == 0 or weight != 2 * weights[bit - 1]]
    parts = []
    for start, stop in zip(starts, [*starts[1:], len(weights)], strict=False):
        division = f" / {1 << start}" if start else ""
        remainder = f" % {1 << (stop - start)}" if stop < len(weights) else ""
        digits = f"(lane{division}{remainder})" if division or remainder else "lane"
        if weights[start]:
            parts.append({1: digits, -1: f"-{digits}"}.get(weights[start]) or f"{weights[start]} x {digits}")
    if len(parts) > _MOST_PARTS:
        return None
    return " + ".join([*parts, str(values[0])] if values[0] else parts)
