"""A progress bar on a terminal, for work that turns out to be long."""

import sys
import time
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

_QUIET_SECONDS = 0.5


class ProgressBar:
    def __init__(self, total: int, label: str = "Checking") -> None:
        self.total = total
        self._label = label
        self._due = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else None
        self._bar: tqdm[NoReturn] | None = None

    def show(self, done: float) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif self._due is not None and time.monotonic() > self._due:
            # Imported late: a short run would spend a good part of its time on it.
            from tqdm import tqdm

            self._bar = tqdm(
                total=self.total,
                initial=done,
                desc=self._label,
                leave=False,
                bar_format="{l_bar}{bar}| {remaining}",
            )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
