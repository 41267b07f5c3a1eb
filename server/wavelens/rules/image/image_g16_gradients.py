from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.image.support.sixteen_bit import denormal_risk, narrow_address, narrow_gradients
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.named_arguments import NamedArguments


@combine("image.sample.*d.*")
def image_g16_gradients(call: Call, facts: Facts) -> Finding | None:
    """A sample's gradients fit in 16 bits, though its coordinates do not.

    With G16, the gradients alone are packed two to a register. Each must be an `fpext` from `half`, or a
    constant that `half` holds exactly. Denormal halves make the fix unsafe, as in `image-a16-address`.

    GPUs: gfx10 and later.

    Not when: the coordinates fit too. `image-a16-address` then narrows all of them at once.

    Before:
        ; wavelens: mcpu=gfx1030
        define amdgpu_ps float @sloped(<8 x i32> inreg %image, <4 x i32> inreg %sampler, half %d, float %s) {
          %dx = fpext half %d to float
          %v = call float @llvm.amdgcn.image.sample.d.1d.f32.f32.f32.v8i32.v4i32(
              i32 1, float %dx, float 0.0, float %s,
              <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          ret float %v
        }

    After:
        ; wavelens: mcpu=gfx1030
        define amdgpu_ps float @sloped(<8 x i32> inreg %image, <4 x i32> inreg %sampler, half %d, float %s) {
          %v = call float @llvm.amdgcn.image.sample.d.1d.f32.f16.f32.v8i32.v4i32(
              i32 1, half %d, half 0.000000e+00, float %s,
              <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
          ret float %v
        }
    """
    arguments = NamedArguments(call)
    if not (gradients := narrow_gradients(arguments, facts.target)):
        return None
    if narrow_address(arguments, facts.target):
        return None
    rewrite = Rewriter(facts)
    rewrite.change_call(call, arguments.intrinsic, arguments.changed(**gradients))
    fix = rewrite.fix("Use 16-bit gradients", denormal_risk(arguments, gradients, facts))
    return Finding(call, "the gradients fit in 16 bits", fix)
