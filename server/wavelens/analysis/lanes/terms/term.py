"""The expressions that say what each lane holds.

A `Term` is a sum, modulo its width: a constant, a column with a number for each work-item, and atoms that
each have a factor. An `Atom` is an unknown, or an operation that could not be carried out. The address

    %base + 4 * (%row * %n + %column)      with %row = id / 32 and %column = id % 32

has the column 0, 4, 8, ..., the atom %base with the factor 1, and the atom %n with a factor that is itself a
column: 0 for the first 32 work-items, 4 for the next 32, and so on.

Equal terms are the same object, and so are equal atoms. That makes them cheap keys, so the results of
operations can be remembered from one edit to the next.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum, auto
from itertools import count
from typing import NamedTuple
from weakref import WeakValueDictionary

from wavelens.analysis.lanes.terms.columns import APART, Column, Pattern, column_of, combined
from wavelens.analysis.ranges import Interval
from wavelens.analysis.values.bits import KnownBits

Factor = int | Column


class Unknown(Enum):
    """What an atom without operands stands for."""

    SHARED = auto()
    """Any one value for the whole wave, such as a kernel's argument."""
    FIXED = auto()
    """One value for the whole wave, which the code decides in a way that was not followed."""
    OWN = auto()
    """Any value in each lane, such as a shader's input."""
    INPUT = auto()
    """A value from code that cannot be seen, which may or may not be the same in all lanes."""
    DOUBTFUL = auto()
    """A value that the code decides in a way that was not followed."""
    SYMBOL = auto()
    """A phi, which a trial fills in."""


_HIDING = frozenset({Unknown.FIXED, Unknown.DOUBTFUL, "either"})


class Origin(NamedTuple):
    """Tells one unknown from another."""

    name: str
    known: KnownBits | None = None
    space: int | None = None
    """For a pointer, the address space that it points into."""
    ranges: tuple[tuple[Interval, ...], ...] = ()
    """What the IR promises of it, which a witness must respect."""


class Mix(NamedTuple):
    """For a value made by moving `base` between lanes and combining it: what each lane has combined."""

    base: "Term"
    ingredients: Sequence[Hashable]
    depth: int


class Atom:
    __slots__ = (
        "__weakref__",
        "bits",
        "detail",
        "has_symbol",
        "hides_inputs",
        "is_data",
        "may_differ",
        "mix",
        "operands",
        "operation",
        "pattern",
        "serial",
        "zeros",
    )

    def __init__(
        self,
        operation: str | Unknown,
        bits: int,
        operands: tuple["Term", ...],
        detail: Hashable,
        pattern: Pattern,
        zeros: int,
    ) -> None:
        self.operation = operation
        self.bits = bits
        self.operands = operands
        self.detail = detail
        self.pattern = pattern
        self.zeros = zeros
        """How many low bits are known to be zero."""
        self.serial = next(_serials)
        self.mix: Mix | None = None
        inner = [atom for operand in operands for atom, _ in operand.atoms]
        self.has_symbol: bool = operation is Unknown.SYMBOL or any(each.has_symbol for each in inner)
        self.hides_inputs: bool = operation in _HIDING or any(each.hides_inputs for each in inner)
        """Whether it may depend on more than the atoms in it."""
        self.is_data: bool = pattern is not None and (
            operation in (Unknown.OWN, "load") or any(each.is_data for each in operands)
        )
        """Whether it varies with something that is free to be anything in each lane, as memory is."""
        self.may_differ: bool = pattern is not None and (
            operation in (Unknown.OWN, Unknown.DOUBTFUL) or any(each.may_differ for each in operands)
        )


