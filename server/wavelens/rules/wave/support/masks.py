"""Lane masks, as ballots and wave-wide comparisons return them."""

from wavelens.amdgpu.target import Target
from wavelens.rules.shared.wave_size import most_lanes
from wavelens.syntax.types import IntType, Type


def holds_every_lane(type: Type, target: Target) -> bool:
    """Whether a mask of this type is sure to have a bit for each lane."""
    return isinstance(type, IntType) and type.bits >= most_lanes(target)
