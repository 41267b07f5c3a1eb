from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.image.support.zero_operands import without_operand
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.named_arguments import NamedArguments


@combine("image.load.mip.*", "image.store.mip.*")
def image_zero_mip(call: Call, facts: Facts) -> Finding | None:
    """An image load or store names mip level 0.

    The form without `.mip` works on that level, with one address register fewer.

    GPUs: all that have images. The rule does not need the GPU to be known.

    Not when: the level is not the constant 0. `getresinfo` has no form without a level.

    Before:
        define amdgpu_ps float @base_level(<8 x i32> inreg %image, i32 %s) {
          %v = call float @llvm.amdgcn.image.load.mip.1d.f32.i32.v8i32(
              i32 1, i32 %s, i32 0, <8 x i32> %image, i32 0, i32 0)
          ret float %v
        }

    After:
        define amdgpu_ps float @base_level(<8 x i32> inreg %image, i32 %s) {
          %v = call float @llvm.amdgcn.image.load.1d.f32.i32.v8i32(
              i32 1, i32 %s, <8 x i32> %image, i32 0, i32 0)
          ret float %v
        }
    """
    if NamedArguments(call).constant("mip") != 0:
        return None
    return Finding(call, "the mip level is zero", without_operand(call, facts, "mip", "mip"))
