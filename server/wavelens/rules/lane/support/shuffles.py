"""What the rules for wave.shuffle and ds.bpermute share."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.values.lane_values import Lanes, lane_values
from wavelens.ir.instructions import Operand

BYTES_PER_LANE = 4
"""ds.bpermute names a lane by an address."""

LOSES_ZERO = "an inactive source lane no longer gives 0"


def source_lanes(selector: Operand, facts: Facts, step: int = 1) -> Lanes | None:
    """The lane that each lane reads, if that is fixed and within the wave. `step` is one lane's worth."""
    values = lane_values(selector.value, facts)
    if values is None or any(each % step for each in values) or max(values) >= step * len(values):
        return None
    return tuple([each // step for each in values])


def only_source(sources: Lanes | None) -> int | None:
    """The lane that all lanes read, if there is one."""
    return sources[0] if sources and len(set(sources)) == 1 else None
