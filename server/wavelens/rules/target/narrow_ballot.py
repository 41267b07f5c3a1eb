from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.ballots import truncation_that_drops_votes
from wavelens.analysis.facts import Facts
from wavelens.analysis.kept_code import may_be_constant
from wavelens.analysis.launch import launch_of
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.constants import is_all_zero_bits
from wavelens.ir.instructions import Call, Instruction
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter, typed
from wavelens.rules.rule import Finding, Note, Severity, call_check
from wavelens.rules.shared.selection import is_compiled
from wavelens.syntax import types


@call_check("ballot", "inverse.ballot", severity=Severity.WARNING)
def narrow_ballot(call: Call, facts: Facts) -> Finding | None:
    """A 32-bit lane mask is used on a wave of 64 lanes.

    `ballot.i32` and `inverse.ballot.i32` have no bits for lanes 32 to 63, and llc aborts on them. The fix
    takes the whole ballot and keeps its low half, which compiles but still ignores those lanes, so it is
    unsafe: the code that uses the mask most likely needs all 64 bits.

    A `ballot.i64` that is only ever truncated to 32 bits loses the same lanes, and llc says nothing. That is
    what HIP makes of `unsigned votes = __ballot(p)`.

    GPUs: all, in wave64. The rule needs the wave size to be known.

    Not when: llc drops the call first, because it is unreachable, its result is unused or its operand is a
    constant, or the call is on a path of a device library that depends on the wave size. A ballot of a
    uniform condition that is only compared with zero is right as it is, and llc folds it. A truncation is
    fine if lanes 32 to 63 cannot vote, a constant picks lanes out of it, or the function reads an upper half.

    Before:
        ; wavelens: mcpu=gfx942
        define i32 @vote(i1 %yes) {
          %votes = call i32 @llvm.amdgcn.ballot.i32(i1 %yes)
          ret i32 %votes
        }

    After:
        ; wavelens: mcpu=gfx942
        define i32 @vote(i1 %yes) {
          %votes.wide = call i64 @llvm.amdgcn.ballot.i64(i1 %yes)
          %votes = trunc i64 %votes.wide to i32
          ret i32 %votes
        }
    """
    if facts.get(launch_of).wave_size != 64 or len(call.arguments) != 1:
        return None
    intrinsic, (operand,) = intrinsic_of(call), call.arguments
    is_ballot = intrinsic == "ballot"
    if is_ballot and call.type is types.I64 and operand.type is types.I1:
        return _truncated(call, facts)
    if (call.type if is_ballot else operand.type) is not types.I32:
        return None
    if may_be_constant(operand.value, facts) or not is_compiled(call, facts):
        return None
    message = f"`{intrinsic}.i32` covers only 32 of the wave's 64 lanes"
    may_fold = is_ballot and all(map(_compares_with_zero, call.users))
    if may_fold and facts.get(Uniformity).is_uniform(operand):
        return None
    if not may_fold or facts.get(Uniformity).is_certainly_divergent(operand, counting_arguments=True):
        message += ", so llc cannot compile this call"
    return Finding(call, message, _widen(call, facts) if is_ballot and operand.type is types.I1 else None)


def _truncated(ballot: Call, facts: Facts) -> Finding | None:
    truncation = truncation_that_drops_votes(ballot, facts)
    if truncation is None or not is_compiled(truncation, facts):
        return None
    message = (
        "this keeps 32 bits of a ballot of 64 lanes, so the votes of lanes 32 to 63 are lost; keep all 64 "
        "bits, as in `unsigned long long votes = __ballot(p)` with `__popcll`"
    )
    return Finding(truncation, message, notes=[Note(ballot.span, "the ballot")])


def _compares_with_zero(user: Instruction) -> bool:
    is_equality = user.opcode == "icmp" and user.predicate in ("eq", "ne")
    return is_equality and any(is_all_zero_bits(each.value) for each in user.operands)


def _widen(call: Call, facts: Facts) -> Fix | None:
    rewrite = Rewriter(facts)
    wide = rewrite.insert_copy(call, "wide", "ballot", type=types.I64)
    rewrite.redefine(call, f"trunc {typed(wide)} to i32")
    return rewrite.fix("Take the low half of ballot.i64", unsafe="lanes 32 to 63 are ignored")
