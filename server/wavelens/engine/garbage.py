"""Runs Python's cycle collector at moments of our choosing.

Left to itself it scans a library's million parsed objects again and again, for a second at a time. Those
hold no cycles, so they are frozen out of its sight; only the IR of functions needs collecting.
"""

import ctypes
import gc
import sys
import time

from wavelens.caches import clear_caches

_ALLOCATIONS_PER_COLLECTION = 20_000
_ALLOCATIONS_WHILE_USER_WAITS = 1_000_000
_SECONDS_WITHOUT_A_PAUSE = 2
_FREEZES_PER_FULL_COLLECTION = 20
_DROPPED_SHARE_WORTH_A_SCAN = 0.25


class Collector:
    def __init__(self) -> None:
        self._dropped_lines = 0
        self._freezes = 0
        self._untidy_since: float | None = None

    def take_over(self) -> None:
        """For the rest of the process. Without this, the other methods do nothing."""
        gc.disable()
        gc.freeze()

    def tidy(self, is_loading: bool = False) -> None:
        """Call between pieces of work. While a large file `is_loading`, what survives is there to stay."""
        allocations, young_collections, _ = gc.get_count()
        if not gc.isenabled() and (allocations > _ALLOCATIONS_PER_COLLECTION or young_collections):
            gc.collect()
            self._untidy_since = None
            if is_loading:
                gc.freeze()
                self._freezes += 1

    def tidy_if_overdue(self) -> None:
        """Call while someone waits for an answer. It scans only what is new since the last collection."""
        if not gc.isenabled() and gc.get_count()[0] > _ALLOCATIONS_WHILE_USER_WAITS:
            gc.collect(0)

    def tidy_if_long_ago(self) -> None:
        """Call after an answer, for the edits that keep coming without a pause."""
        if self._untidy_since is None:
            self._untidy_since = time.monotonic()
        elif time.monotonic() - self._untidy_since > _SECONDS_WITHOUT_A_PAUSE:
            self.tidy()

    def tidy_between_files(self) -> None:
        """Call before each file of a batch, since nothing of the last one is needed again."""
        if self._freezes > _FREEZES_PER_FULL_COLLECTION:
            self._collect_everything()
        self.tidy()

    def release(self, dropped_lines: int, open_lines: int) -> None:
        """Frees the analysis of dropped text, frozen parts included, once that is worth a full scan."""
        self._dropped_lines += dropped_lines
        if not gc.isenabled() and self._dropped_lines >= _DROPPED_SHARE_WORTH_A_SCAN * open_lines:
            self._collect_everything()
            _return_free_pages()

    def _collect_everything(self) -> None:
        self._dropped_lines = self._freezes = 0
        clear_caches()
        gc.unfreeze()
        gc.collect()
        gc.freeze()


def _return_free_pages() -> None:
    """glibc would keep several times a large file's size for later."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


collector = Collector()
