"""Known bits of a function's integers. A query solves the values that it depends on, each only once."""

from collections.abc import Iterator
from functools import reduce
from heapq import heappop, heappush

from wavelens.analysis.bit_formulas import Formula, formula_of, width_of
from wavelens.analysis.bits import KnownBits
from wavelens.analysis.launch import Launch
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Local
from wavelens.ir.values import Value

__all__ = ["KnownBits", "KnownBitsAnalysis"]


class KnownBitsAnalysis:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._solved: dict[Local, KnownBits] = {}

    def of(self, value: Value) -> KnownBits | None:
        """None unless it is a scalar integer. If nothing is known of one, the result `is_unknown`."""
        if not width_of(value):
            return None
        if isinstance(value, Local) and value not in self._solved:
            for component in self._components(value):
                self._solve(component)
        return self._so_far(value)

    def _so_far(self, value: Value) -> KnownBits | None:
        if isinstance(value, Local):
            return self._solved.get(value)
        if isinstance(value, IntConstant):
            return KnownBits.exactly(width_of(value), value.value)
        return KnownBits(width_of(value))

    def _components(self, root: Local) -> Iterator[dict[Local, Formula]]:
        """The unsolved values behind `root`, in groups that depend on each other, inputs first (Gabow)."""
        unfinished: list[tuple[Local, Formula]] = []
        places: dict[Local, int] = {}
        boundaries: list[int] = []
        path: list[tuple[int, Iterator[Value]]] = [(-1, iter([root]))]
        while path:
            place, inputs = path[-1]
            value = next(inputs, None)
            if value is None:
                path.pop()
                if boundaries and boundaries[-1] == place:
                    boundaries.pop()
                    yield dict(unfinished[place:])
                    del unfinished[place:]
            elif not isinstance(value, Local) or value in self._solved:
                continue
            elif value in places:
                while boundaries[-1] > places[value]:
                    boundaries.pop()
            else:
                formula = formula_of(value, self._launch)
                places[value] = len(unfinished)
                boundaries.append(len(unfinished))
                path.append((len(unfinished), iter(formula.inputs)))
                unfinished.append((value, formula))

    def _solve(self, component: dict[Local, Formula]) -> None:
        """Starts from the values that enter a loop, and gives up bits until the rest hold on every trip."""
        readers: dict[Value, list[Local]] = {}
        for value, formula in component.items():
            for each in formula.inputs:
                if isinstance(each, Local):
                    readers.setdefault(each, []).append(value)
        waiting = {value.index: (value, list(formula.inputs)) for value, formula in component.items()}
        indices = sorted(waiting)
        while indices:
            value, changed = waiting.pop(heappop(indices))
            # A phi only loses bits, so it need not read again the inputs that are as they were.
            formula = component[value]
            if self._update(value, formula if formula.compute else Formula(changed, None)):
                for reader in readers.get(value, ()):
                    if reader.index not in waiting:
                        waiting[reader.index] = reader, []
                        heappush(indices, reader.index)
                    waiting[reader.index][1].append(value)
        # Only a value that is defined by itself, in dead or invalid code, can still lack a result.
        if not all(value in self._solved for value in component):
            self._solved |= {value: KnownBits(width_of(value)) for value in component}

    def _update(self, value: Local, formula: Formula) -> bool:
        """Whether its bits changed."""
        inputs = [known for known in map(self._so_far, formula.inputs) if known is not None]
        if formula.compute is None and inputs:
            new = reduce(KnownBits.either, inputs)
        elif formula.compute is not None and len(inputs) == len(formula.inputs):
            new = formula.compute(*inputs)
        else:
            return False
        old = self._solved.get(value)
        self._solved[value] = new = new if old is None else old.either(new)
        return new != old
