"""The work-group's barrier. Arrivals match by count, wherever in the code they happen."""

import numpy as np
from numpy.typing import NDArray

Waves = NDArray[np.bool_]


class Barrier:
    def __init__(self, live: Waves) -> None:
        self.arrivals = np.zeros(len(live), np.int64)
        self.waits = np.zeros(len(live), np.int64)
        """How many waits each wave has behind it."""
        self.live = live
        """The waves that have not ended. The barrier expects only these."""

    def signal(self, waves: Waves) -> None:
        self.arrivals = self.arrivals + waves

    def passable(self, waves: Waves) -> Waves:
        """Those of `waves` whose next wait would be over at once."""
        return np.asarray(waves & (self.waits < min(self.arrivals[self.live].tolist())))

    def let_pass(self, waves: Waves) -> None:
        self.waits = self.waits + waves
