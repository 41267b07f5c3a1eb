from wavelens.analysis.facts import Facts
from wavelens.ir.constants import Constant
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced


@combine("wqm.vote")
def constant_wqm_vote(call: Call, facts: Facts) -> Finding | None:
    """`wqm.vote` is given a constant.

    It tells whether the condition holds in any lane of the quad. All four vote alike, so that is the
    constant itself.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: the condition is not a constant.

    Before:
        define amdgpu_ps i1 @any() {
          %any = call i1 @llvm.amdgcn.wqm.vote(i1 true)
          ret i1 %any
        }

    After:
        define amdgpu_ps i1 @any() {
          ret i1 true
        }
    """
    [vote] = call.arguments
    if not isinstance(vote.value, Constant):
        return None
    return replaced(call, facts, vote, "every lane of the quad votes alike")
