from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.run_subjects import Subject
from wavelens.machine.checkers.faults import UnwrittenRead
from wavelens.rules.execution.support.report import Report
from wavelens.rules.execution.support.run_rule import Evidence, run_check
from wavelens.rules.rule import Finding, Severity


@run_check(Severity.WARNING, needs=Subject.LDS | Subject.STACK)
def uninitialised_read(evidence: Evidence) -> Iterator[Finding]:
    """LDS or private memory that nothing wrote reaches an address, a branch or a global store.

    Neither is cleared at launch. It holds what an earlier kernel left, which is often zero in a small test.
    wavelens finds this by [running the kernel](wrong-results.md).

    GPUs: all.

    Not when: the value is thrown away, it is the padding of a struct that is copied whole, other
    arguments might have had it written, or the file is a lit test, where it stands for any value.

    Example:
        ; wavelens: workgroup-size=64
        @count = addrspace(3) global i32 poison
        define amdgpu_kernel void @ticket(ptr addrspace(1) %out) {
          %old = atomicrmw add ptr addrspace(3) @count, i32 1 monotonic
          store i32 %old, ptr addrspace(1) %out
          ret void
        }
    """
    for fault, sighting in evidence.certain(UnwrittenRead):
        if evidence.allows_stand_ins(sighting):
            continue
        report, site = Report(evidence, sighting), fault.site
        memory = "LDS" if fault.storage.space is AddressSpace.LDS else "private memory"
        element = report.element(fault.storage, fault.offset, site)
        message = (
            f"{report.who(fault.item)} reads {element}{report.at(site)}, which nothing has written, and the "
            f"value {report.reaches(fault.sink)}; {memory} is not cleared at launch"
        )
        yield report.finding(site, message, [report.sink_note(fault.sink)])
