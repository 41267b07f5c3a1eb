from collections.abc import Iterator

from wavelens.amdgpu.catalogue import IfDivergent
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.live_code import is_live
from wavelens.ir.instructions import Call
from wavelens.rules.hazard.support.scalar_operands import divergent_scalars, is_held_by_lane, read_first_lane
from wavelens.rules.hazard.support.why import chain_notes
from wavelens.rules.rule import Finding, Severity, call_check

_GRAPHICS = (Convention.SHADER, Convention.CALLABLE_SHADER)
_FAILURE = "it needs a waterfall loop; in a shader, llc 22 fails on that unless it uses GlobalISel"


@call_check("*buffer.*", "image.*", severity=Severity.WARNING)
def waterfall_loop(call: Call, facts: Facts) -> Iterator[Finding]:
    """A descriptor, a sampler or a scalar offset is divergent, so llc wraps the access in a loop.

    The hardware reads these from scalar registers. llc keeps the meaning with a waterfall loop: it takes one
    lane's value, runs the access for the lanes that share it, and repeats until none is left. It does so even
    where all lanes happen to agree, as on `id / 64`, and then `readfirstlane` removes the loop. If they do
    not agree, that fix changes the result, so it is unsafe.

    For a scalar offset in a shader, LLVM 22's default instruction selector forgets the loop, and llc stops at
    an illegal instruction.

    GPUs: all.

    Not when: the value is divergent only by assumption, such as a call's result or a load from private
    memory, or comes from an argument of a function that is likely to be inlined. Dead code is left alone. llc
    may also loop over a uniform value that it happens to compute in a vector register, which is not reported.

    Before:
        define amdgpu_ps float @fetch(<4 x i32> inreg %buffer, i32 %offset) {
          %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0,
              i32 %offset, i32 0)
          ret float %x
        }

    After:
        define amdgpu_ps float @fetch(<4 x i32> inreg %buffer, i32 %offset) {
          %x.uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %offset)
          %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0,
              i32 %x.uniform, i32 0)
          ret float %x
        }
    """
    for noun, argument in divergent_scalars(call, facts, IfDivergent.WATERFALL):
        if is_held_by_lane(argument, facts) and is_live(call, facts):
            fails = noun == "scalar offset" and facts.get(launch_of).convention in _GRAPHICS
            outcome = _FAILURE if fails else IfDivergent.WATERFALL.value
            yield Finding(
                argument,
                f"the {noun} `{argument.text}` is divergent, so {outcome}",
                read_first_lane(call, argument, facts),
                chain_notes(facts, argument),
            )
