from wavelens.analysis.facts import Facts
from wavelens.analysis.values.float_classes import under_sign_change
from wavelens.ir.fast_math import flags_of
from wavelens.ir.instructions import Call, Instruction
from wavelens.rewrite.rewriter import Rewriter, fast_math_flags, typed
from wavelens.rules.rule import Finding, combine


@combine("sin")
def sine_of_negation(call: Call, facts: Facts) -> Finding | None:
    """A sine is taken of a negated angle.

    The sine is an odd function, so the negation can move to the result, where it may merge with whatever
    uses it. That is the form that LLVM prefers.

    The fix is unsafe without `nsz`. The sine of a whole turn in either direction is +0.0, and negating the
    result makes it -0.0. LLVM does not ask for the flag.

    GPUs: all.

    Not when: the negation has another use.

    Before:
        define float @wave(float %turns) {
          %back = fneg float %turns
          %r = call nsz float @llvm.amdgcn.sin.f32(float %back)
          ret float %r
        }

    After:
        define float @wave(float %turns) {
          %r.sine = call nsz float @llvm.amdgcn.sin.f32(float %turns)
          %r = fneg nsz float %r.sine
          ret float %r
        }
    """
    negation = call.arguments[0].value
    if not isinstance(negation, Instruction) or isinstance(negation, Call) or negation.sole_user is not call:
        return None
    angle = under_sign_change(negation)
    # Unreachable code may use its own result.
    if angle is None or angle is call:
        return None
    rewrite = Rewriter(facts)
    sine = rewrite.insert_copy(call, "sine", "sin", [angle])
    rewrite.redefine(call, f"fneg {fast_math_flags(call)}{typed(sine)}")
    risk = None if "nsz" in flags_of(call) else "a zero may change its sign"
    return Finding(call, "the angle is negated", rewrite.fix("Negate the result instead", risk))
