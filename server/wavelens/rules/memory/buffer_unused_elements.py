from collections.abc import Sequence

from wavelens.analysis.facts import Facts
from wavelens.analysis.values.vector_demand import demanded_elements
from wavelens.analysis.values.vector_elements import is_short_vector
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Operand
from wavelens.ir.values import Value
from wavelens.rewrite.rewriter import Rewriter, Source, typed
from wavelens.rules.memory.support.load_window import scalar_window, vector_window
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.components import describe_demand, has_component_form
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.rules.shared.sizes import size_in_bits
from wavelens.rules.shared.vector_narrowing import narrow_result
from wavelens.syntax import types

_PREFIXES = ("raw.", "raw.ptr.", "struct.", "struct.ptr.")
_VECTOR_LOADS = tuple(f"{prefix}buffer.load" for prefix in _PREFIXES)
_FORMAT_LOADS = tuple(
    prefix + load for prefix in _PREFIXES for load in ("buffer.load.format", "tbuffer.load")
)
_REMOVED_LOADS = ("buffer.load", "buffer.load.format", "tbuffer.load")
_SCALAR_LOADS = ("s.buffer.load", "ptr.s.buffer.load")
_ELEMENT_BITS = (8, 16, 32, 64)


@combine(*_VECTOR_LOADS, *_FORMAT_LOADS, *_REMOVED_LOADS, *_SCALAR_LOADS)
def buffer_unused_elements(call: Call, facts: Facts) -> Finding | None:
    """A buffer load fetches elements that nothing uses.

    Unused elements at the end are dropped. A plain or scalar load also skips unused ones at the start, by
    advancing its offset; a format or tbuffer load cannot, because it always starts at a texel's x, nor can
    a swizzled one, whose offset is split between the lanes. Uses are followed through shuffles, bitcasts and
    operations that work element by element. The removed `buffer.load`, `buffer.load.format` and
    `tbuffer.load` of old files lose their trailing elements.

    GPUs: all. Scalar loads of less than a dword need gfx12.

    Not when: the load is volatile or atomic, or returns a TFE status. LLVM 22 narrows volatile loads too.
    It also makes types that it then cannot compile, such as `<3 x half>` and `<5 x i32>`, and vector loads
    that start in the middle of a dword. This rule rounds those up to the next load that the GPU has.

    Before:
        define amdgpu_ps float @third(<4 x i32> inreg %buffer, i32 %at) {
          %v = call <4 x float> @llvm.amdgcn.raw.buffer.load.v4f32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
          %z = extractelement <4 x float> %v, i64 2
          ret float %z
        }

    After:
        define amdgpu_ps float @third(<4 x i32> inreg %buffer, i32 %at) {
          %v.offset = add i32 %at, 8
          %v = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %v.offset, i32 0, i32 0)
          ret float %v
        }
    """
    type = call.type
    if not is_short_vector(type) or (bits := size_in_bits(type.element)) not in _ELEMENT_BITS:
        return None
    used = demanded_elements(call, facts)
    if not 0 < len(used) < type.count:
        return None
    arguments = NamedArguments(call)
    window = _window(arguments, used, type.count, bits, facts)
    if (
        len(window) >= type.count
        or arguments.may_be_volatile
        or not has_component_form(len(window), type.element)
    ):
        return None
    rewrite = Rewriter(facts)
    changes: dict[str, Source] = {}
    title = f"Load only {types.vector_or_scalar(len(window), type.element)}"
    if skipped := window.start * bits // 8:
        offset = "voffset" if "voffset" in arguments else "offset"
        changes[offset] = _advanced(rewrite, arguments[offset], skipped)
        title += f", {skipped} byte{'s' * (skipped > 1)} further on"
    narrow_result(rewrite, call, window, arguments.intrinsic, arguments.changed(**changes))
    return Finding(call, f"{type.count} elements are loaded, but {describe_demand(used)}", rewrite.fix(title))


def _window(
    arguments: NamedArguments, used: Sequence[int], count: int, element_bits: int, facts: Facts
) -> range:
    intrinsic = arguments.intrinsic
    if intrinsic in _FORMAT_LOADS + _REMOVED_LOADS:
        return range(used[-1] + 1)
    if intrinsic in _SCALAR_LOADS:
        return scalar_window(used, count, element_bits, facts.target.processor)
    is_anchored = used[0] > 0 and arguments.may_be_swizzled(facts.target.processor)
    return vector_window([0, *used] if is_anchored else used, count, element_bits)


def _advanced(rewrite: Rewriter, offset: Operand, distance: int) -> Value:
    if isinstance(offset.value, IntConstant):
        return IntConstant(offset.type, offset.value.value + distance)
    return rewrite.insert(offset.user, "offset", offset.type, f"add {typed(offset)}, {distance}")
