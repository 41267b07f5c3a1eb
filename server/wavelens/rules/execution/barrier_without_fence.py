from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.facts import Facts
from wavelens.analysis.run_subjects import Subject
from wavelens.analysis.unfenced import Exchange, unfenced_exchanges
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.faults import Site
from wavelens.machine.events import Kind
from wavelens.rules.execution.support.cures import RELEASE
from wavelens.rules.execution.support.races import Blame, races_with
from wavelens.rules.execution.support.run_rule import Evidence, run_check
from wavelens.rules.rule import Finding, Note, Severity
from wavelens.rules.shared.selection import is_compiled

_DONE = {Kind.LOAD: "read", Kind.STORE: "written", Kind.UPDATE: "updated"}
_CURE = f"put `{RELEASE}` before the barrier, and the same with `acquire` after it"


@run_check(Severity.WARNING, needs=Subject.BARE_BARRIER)
def barrier_without_fence(evidence: Evidence) -> Iterator[Finding]:
    """Waves exchange data across a barrier that has no fence before it.

    `s.barrier` makes waves wait for each other, not for their memory accesses. Up to gfx908, llc put a wait
    before every barrier, so such code worked. On later GPUs a store can still be in flight when another wave
    passes the barrier and reads. Write what `__syncthreads()` is: `fence syncscope("workgroup") release`, the
    barrier, and the same fence with `acquire`. This is the race of `lds-race`, named for its cause. Where no
    [run](wrong-results.md) gets to the barrier, as in a callable function, the accesses around it decide.

    GPUs: gfx90a to gfx950 for LDS. gfx10 and later for LDS, and for global memory too unless in CU mode.

    Not when: a wait, inline assembly or a call stands between the store and the barrier, the work-group is
    one wave, each lane reads back its own store, or the store is a volatile one to global memory.

    Before:
        ; wavelens: mcpu=gfx1100 workgroup-size=64
        @s = addrspace(3) global [64 x i32] poison
        define amdgpu_kernel void @first(ptr addrspace(1) %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr i32, ptr addrspace(3) @s, i32 %id
          store i32 %id, ptr addrspace(3) %mine
          call void @llvm.amdgcn.s.barrier()
          %x = load i32, ptr addrspace(3) @s
          store i32 %x, ptr addrspace(1) %out
          ret void
        }

    After:
        ; wavelens: mcpu=gfx1100 workgroup-size=64
        @s = addrspace(3) global [64 x i32] poison
        define amdgpu_kernel void @first(ptr addrspace(1) %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr i32, ptr addrspace(3) @s, i32 %id
          store i32 %id, ptr addrspace(3) %mine
          fence syncscope("workgroup") release
          call void @llvm.amdgcn.s.barrier()
          fence syncscope("workgroup") acquire
          %x = load i32, ptr addrspace(3) @s
          store i32 %x, ptr addrspace(1) %out
          ret void
        }
    """
    facts, reported = evidence.facts, set[Instruction]()
    for report in races_with(Blame.FENCE, evidence):
        race = report.race
        barrier = race.earlier_barrier or race.later.site
        if not _is_reported_in_callee(barrier, facts):
            reported.update(
                each.earlier_barrier.instruction for each in report.races.races if each.earlier_barrier
            )
            accesses = f"{report.later_access()}, and {report.earlier_access()}"
            message = _opening(race.storage.space, race.earlier.kind, race.later.kind, facts)
            yield report.race_finding(barrier, f"{message}: {accesses}; {_CURE}")
    for call, exchange in facts.get(unfenced_exchanges).items():
        if call not in reported and call.block not in evidence.covered and is_compiled(call, facts):
            yield _without_a_run(call, exchange, facts)


def _is_reported_in_callee(barrier: Site, facts: Facts) -> bool:
    callee = Facts(barrier.instruction.function, facts.target)
    return bool(barrier.callers) and barrier.instruction in callee.get(unfenced_exchanges)


def _without_a_run(barrier: Instruction, exchange: Exchange, facts: Facts) -> Finding:
    message = f"{_opening(exchange.space, Kind.STORE, Kind.LOAD, facts)}; {_CURE}"
    notes = [Note(exchange.write.span, "written here"), Note(exchange.read.span, "read here")]
    return Finding(barrier, message, notes=notes)


def _opening(space: AddressSpace, before: Kind, after: Kind, facts: Facts) -> str:
    memory = "LDS" if space is AddressSpace.LDS else "global memory"
    effect = (
        "the read may miss the write" if after is Kind.LOAD else "the two may take effect in either order"
    )
    return (
        f"{memory} is {_DONE[before]} before this barrier and {_DONE[after]} after it, with no "
        f"release/acquire fence, so on {facts.target.processor} {effect}"
    )
