from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced


@combine("mbcnt.hi")
def mbcnt_hi_in_wave32(call: Call, facts: Facts) -> Finding | None:
    """`mbcnt.hi` counts among lanes 32 to 63 in a wave that has none.

    It adds nothing to its second operand, so it can give way to that.

    GPUs: gfx10 and later, in wave32.

    Not when: the wave size is 64 or unknown.

    Before:
        ; wavelens: mcpu=gfx1100 wave-size=32
        define i32 @lane() {
          %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
          %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
          ret i32 %lane
        }

    After:
        ; wavelens: mcpu=gfx1100 wave-size=32
        define i32 @lane() {
          %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
          ret i32 %low
        }
    """
    if facts.target.wave_size != 32:
        return None
    return replaced(call, facts, call.arguments[1], "`mbcnt.hi` adds nothing in wave32")
