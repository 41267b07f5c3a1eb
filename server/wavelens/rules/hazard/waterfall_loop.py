from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.hidden import hidden_uniforms
from wavelens.analysis.registers.scalar_uses import Otherwise
from wavelens.analysis.registers.unmet import Unmet, certainly_differs, flat_pointer_at_fault
from wavelens.ir.constants import is_all_zero_bits, zero
from wavelens.ir.instructions import Call, Instruction, Local, Operand
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter, Source, typed
from wavelens.rules.hazard.support.hidden_values import hidden_fact, revealing_fixes
from wavelens.rules.hazard.support.scalar_operands import (
    SCALAR_USE_TRAITS,
    finding_for,
    first_lane_fix,
    live_unmet_uses,
    state_of,
    subject_of,
)
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.named_arguments import NamedArguments

_LOOP = "the compiler emits a waterfall loop"
_DIVERGENT_LOOP = f"{_LOOP}, with one pass for each distinct value"
_FLAT_CURE = "if it points to global memory that stays constant, load it as `ptr addrspace(4)`"
_FAILURE = "it needs a waterfall loop; in a shader, llc 22 fails on that unless it uses GlobalISel"


@function_check(Severity.WARNING, needs=SCALAR_USE_TRAITS)
def waterfall_loop(facts: Facts) -> Iterator[Finding]:
    """A descriptor, sampler, scalar offset or callee is in vector registers, so llc wraps its use in a loop.

    The hardware reads these from scalar registers. llc keeps the meaning with a waterfall loop: it takes one
    lane's value, runs the access for the lanes that share it, and repeats until none is left. It does so for
    a divergent value, and also for a uniform one that the vector unit computed or that came from LDS. The
    descriptor inside an `addrspace(7)` pointer counts, and so does that of an `s.buffer.load` with a
    divergent offset. [Registers](registers.md) says which values are where.

    | The value | Fix |
    |---|---|
    | is uniform | `readfirstlane`, which is safe |
    | is an offset that certainly differs | Add it to the vector offset; unsafe, as that is range-checked |
    | differs by the lanes' ids, and is not an offset | None: the loop is needed |
    | is the same in every lane, such as `id / 64` | That of `hidden-uniform`, where the lanes come to agree |
    | is otherwise divergent | `readfirstlane`; unsafe, since the lanes must agree |

    For a scalar offset in a shader, LLVM 22's default instruction selector forgets the loop, and llc stops at
    an illegal instruction.

    GPUs: all. What the scalar unit can compute depends on the GPU, floats above all.

    Not when: inlining or the promotion of variables to registers may make the value uniform, as for a load
    from private memory or an argument of an internal function, unless the lanes certainly differ. Nor when
    llc is likely to insert the `readfirstlane` by itself, ahead of a long scalar computation. Dead code is
    left alone.

    Before:
        define amdgpu_ps float @fetch(ptr addrspace(3) inreg %table, i32 %offset) {
          %buffer = load <4 x i32>, ptr addrspace(3) %table
          %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0, i32 0)
          ret float %x
        }

    After:
        define amdgpu_ps float @fetch(ptr addrspace(3) inreg %table, i32 %offset) {
          %buffer = load <4 x i32>, ptr addrspace(3) %table
          %x.uniform = call <4 x i32> @llvm.amdgcn.readfirstlane.v4i32(<4 x i32> %buffer)
          %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %x.uniform, i32 %offset, i32 0, i32 0)
          ret float %x
        }
    """
    for unmet in live_unmet_uses(
        facts, lambda use: use.otherwise is Otherwise.LOOPS or use.role == "soffset"
    ):
        subject, fix = subject_of(unmet.use), None
        if hidden := facts.get(_hidden_causes).get((unmet.use.user, unmet.use.value)):
            message = f"{subject} is divergent to LLVM, so {_LOOP}; {hidden_fact(hidden, facts)}"
            fix = facts.get(revealing_fixes)[hidden]
        elif pointer := flat_pointer_at_fault(unmet, facts):
            cause = f"is loaded through the flat pointer `{pointer.text}`"
            message = f"{subject} {cause}, so {_LOOP}; {_FLAT_CURE}"
        else:
            outcome = _DIVERGENT_LOOP if unmet.placement.is_divergent else _LOOP
            outcome = _FAILURE if unmet.use.otherwise is Otherwise.FAILS else outcome
            message = f"{subject} {state_of(unmet)}, so {outcome}"
        yield finding_for(unmet, message, fix or _fix(unmet, facts), facts)


def _hidden_causes(facts: Facts) -> dict[tuple[Instruction, Local | None], Instruction]:
    """For each user and operand, the value whose reading would end the loop."""
    causes = facts.get(hidden_uniforms).items()
    return {(cost.user, cost.value): value for value, costs in causes for cost in costs}


def _fix(unmet: Unmet, facts: Facts) -> Fix | None:
    offset = unmet.use.operand if unmet.use.role == "soffset" else None
    if offset and certainly_differs(offset.value, offset.user, facts):
        return _moved_to_vector_offset(offset, facts)
    return first_lane_fix(unmet, facts)


def _moved_to_vector_offset(offset: Operand, facts: Facts) -> Fix | None:
    access = offset.user
    assert isinstance(access, Call)
    vector_offset = NamedArguments(access).get("voffset")
    if vector_offset is None or vector_offset.type is not offset.type:
        return None
    rewrite = Rewriter(facts)
    total: Source = offset
    if not is_all_zero_bits(vector_offset.value):
        total = rewrite.insert(access, "offset", offset.type, f"add {typed(vector_offset)}, {offset.text}")
    rewrite.set_operand(vector_offset, total)
    rewrite.set_operand(offset, zero(offset.type))
    risk = "the vector offset is range-checked and swizzled, and the scalar one may not be"
    return rewrite.fix(f"Move {offset.text} to the vector offset", risk)
