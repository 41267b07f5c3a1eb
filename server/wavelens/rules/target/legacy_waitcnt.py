from wavelens.amdgpu.immediates.waitcnt import SPLIT_COUNTERS, counters_waited_for
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.rules.target.support.lacks import has_intrinsic
from wavelens.syntax import types


@call_check("s.waitcnt", severity=Severity.WARNING)
def legacy_waitcnt(call: Call, facts: Facts) -> Finding | None:
    """`s.waitcnt` names some counters, on a GPU where it waits for all of them.

    gfx12 has an instruction for each counter. It keeps `s_waitcnt` as a deprecated name for `s_wait_idle`,
    which ignores its operand, so a wait for LDS also stalls until every load has returned. The fix reads the
    operand as gfx11 would. It is unsafe because each old counter has become several.

    GPUs: gfx12.

    Not when: the operand is 0, which always meant waiting for everything.

    Before:
        ; wavelens: mcpu=gfx1201
        define void @wait_for_lds() {
          call void @llvm.amdgcn.s.waitcnt(i32 64519)
          ret void
        }

    After:
        ; wavelens: mcpu=gfx1201
        define void @wait_for_lds() {
          call void @llvm.amdgcn.s.wait.dscnt(i16 0)
          ret void
        }
    """
    gpu = facts.target.processor
    operand = NamedArguments(call).constant("counters") if gpu and gpu.major >= 12 else None
    if not (gpu and operand and has_intrinsic("s.waitcnt", facts)):
        return None
    limits = counters_waited_for(operand, gpu)
    successors = " and ".join(f"`{SPLIT_COUNTERS[name][0]}`" for name in limits)
    message = f"`s.waitcnt` is deprecated on {gpu}: it ignores its operand and waits for everything"
    return Finding(call, f"{message}; use {successors}" if limits else message, _split(call, limits, facts))


def _split(call: Call, limits: dict[str, int], facts: Facts) -> Fix | None:
    if len(limits) != 1:
        return None
    ((name, limit),) = limits.items()
    successor, counted = SPLIT_COUNTERS[name]
    rewrite = Rewriter(facts)
    rewrite.change_call(call, successor, [IntConstant(types.I16, limit)])
    return rewrite.fix(f"Call {successor}", unsafe=f"it waits for {counted} only")
