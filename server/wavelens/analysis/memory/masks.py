"""Looks past the bounds checks in an address, to what it is in the lanes that pass them.

Triton masks a buffer access with `select %inside, %offset, 0x80000000`, and kernels clamp or wrap their
indices. In all but the last tile nothing is masked, clamped or wrapped, so that is the case to cost.
"""

from typing import NamedTuple

from wavelens.analysis.lanes import (
    OPERAND_COUNTS,
    Atom,
    Factor,
    Guards,
    Term,
    add,
    apply,
    by_lane,
    multiple,
    negated,
    term_of,
)
from wavelens.caches import bounded_cache

_DEEPEST = 8
CLAMPS = ("llvm.umin", "llvm.smin", "llvm.smax")


class Unmasked(NamedTuple):
    term: Term
    tests: tuple[Term, ...] = ()
    """The selects that were taken to pass."""
    is_assumed: bool = False
    """Whether any check was taken to pass."""


@bounded_cache(4096)
def unmasked(term: Term, depth: int = 0) -> Unmasked:
    if term.is_linear or depth > _DEEPEST:
        return Unmasked(term)
    total = term_of(
        term.bits, term.known_part, {atom: each for atom, each in term.atoms if atom.pattern is None}
    )
    parts = [(_atom_unmasked(atom, depth), factor) for atom, factor in term.atoms if atom.pattern is not None]
    for part, factor in parts:
        total = add(total, multiple(part.term, factor))
    tests = tuple(test for part, _ in parts for test in part.tests)
    return Unmasked(total, tests, any(part.is_assumed for part, _ in parts))


def _atom_unmasked(atom: Atom, depth: int) -> Unmasked:
    operation, operands = atom.operation, atom.operands
    if not isinstance(operation, str) or OPERAND_COUNTS.get(operation) != len(operands) or atom.mix:
        return Unmasked(term_of(atom.bits, atoms={atom: 1}))
    kept = None
    tests: tuple[Term, ...] = ()
    if operation == "select" and operands[1].is_same != operands[2].is_same:
        kept = operands[1] if operands[2].is_same else operands[2]
        tests = (operands[0] if operands[2].is_same else negated(operands[0]),)
    elif operation in CLAMPS and operands[0].is_same != operands[1].is_same:
        kept = operands[0] if operands[1].is_same else operands[1]
    elif _wraps(operation, operands):
        kept = operands[0]
    if kept:
        inner = unmasked(kept, depth + 1)
        return Unmasked(inner.term, (*tests, *inner.tests), is_assumed=True)
    parts = [unmasked(each, depth + 1) for each in operands]
    widened = f"widen {operation}" if operation in ("zext", "sext") else operation
    result = apply(widened, atom.bits, *(part.term for part in parts))
    return Unmasked(
        result, tuple(test for part in parts for test in part.tests), any(part.is_assumed for part in parts)
    )


def _wraps(operation: str, operands: tuple[Term, ...]) -> bool:
    if operation in ("urem", "srem"):
        return bool(operands[1].atoms) and operands[1].is_same
    return operation == "and" and _is_ring_mask(operands[1].number, operands[0])


def _is_ring_mask(mask: int | None, index: Term) -> bool:
    """Whether `index & mask` only wraps the index round a ring that has room for a whole wave."""
    if mask is None or index.column is None or not index.is_linear:
        return False
    size = (mask | mask - 1) + 1
    is_high_part = size.bit_count() == 1 and mask & -mask <= 1 << index.zeros
    return is_high_part and all(max(wave) - min(wave) < size for wave in index.column.waves)


@bounded_cache(1024)
def narrowed(mask: Term, tests: tuple[Term, ...]) -> Term:
    """The mask, without the lanes that certainly fail one of the tests."""
    guards = Guards(mask)
    for test in tests:
        guards = guards.narrowed(test)
    return guards.mask


@bounded_cache(1024)
def in_active_lanes(term: Term, active: Term) -> Term:
    """The term with each inactive lane made a copy of the first active one.

    A mask that needs no run-time value is already part of the term: 0, 4, 0x80000000, 0x80000000. Its
    neighbour 16, 20, 0x80000000, 0x80000000 differs from it by a constant only once that is taken out.
    """
    mask = active.known_part
    if isinstance(mask, int):
        return term
    first = next(item for item, is_on in enumerate(mask.values) if is_on)

    def filled(factor: Factor) -> Factor:
        if isinstance(factor, int):
            return factor
        return by_lane(lambda each, is_on: each if is_on else factor.values[first], term.bits, factor, mask)

    return term_of(term.bits, filled(term.known_part), {atom: filled(each) for atom, each in term.atoms})
