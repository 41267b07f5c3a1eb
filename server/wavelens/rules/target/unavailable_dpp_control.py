from wavelens.amdgpu.immediates import decode_dpp_control, has_dpp_control
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.gpu_lists import describe_gpus
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.rules.shared.selection import is_compiled, must_be_selected


@call_check("mov.dpp", "update.dpp", severity=Severity.WARNING)
def unavailable_dpp_control(call: Call, facts: Facts) -> Finding | None:
    """The GPU does not have this `dpp_ctrl`.

    Wave shifts, wave rotates and `row_bcast` end with gfx9. `row_share` starts with gfx90a, and `row_xmask`
    with gfx10. Some numbers mean nothing anywhere. llc fails on any of these, with no line number.

    GPUs: gfx8 and later. A number that no GPU has is reported even if the GPU is not known.

    Not when: the function's features may add the control, or llc drops the call first, as for
    `unavailable-intrinsic`. That rule reports a GPU with no DPP at all.

    Example:
        ; wavelens: mcpu=gfx1100
        define i32 @broadcast(i32 %x) {
          %last = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 322, i32 15, i32 15, i1 false)
          ret i32 %last
        }
    """
    arguments, processor = NamedArguments(call), facts.target.processor
    control = arguments.constant("dpp_ctrl")
    if control is None or (
        processor and (not facts.target.has("dpp") or has_dpp_control(control, processor))
    ):
        return None
    operand, decoded = arguments["dpp_ctrl"], decode_dpp_control(control, processor)
    if decoded is None:
        message = f"{operand.text} is not a `dpp_ctrl` on any GPU, so llc cannot compile this call"
        return Finding(operand, message) if is_compiled(call, facts) else None
    # The plain `+dpp` feature adds no control, so only whole generations count.
    if processor is None or not must_be_selected(call, facts, needing=decoded.label):
        return None
    others = describe_gpus(lambda gpu: has_dpp_control(control, gpu))
    return Finding(
        operand,
        f"`{decoded.label}` is not available on {processor}, so llc cannot compile this call; "
        f"it can for {others}",
    )
