from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.selection import is_wide_mask
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced, shown
from wavelens.rules.shared.scalar_results import MAY_LEAVE_SCALARS, is_needed_as_scalar


@combine("readfirstlane")
def redundant_readfirstlane(call: Call, facts: Facts) -> Finding | None:
    """`readfirstlane` reads a value that is already in a scalar register.

    That holds for a constant, a kernel or `inreg` argument, and the result of an always-uniform intrinsic
    such as `readlane` or `ballot` in the same block. The call can give way to its operand at no cost.

    The one unsafe case is a 64-bit ballot that goes on to a scalar operand, because llc 22 can put half of
    such a mask in a vector register.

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
    may_be_split = is_wide_mask(data.value) and is_needed_as_scalar(call, facts)
    risk = MAY_LEAVE_SCALARS if may_be_split else None
    return replaced(call, facts, data, f"`{shown(data)}` is already a scalar", risk)
