from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.image.support.zero_operands import without_operand
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.named_arguments import NamedArguments


@combine("image.load.*array*", "image.store.*array*")
def image_zero_slice(call: Call, facts: Facts) -> Finding | None:
    """An image load or store names slice 0 of an array.

    The form for an image that is not an array addresses the first slice, with one address register fewer.
    LLVM 22 does not have this fold; it was added during the development of LLVM 24.

    GPUs: all that have images. The rule does not need the GPU to be known.

    Not when: the image is a cube, whose third coordinate is a face. Samples and atomics are left alone.

    Before:
        define amdgpu_ps float @first_slice(<8 x i32> inreg %image, i32 %s, i32 %t) {
          %v = call float @llvm.amdgcn.image.load.2darray.f32.i32.v8i32(
              i32 1, i32 %s, i32 %t, i32 0, <8 x i32> %image, i32 0, i32 0)
          ret float %v
        }

    After:
        define amdgpu_ps float @first_slice(<8 x i32> inreg %image, i32 %s, i32 %t) {
          %v = call float @llvm.amdgcn.image.load.2d.f32.i32.v8i32(
              i32 1, i32 %s, i32 %t, <8 x i32> %image, i32 0, i32 0)
          ret float %v
        }
    """
    arguments = NamedArguments(call)
    if arguments.constant("slice") != 0:
        return None
    dimension = arguments.intrinsic.rpartition(".")[2]
    fix = without_operand(call, facts, "slice", dimension, dimension.replace("array", ""))
    return Finding(call, "the array slice is zero", fix)
