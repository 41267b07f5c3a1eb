from wavelens.analysis.facts import Facts
from wavelens.ir.constants import Undefined
from wavelens.ir.instructions import Call
from wavelens.rules.math.operands import under_sign_change
from wavelens.rules.rewriting.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import shown

_MAX_SIGN_CHANGES = 16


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
    operand, segment = call.arguments
    chain = [operand.value]
    while len(chain) <= _MAX_SIGN_CHANGES and (source := under_sign_change(chain[-1])):
        # Unreachable code may go round in a circle.
        if source in chain:
            return None
        chain.append(source)
    if len(chain) == 1 or isinstance(segment.value, Undefined):
        return None
    rewrite = Rewriter(facts)
    rewrite.set_operand(operand, chain[-1])
    message = "`trig.preop` ignores the sign of its operand"
    return Finding(call, message, rewrite.fix(f"Use {shown(chain[-1])} directly"))
