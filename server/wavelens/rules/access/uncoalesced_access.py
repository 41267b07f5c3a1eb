from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.costs import Costed
from wavelens.analysis.memory.judgement import is_uncoalesced, with_neighbours
from wavelens.analysis.memory.reasons import pattern_words, usual_step
from wavelens.analysis.memory.triton import is_from_triton
from wavelens.ir import traits
from wavelens.rules.access.support.causes import by_cause, finding_on, subject_of
from wavelens.rules.rule import Finding, Severity, function_check


@function_check(Severity.INFO, needs=[traits.AMDGPU_INTRINSIC, traits.FUNCTION_CALL])
def uncoalesced_access(facts: Facts) -> Iterator[Finding]:
    """A wave's access touches four or more times as many cache lines as its bytes need.

    Each line is a request of its own, however little of it is used. The cure is to let neighbouring lanes
    take neighbouring elements. Private memory is the opposite: it is best when all lanes use one index. The
    access is judged as llc will merge it, on the [memory model](memory.md).

    GPUs: those whose cache line the model has.

    Not when: neighbouring accesses fill the rest of its lines, as a matrix epilogue's do, or a private array
    is small enough for registers. In Triton, which deals elements out to lanes by itself, the whole block
    must waste its lines. If the address depends on loaded data, only `wavelens run` reports it.

    Example:
        define amdgpu_kernel void @column(ptr addrspace(1) %matrix) "target-cpu"="gfx942" {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %p = getelementptr [1024 x float], ptr addrspace(1) %matrix, i32 %id
          store float 0.0, ptr addrspace(1) %p
          ret void
        }
    """
    for group in by_cause(is_uncoalesced, usual_step, facts):
        first, lines = group[0], group[0].cost.lines
        assert lines
        cost = f"touches {lines.touched} cache lines where {lines.fewest} would do"
        yield finding_on(group, f"{subject_of(group, facts)} {cost}: {_cause_and_cure(first, facts)}", facts)


def _cause_and_cure(costed: Costed, facts: Facts) -> str:
    if costed.access.memory == "private":
        return "its lanes use different private addresses"
    cause = pattern_words(costed)
    has_rows = costed.cost.wave is not None and costed.cost.wave.rows is not None
    if not facts.get(is_from_triton):
        unless = ", unless that is small" if has_rows else ""
        return f"{cause}{unless}; let neighbouring lanes take neighbouring elements"
    used = round(with_neighbours(costed, facts).bytes_per_line)
    unless = "unless its strides are small, " if has_rows else ""
    return (
        f"{cause}; {unless}the block uses {used} of each line's {costed.cost.line_size} bytes; extend it "
        "along the dimension whose stride is 1, or store the tensor with a dimension of the block innermost"
    )
