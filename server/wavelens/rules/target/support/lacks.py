"""Says that a GPU lacks something, and what llc then does."""

from collections.abc import Sequence

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import lookup, matching_signature
from wavelens.amdgpu.catalogue.entries import PROBED_LLVM
from wavelens.amdgpu.catalogue.forms import forms_of
from wavelens.amdgpu.catalogue.support import Support
from wavelens.analysis.facts import Facts
from wavelens.analysis.kept_code import may_be_constant
from wavelens.analysis.launch import launch_of
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call
from wavelens.rules.shared.selection import must_be_selected
from wavelens.syntax.types import Type

# llc replaces these with their operand when all lanes hold the same value.
_FOLDED_IF_UNIFORM = ("permlane64", "readlane", "readfirstlane")
# llc works these out itself when every operand is a constant.
_FOLDED_IF_CONSTANT = (
    "cos",
    "sin",
    "fract",
    "cube",
    "perm",
    "fma.legacy",
    "fmul.legacy",
    "wave.reduce",
    "s.",
)


def consequence(support: Support) -> str:
    if support is Support.MISCOMPILED:
        return "this call cannot run there, even if llc accepts it"
    return "llc cannot compile this call"


def is_selected(call: Call, facts: Facts) -> bool:
    """Whether llc looks for an instruction for this intrinsic, with no feature that might supply one."""
    base = intrinsic_of(call) or ""
    if not must_be_selected(call, facts, needing=base):
        return False
    arguments = call.arguments
    if base in _FOLDED_IF_UNIFORM and arguments:
        return facts.get(Uniformity).is_certainly_divergent(arguments[0], counting_arguments=True)
    may_fold = base.startswith(_FOLDED_IF_CONSTANT) and call.name and arguments and base != "s.sendmsg.rtn"
    return not (may_fold and all(may_be_constant(each.value, facts) for each in arguments))


def has_intrinsic(base: str, facts: Facts) -> bool:
    """Whether the GPU is known to have it in some form. If not, the name is what is wrong, if anything."""
    intrinsic = lookup(base)
    return bool(intrinsic and intrinsic.support_on(facts.target.processor) is Support.COMPILES)


def overloads_of(base: str, result: Type, arguments: Sequence[Type]) -> list[Type] | None:
    """What each overloaded type is in a call. None if LLVM 22, whose backend was probed, has no such form."""
    signature = matching_signature(base, result, arguments, PROBED_LLVM)
    if signature is None or PROBED_LLVM not in signature.versions:
        return None
    overloads = signature.overloaded_types(result, arguments)
    return overloads if overloads and not any("%" in each.text for each in overloads) else None


def would_be_lacking(base: str, result: Type, arguments: Sequence[Type], facts: Facts) -> bool:
    """Whether a fix that wrote this call would write one that the GPU is known to lack."""
    intrinsic, processor, wave_size = lookup(base), facts.target.processor, facts.get(launch_of).wave_size
    if intrinsic is None or processor is None:
        return False
    forms, overloads = forms_of(base), overloads_of(base, result, arguments)
    if forms and overloads and forms.of_types(overloads, True, processor, wave_size).is_lacking:
        return True
    return intrinsic.support_on(processor, wave_size).is_lacking
