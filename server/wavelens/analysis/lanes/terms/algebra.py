"""Integer operations on terms. Each keeps as much as it can outside an atom."""

from collections.abc import Callable
from itertools import repeat
from operator import add as plus
from operator import and_, mul

from wavelens.analysis.lanes.terms.columns import Column, combined
from wavelens.analysis.lanes.terms.integers import COMPARISONS, operations, signed
from wavelens.analysis.lanes.terms.mixing import mixed
from wavelens.analysis.lanes.terms.term import Atom, Factor, Term, atom_term, settled, term_of, unevaluated
from wavelens.caches import bounded_cache

# A long sum of loaded values would otherwise be copied at each step.
_MOST_ATOMS = 12
_MOST_PRODUCTS = 6


@bounded_cache(1 << 15)
def apply(operation: str, bits: int, *operands: Term) -> Term:
    """One of `integers.operations`, with a result of that width.

    `widen` is a `zext` or `sext` that may assume that the sum in its operand did not wrap.
    """
    if operation in ("add", "sub") and not (operands[0].atoms and operands[1].atoms):
        return _add(operands[0], operands[1] if operation == "add" else _scaled(operands[1], -1))
    if not any(each.atoms for each in operands):
        function = operations(operands[-1].bits if operation == "select" else operands[0].bits)[
            operation.removeprefix("widen ")
        ]
        return term_of(bits, by_lane(function, bits, *(each.known_part for each in operands)))
    result = mixed(operation, operands) or _simplified(operation, bits, *operands)
    return result or unevaluated(operation, bits, operands)


def by_lane(function: Callable[..., int], bits: int, *factors: Factor) -> Factor:
    mask = (1 << bits) - 1
    column = next((each for each in factors if isinstance(each, Column)), None)
    if column is None:
        return function(*factors) & mask
    lanes = [each.values if isinstance(each, Column) else repeat(each) for each in factors]
    return settled(column.wave_size, [each & mask for each in map(function, *lanes)])


def add(first: Term, second: Term) -> Term:
    return apply("add", first.bits, first, second)


def subtract(first: Term, second: Term) -> Term:
    return apply("sub", first.bits, first, second)


@bounded_cache(4096)
def multiple(term: Term, by: Factor) -> Term:
    return _scaled(term, by)


def resized(term: Term, bits: int, extension: str = "zext") -> Term:
    return term if term.bits == bits else apply(extension if term.bits < bits else "trunc", bits, term)


def _simplified(
    operation: str, bits: int, a: Term, b: Term | None = None, c: Term | None = None
) -> Term | None:
    if b is None:
        return _converted(operation, bits, a)
    if c is not None:
        return _selected(a, b, c) if operation == "select" else None
    power = b.number if b.number and b.number.bit_count() == 1 else None
    match operation:
        case "add" | "sub":
            total = _add(a, b if operation == "add" else _scaled(b, -1))
            return total if len(total.atoms) <= _MOST_ATOMS else None
        case "mul":
            return _product(a, b)
        case "shl":
            one = term_of(bits, 1)
            return _product(a, unevaluated("shl", bits, (one, b)) if b.atoms else apply("shl", bits, one, b))
        case "and" | "or" | "xor":
            return _bitwise(operation, a, b)
        case "lshr" | "ashr" if b.number is not None and b.number < bits:
            return _shifted_right(operation, a, b)
        case "udiv" if power:
            return apply("lshr", bits, a, term_of(bits, power.bit_length() - 1))
        case "urem" if power:
            return apply("and", bits, a, term_of(bits, power - 1))
    return _compared(operation, a, b) if operation in COMPARISONS else None


def _add(a: Term, b: Term) -> Term:
    atoms = dict(a.atoms)
    for atom, factor in b.atoms:
        atoms[atom] = by_lane(plus, a.bits, atoms[atom], factor) if atom in atoms else factor
    column = by_lane(plus, a.bits, a.column, b.column) if a.column and b.column else a.column or b.column or 0
    return term_of(a.bits, column, atoms, a.constant + b.constant)


def _scaled(term: Term, by: Factor) -> Term:
    atoms = {atom: _times(factor, by, term.bits) for atom, factor in term.atoms}
    if isinstance(by, int):
        return term_of(term.bits, _times(term.column or 0, by, term.bits), atoms, term.constant * by)
    return term_of(term.bits, _times(term.known_part, by, term.bits), atoms)


@bounded_cache(1024)
def _times(first: Factor, second: Factor, bits: int) -> Factor:
    return by_lane(mul, bits, first, second)


