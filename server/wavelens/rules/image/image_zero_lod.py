from wavelens.analysis.facts import Facts
from wavelens.ir.constants import FloatConstant
from wavelens.ir.instructions import Call, Operand
from wavelens.rules.image.support.zero_operands import without_operand
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.named_arguments import NamedArguments


@combine("image.sample.*l.*", "image.gather4.*l.*")
def image_zero_lod(call: Call, facts: Facts) -> Finding | None:
    """A sample or gather asks for a constant level of detail that is zero or negative.

    No level is finer than 0, so the `.lz` form reads the same texels with one address register fewer.

    For a negative level the fix is unsafe, though LLVM makes it. A sampler can hold a bias, which is added
    before the level is clamped: with a bias of 2, level -1 reads level 1, and `.lz` reads level 2.

    GPUs: all that have images. The rule does not need the GPU to be known.

    Not when: the level is a NaN. LLVM 22 folds one whose sign bit is set.

    Before:
        define amdgpu_ps float @finest(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s) {
          %v = call float @llvm.amdgcn.image.sample.l.1d.f32.f32.v8i32.v4i32(
              i32 1, float %s, float 0.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          ret float %v
        }

    After:
        define amdgpu_ps float @finest(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s) {
          %v = call float @llvm.amdgcn.image.sample.lz.1d.f32.f32.v8i32.v4i32(
              i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          ret float %v
        }
    """
    match NamedArguments(call).get("lod"):
        case Operand(FloatConstant(lod)) if lod.is_either_zero or (lod.is_negative and not lod.is_nan):
            message = f"the level of detail is {'zero' if lod.is_either_zero else 'negative'}"
            risk = None if lod.is_either_zero else "the sampler's own bias is added to the level"
            return Finding(call, message, without_operand(call, facts, "lod", "l", "lz", risk))
    return None
