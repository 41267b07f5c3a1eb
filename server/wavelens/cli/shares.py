"""Divides one large file among the cores. Each worker reads all of it, and checks its own part."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wavelens.syntax.segment import Segment
from wavelens.text.limits import MAX_FILE_BYTES

# For less than this, reading the file once more costs about as much as sharing it saves.
_BYTES_WORTH_A_WORKER = 2_000_000
# Each holds the whole text, so more would cost much memory and save little time.
_MOST_SHARES = 4


class Share(NamedTuple):
    place: int
    among: int

    @property
    def is_first(self) -> bool:
        return self.place == 0

    def of(self, segments: Sequence[Segment]) -> list[Segment]:
        """Neighbours stay together, since they tend to call each other and to have the same shapes."""
        line_count = max(1, segments[-1].stop) if segments else 1
        return [each for each in segments if each.start * self.among // line_count == self.place]


WHOLE = Share(0, 1)


def shares_of(path: str, cores: int) -> list[Share]:
    count = 1
    with suppress(OSError):
        size = os.path.getsize(path)
        worthwhile = min(cores, _MOST_SHARES, size // _BYTES_WORTH_A_WORKER)
        if worthwhile > 1 and size <= MAX_FILE_BYTES:
            # One huge function or constant cannot be shared.
            data = Path(path).read_bytes()
            # The dumps of passes are compared with each other, so one worker needs them all.
            count = 1 if b"*** IR Dump " in data else max(1, min(worthwhile, data.count(b"\ndefine ")))
    return [Share(place, count) for place in range(count)]
