from wavelens.amdgpu.calls import intrinsic_of, is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.live_code import is_reached
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.selection import is_emitted

_BRANCHING = ("if", "else", "loop")


@call_check(*_BRANCHING, severity=Severity.WARNING)
def already_structurized(call: Call, facts: Facts) -> Finding | None:
    """The function already has the control-flow intrinsics that llc inserts.

    Late in its pipeline, llc marks each divergent branch with `llvm.amdgcn.if`, `else` or `loop`. IR that was
    printed after that point cannot go through llc again from the start: it marks the branches a second time,
    and fails on the first marks. Take the IR from before code generation.

    GPUs: all.

    Not when: the text is a pass's dump, with its `IR Dump` banner. One finding stands for the whole function.

    Example:
        define amdgpu_kernel void @guarded(i1 %go) {
          %pair = call { i1, i64 } @llvm.amdgcn.if.i64(i1 %go)
          %any = extractvalue { i1, i64 } %pair, 0
          br i1 %any, label %work, label %done
        work:
          call void @llvm.amdgcn.s.sleep(i32 1)
          br label %done
        done:
          ret void
        }
    """
    if (
        call is not facts.get(_first_mark)
        or facts.function.scope.module.is_partial
        or not facts.get(is_emitted)
    ):
        return None
    message = f"`{intrinsic_of(call)}` is a control-flow intrinsic that llc inserts itself"
    return Finding(
        call.callee_span,
        f"{message}, so llc cannot compile this IR again; take the IR from before code generation",
    )


def _first_mark(facts: Facts) -> Call | None:
    marks = (call for call in facts.function.calls if is_call_to(call, *_BRANCHING))
    return next((call for call in marks if is_reached(call, facts)), None)
