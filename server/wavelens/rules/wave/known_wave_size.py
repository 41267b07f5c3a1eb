from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced


@combine("wavefrontsize")
def known_wave_size(call: Call, facts: Facts) -> Finding | None:
    """`wavefrontsize` is called where the wave size is known.

    The call can give way to 32 or 64. The size comes from the target features, or else from the GPU's
    default, as it does in LLVM.

    GPUs: all.

    Not when: neither the GPU nor the wave size is known, as in a library that is built for every GPU.

    Before:
        ; wavelens: mcpu=gfx942
        define i32 @size() {
          %size = call i32 @llvm.amdgcn.wavefrontsize()
          ret i32 %size
        }

    After:
        ; wavelens: mcpu=gfx942
        define i32 @size() {
          ret i32 64
        }
    """
    size = facts.target.wave_size
    if size is None:
        return None
    return replaced(call, facts, IntConstant(call.type, size), f"the wave has {size} lanes")
