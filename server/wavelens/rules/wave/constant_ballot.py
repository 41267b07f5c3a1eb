from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant, Poison, zero
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced


@combine("ballot")
def constant_ballot(call: Call, facts: Facts) -> Finding | None:
    """A ballot's condition is `false` or `poison`.

    If no lane votes yes the mask is 0, whichever lanes are active. A poison vote makes the mask poison.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: the condition is `true`. That mask tells which lanes are active.

    Before:
        define i64 @nobody() {
          %votes = call i64 @llvm.amdgcn.ballot.i64(i1 false)
          ret i64 %votes
        }

    After:
        define i64 @nobody() {
          ret i64 0
        }
    """
    match call.arguments[0].value:
        case IntConstant(0):
            return replaced(call, facts, zero(call.type), "no lane votes yes")
        case Poison():
            return replaced(call, facts, Poison(call.type), "the condition is poison")
    return None
