from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.float_modes import flushes_denormal_operands, is_strict
from wavelens.analysis.values.float_classes import Special, possible_specials
from wavelens.ir.constants import FloatConstant
from wavelens.ir.fast_math import flags_of
from wavelens.ir.floats import FLOAT
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.math.support.operands import is_beyond_folding
from wavelens.rules.rule import Finding, combine
from wavelens.syntax import types


@combine("rcp")
def reciprocal_of_sqrt(call: Call, facts: Facts) -> Finding | None:
    """A reciprocal is taken of a square root, and both may be contracted.

    `rsq` does both in one instruction. It skips a rounding step, which is what `contract` on both calls
    allows. The new call has the fast-math flags of both.

    `rsq` takes a denormal float for zero and gives infinity, where `llvm.sqrt` has a true root. So the fix
    is unsafe for that root unless it has `afn`, the function flushes denormal floats, or the operand cannot
    be one. LLVM does not ask for this.

    GPUs: all.

    Not when: the root has another use, or a call is `strictfp`. `llvm.sqrt` promises more accuracy than
    `rsq` has, so it must be in half, or in float with `afn` or an `!fpmath` of at least 1. Unlike LLVM 22,
    the rule does not carry `ninf` over from the root: the root of 0 is finite, but its reciprocal is not.

    Before:
        define float @inverse_length(float %x) {
          %root = call nnan contract float @llvm.amdgcn.sqrt.f32(float %x)
          %r = call contract float @llvm.amdgcn.rcp.f32(float %root)
          ret float %r
        }

    After:
        define float @inverse_length(float %x) {
          %r = call nnan contract float @llvm.amdgcn.rsq.f32(float %x)
          ret float %r
        }
    """
    root, flags = call.arguments[0].value, flags_of(call)
    if "contract" not in flags or not isinstance(root, Call) or root.sole_user is not call:
        return None
    if not (is_call_to(root, "sqrt") or (is_call_to(root, "llvm.sqrt") and _may_be_approximate(root))):
        return None
    if [each.type for each in root.arguments] != [call.type] or is_beyond_folding(root):
        return None
    if "contract" not in flags_of(root) or is_strict(call) or is_strict(root):
        return None
    rewrite = Rewriter(facts)
    rewrite.change_call(call, "rsq", [root.arguments[0]])
    rewrite.add_flags(call, sorted(flags_of(root) - flags - {"ninf"}))
    risk = "rsq takes a denormal for zero" if _has_denormal_roots(root, facts) else None
    return Finding(call, "this is the reciprocal of a square root", rewrite.fix("Contract to rsq", risk))


def _has_denormal_roots(root: Call, facts: Facts) -> bool:
    """llc scales the operand of `llvm.sqrt` to get these right, unless `afn` lets it off."""
    if not is_call_to(root, "llvm.sqrt") or root.type is not types.FLOAT or "afn" in flags_of(root):
        return False
    may_be_denormal = bool(possible_specials(root.arguments[0], facts) & Special.DENORMAL)
    return may_be_denormal and not flushes_denormal_operands(facts, FLOAT)


def _may_be_approximate(root: Call) -> bool:
    if root.type is not types.FLOAT:
        return root.type is types.HALF
    match root.metadata("fpmath"):
        case [FloatConstant(ulps)] if ulps.is_finite and ulps.value >= 1:
            return True
    return "afn" in flags_of(root)
