from wavelens.analysis.facts import Facts
from wavelens.ir.constants import Poison, is_all_zero_bits
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter, typed
from wavelens.rules.rule import Finding, combine
from wavelens.syntax.types import I32, I64


@combine("ballot")
def wide_ballot(call: Call, facts: Facts) -> Finding | None:
    """A ballot returns 64 bits in a wave of 32 lanes.

    The upper half is always zero. Saying so with a `zext` lets the arithmetic on the mask shrink to 32
    bits. If the mask is only ever truncated to `i32`, the narrow ballot takes the place of the truncations.

    GPUs: gfx10 and later, in wave32.

    Not when: the wave size is 64 or unknown, or the ballot is unused or is a `constant-ballot`.

    Before:
        ; wavelens: mcpu=gfx1100 wave-size=32
        define i64 @vote(i1 %condition) {
          %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %condition)
          ret i64 %votes
        }

    After:
        ; wavelens: mcpu=gfx1100 wave-size=32
        define i64 @vote(i1 %condition) {
          %votes.low = call i32 @llvm.amdgcn.ballot.i32(i1 %condition)
          %votes = zext i32 %votes.low to i64
          ret i64 %votes
        }
    """
    [vote] = call.arguments
    if call.type is not I64 or facts.target.wave_size != 32 or not call.users:
        return None
    if isinstance(vote.value, Poison) or is_all_zero_bits(vote.value):
        return None
    rewrite = Rewriter(facts)
    if all(user.opcode == "trunc" and user.type is I32 for user in call.users):
        rewrite.change_call(call, "ballot", type=I32)
        for user in call.users:
            rewrite.replace(user, call)
    else:
        low = rewrite.insert_copy(call, "low", "ballot", type=I32)
        rewrite.redefine(call, f"zext {typed(low)} to i64")
    return Finding(call, "the upper half of the mask is zero in wave32", rewrite.fix("Use a 32-bit ballot"))
