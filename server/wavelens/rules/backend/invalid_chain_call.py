from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import launch_of
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.rules.shared.selection import is_compiled
from wavelens.syntax.types import IntType

_DYNAMIC_VGPRS = 1
_FIXED_ARGUMENTS = 5


@call_check("cs.chain", severity=Severity.WARNING)
def invalid_chain_call(call: Call, facts: Facts) -> Finding | None:
    """A call to `llvm.amdgcn.cs.chain` does not fit the wave.

    The jump sets EXEC, so its mask is as wide as the wave. Flag 1 asks for a new number of registers,
    which needs gfx12, wave32 and three more arguments.

    GPUs: all.

    Not when: the wave size is unknown, for the mask.

    Example:
        ; wavelens: mcpu=gfx1100 wave-size=64
        define amdgpu_cs void @start(ptr inreg %next, i32 inreg %s, i32 %v) {
          call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr %next, i32 -1, i32 inreg %s, i32 %v, i32 0)
          unreachable
        }
    """  # noqa: E501
    arguments, wave_size = NamedArguments(call), facts.get(launch_of).wave_size
    flags = arguments.constant("flags")
    if flags is None:
        return None
    mask, extra = arguments["exec"].type, call.argument_count - _FIXED_ARGUMENTS
    if wave_size and isinstance(mask, IntType) and mask.bits != wave_size:
        where, fault = (
            arguments["exec"].typed_span,
            f"the wave has {wave_size} lanes, so the mask must be `i{wave_size}`",
        )
    elif flags == _DYNAMIC_VGPRS and (wave_size == 64 or facts.target.has("gfx12-insts") is False):
        where, fault = arguments["flags"].span, "only wave32 on gfx12 can change its number of registers"
    elif flags in (0, _DYNAMIC_VGPRS) and extra != 3 * flags:
        where, fault = (
            arguments["flags"].span,
            f"with flags {flags} it takes {3 * flags} more arguments, not {extra}",
        )
    else:
        return None
    return Finding(where, f"llc cannot compile this call: {fault}") if is_compiled(call, facts) else None
