from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant, zero
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced
from wavelens.rules.wave.support.comparisons import holds, predicate_of
from wavelens.rules.wave.support.masks import holds_every_lane
from wavelens.syntax import types


@combine("icmp", "fcmp")
def constant_wave_compare(call: Call, facts: Facts) -> Finding | None:
    """A wave-wide `icmp` or `fcmp` compares two constants.

    If the comparison fails, the mask is 0. If it holds, the mask is that of the active lanes, which is
    `ballot(true)`. LLVM 22 reads the `exec` register for that; later versions use the ballot too.

    GPUs: all. An `i32` mask of the active lanes needs the wave size to be known as 32.

    Not when: an operand is undefined, or is a denormal, which the GPU may flush to zero before it compares.
    LLVM 22 folds both.

    Before:
        define i64 @active() {
          %active = call i64 @llvm.amdgcn.icmp.i64.i32(i32 1, i32 0, i32 33)
          ret i64 %active
        }

    After:
        define i64 @active() {
          %active = call i64 @llvm.amdgcn.ballot.i64(i1 true)
          ret i64 %active
        }
    """
    left, right, _ = call.arguments
    predicate = predicate_of(call)
    outcome = holds(predicate, left.value, right.value) if predicate else None
    if outcome is None:
        return None
    if not outcome:
        return replaced(call, facts, zero(call.type), "the comparison fails in every lane")
    if call.type not in (types.I32, types.I64) or not holds_every_lane(call.type, facts.target):
        return None
    rewrite = Rewriter(facts)
    rewrite.change_call(call, "ballot", [IntConstant(types.I1, 1)])
    return Finding(call, "the comparison holds in every lane", rewrite.fix("Change to a ballot of true"))
