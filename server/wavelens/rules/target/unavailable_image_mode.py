from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call, Operand
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.rules.shared.selection import is_compiled
from wavelens.rules.target.support.lacks import has_intrinsic
from wavelens.syntax import types

_SIXTEEN_BITS = (types.HALF, types.I16)
_TFE, _LWE = 1, 2
# The cache bits of an image access before gfx12: glc, slc, dlc and scc. The highest bit means `volatile`.
_OLD_CACHE_BITS, _NEW_CACHE_BITS, _VOLATILE = 0b10111, 0b111111, 1 << 31


@call_check("image.*", severity=Severity.WARNING)
def unavailable_image_mode(call: Call, facts: Facts) -> Finding | None:
    """The GPU has this image operation, but not in this mode.

    16-bit data needs gfx8, 16-bit coordinates need gfx9, and gradients of another width than the coordinates
    need gfx10. gfx90a cannot report a failed fetch (TFE). gfx12's scope bits are no cache policy before it.

    GPUs: those that llc 22 knows. The rule needs the GPU to be known.

    Not when: the function's features add the mode, or llc drops the call first, as for
    `unavailable-intrinsic`.

    Example:
        ; wavelens: mcpu=gfx803
        define float @texel(<8 x i32> inreg %image, i16 %s) {
          %texel = call float @llvm.amdgcn.image.load.1d(i32 1, i16 %s, <8 x i32> %image, i32 0, i32 0)
          ret float %texel
        }
    """
    if facts.target.processor is None or not has_intrinsic(intrinsic_of(call) or "", facts):
        return None
    fault = _fault(call, NamedArguments(call), facts)
    if fault is None or not is_compiled(call, facts):
        return None
    operand, lack, remedy = fault
    message = f"{facts.target.processor} has no {lack}, so llc cannot compile this call; {remedy}"
    return Finding(operand or call.callee_span, message)


def _fault(call: Call, arguments: NamedArguments, facts: Facts) -> tuple[Operand | None, str, str] | None:
    target, gpu = facts.target, facts.target.processor
    assert gpu
    coordinate, gradient, data = map(arguments.get, ("s", "dsdh", "data"))
    if (data.type if data else call.type).scalar in _SIXTEEN_BITS and not target.has("16-bit-insts"):
        return data, "16-bit image data", "use 32-bit components"
    if coordinate and coordinate.type in _SIXTEEN_BITS and not (target.has("a16") or target.has("r128-a16")):
        return coordinate, "16-bit image coordinates", "use 32-bit ones"
    if coordinate and gradient and gradient.type is not coordinate.type and not target.has("g16"):
        return (
            gradient,
            "gradients of another width than the coordinates",
            f"use `{coordinate.type}` for both",
        )
    if arguments.constant("dmask") == 0:
        return None
    failure_control = arguments.constant("texfailctrl") or 0
    if failure_control & ~(_TFE | _LWE):
        return arguments["texfailctrl"], "such `texfailctrl`", "it takes 1 for TFE and 2 for LWE"
    if failure_control & _TFE and gpu.is_gfx90a_family:
        return arguments["texfailctrl"], "TFE, the report of a failed fetch", "clear bit 0"
    known = _NEW_CACHE_BITS if gpu.major >= 12 else _OLD_CACHE_BITS
    if stray := (arguments.constant("cachepolicy") or 0) & ~(known | _VOLATILE):
        return arguments["cachepolicy"], f"cache bit {stray.bit_length() - 1} for images", "clear it"
    return None
