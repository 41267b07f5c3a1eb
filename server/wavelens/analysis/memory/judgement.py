"""When the cost of an access is worth an author's attention."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.libraries import is_in_installed_library
from wavelens.analysis.memory.accesses import name_of
from wavelens.analysis.memory.costs import Costed
from wavelens.analysis.memory.neighbours import Together, together
from wavelens.analysis.memory.triton import is_from_triton, multiplies_matrices
from wavelens.ir.instructions import Instruction

# How many times the fewest lines an access must touch by itself, and with its neighbours or over a whole run.
_WASTE = 4
_WASTE_IN_ALL = 2
# llc moves a smaller private array to registers or to LDS.
_SMALLEST_IN_SCRATCH = 256


def is_costly(costed: Costed, facts: Facts) -> bool:
    return is_conflicted(costed, facts) or is_uncoalesced(costed, facts)


def is_conflicted(costed: Costed, facts: Facts) -> bool:
    """In every model. Triton and libraries lay out LDS themselves, and no setting cures what they leave."""
    if costed.cost.degrees.least == 1 or facts.get(is_from_triton):
        return False
    return not is_in_installed_library(costed.access.instruction, facts)


def is_scattered(costed: Costed) -> bool:
    """Whether it wastes most of its cache lines, taken by itself."""
    return costed.cost.lines is not None and costed.cost.lines.waste >= _WASTE


def is_uncoalesced(costed: Costed, facts: Facts) -> bool:
    if not is_scattered(costed):
        return False
    totals = costed.observed.totals if costed.observed else None
    if totals and totals.lines < _WASTE_IN_ALL * totals.fewest_lines:
        return False
    if costed.access.memory == "private":
        return _stays_in_scratch(costed, facts)
    waste = costed.cost.line_size / with_neighbours(costed, facts).bytes_per_line
    return waste >= (_WASTE if _is_layout_given(costed, facts) else _WASTE_IN_ALL)


def with_neighbours(costed: Costed, facts: Facts) -> Together:
    """Where the author chose only the block, and not each lane's part of it, the whole block counts."""
    return together(costed, facts, in_whole_group=_is_layout_given(costed, facts))


def _is_layout_given(costed: Costed, facts: Facts) -> bool:
    is_store = costed.access.operation.kind != "load"
    return facts.get(is_from_triton) or (is_store and facts.get(multiplies_matrices))


def _stays_in_scratch(costed: Costed, facts: Facts) -> bool:
    array = costed.access.array
    alloca = facts.function.values.get(name_of(array)[1:]) if array else None
    type = alloca.allocated_type if isinstance(alloca, Instruction) else None
    size = facts.function.scope.data_layout.alloc_size(type) if type else None
    return size is not None and size >= _SMALLEST_IN_SCRATCH
