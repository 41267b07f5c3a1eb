"""Computes terms for one wave, with a number in place of each unknown."""

from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

from wavelens.analysis.lanes.columns import APART, Column
from wavelens.analysis.lanes.ids import GROUP_ID
from wavelens.analysis.lanes.integers import COMPARISONS, OPERAND_COUNTS, operations
from wavelens.analysis.lanes.layout import Layout
from wavelens.analysis.lanes.terms import Atom, Factor, Origin, Term, Unknown, low_zeros
from wavelens.caches import bounded_cache

_DEEPEST = 60
_MOST_ATOMS = 400
_MOST_TIPPING = 4
_STRUCTURAL = frozenset({"move", "shuffle", "element", "vector", "caller"})
# These stand in for floating-point operations. They ignore order and grouping, so that rounding alone is
# never taken for a difference.
_STAND_INS = {"fadd": "add", "fsub": "sub"} | {
    f"llvm.{side}{kind}": f"llvm.u{side}" for side in ("min", "max") for kind in ("num", "imum", "imumnum")
}


@bounded_cache(4096)
def atoms_in(term: Term) -> frozenset[Atom] | None:
    """All that a trial needs, at any depth. None if one of them can neither be computed nor freely chosen."""
    found = {atom: 0 for atom, _ in term.atoms}
    pending = list(found)
    for atom in pending:
        if not _can_be_tried(atom) or found[atom] > _DEEPEST or len(found) > _MOST_ATOMS:
            return None
        for inner in (each for operand in atom.operands for each, _ in operand.atoms if each not in found):
            found[inner] = found[atom] + 1
            pending.append(inner)
    return frozenset(found)


def _can_be_tried(atom: Atom) -> bool:
    if isinstance(atom.operation, Unknown):
        return atom.operation not in (Unknown.DOUBTFUL, Unknown.FIXED)
    if atom.operation in OPERAND_COUNTS or atom.operation in _STRUCTURAL:
        return True
    # Memory outside the work-group can hold anything, and an operation that is not modelled passes that on.
    return atom.operation != "either" and (atom.is_data or all(each.is_same for each in atom.operands))


def telling_numbers(terms: Iterable[Term]) -> list[int]:
    """Numbers near those that the terms mention are the likeliest to tip a comparison."""
    constants = {each.constant for term in terms for each in _parts_of(term)}
    return sorted({near for each in constants for near in (each, each + 1, each - 1, -each, each - 7)})


def tells_lanes_apart(term: Term) -> bool:
    """Whether an id or a lane's own data is anywhere in it. If not, no trial can show a difference."""
    return any(
        part.column is not None
        or any(atom.operation is Unknown.OWN or isinstance(factor, Column) for atom, factor in part.atoms)
        for part in _parts_of(term)
    )


def _parts_of(term: Term) -> Iterator[Term]:
    yield term
    yield from (operand for atom in atoms_in(term) or () for operand in atom.operands)


def in_wave(factor: Factor, layout: Layout, wave: int) -> Sequence[int]:
    if isinstance(factor, Column):
        return factor.waves[wave]
    return [factor] * min(layout.wave_size, layout.items - wave * layout.wave_size)


