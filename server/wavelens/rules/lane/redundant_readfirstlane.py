from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced, shown


@combine("readfirstlane")
def redundant_readfirstlane(call: Call, facts: Facts) -> Finding | None:
    """`readfirstlane` reads a value that is already in a scalar register.

    That holds for a constant, a kernel or `inreg` argument, and the result of an always-uniform intrinsic
    such as `readlane` or `ballot` in the same block. The call can give way to its operand at no cost.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: the value is uniform in any other way. It may then be in a vector register; see
    `uniform-readfirstlane`.

    Before:
        define amdgpu_ps i32 @twice(i32 %value) {
          %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %value)
          %again = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %first)
          ret i32 %again
        }

    After:
        define amdgpu_ps i32 @twice(i32 %value) {
          %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %value)
          ret i32 %first
        }
    """
    [data] = call.arguments
    if not facts.get(Uniformity).is_trivially_uniform(data):
        return None
    return replaced(call, facts, data, f"`{shown(data)}` is already a scalar")
