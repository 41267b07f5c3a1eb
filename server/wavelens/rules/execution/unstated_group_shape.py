from collections.abc import Iterator

from wavelens.analysis.run_subjects import Subject
from wavelens.machine.checkers.faults import AbsentLane, Overrun, Races, UnwrittenRead
from wavelens.rules.execution.support.report import Report
from wavelens.rules.execution.support.run_rule import Evidence, run_check
from wavelens.rules.rule import Finding, Severity

_EFFECTS: dict[type, str] = {
    Races: "races with another wave",
    Overrun: "is out of bounds",
    UnwrittenRead: "reads what nothing has written",
    AbsentLane: "reads an absent lane",
}


@run_check(Severity.INFO, needs=Subject.LDS | Subject.SHUFFLES)
def unstated_group_shape(evidence: Evidence) -> Iterator[Finding]:
    """The kernel is right or wrong depending on the work-group's shape, which the IR does not state.

    A [run](wrong-results.md) went wrong with a likely shape, but another shape may be the one that you
    launch. State yours, with `; wavelens: workgroup-size=X,Y,Z`, the `workgroup-size` setting or
    `reqd_work_group_size`, and this becomes a warning or goes away.

    GPUs: all.

    Not when: the shape is stated, the kernel is right with the shape that fits its arrays, or it is wrong
    with every shape, which is a warning.

    Example:
        @s = addrspace(3) global [1024 x i32] poison
        define amdgpu_kernel void @first(ptr addrspace(1) %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr i32, ptr addrspace(3) @s, i32 %id
          store i32 %id, ptr addrspace(3) %mine
          %x = load i32, ptr addrspace(3) @s
          store i32 %x, ptr addrspace(1) %out
          ret void
        }
    """
    for sighting in evidence.sightings:
        if not sighting.is_certain and (effect := _EFFECTS.get(type(sighting.fault))):
            report, site, (x, y, z) = Report(evidence, sighting), sighting.fault.site, sighting.launch.shape
            shape = ",".join(map(str, (x, y, z) if z > 1 else (x, y) if y > 1 else (x,)))
            message = (
                f"this {effect}{report.at(site)} if the work-group's shape is {shape}, which is a guess; "
                f"state the real one to have it checked, as in `; wavelens: workgroup-size={shape}`"
            )
            yield Finding(site.in_kernel, message)
