from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.scalar_uses import Otherwise
from wavelens.analysis.registers.unmet import certainly_differs
from wavelens.ir import traits
from wavelens.rules.hazard.support.scalar_operands import (
    finding_for,
    first_lane_fix,
    live_unmet_uses,
    state_of,
)
from wavelens.rules.rule import Finding, Severity, function_check

_OUTCOMES = {
    Otherwise.SUBSTITUTES: "llc puts a vector register in its place",
    Otherwise.FAILS: "llc stops at an illegal copy",
    Otherwise.READS_ONE_LANE: "one lane's value is used for the whole wave",
}


@function_check(Severity.WARNING, needs=[traits.INLINE_ASM])
def divergent_asm_operand(facts: Facts) -> Iterator[Finding]:
    """Inline assembly asks for a scalar register, and the value is in a vector one.

    For `"s"`, llc silently substitutes the vector register, so the instruction fails to assemble or means
    something else. For a named register such as `"{s4}"` it stops at an illegal copy, and for `"{m0}"` it
    takes one lane's value. The first two also happen to a uniform value that the vector unit computed or
    that came from LDS.

    `readfirstlane` gives a real scalar. That fix is safe for a uniform value, unsafe for a divergent one,
    and not offered where the lanes differ by their ids.

    GPUs: all.

    Not when: the value is an `i1`, whose lane mask does live in scalar registers, or may yet turn out
    scalar, as for `waterfall-loop`.

    Before:
        define amdgpu_kernel void @nap(ptr addrspace(3) %shared) {
          call void @llvm.amdgcn.s.barrier()
          %time = load i32, ptr addrspace(3) %shared
          call void asm sideeffect "s_sleep_var $0", "s"(i32 %time)
          ret void
        }

    After:
        define amdgpu_kernel void @nap(ptr addrspace(3) %shared) {
          call void @llvm.amdgcn.s.barrier()
          %time = load i32, ptr addrspace(3) %shared
          %uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %time)
          call void asm sideeffect "s_sleep_var $0", "s"(i32 %uniform)
          ret void
        }
    """
    for unmet in live_unmet_uses(facts, lambda use: use.is_for_assembly):
        use = unmet.use
        assert use.operand
        if use.otherwise is Otherwise.READS_ONE_LANE and not certainly_differs(
            use.operand.value, use.user, facts
        ):
            continue
        joint = "but" if unmet.placement.is_divergent else "and"
        need = f'{joint} `"{use.role}"` needs a scalar'
        message = f"`{use.operand.text}` {state_of(unmet)}, {need}; {_OUTCOMES[use.otherwise]}"
        yield finding_for(unmet, message, first_lane_fix(unmet, facts), facts)
