from wavelens.amdgpu.target import Target
from wavelens.analysis.facts import Facts
from wavelens.analysis.values.vector_elements import element_of, is_same_element, is_short_vector
from wavelens.ir.constants import Undefined, is_all_zero_bits
from wavelens.ir.instructions import Call
from wavelens.ir.values import Value
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.components import (
    COMPONENTS,
    components_of,
    dmask_of,
    has_component_form,
    is_component_type,
    letters,
)
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.rules.shared.vector_building import selected_elements

_STORES = (
    *("raw.buffer.store.format", "struct.buffer.store.format", "buffer.store.format"),
    *("raw.tbuffer.store", "struct.tbuffer.store", "tbuffer.store"),
    "image.store.*",
)
_GAPLESS_DMASKS = (0b0001, 0b0011, 0b0111, 0b1111)


@combine(*_STORES)
def store_default_components(call: Call, facts: Facts) -> Finding | None:
    """An image or format store ends in components that the hardware would supply by itself.

    These stores always write a whole texel. The components that the instruction leaves out become zero
    before gfx12, and a copy of x from gfx12. Trailing components that hold just that, or are `undef` or
    `poison`, can go, which frees a vector register each. An image store's dmask is trimmed to match, and
    data beyond the dmask is dropped. The removed `buffer.store.format` and `tbuffer.store` are covered.

    GPUs: all, but the GPU must be known.

    Not when: the component is -0.0, which is not the default's bits. A dmask with gaps, such as 10, is left
    alone: LLVM 22 trims it too, and so loses a write. As in LLVM, the `.ptr.` forms are not trimmed.
    Nor is a store cut to `<3 x bfloat>`, on which llc crashes.

    Before:
        ; wavelens: mcpu=gfx1100
        define amdgpu_ps void @red(<8 x i32> inreg %image, i32 %s, float %red) {
          %texel = insertelement <4 x float> zeroinitializer, float %red, i64 0
          call void @llvm.amdgcn.image.store.1d.v4f32.i32.v8i32(
              <4 x float> %texel, i32 15, i32 %s, <8 x i32> %image, i32 0, i32 0)
          ret void
        }

    After:
        ; wavelens: mcpu=gfx1100
        define amdgpu_ps void @red(<8 x i32> inreg %image, i32 %s, float %red) {
          call void @llvm.amdgcn.image.store.1d.f32.i32.v8i32(
              float %red, i32 1, i32 %s, <8 x i32> %image, i32 0, i32 0)
          ret void
        }
    """
    processor, data = facts.target.processor, call.arguments[0]
    if processor is None or not is_short_vector(data.type) or not is_component_type(data.type.element):
        return None
    arguments = NamedArguments(call)
    dmask = arguments.constant("dmask") if "dmask" in arguments else _GAPLESS_DMASKS[-1]
    if dmask is None or dmask not in _GAPLESS_DMASKS or data.type.count > len(COMPONENTS):
        return None
    enabled = len(components_of(dmask))
    stored = min(data.type.count, enabled)
    needed = _needed_count(data.value, stored, facts.target)
    if not has_component_form(needed, data.type.element):
        return None
    if needed == data.type.count and ("dmask" not in arguments or needed == enabled):
        return None
    rewrite = Rewriter(facts)
    kept = COMPONENTS[:needed]
    rest = arguments.changed(dmask=dmask_of(kept) if needed < enabled else arguments.get("dmask"))[1:]
    rewrite.change_call(call, arguments.intrinsic, [selected_elements(rewrite, data, kept, "data"), *rest])
    if needed < stored:
        default = "zero" if facts.target.has("default-component-zero") else "a copy of x"
        message = f"{letters(COMPONENTS[needed:stored])} can be left out: {processor} writes {default} there"
    else:
        message = f"dmask {dmask} enables {letters(COMPONENTS[:enabled])}, but the data is `{data.type}`"
    return Finding(call, message, rewrite.fix(f"Store only {letters(kept)}"))


def _needed_count(data: Value, count: int, target: Target) -> int:
    while count > 1 and _is_default(data, count - 1, target):
        count -= 1
    return count


def _is_default(data: Value, position: int, target: Target) -> bool:
    element = element_of(data, position)
    if isinstance(element, Undefined):
        return True
    if target.has("default-component-zero"):
        return isinstance(element, Value) and is_all_zero_bits(element)
    return bool(target.has("default-component-broadcast")) and is_same_element(element, element_of(data, 0))
