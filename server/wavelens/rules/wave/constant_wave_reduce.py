from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant, Poison
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced


@combine(*(f"wave.reduce.{name}" for name in ("min", "max", "umin", "umax", "and", "or")))
def constant_wave_reduce(call: Call, facts: Facts) -> Finding | None:
    """A wave takes the minimum, maximum, `and` or `or` of a constant.

    Combining an integer with itself in one of these ways gives it back, however many lanes are active.

    GPUs: all. The rule does not need the GPU to be known.

    Not when: the reduction is `add`, `sub` or `xor`, whose result depends on the number of active lanes.
    LLVM 22 folds those to the constant too, wrongly. Float reductions are left alone.

    Before:
        define i32 @largest() {
          %largest = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 5, i32 0)
          ret i32 %largest
        }

    After:
        define i32 @largest() {
          ret i32 5
        }
    """
    value = call.arguments[0]
    if not isinstance(value.value, IntConstant | Poison):
        return None
    return replaced(call, facts, value, "every lane brings the same constant")