class Term:
    __slots__ = ("__weakref__", "atoms", "bits", "column", "constant", "is_data", "pattern", "serial")

    def __init__(
        self, bits: int, constant: int, column: Column | None, atoms: tuple[tuple[Atom, Factor], ...]
    ) -> None:
        self.bits = bits
        self.constant = constant
        self.column = column
        """It starts with 0, so that terms which differ by a constant share it."""
        self.atoms = atoms
        self.serial = next(_serials)
        self.is_data = False
        patterns: list[Pattern] = [column.pattern] if column else []
        for atom, factor in atoms:
            self.is_data |= atom.is_data
            patterns += (atom.pattern, factor.pattern) if isinstance(factor, Column) else (atom.pattern,)
        self.pattern: Pattern = combined(patterns)

    @property
    def is_same(self) -> bool:
        return self.pattern is None

    @property
    def may_differ(self) -> bool:
        """False if nothing tells lanes apart but values from unseen code, which no witness may let differ."""
        factors = (self.column, *(factor for _, factor in self.atoms))
        has_ids = any(isinstance(each, Column) and each.pattern for each in factors)
        return has_ids or any(atom.may_differ for atom, _ in self.atoms)

    @property
    def number(self) -> int | None:
        """Its value, if it is a plain constant."""
        return None if self.atoms or self.column else self.constant

    @property
    def atom(self) -> Atom | None:
        """The atom, if the term is nothing but one."""
        is_bare = len(self.atoms) == 1 and self.atoms[0][1] == 1 and not (self.constant or self.column)
        return self.atoms[0][0] if is_bare else None

    @property
    def known_part(self) -> Factor:
        """The constant and the column together."""
        if self.column is None or not self.constant:
            return self.column or self.constant
        mask, constant = (1 << self.bits) - 1, self.constant
        return column_of(self.column.wave_size, [each + constant & mask for each in self.column.values])

    @property
    def unknown_zeros(self) -> int:
        """How many low bits the atoms cannot affect."""
        return min([self.bits, *(atom.zeros + low_zeros(factor, self.bits) for atom, factor in self.atoms)])

    @property
    def zeros(self) -> int:
        """How many low bits are zero in every lane."""
        return min(
            self.unknown_zeros, low_zeros(self.constant, self.bits), low_zeros(self.column or 0, self.bits)
        )

    @property
    def is_linear(self) -> bool:
        """Whether every atom is shared by the wave, so that only columns tell lanes apart."""
        return all(atom.pattern is None for atom, _ in self.atoms)

    @property
    def space(self) -> int | None:
        """The address space of the pointer that it is an offset from, if there is exactly one."""
        origins = (atom.detail for atom, factor in self.atoms if factor == 1)
        spaces = {each.space for each in origins if isinstance(each, Origin) and each.space is not None}
        return spaces.pop() if len(spaces) == 1 else None


_serials = count()
_atoms: WeakValueDictionary[Hashable, Atom] = WeakValueDictionary()
_terms: WeakValueDictionary[Hashable, Term] = WeakValueDictionary()


def has_hidden_inputs(term: Term) -> bool:
    return any(atom.hides_inputs for atom, _ in term.atoms)


def low_zeros(factor: Factor, bits: int) -> int:
    set_bits = factor if isinstance(factor, int) else factor.set_bits
    return (set_bits & -set_bits).bit_length() - 1 if set_bits else bits


def settled(wave_size: int, values: Sequence[int]) -> Factor:
    """A plain number if all the values are equal."""
    return values[0] if values.count(values[0]) == len(values) else column_of(wave_size, values)


def term_of(
    bits: int, known: Factor = 0, atoms: Mapping[Atom, Factor] | None = None, constant: int = 0
) -> Term:
    """The sum of `known`, `constant` and the atoms. Columns and factors must already fit the width."""
    mask = (1 << bits) - 1
    column = None
    if isinstance(known, int):
        constant += known
    else:
        first = known.values[0]
        constant += first
        rest = settled(known.wave_size, [each - first & mask for each in known.values]) if first else known
        column = rest if isinstance(rest, Column) and rest.set_bits else None
    kept = (
        [pair for pair in atoms.items() if pair[0].zeros + low_zeros(pair[1], bits) < bits] if atoms else []
    )
    if len(kept) > 1:
        kept.sort(key=lambda pair: pair[0].serial)
    key = bits, constant & mask, column, tuple(kept)
    return _terms.get(key) or _terms.setdefault(key, Term(*key))


def atom_term(
    operation: str | Unknown,
    bits: int,
    operands: Iterable[Term],
    pattern: Pattern,
    detail: Hashable = None,
    zeros: int = 0,
) -> Term:
    key = operation, bits, tuple(operands), detail, pattern, zeros
    return term_of(bits, atoms={_atoms.get(key) or _atoms.setdefault(key, Atom(*key)): 1})


def unevaluated(
    operation: str, bits: int, operands: Sequence[Term], detail: Hashable = None, zeros: int = 0
) -> Term:
    """The result of an operation that gives equal results in lanes whose operands are equal."""
    return atom_term(operation, bits, operands, combined(each.pattern for each in operands), detail, zeros)


def unknown(kind: Unknown, bits: int, origin: Origin, zeros: int = 0) -> Term:
    if origin.known:
        if origin.known.constant is not None:
            return term_of(bits, origin.known.constant)
        zeros = max(zeros, origin.known.trailing_zeros)
    return atom_term(
        kind, bits, (), None if kind in (Unknown.SHARED, Unknown.FIXED) else APART, origin, zeros
    )