class Trial:
    """`number` picks the inputs. With `rounds`, what is added to an id or divides it covers whole waves."""

    def __init__(self, layout: Layout, wave: int, number: int, telling: list[int], rounds: bool) -> None:
        self.tipping: list[int] = []
        """Numbers that would have split the lanes, had a comparison been made with them."""
        self._layout = layout
        self._wave = wave
        self._number = number
        self._telling = telling
        self._rounds = rounds
        self.lanes = range(len(in_wave(0, layout, wave)))
        self._bound: dict[Atom, list[int]] = {}
        self._values: dict[Atom, Sequence[int]] = {}

    def bind(self, symbol: Atom, lanes: Iterable[int], values: Sequence[int]) -> None:
        """Gives a phi new values in some lanes. The others keep what they had."""
        held = self._bound.setdefault(symbol, [0] * len(self.lanes))
        for lane in lanes:
            held[lane] = values[lane]
        self._values = {}

    def of(self, term: Term) -> list[int]:
        varying = list(in_wave(term.column or 0, self._layout, self._wave))
        shared = 0
        for atom, factor in term.atoms:
            values = self._of_atom(atom)
            if isinstance(factor, int) and values.count(values[0]) == len(values):
                shared += factor * values[0]
            else:
                factors = in_wave(factor, self._layout, self._wave)
                varying = [total + a * b for total, a, b in zip(varying, factors, values, strict=True)]
        if self._rounds and term.column and term.column.pattern:
            shared -= shared % (self._layout.wave_size << low_zeros(term.column, term.bits))
        mask = (1 << term.bits) - 1
        return [each + shared + term.constant & mask for each in varying]

    def _of_atom(self, atom: Atom) -> Sequence[int]:
        if atom not in self._values:
            mask = (1 << atom.bits) - (1 << min(atom.zeros, atom.bits))
            self._values[atom] = [each & mask for each in self._computed(atom)]
        return self._values[atom]

    def _computed(self, atom: Atom) -> Sequence[int]:
        operation, detail = atom.operation, atom.detail
        if operation is Unknown.SYMBOL:
            return self._bound.get(atom) or [0] * len(self.lanes)
        if operation is Unknown.OWN:
            return [self._sample(atom, lane) for lane in self.lanes]
        if isinstance(operation, Unknown):
            return [self._sample(atom)] * len(self.lanes)
        operands = [self.of(each) for each in atom.operands]
        first = operands[0] if operands else []
        name = _STAND_INS.get(operation, operation) if atom.is_data else operation
        if OPERAND_COUNTS.get(name) == len(operands):
            last = atom.operands[-1]
            if name in COMPARISONS and len(self.tipping) < _MOST_TIPPING:
                self.tipping += (sorted(each)[len(each) // 2] for each in operands if len(set(each)) > 1)
            if self._rounds and last.atoms and len(set(operands[-1])) == 1:
                operands[-1] = [self._rounded_divisor(name, each) for each in operands[-1]]
            return list(
                map(operations((last if name == "select" else atom.operands[0]).bits)[name], *operands)
            )
        rows = list(zip(*operands, strict=True)) or [()] * len(self.lanes)
        match operation:
            case "move" if isinstance(detail, Column):
                return [first[lane] for lane in detail.waves[self._wave]]
            case "shuffle" if isinstance(detail, int):
                return [first[lane - lane % detail + at % detail] for lane, at in enumerate(operands[1])]
            case "element" if isinstance(detail, int) and not _is_drawn_whole(atom.operands[0]):
                return [each >> detail * atom.bits for each in first]
            case "vector":
                return [
                    sum(each << at * atom.operands[0].bits for at, each in enumerate(row)) for row in rows
                ]
            case "caller":
                return operands[self._number // 2 % len(operands)]
        samples = {row: self._sample(atom, *row) for row in set(rows)}
        return [samples[row] for row in rows]

    def _rounded_divisor(self, operation: str, value: int) -> int:
        size = self._layout.wave_size
        if operation in ("lshr", "ashr"):
            return max(value, size.bit_length() - 1)
        return -(-value // size) * size if operation in ("udiv", "sdiv") else value

    def _sample(self, atom: Atom, *key: int) -> int:
        origin = atom.detail if isinstance(atom.detail, Origin) else None
        # Two loads of one address read the same, as they would if nothing wrote to it.
        name = f"{atom.operation} {atom.detail}" if origin is None else "" if atom.operands else origin.name
        noise = crc32(f"{name} {hash(key)} {self._number}".encode(errors="replace")) * 0x9E3779B1 >> 16
        noise, kind = divmod(noise, 8)
        first_item = self._wave * self._layout.wave_size
        if name.startswith(GROUP_ID) and self._number % 4 < 3:
            value = 0
        elif self._number == 0 and not key:
            value = first_item + 7 << atom.zeros
        elif kind < 5 and not (self._number % 4 == 2 and kind % 2):
            value = (0, 0, noise % 4, noise % 32, first_item + noise % 32)[kind] << atom.zeros
        else:
            value = self._telling[noise % len(self._telling)] if kind < 7 else noise * 0x9E3779B97F4A7C15
        return value & ~origin.known.zeros | origin.known.ones if origin and origin.known else value


def _is_drawn_whole(term: Term) -> bool:
    """A sample has few bits, so the elements of a wide load are drawn one by one."""
    return term.atom is not None and term.atom.operation not in ("vector", "move", Unknown.SYMBOL)


def may_split(term: Term, mask: Term, layout: Layout, wave: int) -> bool:
    """Whether the wave has two lanes in the mask that are not known to be equal."""
    admitted = in_wave(mask.known_part, layout, wave)
    classes = range(len(admitted)) if term.pattern is APART else in_wave(term.pattern or 0, layout, wave)
    return len({each for each, is_admitted in zip(classes, admitted, strict=True) if is_admitted}) > 1
