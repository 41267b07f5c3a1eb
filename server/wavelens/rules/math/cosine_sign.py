from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.math.support.sign_changes import ignored_sign
from wavelens.rules.rule import Finding, combine


@combine("cos")
def cosine_sign(call: Call, facts: Facts) -> Finding | None:
    """The operand of `cos` has its sign changed, which makes no difference to a cosine.

    The cosine is an even function, so an `fneg`, `fabs` or `copysign` before it is wasted.

    GPUs: all.

    Not when: the operand is `0.0 - x`, which is a subtraction and not a change of sign.

    Before:
        define float @wave(float %turns) {
          %back = fneg float %turns
          %r = call float @llvm.amdgcn.cos.f32(float %back)
          ret float %r
        }

    After:
        define float @wave(float %turns) {
          %r = call float @llvm.amdgcn.cos.f32(float %turns)
          ret float %r
        }
    """
    return ignored_sign(call, facts)
