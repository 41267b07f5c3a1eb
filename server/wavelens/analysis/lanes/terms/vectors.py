"""A vector is one wide term, so that a bitcast changes nothing. These take it apart and put it together."""

from collections.abc import Sequence

from wavelens.analysis.lanes.terms.algebra import add, apply, by_lane
from wavelens.analysis.lanes.terms.columns import Column
from wavelens.analysis.lanes.terms.mixing import moved
from wavelens.analysis.lanes.terms.term import Term, term_of, unevaluated
from wavelens.caches import bounded_cache

MOST_ELEMENTS = 32
_WIDEST_NUMBER = 64


def is_taken_apart(term: Term) -> bool:
    """Whether more is known of its elements than of the whole."""
    return not term.atoms or (term.atom is not None and term.atom.operation == "vector")


@bounded_cache(4096)
def element(whole: Term, index: int, bits: int) -> Term:
    if bits == whole.bits:
        return whole
    if not whole.atoms:
        return term_of(bits, by_lane(lambda each: each >> index * bits, bits, whole.known_part))
    atom = whole.atom
    if atom and atom.operation == "vector" and atom.operands[0].bits == bits:
        return atom.operands[index]
    return unevaluated("element", bits, (whole,), index)


def elements(whole: Term, count: int) -> list[Term]:
    return [element(whole, index, whole.bits // count) for index in range(count)]


def vector(parts: Sequence[Term]) -> Term:
    if len(parts) == 1:
        return parts[0]
    width = parts[0].bits
    bits = width * len(parts)
    if bits <= _WIDEST_NUMBER and not any(part.atoms for part in parts):
        total = term_of(bits)
        for index, part in enumerate(parts):
            total = add(total, apply("shl", bits, apply("zext", bits, part), term_of(bits, index * width)))
        return total
    atoms = [atom for part in parts if (atom := part.atom) and atom.operands]
    if len(atoms) == len(parts):
        first = atoms[0]
        if first.operands[0].bits == bits and elements(first.operands[0], len(parts)) == list(parts):
            return first.operands[0]
        # A 64-bit value is moved between lanes as two halves.
        is_moved = all(each.operation == "move" and each.detail is first.detail for each in atoms)
        if is_moved and isinstance(first.detail, Column):
            return moved(vector([each.operands[0] for each in atoms]), first.detail)
    return unevaluated("vector", bits, parts)
