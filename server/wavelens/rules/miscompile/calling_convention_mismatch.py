from collections.abc import Iterator

from wavelens.amdgpu.conventions import CALLABLE, ENTRY_POINTS, convention_name
from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.ir.locating import convention_of
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.indexes import function_calls
from wavelens.rules.shared.selection import is_compiled


@function_check(Severity.WARNING, needs=[traits.FUNCTION_CALL])
def calling_convention_mismatch(facts: Facts) -> Iterator[Finding]:
    """A call states another calling convention than its callee has.

    A call does not take the convention from the callee: with none written, it is the C one. The verifier
    accepts the difference, but the call is undefined, and the optimiser deletes it with all that follows. A
    plain call to a kernel is one of these.

    GPUs: all.

    Not when: the call is indirect, or has a convention that no call may have, which other rules report.

    Example:
        declare amdgpu_gfx void @helper()

        define amdgpu_cs void @main() {
          call void @helper()
          ret void
        }
    """
    for call in facts.get(function_calls):
        callee = call.prototype
        if callee is None:
            continue
        stated, actual = convention_name(convention_of(call)), convention_name(callee.calling_convention)
        if stated == actual or stated not in CALLABLE or not is_compiled(call, facts):
            continue
        message = f"`@{callee.name}` has `{actual}` and this call has `{stated}`, so the call is undefined"
        if actual in ENTRY_POINTS:
            yield Finding(
                call, f"{message}; a kernel or shader cannot be called, so move its body into a function"
            )
        else:
            yield Finding(call, f"{message}; write `call {actual}`" if actual in CALLABLE else message)
