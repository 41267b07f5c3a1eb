from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import NullPointer, zero
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced


@combine("is.shared", "is.private")
def address_space_of_null(call: Call, facts: Facts) -> Finding | None:
    """`is.shared` or `is.private` tests the null pointer.

    Both compare the top half of a flat address with the base of an aperture, and no aperture starts at 0.

    GPUs: all that have flat addresses.

    Not when: the pointer is a cast of another address space's `null`, which is a valid address there.

    Before:
        define i1 @test() {
          %r = call i1 @llvm.amdgcn.is.shared(ptr null)
          ret i1 %r
        }

    After:
        define i1 @test() {
          ret i1 false
        }
    """
    if not isinstance(call.arguments[0].value, NullPointer):
        return None
    return replaced(call, facts, zero(call.type), f"`{intrinsic_of(call)}` of `null` is false")
