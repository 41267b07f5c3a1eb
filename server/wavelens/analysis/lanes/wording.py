"""Says in words how a value varies across the lanes, such as `4 x lane + a uniform base: 0, 4, 8, ...`."""

from collections.abc import Sequence

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.answers import Agreement, Lanes
from wavelens.analysis.lanes.instructions.steps import count_of, is_integer
from wavelens.analysis.lanes.terms.columns import APART, Column
from wavelens.analysis.lanes.terms.integers import signed
from wavelens.analysis.lanes.terms.term import Atom, Origin, Term
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Instruction, Local

_FEWEST_SHOWN = 6
_MOST_SHOWN = 10


def describe_lanes(facts: Facts, value: Local, user: Instruction | None = None) -> str | None:
    """A sentence without its full stop. None if it would add nothing to LLVM's verdict."""
    uniformity, lanes = facts.get(Uniformity), facts.get(Lanes)
    is_uniform = uniformity.is_uniform_at(value, user) if user else not uniformity.is_divergent(value)
    if is_uniform or not value.name or not facts.function.blocks:
        return None
    agreement = lanes.agreement(value, user)
    block = user.block if user else None
    term = lanes.exact.term(value, block)
    if agreement is Agreement.SAME:
        if not term.is_same:
            return "The same in the lanes that run this, which a test above has picked"
        launch = "" if lanes.layout.shape else " in a launch whose rows are whole waves"
        return f"The same in every lane{launch}, although LLVM must assume otherwise"
    if is_integer(value.type) and count_of(value.type) == 1:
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
        return (
            f"True in {lane_ranges(known.waves[wave])}{where}"
            if isinstance(known, Column) and not term.atoms
            else None
        )
    values = (
        _numbers(known, wave, term.bits) if isinstance(known, Column) else [signed(known or 0, term.bits)]
    )
    if has_base:
        values = [each - values[0] for each in values]
    parts = sorted(_product(_numbers(factor, wave, term.bits), _name_of(atom)) for atom, factor in scaled)
    words = _in_lane_bits(values) if any(values) else ""
    if words is None and not parts:
        return f"A fixed pattern{' + a uniform base' * has_base}{where}: {first_values(values)}"
    parts += filter(None, ["a fixed pattern" if words is None else words, "a uniform base" * has_base])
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
        values[0] + sum(weight for bit, weight in enumerate(weights) if lane >> bit & 1)
        for lane in range(len(values))
    )
    if list(sums) != list(values):
        return None
    starts = [bit for bit, weight in enumerate(weights) if bit == 0 or weight != 2 * weights[bit - 1]]
    parts = []
    for start, stop in zip(starts, [*starts[1:], len(weights)], strict=False):
        digits = "lane" + f" / {1 << start}" * bool(start) + f" % {1 << stop - start}" * (stop < len(weights))
        digits = digits if digits == "lane" else f"({digits})"
        if weights[start]:
            parts.append({1: digits, -1: f"-{digits}"}.get(weights[start]) or f"{weights[start]} x {digits}")
    return " + ".join([*parts, *[str(values[0])] * bool(values[0])]) if len(parts) <= 3 else None


def first_values(values: Sequence[int]) -> str:
    """Enough of them to show a change, if one comes soon."""
    change = next((lane for lane, each in enumerate(values) if each != values[0]), 0)
    if change >= _MOST_SHOWN:
        return f"{values[0]} in lanes 0-{change - 1}, then {values[change]}"
    shown = max(_FEWEST_SHOWN, change + 2)
    return ", ".join(map(str, values[:shown])) + ", ..." * (len(values) > shown)


def lane_ranges(is_chosen: Sequence[int], most: int = 4) -> str:
    """Such as `lanes 0-3, 8`."""
    runs: list[list[int]] = []
    for lane in (lane for lane, chosen in enumerate(is_chosen) if chosen):
        if runs and runs[-1][1] == lane - 1:
            runs[-1][1] = lane
        else:
            runs.append([lane, lane])
    words = [str(first) if first == last else f"{first}-{last}" for first, last in runs]
    noun = "lane" if sum(map(bool, is_chosen)) == 1 else "lanes"
    return f"{noun} {', '.join(words[:most])}{', ...' * (len(words) > most)}"
