from wavelens.analysis.facts import Facts
from wavelens.analysis.float_modes import is_strict, keeps_denormals
from wavelens.analysis.values.float_classes import Special, possible_specials
from wavelens.ir.constants import FloatConstant, zero
from wavelens.ir.fast_math import flags_of
from wavelens.ir.floats import FLOAT
from wavelens.ir.instructions import Call, Operand
from wavelens.rewrite.rewriter import Rewriter, fast_math_flags, typed
from wavelens.rules.math.support.generic_names import generic_name
from wavelens.rules.math.support.operands import has_only_numbers, is_beyond_folding
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced

_NOT_FINITE = Special.NAN | Special.INFINITY


@combine("fmul.legacy", "fma.legacy")
def needless_legacy_multiply(call: Call, facts: Facts) -> Finding | None:
    """A legacy multiplication has a zero factor, or cannot meet the case that sets it apart.

    It differs from an ordinary one only in that zero times anything, even infinity or NaN, is +0.0. So a
    constant zero of either sign gives +0.0, to which `fma.legacy` still adds. It is a plain `fmul` or
    `llvm.fma` if neither factor can be zero. With `nsz`, it is enough that both are finite, or that one is
    finite and not zero.

    GPUs: all that have the instruction.

    Not when: the call is `strictfp`, or a factor may be zero and the call lacks `nsz`. LLVM 22 does not ask
    for `nsz`, and so turns the +0.0 of `fmul.legacy(0.0, -2.0)` into -0.0.

    Before:
        define float @double(float %x) {
          %r = call nsz float @llvm.amdgcn.fmul.legacy(float %x, float 2.0)
          ret float %r
        }

    After:
        define float @double(float %x) {
          %r = fmul nsz float %x, 2.0
          ret float %r
        }
    """
    if is_beyond_folding(call) or has_only_numbers(call) or is_strict(call):
        return None
    first, second, *addend = call.arguments
    rewrite, flags = Rewriter(facts), fast_math_flags(call)
    if _is_either_zero(first) or _is_either_zero(second):
        message = "a factor is zero, so the product is +0.0"
        if not addend:
            return replaced(call, facts, zero(call.type), message)
        rewrite.redefine(call, f"fadd {flags}{typed(addend[0])}, {zero(call.type).text}")
        return Finding(call, message, rewrite.fix("Replace with fadd"))
    if not _is_ordinary(call, facts):
        return None
    if addend:
        rewrite.change_call(call, generic_name("fma", call.type))
    else:
        rewrite.redefine(call, f"fmul {flags}{typed(first)}, {second.text}")
    title = f"Replace with {'llvm.fma' if addend else 'fmul'}"
    return Finding(call, "the legacy rule for zero makes no difference to these factors", rewrite.fix(title))


def _is_either_zero(factor: Operand) -> bool:
    return isinstance(factor.value, FloatConstant) and factor.value.value.is_either_zero


def _is_ordinary(call: Call, facts: Facts) -> bool:
    zeros = Special.ZERO if keeps_denormals(facts, FLOAT) else Special.ZERO | Special.DENORMAL
    first, second = (possible_specials(each, facts) for each in call.arguments[:2])
    if "nsz" not in flags_of(call):
        return not (first | second) & zeros
    return not ((first & zeros and second & _NOT_FINITE) or (second & zeros and first & _NOT_FINITE))
