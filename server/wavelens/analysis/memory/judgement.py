"""When the cost of an access is worth an author's attention."""

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import library_function
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.memory.accesses import name_of
from wavelens.analysis.memory.costs import Costed
from wavelens.ir.instructions import Instruction

_WASTE = 4
# llc moves a smaller private array to registers or to LDS.
_SMALLEST_IN_SCRATCH = 256
_LANE_NUMBERS = ("workitem.id.x", "workitem.id.y", "workitem.id.z", "mbcnt.lo")


def knows_its_lanes(facts: Facts) -> bool:
    """Whether the function can tell its lanes apart. Most of a library cannot, and is not worth a look."""
    if facts.target.processor is None:
        return False
    is_kernel = facts.get(launch_of).convention is Convention.KERNEL
    for call in facts.function.calls:
        name = call.callee_name or "llvm."
        if intrinsic_of(call) in _LANE_NUMBERS or (
            not name.startswith("llvm.") and (is_kernel or library_function(name))
        ):
            return True
    return False


def is_conflicted(costed: Costed) -> bool:
    """Two turns are too few to rest on a guess: groups half as large might need one."""
    cost = costed.cost
    return bool(cost.conflicts and cost.banking and cost.conflicts.degree > 1 + cost.banking.is_guess)


def is_uncoalesced(costed: Costed, facts: Facts) -> bool:
    lines = costed.cost.lines
    if lines is None or lines.touched < _WASTE * lines.fewest:
        return False
    if costed.access.memory != "private":
        return True
    array = costed.access.array
    alloca = facts.function.values.get(name_of(array)[1:]) if array else None
    type = alloca.allocated_type if isinstance(alloca, Instruction) else None
    size = facts.function.scope.data_layout.alloc_size(type) if type else None
    return size is not None and size >= _SMALLEST_IN_SCRATCH
