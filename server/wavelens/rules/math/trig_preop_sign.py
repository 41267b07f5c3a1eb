from wavelens.analysis.facts import Facts
from wavelens.ir.constants import Undefined
from wavelens.ir.instructions import Call
from wavelens.rules.math.support.sign_changes import ignored_sign
from wavelens.rules.rule import Finding, combine


@combine("trig.preop")
def trig_preop_sign(call: Call, facts: Facts) -> Finding | None:
    """The operand of `trig.preop` has its sign changed, which the instruction ignores.

    It picks a segment of 2/pi by the operand's exponent alone, so an `fneg`, `fabs` or `copysign` before it
    is wasted. LLVM strips them from version 23.

    GPUs: all.

    Not when: the segment is `undef` or `poison`, which is for `undefined-operand`.

    Before:
        define double @segment(double %x) {
          %size = call double @llvm.fabs.f64(double %x)
          %r = call double @llvm.amdgcn.trig.preop.f64(double %size, i32 0)
          ret double %r
        }

    After:
        define double @segment(double %x) {
          %r = call double @llvm.amdgcn.trig.preop.f64(double %x, i32 0)
          ret double %r
        }
    """
    return None if isinstance(call.arguments[1].value, Undefined) else ignored_sign(call, facts)
