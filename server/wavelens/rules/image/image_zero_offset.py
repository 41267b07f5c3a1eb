from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.image.support.zero_operands import without_operand
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.named_arguments import NamedArguments


@combine("image.sample.*o.*", "image.gather4.*o.*")
def image_zero_offset(call: Call, facts: Facts) -> Finding | None:
    """A sample or gather has a texel offset of zero.

    The form without `.o` reads the same texels with one address register fewer.

    GPUs: all that have images. The rule does not need the GPU to be known.

    Not when: the offset is any other value, or is not a constant.

    Before:
        define amdgpu_ps float @centred(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s) {
          %v = call float @llvm.amdgcn.image.sample.o.1d.f32.f32.v8i32.v4i32(
              i32 1, i32 0, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          ret float %v
        }

    After:
        define amdgpu_ps float @centred(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s) {
          %v = call float @llvm.amdgcn.image.sample.1d.f32.f32.v8i32.v4i32(
              i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          ret float %v
        }
    """
    if NamedArguments(call).constant("offset") != 0:
        return None
    return Finding(call, "the texel offset is zero", without_operand(call, facts, "offset", "o"))
