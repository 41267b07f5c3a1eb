"""One record for each intrinsic: what it does beside computing a result from its own lane's operands.

LLVM's declarations give purity, convergence and the effect on memory, through `data/traits.tsv`. They do not
say how an intrinsic involves other lanes, so `_CROSSINGS` does.
"""

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from wavelens.amdgpu.tables import read_table
from wavelens.caches import bounded_cache


class MemoryEffect(Enum):
    """Each value is its letter in the table."""

    NONE = "-"
    HIDDEN = "h"
    """It touches only state that no load or store can reach."""
    READS = "r"
    WRITES = "w"
    """It may read too."""


class Crossing(Enum):
    """How the result or the effect depends on the other lanes."""

    NONE = auto()
    READS_ACTIVE_LANE = auto()
    READS_ANY_LANE = auto()
    """It can fetch the register of a lane that is inactive."""
    WRITES_ANY_LANE = auto()
    """It writes lanes whether or not they are active."""
    TRADES_ANY_LANE = auto()
    """Both of those."""
    POLLS_WAVE = auto()
    """It gathers a bit or a number from each active lane."""
    READS_QUAD = auto()
    """Interpolation, votes in a quad, and sampling that works out its own derivatives."""
    BARRIER = auto()


class Traits(NamedTuple):
    is_pure: bool
    """A call may go once nothing uses its result."""
    is_convergent: bool
    memory: MemoryEffect
    crossing: Crossing
    gives_one_result: bool = False
    """All lanes get the same result, although LLVM does not count on that."""
    wakes_lanes: bool = False
    """It runs code in lanes that were inactive."""
    ends_lanes: bool = False
    """It may turn lanes off for the rest of the function."""

    @property
    def is_cross_lane(self) -> bool:
        """Whether its result or effect plainly changes with the set of lanes that run it together."""
        return self.is_convergent and self.crossing is not Crossing.NONE

    @property
    def reads_inactive_lanes(self) -> bool:
        return self.crossing in (Crossing.READS_ANY_LANE, Crossing.TRADES_ANY_LANE)

    @property
    def writes_inactive_lanes(self) -> bool:
        return self.crossing in (Crossing.WRITES_ANY_LANE, Crossing.TRADES_ANY_LANE)


UNKNOWN = Traits(is_pure=False, is_convergent=False, memory=MemoryEffect.WRITES, crossing=Crossing.NONE)

# The first pattern that matches the whole name holds.
_CROSSINGS = {
    r"permlane\.idx\.gen": Crossing.NONE,
    r"permlane\d+\.swap": Crossing.TRADES_ANY_LANE,
    r"readlane|permlane.*|ds\.bpermute\.fi\.b32|(mov|update)\.dpp8?": Crossing.READS_ANY_LANE,
    r"readfirstlane|ds\.(b?permute|swizzle)|wave\.shuffle|cvt\.scale\..*": Crossing.READS_ACTIVE_LANE,
    r"writelane|(mfma|smfmac|wmma|swmmac)\..*|.*\.(load|read)\.tr.*": Crossing.WRITES_ANY_LANE,
    r"ballot|[if]cmp|wave\.reduce\..*|ds\.(append|consume)": Crossing.POLLS_WAVE,
    r"wqm\.vote|interp\..*|image\.(getlod|sample|gather4)(?!.*\.(l|lz|d|cd)\.).*": Crossing.READS_QUAD,
    r"s\.barrier(\.signal.*|\.wait)?|s\.cluster\.barrier|ds\.gws\.barrier": Crossing.BARRIER,
}
_GIVES_ONE_RESULT = r"wave\.reduce\..*|s\.(wqm|quadmask|bitreplicate)"
_WAKES_LANES = r"(strict\.|soft)?w[wq]m|set\.inactive.*|(init|call)\.whole\.wave|init\.exec.*"
_ENDS_LANES = r"kill|wqm\.demote|init\.exec.*"

# LLVM 22 lacks these, so each takes the row of its nearest relative.
_RELATIVES = {
    "cvt.scalef32.pk32.bf6.f32": "cvt.scalef32.pk32.bf6.f16",
    "cvt.scalef32.pk32.fp6.f32": "cvt.scalef32.pk32.fp6.f16",
    "global.load.tr": "global.load.tr.b64",
    "ldexp": "llvm.ldexp",
    "s.barrier.signal.isfirst.var": "s.barrier.signal.isfirst",
    "wmma.f64.16x16x4.f64": "wmma.f32.16x16x4.f32",
}


@cache
def _rows() -> dict[str, str]:
    """Each row has `p` if it is pure, `c` if it is convergent, and last the letter of its `MemoryEffect`."""
    return read_table("traits")


@bounded_cache(2048)
def traits_of(intrinsic: str | None) -> Traits:
    """For a name as `called_intrinsic` gives it. Anything else, and None, gives `UNKNOWN`."""
    row = intrinsic and _rows().get(_RELATIVES.get(intrinsic, intrinsic))
    if not (intrinsic and row):
        return UNKNOWN
    crossings = (crossing for pattern, crossing in _CROSSINGS.items() if re.fullmatch(pattern, intrinsic))
    return Traits(
        is_pure="p" in row,
        is_convergent="c" in row,
        memory=MemoryEffect(row[-1]),
        crossing=Crossing.NONE if intrinsic.startswith("llvm.") else next(crossings, Crossing.NONE),
        gives_one_result=bool(re.fullmatch(_GIVES_ONE_RESULT, intrinsic)),
        wakes_lanes=bool(re.fullmatch(_WAKES_LANES, intrinsic)),
        ends_lanes=bool(re.fullmatch(_ENDS_LANES, intrinsic)),
    )
