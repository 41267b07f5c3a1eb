from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.live_code import is_reached
from wavelens.analysis.memory.basis import Remarks
from wavelens.analysis.memory.narrow import Obstacle, is_from_triton, narrow_sets
from wavelens.rules.access.support.causes import findings_from, loops_first, remark_on
from wavelens.rules.rule import Finding, Severity, function_check

_OBSTACLES = {
    Obstacle.MASK: "each element has its own mask",
    Obstacle.ALIGNMENT: "their alignment is too small",
    Obstacle.ORDER: "something between them may touch the same memory",
    Obstacle.SUB_WORD: "they are buffer intrinsics, which llc merges only in whole words",
    Obstacle.LAYOUT: "neighbouring elements go to different lanes",
}
_TRITON_CURE = (
    "; Triton widens them if it knows that pointers, strides and the bounds in masks are multiples of 16, "
    "as from `tl.multiple_of`"
)


@function_check(Severity.INFO)
def narrow_accesses(facts: Facts) -> Iterator[Finding]:
    """Eight or more accesses of 4 bytes or less stay narrow, where wide ones could do their work.

    A lane can move 16 bytes with one instruction. The message says what keeps llc from merging them. In
    Triton the usual cause is a pointer, stride or bound that is not known to be a multiple of 16, so that
    each element gets its own address and mask.

    GPUs: all, if the GPU is known.

    Not when: llc merges them, they are volatile or atomic, or the function is not optimised. Outside Triton,
    whole words that neighbouring lanes take side by side are left alone.

    Example:
        define amdgpu_kernel void @clear(ptr addrspace(1) %out) "target-cpu"="gfx942" {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %p0 = getelementptr i16, ptr addrspace(1) %out, i32 %id
          store i16 0, ptr addrspace(1) %p0
          %p1 = getelementptr i16, ptr addrspace(1) %p0, i32 256
          store i16 0, ptr addrspace(1) %p1
          %p2 = getelementptr i16, ptr addrspace(1) %p0, i32 512
          store i16 0, ptr addrspace(1) %p2
          %p3 = getelementptr i16, ptr addrspace(1) %p0, i32 768
          store i16 0, ptr addrspace(1) %p3
          %p4 = getelementptr i16, ptr addrspace(1) %p0, i32 1024
          store i16 0, ptr addrspace(1) %p4
          %p5 = getelementptr i16, ptr addrspace(1) %p0, i32 1280
          store i16 0, ptr addrspace(1) %p5
          %p6 = getelementptr i16, ptr addrspace(1) %p0, i32 1536
          store i16 0, ptr addrspace(1) %p6
          %p7 = getelementptr i16, ptr addrspace(1) %p0, i32 1792
          store i16 0, ptr addrspace(1) %p7
          ret void
        }
    """
    return findings_from(facts, _remarks)


def _remarks(facts: Facts) -> Remarks[str]:
    remarks = []
    for members, obstacle in narrow_sets(facts):
        group = loops_first(members, facts)
        access = group[0].access
        if is_reached(access.instruction, facts):
            size = f"{access.size} byte{'s' * (access.size > 1)}"
            accesses = f"{len(group)} {access.operation.kind}s of {size} each"
            message = f"{accesses} could be wide ones, but {_OBSTACLES[obstacle]}"
            remarks.append(remark_on(group, message + _TRITON_CURE * is_from_triton(facts)))
    return remarks
