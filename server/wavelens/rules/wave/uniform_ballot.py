from collections.abc import Iterator

from wavelens.amdgpu.target import Target
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.constants import IntConstant, Undefined, is_all_zero_bits
from wavelens.ir.instructions import Call, Instruction
from wavelens.rewrite.rewriter import Rewriter, typed
from wavelens.rules.rule import Finding, Note, combine
from wavelens.rules.shared.replacing import shown
from wavelens.rules.shared.scalar_results import risk_of_following
from wavelens.rules.wave.support.masks import holds_every_lane


@combine("ballot")
def uniform_ballot(call: Call, facts: Facts) -> Finding | None:
    """A ballot of a uniform condition is compared with zero, or is not used at all.

    All active lanes vote alike, and at least one is active, so the mask is nonzero exactly when the
    condition holds. `!= 0` becomes the condition and `== 0` its negation, also through a `zext` or `trunc`
    that keeps every lane's bit. The ballot goes once nothing else uses it.

    The ballot also moves the condition to the scalar unit. So the fix is unsafe if the vector unit may make
    the comparison, and the outcome chooses a descriptor or another scalar operand.

    GPUs: all. An `i32` ballot needs the wave size to be known as 32.

    Not when: the mask is narrower than the wave, which LLVM 22 folds although the upper lanes have no vote;
    or the condition comes from a loop that lanes leave at different times.

    Before:
        define amdgpu_ps i1 @none(i1 inreg %wanted) {
          %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %wanted)
          %none = icmp eq i64 %votes, 0
          ret i1 %none
        }

    After:
        define amdgpu_ps i1 @none(i1 inreg %wanted) {
          %none = xor i1 %wanted, true
          ret i1 %none
        }
    """
    [vote] = call.arguments
    tests = list(_tests_for_zero(call, facts.target))
    if (call.users and not tests) or isinstance(vote.value, Undefined) or is_all_zero_bits(vote.value):
        return None
    if not facts.get(Uniformity).is_uniform(vote):
        return None
    rewrite = Rewriter(facts)
    if not tests:
        rewrite.erase(call)
        return Finding(call, "the ballot is never used", rewrite.fix("Remove the ballot"))
    for test in tests:
        if test.predicate == "ne":
            rewrite.replace(test, vote)
        elif isinstance(vote.value, IntConstant):
            rewrite.replace(test, IntConstant(vote.type, 0))
        else:
            rewrite.redefine(test, f"xor {typed(vote)}, true")
    risk = next(filter(None, (risk_of_following(test, vote, facts) for test in tests)), None)
    return Finding(
        call,
        f"`{shown(vote)}` is the same in every lane, so the ballot is zero only when it is false",
        rewrite.fix(f"Test {shown(vote)} directly", risk),
        [Note(test.span, "compared with zero here") for test in tests],
    )


def _tests_for_zero(ballot: Call, target: Target) -> Iterator[Instruction]:
    if not holds_every_lane(ballot.type, target):
        return
    casts = [user for user in ballot.users if user.opcode in ("zext", "trunc")]
    for mask in (ballot, *(cast for cast in casts if holds_every_lane(cast.type, target))):
        for user in mask.users:
            if user.opcode == "icmp" and user.predicate in ("eq", "ne"):
                values = [operand.value for operand in user.operands]
                if mask in values and any(map(is_all_zero_bits, values)):
                    yield user
