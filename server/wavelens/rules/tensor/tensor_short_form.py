from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine
from wavelens.rules.tensor.support.descriptors import FIRST_LLVM_WITH_FIVE_GROUPS, TRANSFERS, is_empty_group


@combine(*TRANSFERS)
def tensor_short_form(call: Call, facts: Facts) -> Finding | None:
    """A tensor transfer passes two descriptor groups that are all zero.

    Groups 2 and 3 describe dimensions beyond the second. The short encoding reads absent groups as zero,
    so `.d2` does the same work with eight fewer scalar registers.

    GPUs: gfx1250 and gfx1251 have the instruction. The rule does not need the GPU to be known.

    Not when: the call has five groups, or `llvm-version` is 23 or later. Those versions have no `.d2` form.

    Before:
        define amdgpu_kernel void @copy(<4 x i32> %address, <8 x i32> %shape) {
          call void @llvm.amdgcn.tensor.load.to.lds(<4 x i32> %address, <8 x i32> %shape,
              <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, i32 0)
          ret void
        }

    After:
        define amdgpu_kernel void @copy(<4 x i32> %address, <8 x i32> %shape) {
          call void @llvm.amdgcn.tensor.load.to.lds.d2(<4 x i32> %address, <8 x i32> %shape, i32 0)
          ret void
        }
    """
    if (facts.llvm_version or 0) >= FIRST_LLVM_WITH_FIVE_GROUPS:
        return None
    match call.arguments:
        case [first, second, third, fourth, policy] if is_empty_group(third) and is_empty_group(fourth):
            short = f"{intrinsic_of(call)}.d2"
            rewrite = Rewriter(facts)
            rewrite.change_call(call, short, [first, second, policy])
            return Finding(call, "descriptor groups 2 and 3 are zero", rewrite.fix(f"Shorten to {short}"))
    return None
