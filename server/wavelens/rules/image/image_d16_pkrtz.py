from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.values.vector_elements import constant_position
from wavelens.ir.instructions import Call
from wavelens.rules.image.support.d16 import returning_halves
from wavelens.rules.rule import Finding, combine
from wavelens.syntax import types


@combine("image.sample.*")
def image_d16_pkrtz(call: Call, facts: Facts) -> Finding | None:
    """A sample's result is only used as `half`, by way of `cvt.pkrtz`. The fix changes the rounding.

    The sample goes into the first half of a `cvt.pkrtz`, and only that half is extracted. With D16 the
    sample returns a `half` itself, and both instructions go.

    The fix is unsafe, because rounding changes: `cvt.pkrtz` rounds toward zero, and D16 to nearest even. A
    result can differ in its last bit, and one beyond the range of `half` becomes infinity instead of 65504.
    LLVM does not make this change.

    GPUs: gfx8 and later.

    Not when: the sample or the packed pair has another use, or the call sets TFE or LWE.

    Before:
        ; wavelens: mcpu=gfx900
        define amdgpu_ps half @packed(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s) {
          %v = call float @llvm.amdgcn.image.sample.1d.f32.f32.v8i32.v4i32(
              i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          %pair = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %v, float 0.0)
          %low = extractelement <2 x half> %pair, i64 0
          ret half %low
        }

    After:
        ; wavelens: mcpu=gfx900
        define amdgpu_ps half @packed(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s) {
          %v = call half @llvm.amdgcn.image.sample.1d.f16.f32.v8i32.v4i32(
              i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          ret half %v
        }
    """
    pack = call.sole_user
    if not is_call_to(pack, "cvt.pkrtz") or [each.value for each in pack.arguments[:1]] != [call]:
        return None
    extract = pack.sole_user
    if not extract or extract.opcode != "extractelement" or constant_position(extract) != 0:
        return None
    if extract.type is not call.type.with_scalar(types.HALF) or not (
        rewrite := returning_halves(call, facts)
    ):
        return None
    rewrite.erase(pack)
    rewrite.replace(extract, call)
    fix = rewrite.fix("Return half with D16", "rounding changes from toward zero to nearest even")
    return Finding(call, "the result is only used as `half`, through `cvt.pkrtz`", fix)
