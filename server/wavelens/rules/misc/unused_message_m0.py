from wavelens.amdgpu.immediates.messages import find_message
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant, Poison
from wavelens.ir.instructions import Call
from wavelens.ir.values import Unresolved
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine


@combine("s.sendmsg", "s.sendmsghalt")
def unused_message_m0(call: Call, facts: Facts) -> Finding | None:
    """A message is given a value for m0 that it does not read.

    Passing `poison` saves the write to m0, and whatever computed the value. A `noundef` on the operand goes
    with it. LLVM does this from version 23.

    GPUs: any known one. The messages are DEALLOC_VGPRS, SAVEWAVE, SAVEWAVE_HAS_TDM, STALL_WAVE_GEN,
    HALT_WAVES, ORDERED_PS_DONE, EARLY_PRIM_DEALLOC, GET_DOORBELL, GET_DDID and SYSMSG, where the GPU has
    them.

    Not when: the GPU is unknown or does not define the message, since ids are reused: 3 is DEALLOC_VGPRS
    from gfx11, but before that it is GS_DONE, which reads m0. So do INTERRUPT, GS, HS_TESSFACTOR and
    GS_ALLOC_REQ.

    Before:
        ; wavelens: mcpu=gfx1100
        define void @release(i32 inreg %x) {
          call void @llvm.amdgcn.s.sendmsg(i32 3, i32 noundef %x)
          ret void
        }

    After:
        ; wavelens: mcpu=gfx1100
        define void @release(i32 inreg %x) {
          call void @llvm.amdgcn.s.sendmsg(i32 3, i32 poison)
          ret void
        }
    """
    selector, m0 = call.arguments
    if not isinstance(selector.value, IntConstant) or isinstance(m0.value, Poison | Unresolved):
        return None
    message = find_message(selector.value.value, facts.target.processor)
    if message is None or not message.ignores_m0:
        return None
    rewrite = Rewriter(facts)
    rewrite.set_operand(m0, Poison(m0.type))
    return Finding(call, f"`MSG_{message.name}` does not read m0", rewrite.fix("Pass poison for m0"))
