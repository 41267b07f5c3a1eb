from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.ir.values import Value
from wavelens.rewrite.rewriter import Rewriter, operation_reading
from wavelens.rules.lane.support.hoisting import steps_up
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import shown


@combine("readlane", "readfirstlane", "permlane64")
def hoistable_lane_read(call: Call, facts: Facts) -> Finding | None:
    """Every lane computes a value of which only one lane's is read.

    Reading the lane first gives the same result and lets the scalar unit do the work. The read moves above
    `fneg`, casts, and binary operators whose other operand is uniform, as far as it can in one fix.
    `permlane64` moves above `bitcast` only. LLVM needs the other operand to be a constant, an argument or
    an always-uniform call; this rule takes any that the uniformity analysis proves.

    The fix is unsafe where it may be slower. If the GPU's scalar unit lacks the operation, as most lack
    `fmul` and `fptoui`, or the other operand may be in a vector register, the result ends up in a vector
    register too, and a descriptor made from it gets a waterfall loop. A cast from a wider type takes more
    reads. And a `readfirstlane` that reaches a scalar is removed next, which is left to the user as in
    `uniform-readfirstlane`.

    GPUs: all. Casts from 16-bit types need gfx8 or later.

    Not when: the operation is in another block, or has another use besides stores of a `bitcast`; the lane
    index is computed after it; a cast's source is not a register type, such as `i8`; or a private pointer is
    cast to a flat one, which adds the lane's number on gfx1250. Nor does `readlane` move to a divisor, or to
    a signed dividend that could overflow: it may read an inactive lane, whose value was never divided.
    LLVM 22 does move it.

    Before:
        define amdgpu_ps i32 @wave(i32 %id) {
          %wave = lshr i32 %id, 6
          %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave)
          ret i32 %first
        }

    After:
        define amdgpu_ps i32 @wave(i32 %id) {
          %first.id = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
          %first = lshr i32 %first.id, 6
          ret i32 %first
        }
    """
    steps = steps_up(call, facts)
    if not steps:
        return None
    intrinsic, source = intrinsic_of(call), steps[-1].operand
    callee = call.callee_name if source.type is call.type else intrinsic
    assert callee
    rewrite = Rewriter(facts)
    arguments = [source, *call.arguments[1:]]
    value = rewrite.insert_call(call, _stem(source.value), callee, source.type, arguments, convergent=True)
    for step in reversed(steps[1:]):
        operation = step.operand.user
        value = rewrite.insert(
            call, _stem(operation), operation.type, operation_reading(step.operand, value, call)
        )
    rewrite.redefine(call, operation_reading(steps[0].operand, value, call))
    passed = source.user.opcode if len(steps) == 1 else f"{len(steps)} operations"
    return Finding(
        call,
        f"`{intrinsic}` can read `{shown(source)}` instead, ahead of the {passed}",
        rewrite.fix(f"Hoist {intrinsic} above the {passed}", steps[0].risk),
    )


def _stem(value: Value) -> str:
    name = value.text[1:]
    return name if name.replace(".", "_").isidentifier() and name.isascii() else "lane"
