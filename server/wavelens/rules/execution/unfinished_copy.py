from collections.abc import Iterator

from wavelens.analysis.run_subjects import Subject
from wavelens.machine.checkers.faults import Lack
from wavelens.rules.execution.support.races import Blame, RaceReport, races_with
from wavelens.rules.execution.support.run_rule import Evidence, run_check
from wavelens.rules.rule import Finding, Severity


@run_check(Severity.WARNING, needs=Subject.LDS)
def unfinished_copy(evidence: Evidence) -> Iterator[Finding]:
    """LDS is used before a copy to it has been waited for, or a copy lands on accesses still in flight.

    An asynchronous copy is over only when its own wave has waited for it. No fence or barrier does that, and
    other waves need the wait and then a barrier. wavelens finds this by
    [running the kernel](wrong-results.md), and offers the fix if a second run shows the fault gone.

    GPUs: those that copy straight to LDS: gfx9, gfx10 and gfx1250.

    Not when: the value read is thrown away, or a guessed argument decides the address.

    Before:
        ; wavelens: mcpu=gfx1250 workgroup-size=32
        @s = addrspace(3) global [32 x i32] poison
        define amdgpu_kernel void @stage(ptr addrspace(1) %p) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %q = getelementptr i32, ptr addrspace(3) @s, i32 %id
          call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %p, ptr addrspace(3) %q, i32 0, i32 0)
          %x = load i32, ptr addrspace(3) %q
          store i32 %x, ptr addrspace(1) %p
          ret void
        }

    After:
        ; wavelens: mcpu=gfx1250 workgroup-size=32
        @s = addrspace(3) global [32 x i32] poison
        define amdgpu_kernel void @stage(ptr addrspace(1) %p) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %q = getelementptr i32, ptr addrspace(3) @s, i32 %id
          call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %p, ptr addrspace(3) %q, i32 0, i32 0)
          call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
          %x = load i32, ptr addrspace(3) %q
          store i32 %x, ptr addrspace(1) %p
          ret void
        }
    """  # noqa: E501
    for report in races_with(Blame.COPY, evidence):
        message = f"{report.later_access()}, and {report.earlier_access()}, {_what_is_missing(report)}"
        yield report.race_finding(report.races.site, message)


def _what_is_missing(report: RaceReport) -> str:
    race = report.race
    if race.lack is Lack.FENCE:
        return "which may still be in flight, as the barrier between them has no release fence"
    if race.is_across_barrier and report.wave_of(race.earlier.item) != report.wave_of(race.later.item):
        return "but does not wait for that copy before the barrier between them"
    return "but has not waited for that copy"
