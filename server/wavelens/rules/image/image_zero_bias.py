from wavelens.analysis.facts import Facts
from wavelens.ir.constants import FloatConstant
from wavelens.ir.instructions import Call, Operand
from wavelens.rules.image.support.zero_operands import without_operand
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.named_arguments import NamedArguments


@combine("image.sample.*b.*", "image.gather4.*b.*")
def image_zero_bias(call: Call, facts: Facts) -> Finding | None:
    """A sample or gather adds a bias of zero to its level of detail.

    Adding 0.0 or -0.0 changes no level, so the form without `.b` does the same with one register fewer.

    GPUs: all that have images. The rule does not need the GPU to be known.

    Not when: the bias is any other value, or is not a constant.

    Before:
        define amdgpu_ps float @unbiased(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s) {
          %v = call float @llvm.amdgcn.image.sample.b.1d.f32.f32.f32.v8i32.v4i32(
              i32 1, float 0.0, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          ret float %v
        }

    After:
        define amdgpu_ps float @unbiased(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s) {
          %v = call float @llvm.amdgcn.image.sample.1d.f32.f32.v8i32.v4i32(
              i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          ret float %v
        }
    """
    match NamedArguments(call).get("bias"):
        case Operand(FloatConstant(bias)) if bias.is_either_zero:
            return Finding(call, "the bias is zero", without_operand(call, facts, "bias", "b"))
    return None
