from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.analysis.values.vector_demand import demanded_elements
from wavelens.analysis.values.vector_elements import element_of, is_short_vector
from wavelens.ir.constants import Poison
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.lane.support.registers import can_read
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.components import describe_demand
from wavelens.rules.shared.replacing import replaced
from wavelens.rules.shared.vector_building import selected_elements
from wavelens.rules.shared.vector_narrowing import narrow_result
from wavelens.syntax import types


@combine("readfirstlane")
def unused_readfirstlane_elements(call: Call, facts: Facts) -> Finding | None:
    """`readfirstlane` reads a whole vector, and only part of it is used.

    Each 32 bits take one instruction and one scalar register. The call is narrowed to the run from the
    first used element to the last, and its users are adapted. An element that is poison counts as unused.

    GPUs: all. 16-bit elements need gfx8 or later.

    Not when: the run is not a register type, such as `<3 x i16>`, or both ends of the vector are used.

    Before:
        define amdgpu_ps i32 @third(<4 x i32> %vector) {
          %first = call <4 x i32> @llvm.amdgcn.readfirstlane.v4i32(<4 x i32> %vector)
          %third = extractelement <4 x i32> %first, i64 2
          ret i32 %third
        }

    After:
        define amdgpu_ps i32 @third(<4 x i32> %vector) {
          %first.used = extractelement <4 x i32> %vector, i64 2
          %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %first.used)
          ret i32 %first
        }
    """
    if not is_short_vector(call.type) or not (used := demanded_elements(call, facts)):
        return None
    [data] = call.arguments
    if facts.get(Uniformity).is_trivially_uniform(data):
        return None
    defined = [each for each in used if not isinstance(element_of(data.value, each), Poison)]
    if not defined:
        return replaced(call, facts, Poison(call.type), "every element that is used is poison")
    kept = range(defined[0], defined[-1] + 1)
    narrow = types.vector_or_scalar(len(kept), call.type.element)
    if narrow is call.type or not can_read("readfirstlane", narrow, facts):
        return None
    if call.type.count == 1 and any(user.opcode != "extractelement" for user in call.users):
        return None
    rewrite = Rewriter(facts)
    narrow_result(rewrite, call, kept, "readfirstlane", [selected_elements(rewrite, data, kept, "used")])
    message = describe_demand(defined) + (" and not poison" if defined != used else "")
    return Finding(call, message, rewrite.fix(f"Narrow to {narrow}"))
