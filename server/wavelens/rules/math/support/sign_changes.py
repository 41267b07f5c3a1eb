"""The finding for an intrinsic that ignores the sign of its operand."""

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.values.float_classes import under_sign_change
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding
from wavelens.rules.shared.replacing import shown

_MAX_SIGN_CHANGES = 16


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
