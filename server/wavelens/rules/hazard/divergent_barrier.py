from collections.abc import Iterator

from wavelens.analysis.barriers import may_be_barrier, path_to_barrier, starts_barrier
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Lanes, trail_to_source
from wavelens.analysis.live_code import is_reached
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir import traits
from wavelens.ir.instructions import Call, Instruction
from wavelens.rules.hazard.support.why import chain_notes
from wavelens.rules.rule import Finding, Note, Severity, function_check


@function_check(Severity.WARNING, needs=[traits.BRANCHES])
def divergent_barrier(facts: Facts) -> Iterator[Finding]:
    """Only some lanes of a wave reach a barrier, or some reach it more often than others.

    A barrier counts waves, not lanes. A wave arrives once if any lane takes the path and not at all if none
    does, so waves can pair up at different barriers, and the lanes that stay away are not synchronised. The
    first note is the branch that parts the lanes.

    A barrier counts wherever it is: in inline assembly, in a device library, or in a function of the module.
    For the last two, the finding is on the call that only some lanes make.

    GPUs: all.

    Not when: no input is found for which the [lanes](lanes.md) part. So not after a reduction, nor where
    lanes agree in a launch whose rows are whole waves, as on `id / 64 == k` and `id < 256`. Giving whole
    waves different barriers is a common way to overlap their work. Named barriers are left alone, since one
    lane may signal.

    Example:
        define amdgpu_kernel void @early(i32 %count) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %inside = icmp ult i32 %id, %count
          br i1 %inside, label %work, label %done
        work:
          call void @llvm.amdgcn.s.barrier()
          br label %done
        done:
          ret void
        }
    """
    calls = facts.function.calls if len(facts.function.blocks) > 1 else []
    names = set(filter(may_be_barrier, {call.callee_name for call in calls}))
    for call in (each for each in calls if each.callee_name in names and each.block.index):
        path = () if starts_barrier(call) else path_to_barrier(call, facts)
        branch = None if path is None else facts.get(Lanes).parting_branch(call.block)
        if path is not None and branch and is_reached(call, facts):
            yield Finding(call, _message(call, path, branch, facts), notes=_notes(branch, facts))


def _message(call: Call, path: tuple[str, ...], branch: Instruction, facts: Facts) -> str:
    barrier = f"the barrier in `@{path[-1]}`" if path else "this barrier"
    barrier += f", which `@{path[0]}` leads to" if len(path) > 1 else ""
    cycle = facts.get(Cycles).innermost(call.block)
    how = f"equally often reach {barrier}" if path else f"reach {barrier} equally often"
    how = how if cycle and branch.block in cycle else f"all reach {barrier}"
    return (
        f"lanes may not {how}, because the branch in `%{branch.block.name}` is divergent; "
        "the work-group can race or hang"
    )


def _notes(branch: Instruction, facts: Facts) -> list[Note]:
    if facts.get(Uniformity).is_certainly_divergent(branch):
        chain = chain_notes(facts, branch)
    else:
        chain = [Note(step.value.span, step.text) for step in trail_to_source(facts, branch)]
    return [
        Note(branch.span, "Lanes part at this branch"),
        *(each for each in chain if each.span != branch.span),
    ]
