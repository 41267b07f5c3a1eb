from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir import traits
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with
from wavelens.rules.shared.selection import is_compiled


@function_check(Severity.WARNING, needs=[traits.MUSTTAIL])
def impossible_tail_call(facts: Facts) -> Iterator[Finding]:
    """A `musttail` call cannot be made a jump.

    A wave has one program counter, so a call through a pointer that differs between lanes is a loop over
    the callees, and must come back. Nor does llc reuse a frame that holds a `byval` argument.

    GPUs: all.

    Not when: the call is only marked `tail`, which llc may ignore.

    Example:
        target triple = "amdgcn-amd-amdhsa"
        define void @dispatch(ptr %next) {
          musttail call void %next(ptr %next)
          ret void
        }
    """
    for leaving in instructions_with(facts, "ret"):
        call = leaving.block.instructions[-2:][0]
        if not isinstance(call, Call) or call.tail_marker != "musttail":
            continue
        if (fault := _fault(call, facts)) and is_compiled(call, facts):
            yield Finding(call, f"{fault}, so llc cannot make this call a jump; use `tail`")


def _fault(call: Call, facts: Facts) -> str | None:
    if (call.callee_name or "").startswith("llvm.") or call.signature.is_inline_asm:
        return None
    if any("byval" in each.attributes for each in facts.function.arguments):
        return "the function has a `byval` argument"
    if call.callee_name is None and facts.get(Uniformity).is_certainly_divergent(
        call.callee, counting_arguments=True
    ):
        return "the callee may differ between lanes"
    return None
