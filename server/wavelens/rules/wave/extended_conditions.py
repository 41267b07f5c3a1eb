"""Recognises a wave-wide `icmp` that only asks whether an extended `i1` is set."""

from typing import NamedTuple

from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.values import Unresolved, Value
from wavelens.rules.wave.comparisons import is_predicate, predicate_of
from wavelens.syntax import types

_FLOATS = (types.HALF, types.FLOAT, types.DOUBLE)


class ConditionTest(NamedTuple):
    condition: Value
    is_negated: bool


def condition_test(call: Call) -> ConditionTest | None:
    extension, constant = (each.value for each in call.arguments[:2])
    if not (isinstance(extension, Instruction) and extension.opcode in ("zext", "sext")):
        return None
    predicate, condition = predicate_of(call), extension.operands[0].value
    if predicate not in ("eq", "ne") or condition.type is not types.I1:
        return None
    when_set = 1 if extension.opcode == "zext" else -1
    if not isinstance(constant, IntConstant) or constant.signed not in (0, when_set):
        return None
    return ConditionTest(condition, is_negated=(predicate == "eq") == (constant.value == 0))


def as_wave_comparison(condition: Value) -> Instruction | None:
    """The condition, if it is a comparison that the wave-wide intrinsics can make themselves."""
    if not (isinstance(condition, Instruction) and condition.opcode in ("icmp", "fcmp")):
        return None
    if not condition.flags or not is_predicate(condition.opcode, condition.predicate):
        return None
    if any(isinstance(each.value, Unresolved) for each in condition.operands):
        return None
    type = condition.operands[0].type
    fits = 1 < type.bits <= 64 if isinstance(type, types.IntType) else type in _FLOATS
    return condition if fits else None
