from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.scalar_uses import Otherwise, ScalarUse
from wavelens.analysis.registers.unmet import certainly_differs, follows_the_copy
from wavelens.rules.hazard.support.scalar_operands import (
    SCALAR_USE_TRAITS,
    finding_for,
    first_lane_fix,
    live_unmet_uses,
    state_of,
    subject_of,
)
from wavelens.rules.rule import Finding, Severity, function_check

_ONE_LANE = "one lane's value is used for the whole wave"


@function_check(Severity.WARNING, needs=SCALAR_USE_TRAITS)
def divergent_scalar_operand(facts: Facts) -> Iterator[Finding]:
    """An operand that the hardware reads once for the whole wave is divergent.

    | Operand | llc 22 |
    |---|---|
    | A lane index, an m0 value, a tensor descriptor and the like | Takes the first active lane's value |
    | An integer or a pointer that a shader returns | Takes the first active lane's value |
    | An `inreg` argument | Stops at an illegal copy |
    | The value of `s.setreg`, even a uniform one in a vector register | Stops at an illegal instruction |

    Taking one lane's value is reported only if some input makes the lanes differ. If they are meant to
    agree, `readfirstlane` says so, and that is the fix. There is none where they differ by their ids,
    whatever the input. For a different lane index in each lane, use `wave.shuffle` or `ds.bpermute`. To
    return an integer for each lane from a shader, bitcast it to `float`.

    GPUs: all.

    Not when: the code is dead; or llc takes one lane's value and the lanes may agree, as they do on `id / 64`
    in the usual launch, or where a test such as `id == 0` lets one lane through. Nor when each lane gives a
    copy to LDS the address that the hardware works out for that lane anyway.

    Before:
        declare void @start(i32 inreg)
        define amdgpu_kernel void @by_wave() {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %wave = lshr i32 %id, 6
          call void @start(i32 inreg %wave)
          ret void
        }

    After:
        declare void @start(i32 inreg)
        define amdgpu_kernel void @by_wave() {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %wave = lshr i32 %id, 6
          %uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave)
          call void @start(i32 inreg %uniform)
          ret void
        }
    """
    for unmet in live_unmet_uses(facts, _is_for_this_rule):
        use = unmet.use
        assert use.operand
        if use.otherwise is not Otherwise.READS_ONE_LANE:
            what = "copy" if use.role == "inreg" else "instruction"
            outcome = f"so llc 22 fails with an illegal {what}"
        elif follows_the_copy(use, facts) or not certainly_differs(use.operand.value, use.user, facts):
            continue
        elif use.role == "return":
            outcome = f"but a shader returns it in scalar registers, so {_ONE_LANE}"
        else:
            outcome = f"but {_ONE_LANE}"
        message = f"{subject_of(use)} {state_of(unmet)}, {outcome}"
        yield finding_for(unmet, message, first_lane_fix(unmet, facts), facts)


def _is_for_this_rule(use: ScalarUse) -> bool:
    return use.otherwise is not Otherwise.LOOPS and use.role != "soffset" and not use.is_for_assembly
