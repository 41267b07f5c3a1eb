import re
from collections.abc import Iterator

from wavelens.amdgpu.catalogue import IfDivergent
from wavelens.analysis.facts import Facts
from wavelens.analysis.live_code import is_reached
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call, Operand
from wavelens.ir.values import InlineAsm
from wavelens.rules.hazard.disagreement import disagreement_in
from wavelens.rules.hazard.support.scalar_operands import is_held_by_lane, read_first_lane
from wavelens.rules.hazard.support.why import chain_notes
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.syntax import types

_NAMED_SCALAR = re.compile(r"\{s(\d+|\[\d+(:\d+)?\])\}")


@call_check("asm", severity=Severity.WARNING)
def divergent_asm_operand(call: Call, facts: Facts) -> Iterator[Finding]:
    """Inline assembly asks for a divergent value in a scalar register.

    For `"s"`, llc silently substitutes a vector register, so the instruction fails to assemble or means
    something else. For a named register such as `"{s4}"` it stops at an illegal copy, and for `"{m0}"` it
    takes one lane's value. `readfirstlane` gives a real scalar, which is right if all lanes agree.

    GPUs: all.

    Not when: the value is an `i1`, whose lane mask does live in scalar registers, or is divergent only by
    assumption, as for `waterfall-loop`.

    Before:
        define amdgpu_kernel void @nap() {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          call void asm sideeffect "s_sleep_var $0", "s"(i32 %id)
          ret void
        }

    After:
        define amdgpu_kernel void @nap() {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
          call void asm sideeffect "s_sleep_var $0", "s"(i32 %uniform)
          ret void
        }
    """
    assembly = call.callee
    if not isinstance(assembly, InlineAsm):
        return
    for constraint, argument in zip(_input_constraints(assembly), call.arguments, strict=False):
        outcome = _outcome(constraint, argument, facts)
        if outcome and is_reached(call, facts):
            yield Finding(
                argument,
                f'`{argument.text}` is divergent, but `"{constraint}"` needs a scalar; {outcome}',
                read_first_lane(call, argument, facts),
                chain_notes(facts, argument),
            )


def _input_constraints(assembly: InlineAsm) -> list[str]:
    """One for each argument. An input that is tied to an output takes that output's."""
    constraints = assembly.constraints.split(",")
    outputs = {str(place): each.lstrip("=&") for place, each in enumerate(constraints) if each[:1] == "="}
    inputs = (each for each in constraints if "*" in each or not each.startswith(("=", "~", "!")))
    return [outputs.get(each, each) for each in inputs]


def _outcome(constraint: str, argument: Operand, facts: Facts) -> str | None:
    if argument.type.scalar is types.I1:
        return None
    if constraint == "{m0}":
        is_divergent = facts.get(Uniformity).is_certainly_divergent(argument)
        return (
            IfDivergent.ONE_LANE.value
            if is_divergent and disagreement_in(facts).differs_at(argument)
            else None
        )
    if not ((constraint == "s" or _NAMED_SCALAR.fullmatch(constraint)) and is_held_by_lane(argument, facts)):
        return None
    return "llc puts a vector register in its place" if constraint == "s" else "llc stops at an illegal copy"
