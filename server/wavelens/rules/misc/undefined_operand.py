from collections.abc import Callable
from typing import NamedTuple

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import FloatConstant, IntConstant, Poison, Undef, Undefined, zero
from wavelens.ir.floats import FORMATS, FloatBits
from wavelens.ir.instructions import Call
from wavelens.ir.values import Value
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced
from wavelens.syntax.types import Type


def _nan(type: Type) -> Value | None:
    return FloatConstant(type, FloatBits.quiet_nan(FORMATS[type.text])) if type.text in FORMATS else None


class _Row(NamedTuple):
    poisoning: tuple[int, ...] = (0,)
    """The operands that make the result poison, each by itself."""
    freeing: tuple[int, ...] = ()
    """The operands that, all undefined, let the result be `choice`."""
    choice: Callable[[Type], Value | None] = Undef


_ROWS = {
    **dict.fromkeys(("rcp", "sqrt", "rsq", "tanh", "log", "exp2"), _Row((0,), (0,), _nan)),
    **dict.fromkeys(("frexp.mant", "frexp.exp", "cvt.off.f32.i4", "ubfe", "sbfe"), _Row((0,), (0,), zero)),
    **dict.fromkeys(("is.shared", "is.private", "prng.b32"), _Row((0,), (0,))),
    **dict.fromkeys(("cvt.pknorm.i16", "cvt.pknorm.u16", "cvt.pk.i16", "cvt.pk.u16"), _Row((), (0, 1))),
    **dict.fromkeys(("class", "trig.preop"), _Row((0, 1), (1,), zero)),
    **dict.fromkeys(("fmed3", "fma.legacy"), _Row((0, 1, 2))),
    "fmul.legacy": _Row((0, 1)),
    "make.buffer.rsrc": _Row(),
}


@combine(*_ROWS)
def undefined_operand(call: Call, facts: Facts) -> Finding | None:
    """An operand is `poison` or `undef`, which settles the result.

    Poison spreads to the result. `undef` may be any value, so the call may give whatever suits one of them.
    An undefined operand here often points to a mistake further up.

    | Intrinsic | Poison if | For `undef` |
    |---|---|---|
    | `rcp`, `sqrt`, `rsq`, `tanh`, `log`, `exp2` | the operand is | NaN |
    | `frexp.mant`, `frexp.exp`, `cvt.off.f32.i4` | the operand is | 0 |
    | `ubfe`, `sbfe` | the source is | 0 |
    | `is.shared`, `is.private`, `prng.b32` | the operand is | `undef` |
    | `cvt.pknorm.i16`, `cvt.pknorm.u16`, `cvt.pk.i16`, `cvt.pk.u16` | both are | `undef`, if both are |
    | `class` | either is | false, if the mask is |
    | `trig.preop` | either is | 0, if the segment is, or if the value is and the segment varies |
    | `fmed3`, `fmul.legacy`, `fma.legacy` | any is | |
    | `make.buffer.rsrc` | the base is | |

    GPUs: all.

    Not when: only one operand of a packing conversion is undefined. LLVM 22 gives NaN for `trig.preop` of
    `undef`, and `undef` for `frexp` and the bit-field extracts. Those include results that no operand
    produces, so the rule gives 0.

    Before:
        define float @inverse() {
          %r = call float @llvm.amdgcn.rcp.f32(float poison)
          ret float %r
        }

    After:
        define float @inverse() {
          ret float poison
        }
    """
    values = [each.value for each in call.arguments]
    if not any(isinstance(each, Undefined) for each in values):
        return None
    name = intrinsic_of(call) or ""
    row = _ROWS[name]
    freeing = [values[at] for at in row.freeing]
    if name == "trig.preop" and isinstance(values[0], Undef) and not isinstance(values[1], IntConstant):
        freeing = values[:1]
    poisoned = (isinstance(values[at], Poison) for at in row.poisoning)
    if any(poisoned) or (freeing and all(isinstance(each, Poison) for each in freeing)):
        return replaced(call, facts, Poison(call.type), f"`{name}` of `poison` is poison")
    if freeing and all(isinstance(each, Undefined) for each in freeing) and (result := row.choice(call.type)):
        said = result.value if isinstance(result, FloatConstant) else f"`{result.text}`"
        return replaced(call, facts, result, f"`{name}` with an `undef` operand may be {said}")
    return None
