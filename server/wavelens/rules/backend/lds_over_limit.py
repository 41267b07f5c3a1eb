from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.conventions import ENTRY_POINTS, KERNELS, convention_name
from wavelens.amdgpu.limits import lds_limit
from wavelens.analysis.call_graph import reachable_from, summary_of
from wavelens.analysis.facts import Facts, ModuleView
from wavelens.ir import traits
from wavelens.ir.instructions import Instruction
from wavelens.ir.locating import header_place
from wavelens.rules.backend.support.modules import globals_used
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.shared.indexes import calls_by_callee
from wavelens.rules.shared.selection import is_compiled

Sizes = dict[str, int]
_MOST_NOTES = 4


@function_check(Severity.WARNING, needs=[traits.CONVENTION])
def lds_over_limit(facts: Facts) -> Iterator[Finding]:
    """A kernel uses more LDS than a work-group can have.

    Every LDS variable that the kernel or any function that it may call names is allocated for the whole
    launch. Most GPUs have 64 KiB for a work-group; gfx950 has 160 and gfx1250 has 320. The finding is where
    the kernel reaches its largest variable. LDS that is added at launch counts too, if its size is known.

    GPUs: all. The rule needs the GPU to be known.

    Not when: only padding between variables, or a variable behind an indirect call, takes it over the limit.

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
    for instruction, reached in _lds_reached(facts, follows_calls=convention in KERNELS):
        sizes |= reached
        places = dict.fromkeys(reached, instruction) | places
    static, at_launch = sum(sizes.values()), facts.target.launch_lds_bytes or 0
    if static + at_launch <= limit:
        return
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:_MOST_NOTES]
    notes = [Note(places[name].span, f"`@{name}` takes {sizes[name]} bytes") for name in largest]
    used, outcome = (
        (static, "llc cannot compile it") if static > limit else (static + at_launch, "it cannot be launched")
    )
    message = f"`@{function.name}` uses {used} bytes of LDS, and {gpu} has {limit}, so {outcome}"
    where = places[largest[0]] if largest else header_place(function).name
    yield Finding(where, message, notes=notes if len(sizes) > 1 else ())


def _lds_reached(facts: Facts, follows_calls: bool) -> Iterator[tuple[Instruction, Sizes]]:
    yield from _lds_named(facts)
    for name, (call, *_) in facts.get(calls_by_callee).items() if follows_calls else ():
        reached = facts.ask(_lds_below, name) if name and not name.startswith("llvm.") else None
        if reached and is_compiled(call, facts):
            yield call, reached


def _lds_named(facts: Facts) -> Iterator[tuple[Instruction, Sizes]]:
    scope = facts.function.scope
    for name, users in facts.get(globals_used).items():
        variable = scope.variable(name)
        if variable and variable.address_space == AddressSpace.LDS and not variable.is_constant:
            size = scope.data_layout.alloc_size(variable.value_type)
            if size and (user := next((each for each in users if is_compiled(each, facts)), None)):
                yield user, {name: size}


def _own_lds(facts: Facts) -> Sizes:
    return {name: size for _, sizes in _lds_named(facts) for name, size in sizes.items()}


def _lds_below(module: ModuleView, callee: str) -> Sizes:
    """The variables that a function names, itself or through its callees."""
    summaries = (module.ask(summary_of, _own_lds, name) for name in module.ask(reachable_from, callee))
    return {name: size for sizes in summaries if sizes for name, size in sizes.items()}
