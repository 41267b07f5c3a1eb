from collections.abc import Iterator

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Lanes, trail_to_source
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.parted_barriers import Barrier, is_early_return, parted_barriers
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir import traits
from wavelens.ir.instructions import Instruction
from wavelens.rules.hazard.support.why import chain_notes
from wavelens.rules.rule import Finding, Note, Severity, function_check

_MOST_NOTES = 8


@function_check(Severity.WARNING, needs=[traits.BRANCHES])
def divergent_barrier(facts: Facts) -> Iterator[Finding | None]:
    """Only some lanes of a wave reach a barrier, or some reach it more often than others.

    A barrier counts waves, not lanes. A wave arrives once if any lane takes the path and not at all if none
    does, so waves can pair up at different barriers, and the lanes that stay away are not synchronised.

    Each branch gets one finding, on the first barrier that it affects. An early return before several
    barriers gets it on the branch. A barrier may be in inline assembly, in a device library, or in a function
    of the module, where the call stands for it.

    GPUs: all.

    Not when: no valid launch is found in which the [lanes](lanes.md) part. So not after a reduction, nor
    where an assumption, an assertion or a caller rules it out, nor where whole waves agree, as on
    `id / 64 == k` and `id < 256`. Giving whole waves different barriers is a common way to overlap their
    work. Named barriers are left alone, since one lane may signal.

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
    parted = yield from parted_barriers(facts)
    for branch, barriers in parted.items():
        first, *others = barriers
        causes = _notes(branch, facts)
        returns = is_early_return(branch)
        outcome = _outcome(returns, facts)
        if returns and others:
            message = (
                f"some lanes return here, while the rest of their wave goes on to {len(barriers)} barriers"
            )
            yield Finding(branch, f"{message}; {outcome}", notes=[*causes[1:], *_missed(barriers)])
        else:
            message = f"{_missing_lanes(first, branch, facts)}; {outcome}"
            yield Finding(first.call, message, notes=[*causes, *_missed(others)])


def _missing_lanes(barrier: Barrier, branch: Instruction, facts: Facts) -> str:
    path = barrier.path
    name = f"the barrier in `@{path[-1]}`" if path else "this barrier"
    if len(path) > 1:
        name += f", which `@{path[0]}` leads to"
    cycle = facts.get(Cycles).innermost(barrier.call.block)
    if cycle and branch.block in cycle:
        how = f"equally often reach {name}" if path else f"reach {name} equally often"
    else:
        how = f"all reach {name}"
    return f"lanes may not {how}, because the branch in `%{branch.block.name}` is divergent"


def _outcome(returns: bool, facts: Facts) -> str:
    # A barrier does not wait for a wave that has ended.
    if returns and facts.get(launch_of).convention in (Convention.KERNEL, Convention.SHADER):
        return "the lanes that leave write nothing for the others to read, so guard their work instead"
    is_one_wave = facts.get(Lanes).layout.wave_count == 1
    return "the lanes can race" if is_one_wave else "the work-group can race or hang"


def _missed(barriers: list[Barrier]) -> list[Note]:
    return [Note(each.call.span, "Some lanes miss this barrier") for each in barriers[:_MOST_NOTES]]


def _notes(branch: Instruction, facts: Facts) -> list[Note]:
    if facts.get(Uniformity).is_certainly_divergent(branch):
        chain = chain_notes(facts, branch)
    else:
        chain = [Note(step.value.span, step.text) for step in trail_to_source(facts, branch)]
    return [
        Note(branch.span, "Lanes part at this branch"),
        *(each for each in chain if each.span != branch.span),
    ]
