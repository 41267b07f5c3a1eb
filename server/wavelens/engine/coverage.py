"""What the runs of a kernel covered, in words that imply no proof."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_MOST_REASONS = 2


class Coverage(NamedTuple):
    launches: int
    blocks_run: int
    blocks: int
    stopped: str = ""
    """Why no launch got to the end. Empty if one did."""
    has_race: bool = False

    def __str__(self) -> str:
        if not self.blocks_run:
            return f"not run ({self.stopped})"
        ran = f"ran {_launches(self.launches)}, {self.blocks_run:,} of {_blocks(self.blocks)}"
        if self.stopped:
            return f"{ran}, stopped early ({self.stopped})"
        return ran if self.has_race else f"{ran}, no race seen"


def describe_runs(coverages: Sequence[Coverage]) -> str:
    """One sentence, without its full stop. Empty if no kernel was to be run."""
    if len(coverages) <= 1:
        return "".join(map(str, coverages))
    ran = [each for each in coverages if each.blocks_run]
    launches, blocks_run = sum(each.launches for each in ran), sum(each.blocks_run for each in ran)
    blocks = sum(each.blocks for each in coverages)
    kernels = f"{len(ran):,} of {len(coverages):,} kernels"
    text = f"ran {kernels} on {_launches(launches)}, {blocks_run:,} of {_blocks(blocks)}"
    reasons = Counter(each.stopped for each in coverages if each.stopped)
    if not reasons:
        return text if any(each.has_race for each in ran) else f"{text}, no race seen"
    listed = [reason for reason, _ in reasons.most_common(_MOST_REASONS)]
    more = "; ..." if len(reasons) > _MOST_REASONS else ""
    return f"{text}; {reasons.total():,} did not get to the end ({'; '.join(listed)}{more})"


def _launches(count: int) -> str:
    return "1 launch" if count == 1 else f"{count:,} launches"


def _blocks(count: int) -> str:
    return "1 block" if count == 1 else f"{count:,} blocks"
