"""The sparse solver that the analyses of values share.

An analysis says, for each value, which other values its fact follows from and how. The solver visits only
what a query depends on, each value once, and without recursion. Values that depend on each other through a
loop are solved together: they start from what enters the loop, and are merged with what comes round until
nothing changes. For the known bits of

    %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    %next = add i32 %i, 4

%i starts as exactly 0, which makes %next 4. Merging the two forgets bit 2, the next round forgets bit 3, and
so on, until only "the two low bits are zero" is left, and that holds on every trip.

The inputs of a value need not be its operands. An analysis that runs backwards names its users.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from heapq import heappop, heappush
from typing import Generic, NamedTuple, Protocol, TypeVar

from wavelens.ir.instructions import Local
from wavelens.ir.values import Value

Fact = TypeVar("Fact")


class Formula(NamedTuple, Generic[Fact]):
    """`compute` takes the facts of `inputs`. Without it, the value is any one of them, as a phi is."""

    inputs: Sequence[Value]
    compute: Callable[..., Fact] | None


class Domain(Protocol[Fact]):
    """One kind of fact. A fact is never None, and a chain of merges must come to an end."""

    def formula(self, value: Local) -> Formula[Fact]: ...

    def of_constant(self, value: Value) -> Fact:
        """For any value that is not local."""

    def unknown(self, value: Local) -> Fact:
        """The fact that claims nothing."""

    def merge(self, first: Fact, second: Fact) -> Fact:
        """What holds of a value of which either fact may hold."""


class Solver(Generic[Fact]):
    def __init__(self, domain: Domain[Fact]) -> None:
        self._domain = domain
        self._solved: dict[Local, Fact] = {}

    def of(self, value: Value) -> Fact:
        if not isinstance(value, Local):
            return self._domain.of_constant(value)
        if value not in self._solved:
            for component in self._components(value):
                self._solve(component)
        return self._solved[value]

    def _so_far(self, value: Value) -> Fact | None:
        return self._solved.get(value) if isinstance(value, Local) else self._domain.of_constant(value)

    def _components(self, root: Local) -> Iterator[dict[Local, Formula[Fact]]]:
        """The unsolved values behind `root`, in groups that depend on each other, inputs first.

        This is Gabow's path-based search for strongly connected components.
        """
        unfinished: list[tuple[Local, Formula[Fact]]] = []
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
                formula = self._domain.formula(value)
                places[value] = len(unfinished)
                boundaries.append(len(unfinished))
                path.append((len(unfinished), iter(formula.inputs)))
                unfinished.append((value, formula))

    def _solve(self, component: dict[Local, Formula[Fact]]) -> None:
        """Updates the values in source order, and again whenever one of their inputs changes."""
        readers: dict[Value, list[Local]] = {}
        for value, formula in component.items():
            for each in formula.inputs:
                if isinstance(each, Local):
                    readers.setdefault(each, []).append(value)
        waiting = {value.index: (value, list(formula.inputs)) for value, formula in component.items()}
        indices = sorted(waiting)
        while indices:
            value, changed = waiting.pop(heappop(indices))
            # Merging never takes anything back, so a phi need not read its unchanged inputs again.
            formula = component[value]
            if self._update(value, formula if formula.compute else Formula(changed, None)):
                for reader in readers.get(value, ()):
                    if reader.index not in waiting:
                        waiting[reader.index] = reader, []
                        heappush(indices, reader.index)
                    waiting[reader.index][1].append(value)
        # Only a value that is defined by itself, in dead or invalid code, can still lack a result.
        if not all(value in self._solved for value in component):
            self._solved |= {value: self._domain.unknown(value) for value in component}

    def _update(self, value: Local, formula: Formula[Fact]) -> bool:
        """Works the value's fact out again, and says whether it changed."""
        merge = self._domain.merge
        inputs = [fact for fact in map(self._so_far, formula.inputs) if fact is not None]
        if formula.compute is None and inputs:
            new = reduce(merge, inputs)
        elif formula.compute is not None and len(inputs) == len(formula.inputs):
            new = formula.compute(*inputs)
        else:
            return False
        old = self._solved.get(value)
        self._solved[value] = new = new if old is None else merge(old, new)
        return new != old
