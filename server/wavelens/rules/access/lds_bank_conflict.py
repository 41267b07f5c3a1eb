from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import lane_ranges
from wavelens.analysis.memory.accesses import name_of
from wavelens.analysis.memory.costs import Costed
from wavelens.analysis.memory.cures import Cure, cure_for, in_every_pass
from wavelens.analysis.memory.judgement import is_conflicted
from wavelens.analysis.memory.pricing import Degrees
from wavelens.analysis.memory.row_lengths import depending_on_row
from wavelens.ir import traits
from wavelens.rules.access.support.causes import by_cause, finding_on, subject_of
from wavelens.rules.rule import Finding, Note, Severity, SymbolNote, function_check


@function_check(Severity.INFO, needs=[traits.AMDGPU_INTRINSIC, traits.FUNCTION_CALL])
def lds_bank_conflict(facts: Facts) -> Iterator[Finding]:
    """Lanes that LDS serves together need different words from one bank, so they take turns.

    The degree is how many turns the worst group of lanes takes. It is no measure of the slowdown, which is
    often far smaller. The access is judged as llc will merge it, on the [memory model](memory.md). Where that
    is unsure, the degree is a range. A cure is named only if it helps this access in every pass of its loops
    and harms no other access to the array. The notes lead to each line that it would change.

    GPUs: gfx9 and later.

    Not when: some model has no conflict, or Triton or an installed library chose the layout. If the address
    depends on loaded data or on a run-time stride, only `wavelens run` reports it.

    Example:
        @tile = internal addrspace(3) global [32 x [32 x float]] poison, align 16

        define amdgpu_kernel void @column(ptr addrspace(1) %out) "target-cpu"="gfx1100" {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %row = and i32 %id, 31
          %p = getelementptr [32 x float], ptr addrspace(3) @tile, i32 %row
          %x = load float, ptr addrspace(3) %p
          store float %x, ptr addrspace(1) %out
          ret void
        }
    """
    for group in by_cause(is_conflicted, _cause, facts):
        first, cost = group[0], group[0].cost
        assert cost.conflicts
        lanes = lane_ranges([lane in cost.conflicts.lanes for lane in range(len(cost.addresses))])
        when = ""
        if in_every_pass(first, facts) is None:
            when = " in its worst pass" if first.observed else " in its first pass"
        message = f"{subject_of(group, facts)} has a {cost.degrees} bank conflict{when}"
        if cost.conflicts.lanes:
            message += f": {lanes} meet in bank {cost.conflicts.bank}"
        if cure := cure_for(first, facts):
            message += f"; {cure.advice} to {_outcome(cure.degrees)}"
            yield finding_on(group, message, facts, _places_to_change(cure, facts), _array_to_grow(cure))
        else:
            yield finding_on(group, message, facts)


def _cause(costed: Costed) -> tuple[int, Degrees]:
    return costed.cost.piece.size, costed.cost.degrees


def _outcome(degrees: Degrees) -> str:
    if degrees.most == 1:
        return "remove it"
    return f"make it {degrees}" if degrees.least == degrees.most else f"make it at most {degrees.most}-way"


def _places_to_change(cure: Cure, facts: Facts) -> list[Note]:
    if cure.padded_row is None:
        return [Note(each.instruction.span, "Swizzle this access's column") for each in cure.accesses]
    message = f"This counts rows of {cure.row} bytes; make that {cure.padded_row}"
    return [Note(each.span, message) for each in depending_on_row(cure.accesses, cure.row, facts)]


def _array_to_grow(cure: Cure) -> list[SymbolNote]:
    array = cure.accesses[0].array
    if cure.padded_row is None or array is None or not name_of(array).startswith("@"):
        return []
    return [SymbolNote(name_of(array), f"Make room for rows of {cure.padded_row} bytes, not {cure.row}")]
