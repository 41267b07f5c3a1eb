from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.float_modes import may_be_flushed, tells_nans_apart
from wavelens.analysis.values.float_classes import Special, may_signal, possible_specials, under_sign_change
from wavelens.ir.constants import FloatConstant
from wavelens.ir.instructions import Call, Instruction, Operand
from wavelens.ir.values import Value
from wavelens.rewrite.rewriter import Rewriter, typed
from wavelens.rules.math.support.generic_names import generic_name
from wavelens.rules.math.support.median import SIGNALLING_DIFFERS, is_open_to_rewrites, reduction_of
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.narrow_values import exact_half, extended_16_bits
from wavelens.syntax import types


@combine("fmed3")
def widened_fmed3(call: Call, facts: Facts) -> Finding | None:
    """A median of three works in float on values that are all halves.

    Extending keeps the order of values, so the median can be taken first and extended once. Each operand
    must be a constant that is exact in half, or an `fpext` from half, perhaps under `fabs`, that nothing else
    uses.

    Before gfx12, the fix is unsafe if IEEE mode may be on and a half may be a signalling NaN. The `fpext`
    quiets it, and the median in half would meet it as it is. The result of arithmetic never is one, nor a
    value under `nnan` or `nofpclass(snan)`.

    GPUs: gfx9 and later.

    Not when: the GPU is unknown, the call is `strictfp` or one for `reducible-fmed3`, or a constant would
    become a denormal that may be flushed.

    Before:
        ; wavelens: mcpu=gfx900
        define float @clamp(half %x) {
          %wide = fpext half %x to float
          %r = call float @llvm.amdgcn.fmed3.f32(float %wide, float 0.0, float 2.0)
          ret float %r
        }

    After:
        ; wavelens: mcpu=gfx900
        define float @clamp(half %x) {
          %r.half = call half @llvm.amdgcn.fmed3.f16(half %x, half 0.000000e+00, half 2.000000e+00)
          %r = fpext half %r.half to float
          ret float %r
        }
    """
    processor = facts.target.processor
    if not (processor and "gfx9-insts" in processor.features) or call.type is not types.FLOAT:
        return None
    rewrite = Rewriter(facts)
    halves = [half for each in call.arguments if (half := _narrowed(each.value, call, facts, rewrite))]
    if len(halves) < 3 or not is_open_to_rewrites(call) or reduction_of(call, facts):
        return None
    if all(isinstance(each.value, FloatConstant) for each in call.arguments):
        return None
    median = rewrite.insert_copy(call, "half", "fmed3", halves, types.HALF)
    rewrite.redefine(call, f"fpext {typed(median)} to {call.type}")
    is_risky = tells_nans_apart(facts) is not False and any(
        _may_hide_signalling(each, facts) for each in call.arguments
    )
    fix = rewrite.fix("Take the median in half", SIGNALLING_DIFFERS if is_risky else None)
    return Finding(call, "all three operands fit in half", fix)


def _may_hide_signalling(operand: Operand, facts: Facts) -> bool:
    extension = under_sign_change(operand.value) or operand.value
    may_be_nan = bool(possible_specials(operand, facts) & Special.NAN)
    return may_be_nan and isinstance(extension, Instruction) and may_signal(extension.operands, facts)


def _narrowed(value: Value, call: Call, facts: Facts, rewrite: Rewriter) -> Value | None:
    if isinstance(value, FloatConstant):
        exact = exact_half(value)
        return exact if exact and not exact.value.is_nan and not may_be_flushed(facts, exact.value) else None
    if not (is_call_to(value, "llvm.fabs") and value.sole_user):
        return _half_extended_for_one_use(value)
    half = _half_extended_for_one_use(under_sign_change(value))
    return half and rewrite.insert_call(call, "abs", generic_name("fabs", half.type), half.type, [half])


def _half_extended_for_one_use(value: Value | None) -> Value | None:
    return extended_16_bits(value) if isinstance(value, Instruction) and value.sole_user else None
