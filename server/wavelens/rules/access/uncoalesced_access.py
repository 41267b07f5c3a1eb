from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.basis import Remarks
from wavelens.analysis.memory.costs import Costs
from wavelens.analysis.memory.judgement import is_uncoalesced
from wavelens.analysis.memory.reasons import pattern_words, usual_step
from wavelens.rules.access.support.causes import by_cause, findings_from, remark_on, subject_of
from wavelens.rules.rule import Finding, Severity, function_check


@function_check(Severity.INFO)
def uncoalesced_access(facts: Facts) -> Iterator[Finding]:
    """A wave's access touches four or more times as many cache lines as its bytes need.

    Each line is a request of its own, however little of it is used. The cure is to let neighbouring lanes
    take neighbouring elements. Private memory is the opposite: it is best when all lanes use one index. The
    access is judged as llc will merge it, on the [memory model](memory.md).

    GPUs: those whose cache line the model has.

    Not when: the address depends on loaded data, or is in a private array small enough for registers.

    Example:
        define amdgpu_kernel void @column(ptr addrspace(1) %matrix) "target-cpu"="gfx942" {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %p = getelementptr [1024 x float], ptr addrspace(1) %matrix, i32 %id
          store float 0.0, ptr addrspace(1) %p
          ret void
        }
    """
    return findings_from(facts, _remarks)


def _remarks(facts: Facts) -> Remarks[str]:
    remarks = []
    scattered = (each for each in facts.get(Costs).all if is_uncoalesced(each, facts))
    for group in by_cause(scattered, usual_step, facts):
        first = group[0]
        lines = first.cost.lines
        assert lines
        why = (
            "its lanes use different private addresses"
            if first.access.memory == "private"
            else pattern_words(first)
        )
        unless = ", unless that is small" if first.cost.wave and first.cost.wave.rows else ""
        message = (
            f"{subject_of(group, facts)} touches {lines.touched} cache lines where {lines.fewest} would do"
        )
        remarks.append(remark_on(group, f"{message}: {why}{unless}"))
    return remarks