def _product(a: Term, b: Term) -> Term | None:
    if not (a.atoms and b.atoms):
        return _scaled(a, b.known_part) if a.atoms else _scaled(b, a.known_part)
    if len(a.atoms) * len(b.atoms) > _MOST_PRODUCTS:
        return None
    bits = a.bits
    total = _add(_scaled(a, b.known_part), _scaled(term_of(bits, atoms=dict(b.atoms)), a.known_part))
    for first, first_factor in a.atoms:
        for second, second_factor in b.atoms:
            pair = [_alone(each) for each in sorted((first, second), key=lambda each: each.serial)]
            product = unevaluated("mul", bits, pair, zeros=first.zeros + second.zeros)
            total = _add(total, _scaled(product, _times(first_factor, second_factor, bits)))
    return total if len(total.atoms) <= _MOST_ATOMS else None


def _alone(atom: Atom) -> Term:
    return term_of(atom.bits, atoms={atom: 1})


def _split(term: Term, low_bits: int) -> tuple[Term, Term]:
    """Into high and low bits, where the atoms reach no low bit: `256 * %group + id` gives its two parts.

    No carry passes between the parts, so shifts, masks and extensions can take each by itself.
    """
    if not low_bits:
        return term, term_of(term.bits)
    low = term_of(term.bits, by_lane(and_, term.bits, term.known_part, (1 << low_bits) - 1))
    return _add(term, _scaled(low, -1)), low


def _bitwise(operation: str, a: Term, b: Term) -> Term:
    bits = a.bits
    if not a.atoms:
        a, b = b, a
    low_bits = min(a.unknown_zeros, b.unknown_zeros)
    (a_high, a_low), (b_high, b_low) = _split(a, low_bits), _split(b, low_bits)
    all_set = (1 << bits) - (1 << low_bits)
    if b_high.number == 0:
        high = b_high if operation == "and" else a_high
    elif b_high.number == all_set:
        high = {"and": a_high, "or": b_high}.get(operation) or subtract(b_high, a_high)
    elif a_high is b_high:
        high = term_of(bits) if operation == "xor" else a_high
    else:
        zeros = (max if operation == "and" else min)(a_high.zeros, b_high.zeros)
        high = unevaluated(operation, bits, (a_high, b_high), zeros=zeros)
    return _add(high, apply(operation, bits, a_low, b_low))


def _shifted_right(operation: str, a: Term, amount: Term) -> Term:
    high, low = _split(a, a.unknown_zeros)
    shifted = unevaluated(operation, a.bits, (high, amount), zeros=max(high.zeros - amount.constant, 0))
    return _add(shifted, apply("lshr", a.bits, low, amount))


def _compared(predicate: str, a: Term, b: Term) -> Term:
    if predicate in ("eq", "ne") and not (difference := subtract(a, b)).atoms:
        return apply(predicate, 1, difference, term_of(a.bits))
    # The low bits only count where the high ones are equal, and then only by how they compare. So all lanes
    # of a wave agree on `id < 64 * %n`, although they differ in `id`.
    low_bits = min(a.unknown_zeros, b.unknown_zeros)
    (a_high, a_low), (b_high, b_low) = _split(a, low_bits), _split(b, low_bits)
    tie = apply(predicate, 1, a_low, b_low)
    return atom_term(predicate, 1, (a, b), combined([a_high.pattern, b_high.pattern, tie.pattern]))


def _selected(condition: Term, a: Term, b: Term) -> Term | None:
    if a is b or condition.number is not None:
        return b if condition.number == 0 else a
    if a.bits == 1 and (b.number == 0 or a.number == 1):
        return apply("and", 1, condition, a) if b.number == 0 else apply("or", 1, condition, b)
    step = subtract(a, b)
    if not condition.atoms:
        return add(b, _scaled(step, condition.known_part))
    if step.is_same and not b.is_same:
        return add(b, unevaluated("select", a.bits, (condition, step, term_of(a.bits)), zeros=step.zeros))
    return unevaluated("select", a.bits, (condition, a, b), zeros=min(a.zeros, b.zeros))


def _converted(operation: str, bits: int, a: Term) -> Term | None:
    if operation in ("zext", "sext"):
        high, low = _split(a, a.unknown_zeros)
        return _add(unevaluated(operation, bits, (high,), zeros=high.zeros), apply("zext", bits, low))
    if operation not in ("trunc", "widen zext", "widen sext"):
        return None
    operation = operation.removeprefix("widen ")
    if a.bits == 1:
        return apply(operation, bits, a)

    def convert(factor: Factor) -> Factor:
        return by_lane(lambda each: signed(each, a.bits), bits, factor)

    total = term_of(bits, convert(a.column or 0), constant=signed(a.constant, a.bits))
    for atom, factor in a.atoms:
        is_undone = atom.operation in ("zext", "sext") and atom.operands[0].bits == bits
        alone = (
            atom.operands[0] if is_undone else unevaluated(operation, bits, (_alone(atom),), zeros=atom.zeros)
        )
        total = _add(total, _scaled(alone, convert(factor)))
    return total
