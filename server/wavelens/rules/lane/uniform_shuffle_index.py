from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.lane.support.shuffles import only_source, source_lanes
from wavelens.rules.rule import Finding, combine


@combine("wave.shuffle")
def uniform_shuffle_index(call: Call, facts: Facts) -> Finding | None:
    """Every lane of a `wave.shuffle` reads the same lane.

    That is a `readlane`, which needs no trip through the LDS crossbar and leaves its result in a scalar
    register. Both calls wrap their index. The index may be uniform, or computed from the lane id in a way
    that gives every lane one number.

    GPUs: all. LLVM makes this change from version 23.

    Not when: the value is uniform too, in which case `uniform-lane-read` removes the call.

    Before:
        define amdgpu_ps float @pick(float %value, i32 inreg %lane) {
          %picked = call float @llvm.amdgcn.wave.shuffle.f32(float %value, i32 %lane)
          ret float %picked
        }

    After:
        define amdgpu_ps float @pick(float %value, i32 inreg %lane) {
          %picked = call float @llvm.amdgcn.readlane.f32(float %value, i32 %lane)
          ret float %picked
        }
    """
    data, index = call.arguments
    if facts.get(Uniformity).is_uniform(data):
        return None
    rewrite = Rewriter(facts)
    if facts.get(Uniformity).is_uniform(index):
        rewrite.change_call(call, "readlane")
    elif (lane := only_source(source_lanes(index, facts))) is not None:
        rewrite.change_call(call, "readlane", [data, IntConstant(index.type, lane)])
    else:
        return None
    return Finding(call, "every lane reads the same lane", rewrite.fix("Change to readlane"))
