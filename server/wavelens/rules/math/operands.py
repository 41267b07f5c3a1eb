"""What the math rules ask about a call's operands."""

from wavelens.amdgpu.calls import is_generic_call_to
from wavelens.ir.constants import FloatConstant, IntConstant, Poison
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.values import Unresolved, Value


def is_beyond_folding(call: Call) -> bool:
    """An operand cannot be read, or is poison, which is for `undefined-operand` to report."""
    return any(isinstance(each.value, Poison | Unresolved) for each in call.arguments)


def has_only_numbers(call: Call) -> bool:
    return all(isinstance(each.value, FloatConstant | IntConstant) for each in call.arguments)


def under_sign_change(value: Value) -> Value | None:
    """The operand of an `fneg`, `fabs` or `copysign`, which has the same magnitude."""
    if not isinstance(value, Instruction):
        return None
    source = None
    if value.opcode == "fneg" or (is_generic_call_to(value, "fabs", "copysign") and value.operands):
        source = value.operands[0].value
    elif value.opcode == "fsub":
        match value.operands[0].value:
            case FloatConstant(bits) if bits.is_either_zero and bits.is_negative:
                source = value.operands[1].value
    return source if source and source.type is value.type and not isinstance(source, Unresolved) else None
