"""Moves terms between lanes, and sees when combining moved copies leaves every lane with the same value.

In a butterfly over four lanes that hold a, b, c and d:

    after max(x, x of lane ^ 2)    {a, c}        {b, d}        {a, c}        {b, d}
    after max(y, y of lane ^ 1)    {a, b, c, d}  {a, b, c, d}  {a, b, c, d}  {a, b, c, d}

Those sets are the *ingredients* of each lane, and lanes with equal ingredients are equal. The order of a
floating-point sum matters, so its ingredients stay nested pairs, in which only the two sides may swap.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

from wavelens.analysis.lanes.terms.columns import Column, classes_of, pattern_of
from wavelens.analysis.lanes.terms.term import Factor, Mix, Term, atom_term, settled, term_of
from wavelens.caches import bounded_cache

_EXTREMES = (
    "umin",
    "umax",
    "smin",
    "smax",
    "minnum",
    "maxnum",
    "minimum",
    "maximum",
    "minimumnum",
    "maximumnum",
)
_IGNORES_REPEATS = frozenset({"and", "or", *(f"llvm.{name}" for name in _EXTREMES)})
_IGNORES_GROUPING = _IGNORES_REPEATS | {"add", "mul", "xor"}
_IGNORES_ORDER = _IGNORES_GROUPING | {"fadd", "fmul"}
_DEEPEST_MIX = 24


def gathered(values: Sequence[int], sources: Column) -> list[int]:
    """`sources` has, for each work-item, the lane of its own wave that it reads."""
    size = sources.wave_size
    return [values[item - item % size + lane] for item, lane in enumerate(sources.values)]


@bounded_cache(1024)
def moved(term: Term, sources: Column) -> Term:
    """All lanes must be active."""
    if term.is_linear:
        atoms = {atom: _gathered_factor(factor, sources) for atom, factor in term.atoms}
        return term_of(term.bits, _gathered_factor(term.column or 0, sources), atoms, term.constant)
    mix = _mix_of(term) or Mix(term, classes_of(term.pattern, sources), 0)
    ingredients = [mix.ingredients[item] for item in gathered(range(len(sources.values)), sources)]
    return _with_mix("move", (term,), sources, mix._replace(ingredients=ingredients))


def mixed(operation: str, operands: Sequence[Term]) -> Term | None:
    """The result, if the operation combines two values that were made from the same one."""
    if operation not in _IGNORES_ORDER or len(operands) != 2:
        return None
    mixes = [_mix_of(each) for each in operands]
    found = mixes[0] or mixes[1]
    if found is None or any(
        (mix.base if mix else term) is not found.base for mix, term in zip(mixes, operands, strict=True)
    ):
        return None
    depth = 1 + max(mix.depth for mix in mixes if mix)
    if depth > _DEEPEST_MIX:
        return None
    like = next(atom.detail for term in operands if (atom := term.atom) and atom.mix)
    assert isinstance(like, Column)
    pairs = list(
        zip(*(mix.ingredients if mix else classes_of(found.base.pattern, like) for mix in mixes), strict=True)
    )
    results = {pair: _combine(operation, *pair) for pair in set(pairs)}
    return _with_mix(operation, operands, like, Mix(found.base, [results[pair] for pair in pairs], depth))


def _combine(operation: str, first: Hashable, second: Hashable) -> Hashable:
    """An ingredient is a lane's class in the base, or an operation with its counted ingredients."""
    counts: Counter[Hashable] = Counter()
    for each in (first, second):
        is_flattened = operation in _IGNORES_GROUPING and isinstance(each, tuple) and each[0] == operation
        counts.update(dict(each[1]) if is_flattened and isinstance(each, tuple) else [each])
    if operation in _IGNORES_REPEATS:
        return operation, frozenset((each, 1) for each in counts)
    return operation, frozenset(counts.items())


def _with_mix(operation: str, operands: Sequence[Term], sources: Column, mix: Mix) -> Term:
    term = atom_term(
        operation, mix.base.bits, operands, pattern_of(sources.wave_size, mix.ingredients), sources
    )
    if term.atom and not term.is_same:
        term.atom.mix = mix
    return term


def _mix_of(term: Term) -> Mix | None:
    return term.atom.mix if term.atom else None


def _gathered_factor(factor: Factor, sources: Column) -> Factor:
    return factor if isinstance(factor, int) else settled(sources.wave_size, gathered(factor.values, sources))
