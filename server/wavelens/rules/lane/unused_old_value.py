from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant, Poison
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine


@combine("update.dpp", "permlane16", "permlanex16", "permlane16.var", "permlanex16.var")
def unused_old_value(call: Call, facts: Facts) -> Finding | None:
    """A DPP move or a `permlane16` is given an old value that no lane can keep.

    A lane keeps the old value only if it is not written. `update.dpp` writes every lane when `bound_ctrl`
    is set and its masks enable all rows and banks; the permlanes do when `fetch_inactive` or `bound_ctrl`
    is set. Passing `poison` saves the copy that would put the old value in the result's register.

    GPUs: gfx8 and later for DPP, gfx10 and later for the permlanes. The GPU need not be known.

    Not when: a mask disables a row or a bank, or the flags are off.

    Before:
        define i32 @swap(i32 %x) {
          %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 177, i32 15, i32 15, i1 true)
          ret i32 %r
        }

    After:
        define i32 @swap(i32 %x) {
          %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %x, i32 177, i32 15, i32 15, i1 true)
          ret i32 %r
        }
    """
    old = call.arguments[0]
    if isinstance(old.value, Poison) or not _writes_every_lane(call):
        return None
    rewrite = Rewriter(facts)
    rewrite.set_operand(old, Poison(old.type))
    message = "every lane is written, so the old value is never used"
    return Finding(call, message, rewrite.fix("Pass poison as the old value"))


def _writes_every_lane(call: Call) -> bool:
    last = [each.value.value if isinstance(each.value, IntConstant) else None for each in call.arguments[-3:]]
    return last == [15, 15, 1] if is_call_to(call, "update.dpp") else 1 in last[1:]
