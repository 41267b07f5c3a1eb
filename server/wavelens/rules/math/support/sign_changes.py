"""Operations that change only the sign of a float."""

from wavelens.amdgpu.calls import intrinsic_of, is_generic_call_to
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import FloatConstant
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.values import Unresolved, Value
from wavelens.rules.rewriting.rewriter import Rewriter
from wavelens.rules.rule import Finding
from wavelens.rules.shared.replacing import shown

_MAX_SIGN_CHANGES = 16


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


def ignored_sign(call: Call, facts: Facts) -> Finding | None:
    """For an intrinsic to which the sign of its first operand means nothing."""
    operand = call.arguments[0]
    chain = [operand.value]
    while len(chain) <= _MAX_SIGN_CHANGES and (source := under_sign_change(chain[-1])):
        # Unreachable code may go round in a circle.
        if source in chain:
            return None
        chain.append(source)
    if len(chain) == 1:
        return None
    rewrite = Rewriter(facts)
    rewrite.set_operand(operand, chain[-1])
    message = f"`{intrinsic_of(call)}` ignores the sign of its operand"
    return Finding(call, message, rewrite.fix(f"Use {shown(chain[-1])} directly"))
