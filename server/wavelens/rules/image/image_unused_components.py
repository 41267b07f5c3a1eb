from wavelens.analysis.facts import Facts
from wavelens.analysis.values.vector_demand import demanded_elements
from wavelens.analysis.values.vector_elements import is_short_vector
from wavelens.ir.constants import Poison
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.image.support.operations import QUERIES, reports_faults
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.components import (
    components_of,
    dmask_of,
    has_component_form,
    is_component_type,
    letters,
)
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.rules.shared.vector_narrowing import narrow_result


@combine("image.load.*", "image.sample.*", *QUERIES)
def image_unused_components(call: Call, facts: Facts) -> Finding | None:
    """An image load, sample or query returns components that nothing uses.

    The dmask chooses which of x, y, z and w are fetched, and they arrive packed in that order. Clearing the
    bits of unused ones saves a register each. Elements beyond those that the dmask fills hold nothing, so
    they go too. Uses are followed through shuffles, bitcasts and operations that work element by element.

    GPUs: all that have images. The rule does not need the GPU to be known.

    Not when: the dmask is 0, or the call is volatile or sets TFE or LWE. LLVM 22 narrows those last two if
    they return a plain vector. `gather4` and `msaa.load` are left alone: their four results are one
    component of four texels or samples.

    Before:
        define amdgpu_ps float @green_alpha(<8 x i32> inreg %image, i32 %s) {
          %v = call <4 x float> @llvm.amdgcn.image.load.1d.v4f32.i32.v8i32(
              i32 15, i32 %s, <8 x i32> %image, i32 0, i32 0)
          %green = extractelement <4 x float> %v, i64 1
          %alpha = extractelement <4 x float> %v, i64 3
          %product = fmul float %green, %alpha
          ret float %product
        }

    After:
        define amdgpu_ps float @green_alpha(<8 x i32> inreg %image, i32 %s) {
          %v = call <2 x float> @llvm.amdgcn.image.load.1d.v2f32.i32.v8i32(
              i32 10, i32 %s, <8 x i32> %image, i32 0, i32 0)
          %green = extractelement <2 x float> %v, i64 0
          %alpha = extractelement <2 x float> %v, i64 1
          %product = fmul float %green, %alpha
          ret float %product
        }
    """
    if not is_short_vector(call.type) or not is_component_type(call.type.element):
        return None
    arguments = NamedArguments(call)
    dmask = arguments.constant("dmask") or 0
    fetched = components_of(dmask)
    if not fetched or reports_faults(arguments) or arguments.may_be_volatile:
        return None
    used = demanded_elements(call, facts)
    kept = [position for position in used if position < len(fetched)]
    if not used or len(kept) == call.type.count == len(fetched):
        return None
    if not has_component_form(len(kept), call.type.element):
        return None
    rewrite = Rewriter(facts)
    unfilled = f"dmask {dmask} fills only {len(fetched)} of the {call.type.count} elements"
    if not kept:
        rewrite.replace(call, Poison(call.type))
        return Finding(call, f"{unfilled}, and only others are used", rewrite.fix("Replace with poison"))
    needed = [fetched[position] for position in kept]
    # The hardware reads four bits of the mask, but llc counts them all and wants an element for each.
    new_dmask = dmask_of(needed)
    changed = arguments.changed(dmask=arguments["dmask"] if new_dmask.value == dmask else new_dmask)
    if len(kept) < call.type.count:
        narrow_result(rewrite, call, kept, arguments.intrinsic, changed)
    else:
        rewrite.change_call(call, arguments.intrinsic, changed)
    if needed == fetched:
        return Finding(call, unfilled, rewrite.fix(f"Return only {letters(needed)}"))
    message = f"dmask {dmask} fetches {letters(fetched)}, but only {letters(needed)} is used"
    return Finding(call, message, rewrite.fix(f"Fetch only {letters(needed)}"))
