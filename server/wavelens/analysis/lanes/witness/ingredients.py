"""What a term is made from, and whether a trial can compute it."""

from collections.abc import Hashable
from typing import NamedTuple

from wavelens.analysis.lanes.instructions.meaning import Typing
from wavelens.analysis.lanes.terms.columns import Column
from wavelens.analysis.lanes.terms.term import Atom, Term, Unknown
from wavelens.caches import bounded_cache
from wavelens.semantics.scalars import OPERAND_COUNTS, Scalar, float_function, integer_function
from wavelens.syntax.types import DOUBLE, FLOAT, HALF

# Past these limits, a term is not computed.
_DEEPEST = 60
_MOST_ATOMS = 400

_FREE = (Unknown.SHARED, Unknown.OWN, Unknown.INPUT, Unknown.SYMBOL)
ACROSS_LANES = ("move", "shuffle", "ballot")
_REARRANGING = (*ACROSS_LANES, "element", "vector")
_ATOMICS = {"add": "add", "sub": "sub", "and": "and", "or": "or", "xor": "xor", "max": "llvm.smax"} | {
    "min": "llvm.smin",
    "umax": "llvm.umax",
    "umin": "llvm.umin",
}
_FLOATS_BY_WIDTH = {16: HALF, 32: FLOAT, 64: DOUBLE}


class Ingredients(NamedTuple):
    atoms: frozenset[Atom]
    """All that a trial needs for the term, at any depth."""
    inputs: frozenset[Hashable]
    """The unknowns and places in memory that decide its value. Terms with none in common are unrelated."""
    is_computable: bool
    is_too_large: bool = False


@bounded_cache(4096)
def ingredients_of(term: Term) -> Ingredients:
    inputs: set[Hashable] = set()
    is_computable = True
    # Each atom comes with its depth, and with whether it only makes up an address.
    pending = [(atom, 0, False) for atom, _ in term.atoms]
    seen = {(atom, False) for atom, _ in term.atoms}
    for atom, depth, is_in_address in pending:
        if depth > _DEEPEST or len(pending) > _MOST_ATOMS:
            return Ingredients(frozenset(), frozenset(), is_computable=False, is_too_large=True)
        if not can_compute(atom):
            # Memory may hold the same anywhere, so what all lanes add to their addresses need not be known.
            if is_in_address and atom.pattern is None:
                continue
            is_computable = False
        if not is_in_address and (reads_memory(atom) or not atom.operands):
            inputs.add(atom.operands or atom)
        is_in_address = is_in_address or atom.operation in ("load", "local load")
        for inner in (each for operand in atom.operands for each, _ in operand.atoms):
            if (inner, is_in_address) not in seen:
                seen.add((inner, is_in_address))
                pending.append((inner, depth + 1, is_in_address))
    return Ingredients(frozenset(atom for atom, _ in seen), frozenset(inputs), is_computable)


def reads_memory(atom: Atom) -> bool:
    return atom.operation in ("load", "local load") or is_atomic(atom)


def is_atomic(atom: Atom) -> bool:
    return isinstance(atom.operation, str) and atom.operation.startswith("atomic ")


def can_compute(atom: Atom) -> bool:
    """Whether it is a real input, which a trial may choose, or an operation whose meaning is known."""
    if isinstance(atom.operation, Unknown):
        return atom.operation in _FREE
    return atom.operation == "load" or atom.operation in _REARRANGING or function_of(atom) is not None


def function_of(atom: Atom) -> Scalar | None:
    """What each lane computes from its operands. For an atomic, it is from the old value to the new."""
    operation, operands = str(atom.operation), atom.operands
    if not operands:
        return None
    if is_atomic(atom):
        return _update_of(operation.removeprefix("atomic "), operands[-1].bits)
    typing = atom.detail if isinstance(atom.detail, Typing) else None
    if OPERAND_COUNTS.get(operation) == len(operands):
        is_scalar = typing is None or all(each.scalar is each for each in (typing.result, *typing.operands))
        width = operands[-1].bits if operation == "select" else operands[0].bits
        return integer_function(operation, width, atom.bits) if is_scalar else None
    if typing:
        return float_function(operation.removeprefix("fcmp "), typing.operands[0], typing.result)
    # A step of a reduction keeps no type. For 16 bits, `half` then stands in for `bfloat` too.
    type = _FLOATS_BY_WIDTH.get(atom.bits) if isinstance(atom.detail, Column) else None
    return float_function(operation, type, type) if type else None


def _update_of(word: str, bits: int) -> Scalar | None:
    if word == "xchg":
        return lambda old, new: new
    if word == "cmpxchg":
        return lambda old, expected, new: new if old == expected else old
    return integer_function(_ATOMICS[word], bits, bits) if word in _ATOMICS else None
