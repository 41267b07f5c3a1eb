"""A reference interpreter that runs one function for a whole wave.

It is an oracle for the analyses and the rules, so it imports nothing from wavelens. In a lane, a scalar
(integer, float or pointer) is its bits as an unsigned int, a vector is a tuple, and poison is None. So are
undef and any result that the hardware leaves undefined.
"""

from tests.wave_model.compare import assert_same_lanes, random_masks
from tests.wave_model.errors import StepLimit, UndefinedBehavior, Unsupported
from tests.wave_model.machine import Result, Trace, run

__all__ = [
    "Result",
    "StepLimit",
    "Trace",
    "UndefinedBehavior",
    "Unsupported",
    "assert_same_lanes",
    "random_masks",
    "run",
]
