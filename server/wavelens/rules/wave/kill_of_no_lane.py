from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine


@combine("kill")
def kill_of_no_lane(call: Call, facts: Facts) -> Finding | None:
    """`kill` is given `true`, which keeps every lane.

    It ends the lanes whose condition is false, so this call does nothing.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: the condition is anything else. `false` ends every active lane.

    Before:
        define amdgpu_ps float @opaque(float %alpha) {
          call void @llvm.amdgcn.kill(i1 true)
          ret float %alpha
        }

    After:
        define amdgpu_ps float @opaque(float %alpha) {
          ret float %alpha
        }
    """
    match call.arguments[0].value:
        case IntConstant(1):
            rewrite = Rewriter(facts)
            rewrite.erase(call)
            return Finding(call, "`kill` of `true` ends no lane", rewrite.fix("Remove the call"))
    return None
