"""Whether llc will have to find an instruction for an operation, with the GPU's own features.

A rule may say that llc fails only if the operation gets that far.
"""

from wavelens.amdgpu.catalogue.features import added_features, has_feature, may_add
from wavelens.amdgpu.target import is_amdgpu_triple
from wavelens.analysis.facts import Facts
from wavelens.analysis.kept_code import is_kept, is_never_called
from wavelens.ir.instructions import Instruction

_LIBRARY_SWITCHES = ("@__oclc_ISA_version", "@__oclc_wavefrontsize64", "@__oclc_wavefrontsize_log2")
# llc drops a function that asks for one of these on a GPU without it.
_REMOVING_FEATURES = frozenset(
    {"gfx8-insts", "gfx9-insts", "gfx10-insts", "gfx11-insts", "dpp", "16-bit-insts", "gws"}
    | {"extended-image-insts", "s-memrealtime", "s-memtime-inst"}
    | {f"dot{number}-insts" for number in range(1, 9)}
)


def must_be_selected(instruction: Instruction, facts: Facts, needing: str) -> bool:
    """`needing` names the intrinsic or the operand that the GPU lacks."""
    return not _may_gain(needing, facts) and is_compiled(instruction, facts)


def is_compiled(instruction: Instruction, facts: Facts) -> bool:
    """Whether it is still there when llc selects instructions."""
    return facts.get(is_emitted) and not _may_be_switched_off(instruction) and is_kept(instruction, facts)


def is_emitted(facts: Facts) -> bool:
    """Whether llc generates code for the function as it stands, and does not drop or inline it first."""
    prototype = facts.function.prototype
    is_discardable = prototype.linkage in ("internal", "private", "linkonce", "linkonce_odr")
    is_inlined_away = is_discardable and "alwaysinline" in facts.function.attributes
    is_dropped = prototype.linkage == "available_externally" or feature_that_removes(facts)
    return is_meant_for_amdgpu(facts) and not (is_inlined_away or is_dropped or _is_unused(facts))


def is_meant_for_amdgpu(facts: Facts) -> bool:
    """A file that names no target is analysed as AMDGPU, but may as well be for a CPU."""
    target = facts.target
    is_named = target.processor is not None or is_amdgpu_triple(target.triple or "")
    return is_named or facts.function.calling_convention.startswith("amdgpu_") or _calls_amdgpu(facts)


def feature_that_removes(facts: Facts) -> str | None:
    """A feature in the function's attributes for which llc deletes it."""
    processor, listed = facts.target.processor, facts.function.attributes.strings.get("target-features")
    if not (processor and listed):
        return None
    for feature in added_features(listed, processor):
        if feature in _REMOVING_FEATURES and has_feature(processor, feature) is False:
            return feature
        if feature.startswith("wavefrontsize") and feature[-2:] not in map(str, processor.wave_sizes):
            return feature
    return None


def _is_unused(facts: Facts) -> bool:
    function = facts.function
    return (
        function.prototype.linkage in ("internal", "private")
        and facts.ask(is_never_called, function.name)
        and not function.scope.may_lack_definitions
    )


def _calls_amdgpu(facts: Facts) -> bool:
    return any(name.startswith("llvm.amdgcn.") for name in facts.function.callees)


def _may_gain(name: str, facts: Facts) -> bool:
    """Whether the function may be compiled with a feature that adds the named intrinsic or operand."""
    function, target = facts.function, facts.target
    is_cut_off = not function.attributes.is_complete and function.scope.may_lack_definitions
    if function.prototype.is_broken or is_cut_off:
        return True
    return target.processor is not None and may_add(target.features, target.processor, name)


def _may_be_switched_off(instruction: Instruction) -> bool:
    """Device library code tests constants that are set when it is linked, and then loses the other paths."""
    return instruction.block.index > 0 and any(map(instruction.function.scope.defines, _LIBRARY_SWITCHES))
