from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.target.support.names import ANY_AMDGPU_CALLEE, bad_name


@call_check(ANY_AMDGPU_CALLEE, severity=Severity.WARNING)
def unknown_intrinsic(call: Call, facts: Facts) -> Finding | None:
    """A declared `llvm.amdgcn` function is not an intrinsic: its name is misspelt, removed or too new.

    LLVM takes it for an ordinary function, so llc emits a call to an external symbol that nothing defines.
    The fix calls the intrinsic with the nearest name, if the types fit it, or a removed one's successor.

    GPUs: all.

    Not when: LLVM rejects the call, which `undeclared-intrinsic` reports, or upgrades it, which
    `outdated-intrinsic` does. With no `llvm-version`, any intrinsic of LLVM 22 or later is fine.

    Before:
        declare i32 @llvm.amdgcn.workitem.idx()

        define i32 @lane() {
          %id = call i32 @llvm.amdgcn.workitem.idx()
          ret i32 %id
        }

    After:
        declare i32 @llvm.amdgcn.workitem.idx()
        declare i32 @llvm.amdgcn.workitem.id.x()

        define i32 @lane() {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          ret i32 %id
        }
    """
    bad = bad_name(call, facts)
    if bad is None or bad.is_rejected:
        return None
    is_declared = facts.function.scope.defines(f"@{call.callee_name}")
    outcome = "compiles this to a call to an external function" if is_declared else "rejects this call"
    return Finding(call.callee_span, f"{bad.message}; an LLVM that lacks it {outcome}", bad.fix)
