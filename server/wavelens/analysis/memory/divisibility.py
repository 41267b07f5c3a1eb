"""Finds the values that would have to be multiples of 16 for narrow accesses to become wide ones.

Triton gives a lane 16 bytes only if it knows that they are aligned, and that one mask holds for them all.
In `tl.load(x + row * stride + i, mask=i < n)`, the first needs `x` and `stride`, and the second needs `n`.
"""

from collections.abc import Iterator

from wavelens.amdgpu.memory_model import WIDEST_ACCESS
from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import GROUP_ID, Atom, Lanes, Origin, Term, low_zeros, subtract
from wavelens.analysis.memory.accesses import Access
from wavelens.analysis.memory.buffers import maker_of
from wavelens.analysis.memory.masks import CLAMPS, unmasked
from wavelens.ir.instructions import Argument, Local

_ORDERINGS = frozenset({"slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"})
_LIMITS = frozenset({"srem", "urem", *CLAMPS})
_KEEP_MULTIPLES = frozenset({"sext", "zext", "trunc", "add", "sub", "either", *CLAMPS, "llvm.umax"})
_MOST_ATOMS = 200
_DEEPEST = 8

Lack = Local | str
"""A value that is not known to be a multiple, or words for something that no one instruction computes."""

AN_OFFSET = "an offset"


def lacking_in_address(access: Access, facts: Facts) -> list[Lack]:
    evaluator, operation = facts.get(Lanes).first_pass, access.operation
    terms = [access.address]
    if operation.offsets and (maker := maker_of(access.instruction, operation.base)):
        terms.insert(0, evaluator.operand(maker, 0))
    return [each for term in terms for each in _lacking(term, _zeros_of(WIDEST_ACCESS), facts)]


def lacking_in_bounds(access: Access, neighbour: Access | None, facts: Facts) -> list[Lack]:
    """In the bounds that may fall between it and the next element.

    That element is the neighbour's or, if there is none, the next lane's.
    """
    bounds = _bounds_of(access, facts)
    if neighbour:
        shared = _bounds_of(neighbour, facts)
        bounds = [each for each in bounds if each not in shared]
    else:
        bounds = list(filter(_steps_by_one, bounds))
    zeros = _zeros_of(WIDEST_ACCESS // access.size)
    return [each for bound in bounds for each in _lacking(bound, zeros, facts)]


def _zeros_of(power: int) -> int:
    return power.bit_length() - 1


def _bounds_of(access: Access, facts: Facts) -> list[Term]:
    """For each test, clamp or wrap of an index on the way to the access, the index less its bound."""
    evaluator, instruction = facts.get(Lanes).first_pass, access.instruction
    positions = (access.operation.base, *access.operation.offsets)
    terms = [evaluator.operand(instruction, each) for each in positions]
    terms += evaluator.guards(instruction.block).tests
    atoms = list(dict.fromkeys(atom for term in terms for atom, _ in term.atoms))
    for atom in atoms:
        if len(atoms) < _MOST_ATOMS and atom.operation != "load":
            atoms += (each for term in atom.operands for each, _ in term.atoms if each not in atoms)
    limits = (each for each in atoms if each.operation in _ORDERINGS or each.operation in _LIMITS)
    differences = (unmasked(subtract(*each.operands)).term for each in limits if len(each.operands) == 2)
    return [each for each in differences if not each.is_same]


def _steps_by_one(bound: Term) -> bool:
    return bound.column is not None and bound.column.values[1] in (1, (1 << bound.bits) - 1)


def _lacking(term: Term, zeros: int, facts: Facts, depth: int = 0) -> Iterator[Lack]:
    """What keeps the run-time part of the term from ending in that many zero bits."""
    for atom, factor in term.atoms:
        needed = zeros - low_zeros(factor, term.bits)
        if atom.zeros < needed and atom.operation != "start":
            yield from _lacking_in_atom(atom, needed, facts, depth)


def _lacking_in_atom(atom: Atom, zeros: int, facts: Facts, depth: int) -> list[Lack]:
    operation = atom.operation
    if depth < _DEEPEST and (operation in _KEEP_MULTIPLES or operation in ("mul", "select")):
        operands = atom.operands[1:] if operation == "select" else atom.operands
        parts = [list(_lacking(each, zeros, facts, depth + 1)) for each in operands]
        found = [each for part in parts for each in part]
        if operation != "mul":
            return found
        # One factor is enough, and an argument is the one that the author can choose.
        return ([each for each in found if isinstance(each, Argument)] or found) if all(parts) else []
    name = atom.detail.name if isinstance(atom.detail, Origin) else ""
    value = facts.function.values.get(name[1:]) if name.startswith("%") else None
    if value is None:
        return ["the step from one program to the next" if name.startswith(GROUP_ID) else AN_OFFSET]
    known = facts.get(SourceNames).about(value).divisibility if isinstance(value, Argument) else None
    return [] if known and known >= 1 << zeros else [value]
