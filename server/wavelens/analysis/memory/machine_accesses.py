"""Predicts the machine instructions that llc makes of a function's accesses.

llc first joins neighbours in a block into accesses of up to 16 bytes, and then splits each as far as its
alignment demands. So four `i32` loads from LDS at `16 * lane + 4 * j` become

    one b128, if the first is marked `align 16`;
    one read2_b64, which is a pair of 8-byte halves, with `align 8`;
    two read2_b32, with `align 4`.
"""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.memory_model import WIDEST_ACCESS
from wavelens.amdgpu.traits import MemoryEffect, traits_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Term
from wavelens.analysis.memory.accesses import Access, in_all_passes, name_of
from wavelens.analysis.memory.operations import operations_of
from wavelens.analysis.memory.wrapping import wrapping_sum
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Argument, Call, Instruction
from wavelens.ir.recurring import per_line
from wavelens.syntax.types import VectorType

# LLVM gives these an effect on memory only to keep them in place, and moves accesses across them.
_MARKERS = ("llvm.assume", "llvm.lifetime", "llvm.experimental.noalias", "llvm.sideeffect", "llvm.dbg")
_ALSO_GLOBAL = {"buffer": "global", "constant": "global"}
_MOST_BYTES = 1024
# These keep the search near linear where thousands of accesses share a few addresses.
_MOST_CANDIDATES = 8
_FARTHEST_APART = 512


class Piece(NamedTuple):
    """One machine instruction."""

    start: int
    """In bytes from the address of the access that it was asked about, so it may be negative."""
    size: int
    """Per lane, and for a pair, per half."""
    halves: int = 1


class Machine(NamedTuple):
    pieces: tuple[Piece, ...]
    leader: int
    """The place in the list of the first access that it is merged with, which may be its own."""


def machine_accesses(accesses: list[Access], facts: Facts) -> list[Machine]:
    """One for each of the accesses."""
    layout = facts.function.scope.data_layout
    has_unaligned_lds = allows_unaligned("lds", facts)
    result: list[Machine | None] = [None] * len(accesses)
    merges = "optnone" not in facts.function.attributes
    for run in _runs(accesses, facts) if merges else ([place] for place in range(len(accesses))):
        first = accesses[run[0]]
        operation = first.operation
        alignment = operation.alignment or (4 if operation.offsets else layout.alignment(operation.type)) or 1
        size = min(sum(accesses[place].size for place in run), _MOST_BYTES)
        if len(run) == 1 and merges and (used := _sole_element(first)):
            result[run[0]] = Machine((used,), run[0])
            continue
        if len(run) == 1 and operation.kind == "load" and operation.form == "plain":
            size = _widened(size, alignment)
        is_fixed = operation.form not in ("plain", "ordered")
        pieces = (
            (Piece(0, size),)
            if is_fixed
            else _split(first.memory == "lds", size, alignment, has_unaligned_lds)
        )
        start = 0
        for place in run:
            result[place] = Machine(_covering(pieces, start, accesses[place].size), min(run))
            start += accesses[place].size
    return [each for each in result if each]


def allows_unaligned(memory: str, facts: Facts) -> bool:
    """Whether llc may use an access that is wider than its alignment. That is the default for HSA alone."""
    target = facts.target
    if target.turns_off_unaligned_access or memory in ("private", "flat"):
        return False
    if memory == "lds" and target.processor and target.processor.major < 9:
        return False
    return target.triple is None or "amdhsa" in target.triple or "+unaligned-access-mode" in target.features


def _widened(size: int, alignment: int) -> int:
    """A load of `<3 x half>` takes 8 bytes at once, since its alignment shows that they are all there."""
    whole = 1 << (size - 1).bit_length()
    return whole if whole <= min(alignment, 8) else size


def _sole_element(load: Access) -> Piece | None:
    """Of a vector that only one element is taken from, llc loads just that."""
    type, user = load.operation.type, load.instruction.sole_user
    if not (
        user
        and user.opcode == "extractelement"
        and isinstance(type, VectorType)
        and load.instruction.opcode == "load"
    ):
        return None
    index, width = user.operands[1].text, load.size // type.count
    is_narrowed = index.isdigit() and len(index) < 4 and width and load.operation.form == "plain"
    return Piece(int(index) * width, width) if is_narrowed else None


@bounded_cache(1024)
def _covering(pieces: tuple[Piece, ...], start: int, size: int) -> tuple[Piece, ...]:
    overlapping = (
        each for each in pieces if each.start < start + size and start < each.start + each.size * each.halves
    )
    return tuple(each._replace(start=each.start - start) for each in overlapping) or pieces[:1]


@bounded_cache(256)
def _split(is_lds: bool, size: int, alignment: int, allows_unaligned: bool) -> tuple[Piece, ...]:
    pieces, start = [], 0
    while start < size:
        left = min(size - start, WIDEST_ACCESS)
        aligned = min(alignment, start & -start or alignment)
        width = 12 if left in range(12, 16) else 1 << left.bit_length() - 1
        piece = Piece(start, width)
        if is_lds and aligned < (16 if width == 12 else width):
            if aligned >= 4:
                half = min(aligned, 8 if width == 16 else 4)
                piece = Piece(start, 8) if (width, aligned) == (12, 8) else Piece(start, half, 2)
            elif not allows_unaligned:
                piece = Piece(start, aligned)
        pieces.append(piece)
        start += piece.size * piece.halves
    return tuple(pieces)


