"""What the tests on the way to a block say about the lanes that run it."""

from typing import NamedTuple

from wavelens.analysis.lanes.terms.algebra import add, apply, subtract
from wavelens.analysis.lanes.terms.columns import Column, classes_of
from wavelens.analysis.lanes.terms.term import Term, term_of

_MOST_TESTS = 16
TRUE = term_of(1, 1)


class Guards(NamedTuple):
    mask: Term = TRUE
    """It has no atoms, and is 0 for the work-items that certainly stay away."""
    tests: tuple[Term, ...] = ()
    """Other conditions that can differ between lanes, and that hold in those which come."""
    zeros: tuple[Term, ...] = ()
    """The differences that those conditions show to be zero."""

    def narrowed(self, test: Term) -> "Guards":
        """For the lanes in which the test is true as well."""
        mask, tests, zeros = self
        pending = [test]
        for each in pending:
            if not each.atoms:
                mask = apply("and", 1, mask, each)
            elif not each.is_same and len(pending) <= _MOST_TESTS:
                is_negated = each.atom is None
                atom = (negated(each) if is_negated else each).atom
                if atom and atom.operation == ("or" if is_negated else "and"):
                    pending += map(negated, atom.operands) if is_negated else atom.operands
                    continue
                tests += (each,)
                if atom and atom.operation == ("ne" if is_negated else "eq"):
                    zeros += (subtract(*atom.operands),)
        return Guards(mask, tests[-_MOST_TESTS:], zeros[-_MOST_TESTS:])

    def make_same(self, term: Term) -> bool:
        """Whether the lanes that pass agree on the term."""
        if term.is_same:
            return True
        alike = [zero for zero in self.zeros if zero.bits == term.bits]
        if any(combine(term, zero).is_same for zero in alike for combine in (add, subtract)):
            return True
        # With `id - %n` at zero, the lanes that pass are all in one class of `id`, whichever that is.
        columns = [zero.column for zero in self.zeros if zero.column and _is_column_plus_shared(zero)]
        mask = self.mask.known_part
        like = mask if isinstance(mask, Column) else next(iter(columns), None)
        if like is None:
            return mask == 0
        class_in: dict[tuple[int, ...], int] = {}
        for item, own_class in enumerate(classes_of(term.pattern, like)):
            if mask.values[item] if isinstance(mask, Column) else mask:
                group = (item // like.wave_size, *(column.values[item] for column in columns))
                if class_in.setdefault(group, own_class) != own_class:
                    return False
        return True


def negated(test: Term) -> Term:
    return add(test, TRUE)


def _is_column_plus_shared(term: Term) -> bool:
    return term.is_linear and all(isinstance(factor, int) for _, factor in term.atoms)
