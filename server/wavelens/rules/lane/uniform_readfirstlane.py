from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call
from wavelens.rules.lane.support.scalars import MAY_LEAVE_SCALARS
from wavelens.rules.lane.support.uniform_values import needless_move
from wavelens.rules.rule import Finding, combine


@combine("readfirstlane", default=False)
def uniform_readfirstlane(call: Call, facts: Facts) -> Finding | None:
    """`readfirstlane` reads a value that is the same in every lane.

    Removing the call changes no result, but the fix is unsafe and the rule is off by default. A uniform
    value may still be computed in a vector register, and the call is often there to move it to a scalar
    one. Without it, a buffer or image access that needs the value can turn into a waterfall loop. LLVM
    dropped this fold for that reason.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: the value is plainly in a scalar register, which is `redundant-readfirstlane`.

    Before:
        define amdgpu_kernel void @copy(ptr addrspace(3) %in, ptr addrspace(1) %out) {
          %shared = load i32, ptr addrspace(3) %in
          %scalar = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %shared)
          store i32 %scalar, ptr addrspace(1) %out
          ret void
        }

    After:
        define amdgpu_kernel void @copy(ptr addrspace(3) %in, ptr addrspace(1) %out) {
          %shared = load i32, ptr addrspace(3) %in
          store i32 %shared, ptr addrspace(1) %out
          ret void
        }
    """
    [data] = call.arguments
    if not facts.get(Uniformity).is_uniform(data) or facts.get(Uniformity).is_trivially_uniform(data):
        return None
    return needless_move(call, facts, data, MAY_LEAVE_SCALARS)
