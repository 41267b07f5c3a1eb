from wavelens.amdgpu.calls import intrinsic_of, is_call_to
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call
from wavelens.rules.hazard.disagreement import disagreement_in
from wavelens.rules.hazard.why import chain_notes
from wavelens.rules.rule import Finding, Note, Severity, call_check
from wavelens.rules.shared.live_code import is_reached

_SIGNALS = ("s.barrier.signal", "s.barrier.signal.isfirst")
_WORK_GROUP_BARRIER = -1
_MAX_SIGNAL_DISTANCE = 8


@call_check("s.barrier", "s.cluster.barrier", "s.barrier.wait", *_SIGNALS, severity=Severity.WARNING)
def divergent_barrier(call: Call, facts: Facts) -> Finding | None:
    """Only some lanes of a wave reach a barrier, or some reach it more often than others.

    A barrier counts waves, not lanes. A wave arrives once if any lane takes the path and not at all if none
    does, so waves can pair up at different barriers, and the lanes that stay away are not synchronised. The
    first note is the branch that parts the lanes.

    GPUs: all.

    Not when: the branch is divergent only by assumption, or all lanes agree on it in a launch whose rows are
    whole waves, as on `id / 64 == k`, `id < 256` and tests of the y and z ids. Giving whole waves different
    barriers is a common way to overlap their work. Named barriers are left alone, since one lane may signal.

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
    if call.block.index == 0 or not _is_for_all_waves(call) or _completes_signal(call):
        return None
    branch = facts.get(Uniformity).controlling_branch(call.block)
    if (
        branch is None
        or not facts.get(Uniformity).is_certainly_divergent(branch)
        or not is_reached(call, facts)
    ):
        return None
    disagreement = disagreement_in(facts)
    branch = disagreement.parting_branch(call.block)
    if branch is None:
        return None
    cycle = facts.get(Cycles).innermost(call.block)
    how = "reach this barrier equally often" if cycle and branch.block in cycle else "all reach this barrier"
    message = (
        f"lanes may not {how}, because the branch in `%{branch.block.name}` is divergent; "
        "the work-group can race or hang"
    )
    chain = [note for note in chain_notes(disagreement.facts, branch) if note.span != branch.span]
    return Finding(call, message, notes=[Note(branch.span, "Lanes part at this branch"), *chain])


def _is_for_all_waves(call: Call) -> bool:
    return all(
        isinstance(each.value, IntConstant) and each.value.signed == _WORK_GROUP_BARRIER
        for each in call.arguments
    )


def _completes_signal(call: Call) -> bool:
    """A signal and the wait right after it are one barrier."""
    if intrinsic_of(call) != "s.barrier.wait":
        return False
    instructions = call.block.instructions
    place = call.index - instructions[0].index
    above = instructions[max(0, place - _MAX_SIGNAL_DISTANCE) : place]
    return any(is_call_to(each, *_SIGNALS) and _is_for_all_waves(each) for each in above)