def _runs(accesses: list[Access], facts: Facts) -> Iterator[list[int]]:
    """Every access, in runs of neighbours that become one, each in the order of its addresses."""
    groups: dict[Hashable, list[int]] = {}
    for place, access in enumerate(accesses):
        operation, address = access.operation, access.address
        # Buffer accesses are merged late, and then only in whole words.
        if (
            operation.form != "plain"
            or access.size >= WIDEST_ACCESS
            or (operation.offsets and access.size % 4)
        ):
            yield [place]
        else:
            key = (
                access.instruction.block,
                operation.kind,
                operation.space,
                address.column,
                address.atoms,
                access.tests,
            )
            groups.setdefault(key, []).append(place)
    for group in groups.values():
        group.sort(key=lambda place: accesses[place].address.constant)
        open_runs: dict[int, list[list[int]]] = {}
        for place in group:
            access = accesses[place]
            waiting = open_runs.get(access.address.constant, [])
            run = next(
                (each for each in waiting[:_MOST_CANDIDATES] if _can_join(accesses, each, place, facts)), []
            )
            if run:
                waiting.remove(run)
            open_runs.setdefault(access.address.constant + access.size, []).append([*run, place])
        yield from (run for runs in open_runs.values() for run in runs)


def _can_join(accesses: list[Access], run: list[int], place: int, facts: Facts) -> bool:
    first, access = accesses[run[0]], accesses[place]
    size = sum(accesses[each].size for each in run) + access.size
    if size > WIDEST_ACCESS or not is_aligned_for(first, size, facts):
        return False
    if wrapping_sum(first, facts) is not wrapping_sum(access, facts):
        return False
    low, high = min(*run, place), max(*run, place)
    orderings = facts.get(_orderings)
    if (
        high - low > _FARTHEST_APART
        or orderings[accesses[low].instruction.index] != orderings[accesses[high].instruction.index]
    ):
        return False
    between = (accesses[each] for each in range(low + 1, high) if each not in run and each != place)
    return not any(_may_clash(each, access) for each in between) and _stay_together(first, access, facts)


def _stay_together(first: Access, second: Access, facts: Facts) -> bool:
    """`a[i]` and `a[i + step]` are neighbours while `step` is 1, but llc needs that in every pass."""
    one, other = in_all_passes(first, facts), in_all_passes(second, facts)
    return one is not None and other is not None and _differ_by_a_constant(one.address, other.address)


def _differ_by_a_constant(first: Term, second: Term) -> bool:
    return (first.column, first.atoms) == (second.column, second.atoms)


def is_aligned_for(first: Access, size: int, facts: Facts) -> bool:
    """Whether its alignment lets it become the start of an access of that many bytes."""
    return (first.operation.alignment or first.size) >= min(4, size) or allows_unaligned(first.memory, facts)


def _may_clash(other: Access, access: Access) -> bool:
    """Whether llc must keep the two in order."""
    if other.operation.kind == access.operation.kind == "load":
        return False
    memories = {_ALSO_GLOBAL.get(each.memory, each.memory) for each in (other, access)}
    if len(memories) > 1 and "flat" not in memories:
        return False
    first, second = other.address, access.address
    if _differ_by_a_constant(first, second):
        return (
            first.constant < second.constant + access.size and second.constant < first.constant + other.size
        )
    return not (_are_in_separate_arrays(other, access) or _are_parted_by_metadata(other, access))


def _are_in_separate_arrays(first: Access, second: Access) -> bool:
    if first.array is None or second.array is None or first.array is second.array:
        return False
    if first.memory in ("lds", "private"):
        return True
    names, values = (name_of(first.array), name_of(second.array)), first.instruction.function.values
    arguments = (values.get(name[1:]) for name in names if name.startswith("%"))
    is_restricted = any(isinstance(each, Argument) and "noalias" in each.attributes for each in arguments)
    return is_restricted or all(name.startswith("@") for name in names)


def _are_parted_by_metadata(first: Access, second: Access) -> bool:
    """By C's types, among which only `char` may overlap the others, or by an inlined `__restrict__`."""
    one, other = first.instruction.attachments, second.instruction.attachments
    if (
        "tbaa" in one
        and "tbaa" in other
        and one["tbaa"] != other["tbaa"]
        and min(first.size, second.size) > 1
    ):
        return True
    return ("noalias" in one and "alias.scope" in other) or ("noalias" in other and "alias.scope" in one)


def _orderings(facts: Facts) -> list[int]:
    """By index, how many fences, barriers and calls come before each value. Nothing is merged across one."""
    counts, count = [0] * len(facts.function.arguments), 0
    for instruction in facts.function.instructions:
        if instruction.opcode == "fence" or (isinstance(instruction, Call) and _orders_memory(instruction)):
            count += 1
        counts.append(count)
    return counts


def _orders_memory(call: Call) -> bool:
    if called_intrinsic(call):
        return _is_ordering_intrinsic(call)
    attributes = call.attributes
    return attributes.words.get("memory") != "none" and "readnone" not in attributes


@per_line
def _is_ordering_intrinsic(call: Instruction) -> bool:
    name = called_intrinsic(call) or ""
    has_effect = traits_of(name).memory in (MemoryEffect.HIDDEN, MemoryEffect.WRITES)
    return has_effect and not operations_of(call) and not name.startswith(_MARKERS)
