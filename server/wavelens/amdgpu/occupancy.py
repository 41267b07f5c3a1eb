"""How many waves fit on a SIMD, what limits them, and how near the next step is."""

import math
from typing import Literal, NamedTuple

from wavelens.amdgpu.machine_code import Resources
from wavelens.amdgpu.processors import Processor

Limit = Literal["vgprs", "sgprs", "lds", "launch_bounds", "hardware"]

_KIB = 1024
_WITH_HALF_AS_MANY_VGPRS_AGAIN = ("gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201")
# Up to gfx9, the most SGPRs that each of 10, 9, 8 ... waves can have. Later GPUs have enough for all.
_SGPR_STEPS_BEFORE_GFX8 = (48, 56, 64, 72, 80)
_SGPR_STEPS = (80, 88, 100)
_WAVE_SLOTS_BEFORE_GFX10 = 10


class Occupant(NamedTuple):
    """What decides how a kernel's waves share the hardware, apart from its resources."""

    processor: Processor
    wave_size: int
    workgroup_lanes: int | None = None
    is_cu_mode: bool = False
    """From gfx10, whether a work-group keeps to one compute unit of the two in a work-group processor."""

    @property
    def most_waves(self) -> int:
        processor = self.processor
        if processor.major < 10:
            return 8 if processor.is_gfx90a_family else _WAVE_SLOTS_BEFORE_GFX10
        return 20 if processor.version < (10, 3, 0) else 16

    @property
    def waves_per_group(self) -> int | None:
        return math.ceil(self.workgroup_lanes / self.wave_size) if self.workgroup_lanes else None

    @property
    def simds(self) -> int:
        """How many share one LDS, and with it the waves of a work-group."""
        is_half = self.is_cu_mode and self.processor.major >= 10 and not self.processor.is_gfx1250_family
        return 2 if is_half else 4

    def waves_that_vgprs_allow(self, vgprs: int) -> int:
        total, granule = self._vgpr_file()
        return min(max(total // _rounded_up(max(vgprs, 1), granule), 1), self.most_waves)

    def most_vgprs_for(self, waves: int) -> int:
        total, granule = self._vgpr_file()
        return total // waves // granule * granule

    def waves_that_sgprs_allow(self, sgprs: int) -> int:
        if self.processor.major >= 10:
            return self.most_waves
        steps = _SGPR_STEPS if self.processor.major >= 8 else _SGPR_STEPS_BEFORE_GFX8
        return min(_WAVE_SLOTS_BEFORE_GFX10 - sum(sgprs > step for step in steps), self.most_waves)

    def waves_that_lds_allows(self, lds_bytes: int) -> int | None:
        """On the busiest SIMD, when each work-group takes that much. None if it is no known limit."""
        if lds_bytes <= 0 or self.waves_per_group is None or self.processor.major >= 13:
            return None
        total, granule = self._lds()
        groups = total // _rounded_up(lds_bytes, granule)
        return math.ceil(groups * self.waves_per_group / self.simds)

    def most_lds_for(self, groups: int) -> int:
        total, granule = self._lds()
        return total // groups // granule * granule

    def _vgpr_file(self) -> tuple[int, int]:
        """The registers that a lane's SIMD has, and how many are handed out at a time."""
        processor = self.processor
        if processor.major < 10:
            return (512, 8) if processor.is_gfx90a_family else (256, 4)
        if processor.name in _WITH_HALF_AS_MANY_VGPRS_AGAIN:
            total, granule = 1536, 24
        else:
            total, granule = 1024, 8 if processor.version < (10, 3, 0) else 16
        return (total, granule) if self.wave_size == 32 else (total // 2, granule // 2)

    def _lds(self) -> tuple[int, int]:
        """The bytes that `simds` share, and how many are handed out at a time."""
        processor = self.processor
        if processor.is_gfx1250_family:
            return 320 * _KIB, 2 * _KIB
        if processor.name == "gfx950":
            return 160 * _KIB, 1280
        if processor.major >= 10:
            return 32 * _KIB * self.simds, _KIB if processor.version >= (10, 3, 0) else 512
        return 64 * _KIB, 256 if processor.major == 6 else 512


class Step(NamedTuple):
    """The next occupancy at which another whole work-group fits, and the one resource in its way."""

    waves: int
    resource: Limit
    used: int
    allowed: int


def at_launch(resources: Resources, occupant: Occupant, launch_lds_bytes: int) -> Resources:
    """With the LDS that is allocated at launch, which the compiler does not know of."""
    if resources.lds_bytes is None:
        return resources
    lds_bytes, occupancy = resources.lds_bytes + launch_lds_bytes, None
    if resources.occupancy and occupant.workgroup_lanes:
        allowed = occupant.waves_that_lds_allows(lds_bytes)
        occupancy = resources.occupancy if allowed is None else min(resources.occupancy, allowed)
    return resources._replace(lds_bytes=lds_bytes, occupancy_at_launch=occupancy)


def limit_of(resources: Resources, occupant: Occupant) -> Limit | None:
    """Where registers and LDS allow the same, it is the registers."""
    waves = resources.waves
    if waves is None:
        return None
    if waves >= occupant.most_waves:
        return "hardware"
    return next(
        (limit for limit, allowed in _allowed(resources, occupant) if allowed <= waves), "launch_bounds"
    )


def next_step(resources: Resources, occupant: Occupant) -> Step | None:
    """None if nothing is in the way, or if less of any one resource would not be enough."""
    waves, waves_per_group = resources.waves, occupant.waves_per_group
    if not waves or not waves_per_group:
        return None
    groups = waves * occupant.simds // waves_per_group + 1
    wanted = math.ceil(groups * waves_per_group / occupant.simds)
    in_the_way = [limit for limit, allowed in _allowed(resources, occupant) if allowed < wanted]
    if wanted > occupant.most_waves or in_the_way != [limit_of(resources, occupant)]:
        return None
    if in_the_way == ["vgprs"] and resources.vgprs:
        return Step(wanted, "vgprs", resources.vgprs, occupant.most_vgprs_for(wanted))
    if in_the_way == ["lds"] and resources.lds_bytes:
        return Step(wanted, "lds", resources.lds_bytes, occupant.most_lds_for(groups))
    return None


def _allowed(resources: Resources, occupant: Occupant) -> list[tuple[Limit, int]]:
    by_lds = occupant.waves_that_lds_allows(resources.lds_bytes or 0)
    return [
        ("vgprs", occupant.waves_that_vgprs_allow(resources.vgprs or 0)),
        ("lds", occupant.most_waves if by_lds is None else by_lds),
        ("sgprs", occupant.waves_that_sgprs_allow(resources.sgprs or 0)),
    ]


def _rounded_up(amount: int, granule: int) -> int:
    return math.ceil(amount / granule) * granule
