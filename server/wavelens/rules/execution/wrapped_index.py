from collections.abc import Iterator

from wavelens.analysis.run_subjects import Subject
from wavelens.machine.checkers.faults import WrappedIndex
from wavelens.rules.execution.support.report import Report
from wavelens.rules.execution.support.run_rule import Evidence, run_check
from wavelens.rules.rule import Finding, Severity

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "shl": "<<"}


@run_check(Severity.WARNING, needs=Subject.NONE)
def wrapped_index(evidence: Evidence) -> Iterator[Finding]:
    """A 32-bit product or sum wraps, and is then widened into an address or a buffer's size.

    The kernel works until a tensor passes 2 or 4 billion elements. Only `wavelens run` finds this, since it
    takes [your arguments](wrong-results.md): `--group` and `buffer:BYTES` reach the far end of a tensor
    without allocating it. Widen an operand first, with `.to(tl.int64)` in Triton or `(size_t)` in HIP.

    GPUs: all.

    Not when: the extension undoes the wrap, as `zext` does for a signed product below 2**32, or the high bits
    are dropped on purpose, as in a hash.

    Example:
        ; wavelens: arg.rows=buffer:20GB arg.pitch=65536 group=70000
        define amdgpu_kernel void @clear(ptr addrspace(1) %rows, i32 %pitch) {
          %row = call i32 @llvm.amdgcn.workgroup.id.x()
          %start = mul i32 %row, %pitch
          %first = getelementptr i32, ptr addrspace(1) %rows, i32 %start
          store i32 0, ptr addrspace(1) %first
          ret void
        }
    """
    for fault, sighting in evidence.certain(WrappedIndex):
        report, (left, right) = Report(evidence, sighting), fault.operands
        message = (
            f"{report.who(fault.item)} computes {left:,} {_SIGNS[fault.site.instruction.opcode]} {right:,} = "
            f"{fault.exact:,}{report.at(fault.site)}, which wraps to {fault.wrapped:,} in 32 bits and then "
            f"{report.reaches(fault.sink)}; widen an operand to 64 bits first"
        )
        yield report.finding(fault.site, message, [report.sink_note(fault.sink)])
