from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.float_modes import is_strict, may_be_flushed
from wavelens.ir.constants import FloatConstant, IntConstant, Undef, Undefined
from wavelens.ir.floats import FLOAT, FORMATS, FloatBits
from wavelens.ir.instructions import Call
from wavelens.ir.values import Value
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced
from wavelens.semantics import floats
from wavelens.semantics.scalars import integer_function
from wavelens.syntax.types import IntType

_ON_INTEGERS = ("perm", "s.bitreplicate", "s.quadmask", "s.wqm")
_RAISE_NO_EXCEPTION = frozenset({"frexp.mant", "frexp.exp", "cvt.off.f32.i4", *_ON_INTEGERS})
_FLUSH_EVERY_FLOAT = frozenset({"rcp", "log", "exp2"})


@combine(*floats.INTRINSICS, *_ON_INTEGERS)
def constant_math(call: Call, facts: Facts) -> Finding | None:
    """A math intrinsic has only constant operands, so its result is known.

    | Intrinsic | Folded for |
    |---|---|
    | `rcp` | half; zero, 1, -1, infinity, NaN and denormal floats; the rest unsafely |
    | `log`, `exp2` | zero, infinity, NaN and denormal floats; `log` of a negative number |
    | `sin`, `cos` | whole quarter turns, up to 256 turns; the angles between them unsafely |
    | `frexp.mant`, `frexp.exp`, `fract`, `trig.preop` | any constant |
    | `fmul.legacy`, `fma.legacy`, `cubeid`, `cubema`, `cubesc`, `cubetc` | any constants |
    | `cvt.off.f32.i4`, `perm`, `s.bitreplicate`, `s.quadmask`, `s.wqm` | any constants |

    A fix is unsafe where the hardware only approximates: it writes the rounded true value, as LLVM 22 does,
    and the last bits can differ from what the instruction gives. That includes the zeros of `sin` and `cos`
    whose sign the manuals leave open, such as the sine of half a turn, and `frexp` of infinity or NaN on
    what may be gfx6.

    GPUs: all.

    Not when: a `strictfp` call could raise an exception, or the function may flush a denormal operand or
    result, which LLVM 22 ignores. LLVM 22 is also wrong that `rcp` keeps denormal floats, that the sine of
    -0.0 is +0.0, and that `trig.preop` of a NaN is NaN: it reads only the exponent.

    Before:
        define float @mantissa() {
          %r = call float @llvm.amdgcn.frexp.mant.f32(float 6.0)
          ret float %r
        }

    After:
        define float @mantissa() {
          ret float 7.500000e-01
        }
    """
    name = intrinsic_of(call) or ""
    numbers = [_number(name, each.value) for each in call.arguments]
    if None in numbers:
        return None
    if name in floats.INTRINSICS:
        outcome = floats.INTRINSICS[name](*numbers)
    elif isinstance(call.type, IntType):
        outcome = integer_function(name, call.type.bits, call.type.bits)(*numbers)
    else:
        return None
    result = outcome.value if isinstance(outcome, floats.Approximate) else outcome
    if result is None or isinstance(result, int) != isinstance(call.type, IntType):
        return None
    involved = [each for each in (*numbers, result) if isinstance(each, FloatBits)]
    if _depends_on_environment(name, call, facts, involved):
        return None
    value = IntConstant(call.type, result) if isinstance(result, int) else FloatConstant(call.type, result)
    message = f"`{name}` of {'this constant' if len(numbers) == 1 else 'these constants'} is "
    risk = None if result is outcome else "the hardware only approximates it"
    if name.startswith("frexp") and not involved[0].is_finite and _may_be_gfx6(facts):
        risk = "gfx6 gives another result for infinity and NaN"
    return replaced(
        call, facts, value, message + (value.text if isinstance(result, int) else str(result)), risk
    )


def _may_be_gfx6(facts: Facts) -> bool:
    return facts.target.processor is None or facts.target.processor.has_faulty_frexp


def _number(name: str, value: Value) -> FloatBits | int | None:
    if isinstance(value, FloatConstant | IntConstant):
        return value.value
    if isinstance(value, Undef) and name == "trig.preop" and value.type.text in FORMATS:
        return FloatBits.quiet_nan(FORMATS[value.type.text])
    return 0 if isinstance(value, Undefined) and name == "perm" else None


def _depends_on_environment(name: str, call: Call, facts: Facts, involved: list[FloatBits]) -> bool:
    first = involved[0] if involved else None
    is_limit = first and first.is_infinite and (name == "exp2" or (name == "log" and not first.is_negative))
    if is_strict(call) and not (is_limit or name in _RAISE_NO_EXCEPTION):
        return True
    is_flushed_anyway = name in _FLUSH_EVERY_FLOAT and first and first.format == FLOAT
    return not is_flushed_anyway and may_be_flushed(facts, *involved)
