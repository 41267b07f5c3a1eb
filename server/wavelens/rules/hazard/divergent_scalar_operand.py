from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.scalar_uses import Otherwise, ScalarUse
from wavelens.rules.hazard.support.agreement import may_disagree
from wavelens.rules.hazard.support.scalar_operands import (
    finding_for,
    first_lane_fix,
    live_unmet_uses,
    state_of,
    subject_of,
)
from wavelens.rules.rule import Finding, Severity, function_check

_ONE_LANE = "one lane's value is used for the whole wave"


@function_check(Severity.WARNING)
def divergent_scalar_operand(facts: Facts) -> Iterator[Finding]:
    """An operand that the hardware reads once for the whole wave is divergent.

    | Operand | llc 22 |
    |---|---|
    | A lane index, an m0 value, a tensor descriptor and the like | Takes the first active lane's value |
    | An integer or a pointer that a shader returns | Takes the first active lane's value |
    | An `inreg` argument | Stops at an illegal copy |
    | The value of `s.setreg`, even a uniform one in a vector register | Stops at an illegal instruction |

    If the lanes are meant to agree, `readfirstlane` says so, and that is the fix. There is none where they
    certainly differ. For a different lane index in each lane, use `wave.shuffle` or `ds.bpermute`. To return
    an integer for each lane from a shader, bitcast it to `float`.

    GPUs: all.

    Not when: the code is dead. Where llc takes one lane's value, nor when the value is divergent only by
    assumption, as a callable function's argument is; when lanes agree in a launch whose rows are whole
    waves, as on `id / 64` and on the y and z ids; or when a test such as `id == 0` lets one lane through.

    Before:
        define amdgpu_ps float @pick(float %x, i32 %lane) {
          %y = call float @llvm.amdgcn.readlane.f32(float %x, i32 %lane)
          ret float %y
        }

    After:
        define amdgpu_ps float @pick(float %x, i32 %lane) {
          %y.uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %lane)
          %y = call float @llvm.amdgcn.readlane.f32(float %x, i32 %y.uniform)
          ret float %y
        }
    """
    for unmet in live_unmet_uses(facts, _is_for_this_rule):
        use = unmet.use
        assert use.operand
        if use.otherwise is not Otherwise.READS_ONE_LANE:
            what = "copy" if use.role == "inreg" else "instruction"
            outcome = f"so llc 22 fails with an illegal {what}"
        elif not may_disagree(use.operand, facts):
            continue
        elif use.role == "return":
            outcome = f"but a shader returns it in scalar registers, so {_ONE_LANE}"
        else:
            outcome = f"but {_ONE_LANE}"
        message = f"{subject_of(use)} {state_of(unmet)}, {outcome}"
        yield finding_for(unmet, message, first_lane_fix(unmet, facts), facts)


def _is_for_this_rule(use: ScalarUse) -> bool:
    return use.otherwise is not Otherwise.LOOPS and use.role != "soffset" and not use.is_for_assembly
