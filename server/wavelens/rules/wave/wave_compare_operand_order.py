from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import Constant
from wavelens.ir.instructions import Call, Local
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine
from wavelens.rules.wave.support.comparisons import code_of, mirrored, predicate_of


@combine("icmp", "fcmp")
def wave_compare_operand_order(call: Call, facts: Facts) -> Finding | None:
    """A wave-wide `icmp` or `fcmp` has its constant on the left.

    Swapping the operands and mirroring the predicate gives the same mask, in the order that the other folds
    look for.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: both operands are constants, or the predicate's number is not valid for the comparison.

    Before:
        define i64 @above(i32 %x) {
          %mask = call i64 @llvm.amdgcn.icmp.i64.i32(i32 8, i32 %x, i32 40)
          ret i64 %mask
        }

    After:
        define i64 @above(i32 %x) {
          %mask = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %x, i32 8, i32 38)
          ret i64 %mask
        }
    """
    left, right, _ = call.arguments
    if not (isinstance(left.value, Constant) and isinstance(right.value, Local)):
        return None
    opcode, predicate = intrinsic_of(call), predicate_of(call)
    if not (opcode and predicate and call.callee_name):
        return None
    rewrite = Rewriter(facts)
    rewrite.change_call(call, call.callee_name, [right, left, code_of(opcode, mirrored(predicate))])
    return Finding(call, "the constant is on the left", rewrite.fix("Swap the operands"))
