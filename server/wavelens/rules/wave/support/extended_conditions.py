"""Recognises a wave-wide `icmp` that only asks whether an extended `i1` is set."""

from typing import NamedTuple

from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.values import Unresolved, Value
from wavelens.rules.wave.support.comparisons import is_predicate, opposite, predicate_of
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


def inner_comparison(test: ConditionTest) -> tuple[Instruction, str] | None:
    """The comparison behind a test, if the intrinsics can make it, and the predicate that they then need."""
    condition, is_negated = test
    if isinstance(condition, Instruction) and condition.opcode == "xor":
        inner, flip = (each.value for each in condition.operands)
        if flip == IntConstant(types.I1, 1):
            condition, is_negated = inner, not is_negated
    if not (isinstance(condition, Instruction) and _has_wave_form(condition)):
        return None
    return condition, opposite(condition.opcode, condition.predicate) if is_negated else condition.predicate


def _has_wave_form(comparison: Instruction) -> bool:
    if not comparison.flags or not is_predicate(comparison.opcode, comparison.predicate):
        return False
    # The backend has no instruction for these two.
    if comparison.predicate in ("true", "false"):
        return False
    if any(isinstance(each.value, Unresolved) for each in comparison.operands):
        return False
    type = comparison.operands[0].type
    return 1 < type.bits <= 64 if isinstance(type, types.IntType) else type in _FLOATS
