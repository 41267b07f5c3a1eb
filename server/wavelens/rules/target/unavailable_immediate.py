from collections.abc import Iterator

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue.forms import Forms, forms_of
from wavelens.amdgpu.catalogue.support import Support
from wavelens.amdgpu.immediates.decoded import bits, listing
from wavelens.amdgpu.processors import Processor
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.gpu_lists import describe_gpus
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.rules.target.support.lacks import consequence, has_intrinsic, is_selected

_ORDERED_INDEX_MASK = 0x3F
_DWORD_COUNT_MASK = 0xF << 24


@call_check("*", severity=Severity.WARNING)
def unavailable_immediate(call: Call, facts: Facts) -> Iterator[Finding]:
    """The GPU has this intrinsic, but not with this constant operand.

    A load to LDS moves 1, 2 or 4 bytes, and 12 or 16 on gfx950 alone. `ds.ordered.add` must say how many
    words it counts from gfx10 on, and must not before. The message gives the values that this GPU takes.

    GPUs: those that llc 22 knows. The rule needs the GPU to be known.

    Not when: the value is none that the catalogue has tried, or for the reasons under
    `unavailable-intrinsic`. DPP controls are left to `unavailable-dpp-control`.

    Example:
        ; wavelens: mcpu=gfx942
        define void @copy(ptr addrspace(1) %p, ptr addrspace(3) inreg %to) {
          call void @llvm.amdgcn.load.to.lds(ptr addrspace(1) %p, ptr addrspace(3) %to, i32 16, i32 0, i32 0)
          ret void
        }
    """
    base, gpu = intrinsic_of(call) or "", facts.target.processor
    forms, is_ordered = forms_of(base), base.startswith("ds.ordered.")
    if gpu is None or not (is_ordered or (forms and forms.immediates)):
        return
    arguments = NamedArguments(call)
    faults = _ordered_count_faults(arguments, gpu) if is_ordered else _probed_faults(arguments, forms, gpu)
    for name, message in faults:
        if has_intrinsic(base, facts) and is_selected(call, facts):
            yield Finding(arguments[name], message)


def _probed_faults(
    arguments: NamedArguments, forms: Forms | None, gpu: Processor
) -> Iterator[tuple[str, str]]:
    assert forms
    for name in forms.immediates:
        value = arguments.constant(name)
        if value is None or not (support := forms.of_immediate(name, value, gpu)).is_lacking:
            continue
        message = f"{gpu} has no `{arguments.intrinsic}` with a {name} of {value}, so {consequence(support)}"
        if taken := forms.values_taken(name, gpu):
            message += f"; here it takes {listing(taken)}"
        others = describe_gpus(lambda other: forms.of_immediate(name, value, other) is Support.COMPILES)  # noqa: B023
        yield name, message + (f"; {value} is for {others}" if others else "")


def _ordered_count_faults(arguments: NamedArguments, gpu: Processor) -> Iterator[tuple[str, str]]:
    index, outcome = arguments.constant("index"), consequence(Support.REJECTED)
    if index is None:
        return
    has_count = gpu.major >= 10
    if has_count and not 1 <= bits(index, 24, 4) <= 4:
        yield "index", f"on {gpu}, bits 24 to 27 of the index must hold a count of 1 to 4 words, so {outcome}"
    elif index & ~(_ORDERED_INDEX_MASK | _DWORD_COUNT_MASK * has_count):
        yield "index", f"the index sets bits that {gpu} does not have, so {outcome}; it counts from 0 to 63"
    if arguments.constant("wave_done") and arguments.constant("wave_release") == 0:
        yield "wave_done", f"`wave_done` needs `wave_release` too, so {outcome}"
