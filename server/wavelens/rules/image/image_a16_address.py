from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.image.support.operations import QUERIES, TEXEL_READS
from wavelens.rules.image.support.sixteen_bit import denormal_risk, is_sign_extended, narrow_address
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.named_arguments import NamedArguments


@combine(*TEXEL_READS, *QUERIES, "image.store.*", "image.atomic.*")
def image_a16_address(call: Call, facts: Facts) -> Finding | None:
    """Every part of an image address fits in 16 bits.

    With A16, coordinates, gradients, bias, level and clamp are packed two to a register. Each must be an
    `fpext` from `half`, a `zext` or `sext` from `i16`, or a constant that 16 bits hold exactly. The texel
    offset and the depth to compare with stay 32 bits wide.

    A negative `i16` reads as 32768 or more, which is out of bounds just as its `sext` was. From gfx12 an
    image can be larger than that, so there the fix is unsafe if it removes a `sext`. It is also unsafe
    for a constant that is a denormal half, and for an `fpext` in a function that may flush such halves.

    GPUs: gfx9 and later.

    Not when: any part needs 32 bits or has 16 already. LLVM 22 does not look through `sext`.

    Before:
        ; wavelens: mcpu=gfx900
        define amdgpu_ps float @row(<8 x i32> inreg %image, i16 %x) {
          %s = zext i16 %x to i32
          %v = call float @llvm.amdgcn.image.load.2d.f32.i32.v8i32(
              i32 1, i32 %s, i32 7, <8 x i32> %image, i32 0, i32 0)
          ret float %v
        }

    After:
        ; wavelens: mcpu=gfx900
        define amdgpu_ps float @row(<8 x i32> inreg %image, i16 %x) {
          %v = call float @llvm.amdgcn.image.load.2d.f32.i16.v8i32(
              i32 1, i16 %x, i16 7, <8 x i32> %image, i32 0, i32 0)
          ret float %v
        }
    """
    processor = facts.target.processor
    arguments = NamedArguments(call)
    if processor is None or not (address := narrow_address(arguments, facts.target)):
        return None
    rewrite = Rewriter(facts)
    rewrite.change_call(call, arguments.intrinsic, arguments.changed(**address))
    may_wrap = processor.has_64k_images and any(is_sign_extended(arguments[name]) for name in address)
    risk = "a negative coordinate may land inside a large image" if may_wrap else None
    risk = risk or denormal_risk(arguments, address, facts)
    return Finding(call, "the whole address fits in 16 bits", rewrite.fix("Use a 16-bit address", risk))
