from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call
from wavelens.rules.lane.support.uniform_values import needless_move
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.scalar_results import MAY_LEAVE_SCALARS, is_needed_as_scalar, is_scalar


@combine("readfirstlane", default=False)
def uniform_readfirstlane(call: Call, facts: Facts) -> Finding | None:
    """`readfirstlane` reads a value that is the same in every lane.

    Removing the call changes no result. But a uniform value may still be computed in a vector register, and
    the call is often there to move it to a scalar one. LLVM dropped this fold for that reason, and the rule
    is off by default. The fix is safe only if the scalar unit computes the value on this GPU.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: the value is plainly in a scalar register, which is `redundant-readfirstlane`; or it may be in a
    vector one and goes on to a descriptor or another scalar operand, which would then get a waterfall loop.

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
    if is_scalar(data, facts):
        return needless_move(call, facts, data)
    return None if is_needed_as_scalar(call, facts) else needless_move(call, facts, data, MAY_LEAVE_SCALARS)
