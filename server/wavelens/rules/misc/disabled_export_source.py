from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.immediates.decoded import listing
from wavelens.amdgpu.immediates.masks import EXPORT_ENABLING_BITS
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant, Poison
from wavelens.ir.instructions import Call
from wavelens.ir.values import Unresolved
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine


@combine(*EXPORT_ENABLING_BITS)
def disabled_export_source(call: Call, facts: Facts) -> Finding | None:
    """An export is given a source that its mask does not enable.

    The hardware does not read that source, so `poison` frees its register and whatever computed it. Each
    source of `exp` and `exp.row` has one bit of the mask, and each of `exp.compr` has two.

    GPUs: all that have exports.

    Not when: the source is `poison` already, or either bit of a compressed source is set.

    Before:
        define amdgpu_ps void @red(float %r, float %g) {
          call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %r, float %g, float 0.0, float poison,
              i1 true, i1 true)
          ret void
        }

    After:
        define amdgpu_ps void @red(float %r, float %g) {
          call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %r, float poison, float poison, float poison,
              i1 true, i1 true)
          ret void
        }
    """
    _, mask, *sources = call.arguments
    if not isinstance(mask.value, IntConstant):
        return None
    disabled = [
        position
        for position, bits in enumerate(EXPORT_ENABLING_BITS[intrinsic_of(call) or ""])
        if not mask.value.value & bits and not isinstance(sources[position].value, Poison | Unresolved)
    ]
    if not disabled:
        return None
    rewrite = Rewriter(facts)
    for position in disabled:
        rewrite.set_operand(sources[position], Poison(sources[position].type))
    noun = "source" + "s" * (len(disabled) > 1)
    message = f"the mask does not enable {noun} {listing([str(each) for each in disabled])}"
    return Finding(call, message, rewrite.fix(f"Pass poison for the disabled {noun}"))
