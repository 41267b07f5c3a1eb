from collections.abc import Iterator

from wavelens.analysis.run_subjects import Subject
from wavelens.machine.checkers.faults import Absence, AbsentLane
from wavelens.machine.launch import Launch
from wavelens.rules.execution.support.report import Report
from wavelens.rules.execution.support.run_rule import Evidence, run_check
from wavelens.rules.rule import Finding, Severity


@run_check(Severity.WARNING, needs=Subject.SHUFFLES)
def absent_lane(evidence: Evidence) -> Iterator[Finding]:
    """A shuffle reads a lane that is inactive, was never launched or lies outside the wave.

    It gets zero, a stale register or another lane's value, and that reaches an address, a branch or a global
    store. This is how a wrongly assumed wave size shows. wavelens finds it by
    [running the kernel](wrong-results.md).

    GPUs: all.

    Not when: the value is thrown away, the operation defines what such a lane gets, as DPP does, the index
    wraps round the wave as in a rotation, or a guessed argument decides the lane.

    Example:
        ; wavelens: mcpu=gfx1100 workgroup-size=32
        define amdgpu_kernel void @upper_half(ptr addrspace(1) %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %x = call i32 @llvm.amdgcn.readlane.i32(i32 %id, i32 63)
          store i32 %x, ptr addrspace(1) %out
          ret void
        }
    """
    for fault, sighting in evidence.certain(AbsentLane):
        report = Report(evidence, sighting)
        message = (
            f"{report.who(fault.item)} reads lane {fault.source_lane}{report.at(fault.site)}, which "
            f"{_why_absent(fault, report.launch)}, and the value {report.reaches(fault.sink)}"
        )
        yield report.finding(fault.site, message, [report.sink_note(fault.sink)])


def _why_absent(fault: AbsentLane, launch: Launch) -> str:
    if fault.absence is Absence.OUTSIDE_WAVE:
        return f"lies outside a wave of {launch.wave_size}"
    if fault.absence is Absence.NOT_LAUNCHED:
        lanes = launch.work_items % launch.wave_size
        return f"was never launched, as the last wave of {launch.work_items} work-items has {lanes} lanes"
    return "is inactive here"
