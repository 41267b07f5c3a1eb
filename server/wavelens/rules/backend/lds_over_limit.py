from collections.abc import Iterator

from wavelens.amdgpu.conventions import ENTRY_POINTS, convention_name
from wavelens.amdgpu.limits import lds_limit
from wavelens.analysis.facts import Facts
from wavelens.analysis.static_lds import Sizes, lds_reached
from wavelens.ir import traits
from wavelens.ir.instructions import Instruction
from wavelens.ir.locating import header_place
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.shared.selection import is_emitted

_MOST_NOTES = 4


@function_check(Severity.WARNING, needs=[traits.CONVENTION])
def lds_over_limit(facts: Facts) -> Iterator[Finding]:
    """A kernel uses more LDS than a work-group can have.

    Every LDS variable that the kernel or any function that it may call names is allocated for the whole
    launch. Most GPUs have 64 KiB for a work-group; gfx950 has 160 and gfx1250 has 320. The finding is where
    the kernel reaches its largest variable. LDS that is added at launch counts too, if its size is known.

    GPUs: all. The rule needs the GPU to be known.

    Not when: only padding between variables, or a variable behind an indirect call, takes it over the limit.
    Outside HSA and PAL, a shader's external variables do not count, since the driver places them.

    Example:
        ; wavelens: mcpu=gfx942
        @tile = internal addrspace(3) global [128 x [160 x float]] poison

        define amdgpu_kernel void @clear() {
          store float 0.0, ptr addrspace(3) @tile
          ret void
        }
    """
    function, gpu = facts.function, facts.target.processor
    convention = convention_name(function.calling_convention)
    limit = lds_limit(gpu) if gpu and convention in ENTRY_POINTS else None
    if limit is None:
        return
    sizes: Sizes = {}
    places: dict[str, Instruction] = {}
    for instruction, reached in lds_reached(facts):
        sizes |= reached
        places = dict.fromkeys(reached, instruction) | places
    static, at_launch = sum(sizes.values()), facts.target.launch_lds_bytes or 0
    if static + at_launch <= limit or not facts.get(is_emitted):
        return
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:_MOST_NOTES]
    notes = [Note(places[name].span, f"`@{name}` takes {sizes[name]} bytes") for name in largest]
    used, outcome = (
        (static, "llc cannot compile it") if static > limit else (static + at_launch, "it cannot be launched")
    )
    message = f"`@{function.name}` uses {used} bytes of LDS, and {gpu} has {limit}, so {outcome}"
    where = places[largest[0]] if largest else header_place(function).name
    yield Finding(where, message, notes=notes if len(sizes) > 1 else ())
