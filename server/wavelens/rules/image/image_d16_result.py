from wavelens.analysis.facts import Facts
from wavelens.analysis.float_modes import DENORMAL_DIFFERS, keeps_denormals
from wavelens.ir.floats import HALF
from wavelens.ir.instructions import Call, Instruction
from wavelens.rewrite.rewriter import typed
from wavelens.rules.image.support.d16 import returning_halves
from wavelens.rules.image.support.operations import TEXEL_READS
from wavelens.rules.rule import Finding, combine
from wavelens.syntax import types


@combine(*TEXEL_READS)
def image_d16_result(call: Call, facts: Facts) -> Finding | None:
    """The result of an image load, sample or gather is only ever truncated to `half`.

    With D16 the texture unit returns halves itself, rounded to nearest even as `fptrunc` rounds. That saves
    the conversions and, on most GPUs, half the registers. Either one `fptrunc` takes the whole result, or
    every user is an `extractelement` whose only use is an `fptrunc`.

    The call loses `ninf`, because a finite float can be an infinite half. The fix is unsafe if the function
    may flush denormal halves, since that mode is the vector unit's and not the texture unit's.

    GPUs: gfx8 and later.

    Not when: any use needs the float, the truncation is to `bfloat`, or the call sets TFE or LWE. `getlod`
    and `getresinfo` have no D16 form.

    Before:
        ; wavelens: mcpu=gfx900
        define amdgpu_ps half @product(<8 x i32> inreg %image, i32 %s) {
          %v = call <2 x float> @llvm.amdgcn.image.load.1d.v2f32.i32.v8i32(
              i32 3, i32 %s, <8 x i32> %image, i32 0, i32 0)
          %x = extractelement <2 x float> %v, i64 0
          %y = extractelement <2 x float> %v, i64 1
          %x16 = fptrunc float %x to half
          %y16 = fptrunc float %y to half
          %xy = fmul half %x16, %y16
          ret half %xy
        }

    After:
        ; wavelens: mcpu=gfx900
        define amdgpu_ps half @product(<8 x i32> inreg %image, i32 %s) {
          %v = call <2 x half> @llvm.amdgcn.image.load.1d.v2f16.i32.v8i32(
              i32 3, i32 %s, <8 x i32> %image, i32 0, i32 0)
          %x16 = extractelement <2 x half> %v, i64 0
          %y16 = extractelement <2 x half> %v, i64 1
          %xy = fmul half %x16, %y16
          ret half %xy
        }
    """
    whole = _sole_truncation(call)
    parts = None if whole else _truncations_by_extract(call)
    if not (whole or parts) or not (rewrite := returning_halves(call, facts)):
        return None
    halves = call.type.with_scalar(types.HALF)
    if whole:
        rewrite.replace(whole, call)
    for extract, truncation in (parts or {}).items():
        rewrite.erase(extract)
        rewrite.redefine(truncation, f"extractelement {halves} {call.text}, {typed(extract.operands[1])}")
    risk = None if keeps_denormals(facts, HALF) else DENORMAL_DIFFERS
    return Finding(call, "the result is only used as `half`", rewrite.fix(f"Return {halves} with D16", risk))


def _sole_truncation(value: Instruction) -> Instruction | None:
    user = value.sole_user
    is_to_half = user and user.opcode == "fptrunc" and user.type is value.type.with_scalar(types.HALF)
    return user if is_to_half else None


def _truncations_by_extract(call: Call) -> dict[Instruction, Instruction] | None:
    truncations = {}
    for user in call.users:
        is_extract = user.opcode == "extractelement" and user.operands[0].value is call
        if not is_extract or not (truncation := _sole_truncation(user)):
            return None
        truncations[user] = truncation
    return truncations
