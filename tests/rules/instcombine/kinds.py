"""The kinds of exception. Each tells, from the IR alone, whether it accounts for one call of a case."""

from tests.rules.instcombine.summaries import amdgpu_calls
from wavelens.amdgpu.calls import is_call_to
from wavelens.ir.constants import Constant, FloatConstant, IntConstant, Undef
from wavelens.ir.instructions import Call, Instruction


def _values(call):
    return [each.value for each in call.arguments]


def _floats(call):
    return [each.value for each in _values(call) if isinstance(each, FloatConstant)]


def _calls_any(function, prefix):
    return any((each.callee_name or "").startswith(prefix) for each in function.calls)


def _scalar_load_below_a_dword(call, case):
    narrowed = [each.type for each in amdgpu_calls(case.combined) if is_call_to(each, "s.buffer.load")]
    sizes = [getattr(type, "count", 1) * type.scalar.bits for type in narrowed]
    return is_call_to(call, "s.buffer.load") and case.cpu != "gfx1200" and any(size < 32 for size in sizes)


def _fmed3_with_an_infinity(call, case):
    has_infinity = any(each.is_infinite for each in _floats(call))
    return is_call_to(call, "fmed3") and has_infinity and not {"nnan", "fast"} & {*call.flags}


def _fmed3_third_operand_moved(call, case):
    if not is_call_to(call, "fmed3") or isinstance(_values(call)[2], Constant):
        return False
    return any(
        isinstance(_values(each)[2], Constant) for each in case.combined.calls if is_call_to(each, "fmed3")
    )


def _legacy_multiply_without_nsz(call, case):
    has_zero = any(each.is_either_zero for each in _floats(call))
    return (
        is_call_to(call, "fmul.legacy", "fma.legacy") and not has_zero and not {"nsz", "fast"} & {*call.flags}
    )


def _trig_preop_of_nan(call, case):
    if not is_call_to(call, "trig.preop"):
        return False
    return isinstance(_values(call)[0], Undef) or any(each.is_nan for each in _floats(call))


def _constant_operand_evaluated(call, case):
    computes_a_constant = any(
        isinstance(value, Instruction)
        and not isinstance(value, Call)
        and all(isinstance(each.value, Constant) for each in value.operands)
        for value in _values(call)
    )
    return computes_a_constant and any(each.callee_name == call.callee_name for each in case.combined.calls)


def _comparison_that_always_holds(call, case):
    return (
        is_call_to(call, "icmp", "fcmp")
        and all(isinstance(each, Constant) for each in _values(call))
        and _calls_any(case.combined, "llvm.read_register")
        and _calls_any(case.fixed, "llvm.amdgcn.ballot")
    )


def _lane_read_of_another_blocks_read(call, case):
    if not is_call_to(call, "readlane", "readfirstlane"):
        return False
    source = _values(call)[0]
    return is_call_to(source, "readlane", "readfirstlane") and source.block is not call.block


def _sign_extended_address(call, case):
    return call.callee_name.startswith("llvm.amdgcn.image.") and any(
        isinstance(each, Instruction) and each.opcode == "sext" and each.operands[0].type.text == "i16"
        for each in _values(call)
    )


def _trig_preop_of_undef_segment(call, case):
    return is_call_to(call, "trig.preop") and isinstance(_values(call)[1], Undef)


def _undef_beyond_the_range(call, case):
    return is_call_to(call, "frexp.mant", "frexp.exp", "ubfe", "sbfe") and isinstance(_values(call)[0], Undef)


def _class_of_undef(call, case):
    if not is_call_to(call, "class"):
        return False
    tested, mask = _values(call)
    return isinstance(tested, Undef) and not isinstance(mask, IntConstant)


def _fmed3_third_nan_without_ieee(call, case):
    third = _values(call)[-1] if is_call_to(call, "fmed3") else None
    return (
        (isinstance(third, Undef) or (isinstance(third, FloatConstant) and third.value.is_nan))
        and _calls_any(case.combined, "llvm.maximumnum")
        and _calls_any(case.fixed, "llvm.minimumnum")
    )


def _fmed3_with_two_signalling_nans(call, case):
    if not is_call_to(call, "fmed3"):
        return False
    signals = [isinstance(each, FloatConstant) and each.value.is_signaling for each in _values(call)]
    return signals[2] and any(signals[:2])


def _fmed3_nan_on_gfx12(call, case):
    if case.cpu != "gfx1200" or not is_call_to(call, "fmed3"):
        return False
    return any(isinstance(each, Undef) for each in _values(call)) or any(
        each.is_nan for each in _floats(call)
    )


MISSES = {
    "scalar load below a dword": _scalar_load_below_a_dword,
    "fmed3 with an infinity": _fmed3_with_an_infinity,
    "fmed3 with its third operand moved": _fmed3_third_operand_moved,
    "legacy multiply without nsz": _legacy_multiply_without_nsz,
    "trig.preop of NaN or undef": _trig_preop_of_nan,
    "constant operand evaluated": _constant_operand_evaluated,
}
OTHER_CALLS = {
    "comparison that always holds": _comparison_that_always_holds,
    "lane read of a read in another block": _lane_read_of_another_blocks_read,
    "sign-extended image address": _sign_extended_address,
    "trig.preop of an undef segment": _trig_preop_of_undef_segment,
}
OTHER_VALUES = {
    "undef beyond the range": _undef_beyond_the_range,
    "class of undef": _class_of_undef,
    "trig.preop of NaN or undef": _trig_preop_of_nan,
    "fmed3 with a third NaN, IEEE mode off": _fmed3_third_nan_without_ieee,
    "fmed3 with a NaN on gfx12": _fmed3_nan_on_gfx12,
    "fmed3 with two signalling NaNs": _fmed3_with_two_signalling_nans,
}


def kind_of(case, calls, kinds):
    """None unless some kind accounts for each of the calls. A case counts as its first call's kind."""
    names = [next((name for name, fits in kinds.items() if fits(call, case)), None) for call in calls]
    return names[0] if names and all(names) else None
