from collections.abc import Sequence

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import lookup
from wavelens.amdgpu.catalogue.entries import PROBED_LLVM
from wavelens.amdgpu.catalogue.forms import Forms, forms_of
from wavelens.amdgpu.catalogue.notation import TypeVariable
from wavelens.amdgpu.catalogue.support import Support
from wavelens.amdgpu.immediates.decoded import listing
from wavelens.amdgpu.processors import Processor
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import launch_of
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Call
from wavelens.ir.signatures import CallSignature
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.gpu_lists import describe_gpus
from wavelens.rules.target.support.lacks import consequence, has_intrinsic, is_selected, overloads_of
from wavelens.syntax.types import Type

_MOST_CHOICES = 6


@call_check("*", severity=Severity.WARNING)
def unavailable_overload(call: Call, facts: Facts) -> Finding | None:
    """The GPU has this intrinsic, but not for these types, or not at this wave size.

    A WMMA operand has one length on gfx11 and another on gfx12, and its accumulator halves in wave64. Buffer
    atomics on floating-point types came one type at a time. LLVM's verifier accepts any of them, and llc then
    fails with no line number. The message says what this GPU takes, and where the call would compile.

    GPUs: those that llc 22 knows. The rule needs the GPU to be known.

    Not when: the types are none that the catalogue has tried, or for the reasons under
    `unavailable-intrinsic`.

    Example:
        ; wavelens: mcpu=gfx1201
        define <8 x float> @tile(<16 x half> %a, <8 x float> %c) {
          %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %a, <8 x float> %c)
          ret <8 x float> %d
        }
    """  # noqa: E501
    base, processor = intrinsic_of(call) or "", facts.target.processor
    if processor is None or forms_of(base) is None:
        return None
    message = _judge(base, call.signature, bool(call.users), processor, facts.get(launch_of).wave_size)
    is_narrow_ballot = base == "inverse.ballot" and facts.get(launch_of).wave_size == 64
    if message is None or is_narrow_ballot or not (has_intrinsic(base, facts) and is_selected(call, facts)):
        return None
    return Finding(call.callee_span, message)


@bounded_cache(1024)
def _judge(
    base: str, call: CallSignature, is_used: bool, gpu: Processor, wave_size: int | None
) -> str | None:
    forms, overloads = forms_of(base), overloads_of(base, call.result, call.arguments)
    if forms is None or overloads is None:
        return None
    support = forms.of_types(overloads, is_used, gpu, wave_size)
    if not support.is_lacking:
        return None

    def compiles(on: Processor, size: int | None = None, is_used: bool = is_used) -> bool:
        return forms.of_types(overloads, is_used, on, size) is Support.COMPILES

    roles, outcome = _roles(base), consequence(support)
    if compiles(gpu, wave_size, is_used=False):
        return f"{gpu} has `{base}` on `{overloads[0]}` only where the result goes unused, so {outcome}"
    instead = _what_it_takes(forms, overloads, roles, gpu, wave_size)
    if wave_size and compiles(gpu):
        form = f"this is the wave{32 if wave_size == 64 else 64} form of `{base}`"
        return f"{form}, and the wave has {wave_size} lanes, so {outcome}{instead}"
    others = describe_gpus(compiles)
    given = ", ".join(f"`{each}`" for each in dict.fromkeys(overloads))
    return f"{gpu} has no `{base}` on {given}, so {outcome}{instead}" + (
        f"; this form is for {others}" if others else ""
    )


def _what_it_takes(
    forms: Forms, given: Sequence[Type], roles: Sequence[str], gpu: Processor, wave_size: int | None
) -> str:
    taken = forms.types_taken(gpu, wave_size)
    if not taken:
        return ""
    if len(given) == 1:
        alike = sorted((each[0] for each in taken), key=lambda type: type.scalar is not given[0].scalar)
        choices = [f"`{each}`" for each in alike[:_MOST_CHOICES]] + ["others"] * (len(alike) > _MOST_CHOICES)
        return f"; here it takes {listing(choices)}"
    nearest = min(taken, key=lambda form: sum(a is not b for a, b in zip(form, given, strict=True)))
    changes = [
        f"`{new}` for {role}" for new, old, role in zip(nearest, given, roles, strict=True) if new is not old
    ]
    return f"; here it takes {listing(changes)}"


def _roles(base: str) -> list[str]:
    """What each overloaded type is the type of, such as `A and B`."""
    intrinsic = lookup(base)
    assert intrinsic
    signature = intrinsic.signature(llvm_version=PROBED_LLVM)
    names: list[list[str]] = [[] for _ in signature.overloads]
    for parameter in signature.parameters:
        if isinstance(parameter.type, TypeVariable):
            name = parameter.name or f"argument {parameter.index + 1}"
            names[parameter.type.number].append(name.upper() if name in ("a", "b", "c") else name)
    return [listing(each) if each else "the result" for each in names]
