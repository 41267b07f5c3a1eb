from wavelens.analysis.facts import Facts
from wavelens.ir.constants import zero
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine
from wavelens.rules.wave.support.comparisons import code_of, predicate_of
from wavelens.rules.wave.support.extended_conditions import condition_test, inner_comparison


@combine("icmp")
def wave_compare_with_true(call: Call, facts: Facts) -> Finding | None:
    """A wave-wide `icmp` tests an extended `i1` for being equal to 1 or -1.

    The value is either that or zero, so `!= 0` is the same test, and it is the form that LLVM's other folds
    and its instruction selection look for.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: the `i1` is a comparison that `nested-wave-compare` can merge into the call.

    Before:
        define i64 @set(i1 %condition) {
          %flag = zext i1 %condition to i32
          %mask = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %flag, i32 1, i32 32)
          ret i64 %mask
        }

    After:
        define i64 @set(i1 %condition) {
          %flag = zext i1 %condition to i32
          %mask = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %flag, i32 0, i32 33)
          ret i64 %mask
        }
    """
    test = condition_test(call)
    if test is None or test.is_negated or predicate_of(call) != "eq" or inner_comparison(test):
        return None
    flag, constant, code = call.arguments
    rewrite = Rewriter(facts)
    rewrite.set_operand(constant, zero(constant.type))
    rewrite.set_operand(code, code_of("icmp", "ne"))
    return Finding(call, f"`{flag.text}` is either 0 or {constant.text}", rewrite.fix("Test for nonzero"))
