"""Computes terms for one wave, with a number in place of each input. `semantics` does the arithmetic."""

from collections.abc import Sequence

from wavelens.analysis.lanes.group.layout import Layout, in_wave
from wavelens.analysis.lanes.instructions.context import Allowance
from wavelens.analysis.lanes.terms.columns import Column
from wavelens.analysis.lanes.terms.term import Atom, Term, Unknown, low_zeros
from wavelens.analysis.lanes.witness.ingredients import can_compute, function_of, is_atomic
from wavelens.analysis.lanes.witness.inputs import Inputs
from wavelens.semantics.integers import COMPARISONS

Values = Sequence[int | None]
"""One for each lane. None is poison."""

_MOST_THRESHOLDS = 4
_CHOSEN = (Unknown.OWN, Unknown.SHARED, Unknown.INPUT)


class Trial:
    def __init__(self, layout: Layout, wave: int, inputs: Inputs, allowance: Allowance, aligns: bool) -> None:
        """With `aligns`, an input that is added to an id, or divides one, is rounded to whole waves."""
        self._layout = layout
        self._wave = wave
        self._inputs = inputs
        self._aligns = aligns
        self.allowance = allowance
        self.lanes = range(len(in_wave(0, layout, wave)))
        self.active: Sequence[int] = self.lanes
        """The lanes that take part in an atomic."""
        self.thresholds: list[int] = []
        """Numbers that would have split the lanes, had a comparison been made with them."""
        self._symbols: dict[Atom, list[int | None]] = {}
        self._values: dict[Atom, Values] = {}
        self._until_next_phi: dict[Atom, Values] = {}

    def bind(self, symbol: Atom, lanes: Sequence[int], values: Values) -> None:
        """Gives a phi new values in some lanes. The others keep what they had."""
        held = self._symbols[symbol] = self._symbols.get(symbol, [None] * len(self.lanes)).copy()
        for lane in lanes:
            held[lane] = values[lane]
        self._until_next_phi = {}

    def of(self, term: Term) -> Values:
        self.allowance.spend(1)
        if term.atom:
            return self._of_atom(term.atom)
        totals: Values = in_wave(term.column or 0, self._layout, self._wave)
        shared = 0
        for atom, factor in term.atoms:
            values = self._of_atom(atom)
            if isinstance(factor, int) and values[0] is not None and len(set(values)) == 1:
                shared += factor * values[0]
            else:
                rows = zip(totals, in_wave(factor, self._layout, self._wave), values, strict=True)
                totals = [None if total is None or b is None else total + a * b for total, a, b in rows]
        if self._aligns and term.column and term.column.pattern:
            shared -= shared % (self._layout.wave_size << low_zeros(term.column, term.bits))
        shared += term.constant
        modulus = 1 << term.bits
        return [None if total is None else (total + shared) % modulus for total in totals]

    def _of_atom(self, atom: Atom) -> Values:
        if atom.operation is Unknown.SYMBOL:
            return self._symbols.get(atom) or [None] * len(self.lanes)
        known = self._values.get(atom) or self._until_next_phi.get(atom)
        if known is None:
            self.allowance.spend(1)
            mask = (1 << atom.bits) - (1 << min(atom.zeros, atom.bits))
            known = [None if each is None else each & mask for each in self._computed(atom)]
            (self._until_next_phi if atom.has_symbol else self._values)[atom] = known
        return known

    def _computed(self, atom: Atom) -> Values:
        if not can_compute(atom):
            # The plan lets such an atom through only as a part of an address that all lanes share.
            return [0] * len(self.lanes)
        if atom.operation is Unknown.OWN:
            return [self._inputs.of_unknown(atom, lane) for lane in self.lanes]
        if isinstance(atom.operation, Unknown):
            return [self._inputs.of_unknown(atom)] * len(self.lanes)
        operands = [self.of(each) for each in atom.operands]
        if is_atomic(atom):
            return self._in_turn(atom, operands)
        if (moved := self._across_lanes(atom, operands)) is not None:
            return moved
        if atom.operation in COMPARISONS and len(self.thresholds) < _MOST_THRESHOLDS:
            distinct = (sorted({each for each in values if each is not None}) for values in operands)
            self.thresholds += (each[len(each) // 2] for each in distinct if len(each) > 1)
        if self._aligns and atom.operands and atom.operands[-1].atoms and len(set(operands[-1])) == 1:
            operands[-1] = [self._aligned_divisor(atom, operands[-1][0])] * len(self.lanes)
        rows = list(zip(*operands, strict=True)) or [()] * len(self.lanes)
        results = {row: self._in_one_lane(atom, row) for row in set(rows)}
        return [results[row] for row in rows]

    def _in_one_lane(self, atom: Atom, operands: tuple[int | None, ...]) -> int | None:
        if atom.operation == "select" and operands[0] is not None:
            # The side that is not taken may be poison.
            return operands[1] if operands[0] else operands[2]
        numbers = tuple(each for each in operands if each is not None)
        if len(numbers) < len(operands):
            return None
        if atom.operation == "load":
            return self._inputs.of_memory(atom, numbers)
        if atom.operation == "element" and isinstance(atom.detail, int):
            whole = atom.operands[0].atom
            # A chosen number has few bits, so the elements of a wide input are chosen one by one.
            if whole and (whole.operation == "load" or whole.operation in _CHOSEN):
                return self._inputs.of_element(atom, numbers[0])
            return numbers[0] >> (atom.detail * atom.bits)
        if atom.operation == "vector":
            return sum(each << (place * atom.operands[0].bits) for place, each in enumerate(numbers))
        function = function_of(atom)
        assert function
        return function(*numbers)

    def _across_lanes(self, atom: Atom, operands: list[Values]) -> Values | None:
        """These atoms are made only where all lanes are active."""
        match atom.operation, atom.detail:
            case "move", Column() as sources:
                return [operands[0][lane] for lane in in_wave(sources, self._layout, self._wave)]
            case "shuffle", int(span):
                data, indices = operands
                starts = (lane - lane % span for lane in self.lanes)
                return [
                    None if at is None else data[start + at % span]
                    for start, at in zip(starts, indices, strict=True)
                ]
            case "ballot", _:
                votes = operands[0]
                mask = None if None in votes else sum(1 << lane for lane in self.lanes if votes[lane])
                return [mask] * len(self.lanes)
        return None

    def _in_turn(self, atomic: Atom, operands: list[Values]) -> Values:
        """Each active lane gets what the one before it left at its address."""
        update = function_of(atomic)
        assert update
        memory: dict[int, int | None] = {}
        results: list[int | None] = [None] * len(self.lanes)
        for lane in self.active:
            address, *given = (each[lane] for each in operands)
            if address is None or None in given:
                continue
            if address not in memory:
                first = self._inputs.of_memory(atomic, (address,)) % (1 << atomic.operands[-1].bits)
                is_counter = self._aligns and atomic.operation == "atomic add"
                memory[address] = first - first % self._layout.wave_size if is_counter else first
            old = results[lane] = memory[address]
            memory[address] = None if old is None else update(old, *given)
        return results

    def _aligned_divisor(self, atom: Atom, divisor: int | None) -> int | None:
        size = self._layout.wave_size
        if divisor is not None and atom.operation in ("lshr", "ashr") and atom.operands[0].bits > 1:
            return max(divisor, size.bit_length() - 1)
        if divisor is not None and atom.operation in ("udiv", "sdiv"):
            return (divisor + -divisor % size) % (1 << atom.bits)
        return divisor
