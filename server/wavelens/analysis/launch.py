"""How a function is entered, and how its work-items are laid out in waves."""

import re
from enum import Enum, auto
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant
from wavelens.ir.function import Function

MAX_WORK_GROUP_SIZE = 1024
ID_DIMENSIONS = {"workitem.id.x": 0, "workitem.id.y": 1, "workitem.id.z": 2}
_FLAT_SIZE = re.compile(r"\s*[0-9]{1,9}\s*,\s*([1-9][0-9]{0,8})\s*")


class Convention(Enum):
    KERNEL = auto()
    SHADER = auto()
    CALLABLE_SHADER = auto()
    CALLABLE = auto()


def _spellings(convention: Convention, **numbers: int) -> dict[str, Convention]:
    return dict.fromkeys([*numbers, *(f"cc {number}" for number in numbers.values())], convention)


_CONVENTIONS = (
    _spellings(Convention.KERNEL, amdgpu_kernel=91, spir_kernel=76)
    | _spellings(Convention.SHADER, amdgpu_vs=87, amdgpu_gs=88, amdgpu_ps=89, amdgpu_cs=90)
    | _spellings(Convention.SHADER, amdgpu_hs=93, amdgpu_ls=95, amdgpu_es=96)
    | _spellings(
        Convention.CALLABLE_SHADER, amdgpu_gfx=100, amdgpu_cs_chain=104, amdgpu_cs_chain_preserve=105
    )
)


class Launch(NamedTuple):
    """None means unknown."""

    convention: Convention
    wave_size: int | None
    required_size: tuple[int, ...] | None
    """X, Y and Z of `!reqd_work_group_size`."""
    flat_limit: int | None
    """The upper bound in "amdgpu-flat-work-group-size"."""
    hides_required_size: bool
    """It has a required size that cannot be read."""

    @property
    def has_one_work_item(self) -> bool:
        return self.flat_limit == 1 or self.required_size == (1, 1, 1)

    @property
    def lane_bits(self) -> int:
        """How many low bits of a work-item's number can differ within a wave."""
        return (self.wave_size or 64).bit_length() - 1

    @property
    def aligns_waves(self) -> bool:
        """Whether the x ids of a wave differ in their `lane_bits` only."""
        size = self.required_size
        return size is not None and (size[1:] == (1, 1) or size[0].bit_count() == 1)

    def has_uniform_id(self, dimension: int) -> bool:
        size = self.required_size
        if size is None or dimension == 0:
            return False
        return size[dimension] == 1 or (size[0].bit_count() == 1 and size[0] >> self.lane_bits > 0)

    def highest_id(self, dimension: int) -> int:
        if self.required_size:
            return self.required_size[dimension] - 1
        return (self.flat_limit or MAX_WORK_GROUP_SIZE) - 1

    def at_best(self) -> "Launch":
        """With each unknown filled in so that the most values are uniform."""
        size = (MAX_WORK_GROUP_SIZE, 1, 1) if self.hides_required_size else self.required_size
        return self._replace(wave_size=self.wave_size or 32, required_size=size)


def is_kernel(function: Function) -> bool:
    return _CONVENTIONS.get(function.calling_convention) is Convention.KERNEL


def launch_of(facts: Facts) -> Launch:
    function, target = facts.function, facts.target
    attributes = function.attributes
    flat = _FLAT_SIZE.fullmatch(attributes.strings.get("amdgpu-flat-work-group-size", ""))
    is_sized = function.prototype.has_metadata("reqd_work_group_size")
    size = _required_size(function) if is_sized else None
    # A missing attribute group may set the wave size, unless the GPU has only one.
    is_settled = attributes.is_complete or (target.processor and len(target.processor.wave_sizes) == 1)
    return Launch(
        _CONVENTIONS.get(function.calling_convention, Convention.CALLABLE),
        target.wave_size if is_settled else None,
        size,
        int(flat[1]) if flat else None,
        hides_required_size=size is None and (is_sized or function.prototype.is_broken),
    )


def _required_size(function: Function) -> tuple[int, ...] | None:
    elements = function.metadata("reqd_work_group_size") or ()
    size = tuple(each.value for each in elements if isinstance(each, IntConstant) and each.signed > 0)
    return size if len(size) == len(elements) == 3 else None
