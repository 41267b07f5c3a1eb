from collections.abc import Iterator

from wavelens.amdgpu.catalogue import IfDivergent
from wavelens.analysis.facts import Facts
from wavelens.analysis.live_code import is_live
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call
from wavelens.rules.hazard.disagreement import disagreement_in
from wavelens.rules.hazard.support.scalar_operands import divergent_scalars, read_first_lane
from wavelens.rules.hazard.support.why import chain_notes
from wavelens.rules.rule import Finding, Severity, call_check


@call_check("*", severity=Severity.WARNING)
def divergent_scalar_operand(call: Call, facts: Facts) -> Iterator[Finding]:
    """Lanes disagree on an operand that the hardware reads once for the whole wave.

    Lane indices, m0 values and tensor descriptor groups are among them. llc silently takes the first active
    lane's value, so the other lanes do not get what they asked for. If that is intended, `readfirstlane`
    says so. For a different lane index in each lane, use `wave.shuffle` or `ds.bpermute`.

    GPUs: all.

    Not when: the value is divergent only by assumption, as a callable function's argument is. Nor when lanes
    agree in a launch whose rows are whole waves, as they do on `id / 64` and on the y and z ids, or a test
    such as `id == 0` lets only one lane through. Dead code is left alone.

    Before:
        define i32 @neighbour(i32 %x) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %other = xor i32 %id, 1
          %y = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 %other)
          ret i32 %y
        }

    After:
        define i32 @neighbour(i32 %x) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %other = xor i32 %id, 1
          %y.uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %other)
          %y = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 %y.uniform)
          ret i32 %y
        }
    """
    for noun, argument in divergent_scalars(call, facts, IfDivergent.ONE_LANE):
        if not (facts.get(Uniformity).is_certainly_divergent(argument) and is_live(call, facts)):
            continue
        disagreement = disagreement_in(facts)
        if disagreement.differs_at(argument):
            yield Finding(
                argument,
                f"the {noun} `{argument.text}` is divergent, but {IfDivergent.ONE_LANE.value}",
                read_first_lane(call, argument, facts),
                chain_notes(disagreement.facts, argument),
            )
