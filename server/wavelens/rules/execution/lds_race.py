from collections.abc import Iterator

from wavelens.analysis.run_subjects import Subject
from wavelens.machine.events import Kind
from wavelens.rules.execution.support.races import Blame, RaceReport, races_with
from wavelens.rules.execution.support.run_rule import Evidence, run_check
from wavelens.rules.rule import Finding, Severity


@run_check(Severity.WARNING, needs=Subject.LDS)
def lds_race(evidence: Evidence) -> Iterator[Finding]:
    """Two waves touch the same bytes, one of them writes, and no barrier orders them.

    Waves run at their own pace, so the result changes now and then, and only on hardware. wavelens finds
    this by [running the kernel](wrong-results.md). With your own arguments, `wavelens run` also finds it in
    global memory, within a work-group. The fix is offered if every wave reaches the new barrier and a second
    run shows the race gone.

    GPUs: all.

    Not when: both accesses are atomic or in one wave, both store the same value, the value read is thrown
    away, a flag hands the data over, or a guessed argument decides the address.

    Before:
        ; wavelens: workgroup-size=256
        @s = addrspace(3) global [256 x i32] poison
        define amdgpu_kernel void @last(ptr addrspace(1) %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr i32, ptr addrspace(3) @s, i32 %id
          store i32 %id, ptr addrspace(3) %mine
          %x = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @s, i32 255)
          store i32 %x, ptr addrspace(1) %out
          ret void
        }

    After:
        ; wavelens: workgroup-size=256
        @s = addrspace(3) global [256 x i32] poison
        define amdgpu_kernel void @last(ptr addrspace(1) %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr i32, ptr addrspace(3) @s, i32 %id
          store i32 %id, ptr addrspace(3) %mine
          fence syncscope("workgroup") release
          call void @llvm.amdgcn.s.barrier()
          fence syncscope("workgroup") acquire
          %x = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @s, i32 255)
          store i32 %x, ptr addrspace(1) %out
          ret void
        }
    """
    for report in races_with(Blame.BARRIER, evidence):
        accesses = f"{report.later_access()}, and {report.earlier_access()}"
        if uneven := report.races.uneven_barrier:
            message = (
                f"wave {uneven.wave_with} passes this barrier and wave {uneven.wave_without} does not, and "
                f"barriers match by count, so none orders these two: {accesses}"
            )
            yield report.race_finding(uneven.site, message)
        else:
            yield report.race_finding(report.races.site, f"{accesses}, {_consequence(report)}")


def _consequence(report: RaceReport) -> str:
    earlier, later = report.race.earlier, report.race.later
    if earlier.time == later.time:
        return "with different values, so either may stay"
    if later.kind is Kind.LOAD:
        return "with no barrier between, so the read may come too early"
    if earlier.kind is Kind.LOAD:
        return "with no barrier between, so it may be overwritten before it is read"
    return "with no barrier between, so either may come last"
