"""What `fmed3` comes to when some operands are known."""

from collections.abc import Sequence
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.analysis.float_modes import (
    DENORMAL_DIFFERS,
    ieee_mode,
    is_strict,
    may_be_flushed,
    may_flush,
    tells_nans_apart,
)
from wavelens.analysis.values.float_classes import Special, may_signal, possible_specials
from wavelens.ir.constants import FloatConstant, Undef
from wavelens.ir.floats import FORMATS, FloatBits
from wavelens.ir.instructions import Call, Operand
from wavelens.rules.math.support.operands import is_beyond_folding
from wavelens.semantics.floats import median

SIGNALLING_DIFFERS = "a signalling NaN gives another result"

_FIRST_LLVM_WITH_MINIMUMNUM = 20


class Extreme(NamedTuple):
    """A call to a generic minimum or maximum."""

    intrinsic: str
    operands: Sequence[Operand]


Reduction = FloatBits | Operand | Extreme


def is_open_to_rewrites(call: Call) -> bool:
    return call.type.text in FORMATS and not is_beyond_folding(call) and not is_strict(call)


def known_operands(call: Call) -> list[FloatBits | None]:
    """`undef` is taken to be a quiet NaN."""
    nan = FloatBits.quiet_nan(FORMATS[call.type.text])
    values = (each.value for each in call.arguments)
    return [
        v.value if isinstance(v, FloatConstant) else nan if isinstance(v, Undef) else None for v in values
    ]


def reduction_of(call: Call, facts: Facts) -> Reduction | None:
    """Something simpler that gives the call's result."""
    known = known_operands(call)
    constants = [each for each in known if each]
    if len(constants) == 3:
        return _evaluated(constants, facts)
    if any(each.is_nan for each in constants):
        return _with_nan(call, known, facts)
    position = next((at for at, each in enumerate(known) if each and each.is_infinite), None)
    if position is None or any(possible_specials(each, facts) & Special.NAN for each in call.arguments):
        return None
    # Without NaNs the two families agree, so the mode only chooses the cheaper one.
    stem = "min" if (infinity := known[position]) and infinity.is_negative else "max"
    is_number_form = ieee_mode(facts) is False and _has_minimumnum(facts)
    return Extreme(f"{stem}imumnum" if is_number_form else f"{stem}num", _without(call, position))


def risk_of(reduction: Operand | Extreme, facts: Facts) -> str | None:
    """Why the reduction may give another result than the median, for some operands."""
    if isinstance(reduction, Operand):
        return DENORMAL_DIFFERS if may_flush(facts, [reduction]) else None
    if reduction.intrinsic in ("minnum", "maxnum") and may_signal(reduction.operands, facts):
        return SIGNALLING_DIFFERS
    # Up to gfx8 the median never flushes, but llc may put an instruction that does before a minimum.
    processor = facts.target.processor
    follows_mode = processor is not None and processor.has_flushing_minimum
    return DENORMAL_DIFFERS if not follows_mode and may_flush(facts, reduction.operands) else None


def _evaluated(constants: list[FloatBits], facts: Facts) -> FloatBits | None:
    if may_be_flushed(facts, *constants):
        return None
    first, second, third = constants
    return median(first, second, third, tells_nans_apart(facts))


def _with_nan(call: Call, known: list[FloatBits | None], facts: Facts) -> Reduction | None:
    mode = tells_nans_apart(facts)
    if mode is None and (ieee_mode(facts) is None or any(each and each.is_signaling for each in known)):
        return None
    if mode and (last := known[2]) and last.is_signaling:
        return last.quieted()
    if mode and any(each and each.is_signaling for each in known):
        return call.arguments[2]
    position = next(at for at, each in enumerate(known) if each and each.is_nan)
    others = _without(call, position)
    is_number_form = mode is False and _has_minimumnum(facts)
    return Extreme("minimumnum" if is_number_form else "minnum", others)


def _has_minimumnum(facts: Facts) -> bool:
    return facts.llvm_version is None or facts.llvm_version >= _FIRST_LLVM_WITH_MINIMUMNUM


def _without(call: Call, position: int) -> list[Operand]:
    return [each for at, each in enumerate(call.arguments) if at != position]
