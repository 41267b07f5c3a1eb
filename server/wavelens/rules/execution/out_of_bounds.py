from collections.abc import Iterator

from wavelens.analysis.run_subjects import Subject
from wavelens.machine.checkers.faults import Overrun
from wavelens.rules.execution.support.report import VERBS, Report
from wavelens.rules.execution.support.run_rule import Evidence, run_check
from wavelens.rules.rule import Finding, Severity


@run_check(Severity.WARNING, needs=Subject.LDS | Subject.STACK)
def out_of_bounds(evidence: Evidence) -> Iterator[Finding]:
    """An access lies outside an LDS or private array, the launch's LDS, or a buffer whose size you gave.

    In LDS or private memory it touches another variable, with no fault. In global memory it may end the
    program. wavelens finds this by [running the kernel](wrong-results.md). Only `wavelens run` knows how
    large an argument's buffer is.

    GPUs: all.

    Not when: a guessed argument decides the address or the bound, a buffer descriptor turns the access away,
    what is read from LDS or private memory is thrown away, or a lit test uses null for any pointer.

    Example:
        ; wavelens: workgroup-size=256
        @s = addrspace(3) global [128 x i32] poison
        define amdgpu_kernel void @fill() {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr i32, ptr addrspace(3) @s, i32 %id
          store i32 %id, ptr addrspace(3) %mine
          ret void
        }
    """
    for fault, sighting in evidence.certain(Overrun):
        report = Report(evidence, sighting)
        storage, site, verb = fault.storage, fault.site, VERBS[fault.kind]
        who, first = report.all_of(fault.items), report.who(fault.items[0])
        verb_for_all = verb if len(fault.items) == 1 else verb.removesuffix("s")
        if not storage.is_allocated:
            where = "through a null pointer" if storage.name == "null" else "outside every allocation"
            if not evidence.allows_stand_ins(sighting):
                yield report.finding(site, f"{who} {verb_for_all} {where}{report.at(site)}")
            continue
        side = "before the start" if fault.offset < 0 else "past the end"
        # A wide access may start inside.
        outside = fault.offset if fault.offset < 0 else max(fault.offset, storage.size or 0)
        message = (
            f"{who} {verb_for_all} {side} of {report.array(storage, site)}{report.at(site)}, which has "
            f"{storage.size:,} bytes: {first} {verb} {report.element(storage, outside, site)}"
        )
        yield report.finding(site, message)
