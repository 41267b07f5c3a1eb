from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import lane_ranges
from wavelens.analysis.memory.basis import Remarks
from wavelens.analysis.memory.costs import Costed, Costs
from wavelens.analysis.memory.cures import cure_for
from wavelens.analysis.memory.judgement import is_conflicted
from wavelens.rules.access.support.causes import by_cause, findings_from, remark_on, subject_of
from wavelens.rules.rule import Finding, Severity, function_check


@function_check(Severity.INFO)
def lds_bank_conflict(facts: Facts) -> Iterator[Finding]:
    """Lanes that LDS serves together need different words from one bank, so they take turns.

    The degree is how many turns the worst group of lanes takes. It is no measure of the slowdown, which is
    often far smaller. The access is judged as llc will merge it, on the [memory model](memory.md). A cure is
    named only if the model shows that it helps this access and harms no other access to the array.

    GPUs: those whose lane groups the model has.

    Not when: the address depends on loaded data or on a run-time stride, or the lanes need the same word.
    Nor for a 2-way conflict where the lane groups are only a guess.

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
    return findings_from(facts, _remarks)


def _remarks(facts: Facts) -> Remarks[str]:
    remarks = []
    conflicted = filter(is_conflicted, facts.get(Costs).all)
    for group in by_cause(conflicted, _cause, facts):
        cost = group[0].cost
        assert cost.conflicts
        lanes = lane_ranges([lane in cost.conflicts.lanes for lane in range(len(cost.addresses))])
        guess = " by a guessed grouping" if cost.banking and cost.banking.is_guess else ""
        message = (
            f"{subject_of(group, facts)} has a {cost.conflicts.degree}-way bank conflict{guess}: "
            f"{lanes} meet in bank {cost.conflicts.bank}"
        )
        if cure := cure_for(group[0], facts):
            message += (
                f"; {cure.advice} to {'remove it' if cure.degree == 1 else f'make it {cure.degree}-way'}"
            )
        remarks.append(remark_on(group, message))
    return remarks


def _cause(costed: Costed) -> tuple[int, int]:
    assert costed.cost.conflicts
    return costed.cost.piece.size, costed.cost.conflicts.degree
