from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call
from wavelens.rules.lane.support.uniform_values import needless_move
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.scalar_results import risk_of_following


@combine("readlane", "permlane64", "wave.shuffle")
def uniform_lane_read(call: Call, facts: Facts) -> Finding | None:
    """`readlane`, `permlane64` or `wave.shuffle` reads a value that every lane already has.

    If the value is uniform where the call uses it, it does not matter which lane is read, so the call can
    give way to its operand.

    A `readlane` also moves the value to a scalar register. So the fix is unsafe if the value may be in a
    vector one, as after a load from LDS, and goes on to a descriptor or another scalar operand.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: the value comes from a loop that lanes leave at different times, from `set.inactive`, or from
    a phi that is undefined in some lanes. LLVM 22 calls some of those uniform, and miscompiles them. It
    leaves `wave.shuffle` alone, which later versions fold.

    Before:
        define amdgpu_kernel void @broadcast(ptr addrspace(1) %out, i32 %count) {
          %bytes = shl i32 %count, 2
          %size = call i32 @llvm.amdgcn.readlane.i32(i32 %bytes, i32 0)
          store i32 %size, ptr addrspace(1) %out
          ret void
        }

    After:
        define amdgpu_kernel void @broadcast(ptr addrspace(1) %out, i32 %count) {
          %bytes = shl i32 %count, 2
          store i32 %bytes, ptr addrspace(1) %out
          ret void
        }
    """
    data = call.arguments[0]
    if not facts.get(Uniformity).is_uniform(data):
        return None
    risk = risk_of_following(call, data, facts) if is_call_to(call, "readlane") else None
    return needless_move(call, facts, data, risk)
