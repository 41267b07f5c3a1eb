"""Changes that would make a divergent value uniform. Each is checked by analysing the function again."""

from typing import NamedTuple

from wavelens.amdgpu.calls import intrinsic_of, is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import ID_DIMENSIONS, launch_of
from wavelens.analysis.registers.needs import Need, scalar_need
from wavelens.analysis.uniformity.propagation import Caution
from wavelens.analysis.uniformity.sources import added_inreg
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Argument, Local
from wavelens.ir.values import Value

# Each round costs one analysis, and advice with more parts than this helps nobody.
_MOST_CHANGES = 4


class Advice(NamedTuple):
    """With all its changes together, the value is uniform."""

    text: str
    work_group_size: tuple[int, ...] | None
    inreg: tuple[Argument, ...]


def advice(facts: Facts, value: Value) -> list[Advice]:
    """Removes the source at the end of the value's chain, then the next, for as long as it can."""
    uniformity = facts.get(Uniformity)
    if not isinstance(value, Local) or not uniformity.is_divergent(value):
        return []
    size = None
    inreg: list[Argument] = []
    for _ in range(_MOST_CHANGES):
        source = _source_of(uniformity, value)
        if isinstance(source, Argument) and not source.is_broken and source not in inreg:
            inreg.append(source)
        elif size is None and is_call_to(source, *ID_DIMENSIONS):
            size = _plausible_size(facts)
            if size is None:
                break
        else:
            break
        launch = facts.get(launch_of)._replace(required_size=size or facts.get(launch_of).required_size)
        supposed = facts.supposing(launch_of, launch).supposing(added_inreg, frozenset(inreg))
        uniformity = supposed.get(Uniformity)
        if not uniformity.is_divergent(value):
            inreg.sort(key=lambda argument: argument.index)
            feeds_scalar = size is not None and scalar_need(value, supposed) is Need.CERTAIN
            return [Advice(_wording(value, size, inreg, feeds_scalar), size, tuple(inreg))]
    return []


def _source_of(uniformity: Uniformity, value: Local) -> Local:
    causes = uniformity.at(Caution.ASSUMPTIONS).causes
    while (cause := causes[value.index]) and cause is not value:
        value = cause
    return value


def _plausible_size(facts: Facts) -> tuple[int, ...] | None:
    """A size with whole waves along x, and with room in each dimension whose id the function reads."""
    launch = facts.get(launch_of)
    if launch.required_size or launch.hides_required_size:
        return None
    called = set(map(intrinsic_of, facts.function.calls))
    y, z = (2 if f"workitem.id.{axis}" in called else 1 for axis in "yz")
    x = (launch.flat_limit or 256) // (y * z)
    return (x, y, z) if x > 1 else None


def _wording(value: Local, size: tuple[int, ...] | None, inreg: list[Argument], feeds_scalar: bool) -> str:
    changes, conditions = [], []
    if size:
        changes.append(f"a !reqd_work_group_size such as {'x'.join(map(str, size))}")
        conditions.append("every launch has that size")
    if inreg:
        changes.append(f"inreg on {', '.join(argument.text for argument in inreg)}")
        conditions.append(f"every caller passes {'a uniform value' if len(inreg) == 1 else 'uniform values'}")
    claim = f"With {' and '.join(changes)}, {value.text if value.name else 'this'} is uniform"
    text = f"{claim}. That is right only if {' and '.join(conditions)}"
    caveat = ". An id stays in a vector register, so a descriptor or scalar offset still needs readfirstlane"
    return text + caveat if feeds_scalar else text
