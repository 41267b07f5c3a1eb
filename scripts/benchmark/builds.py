"""A cache with many builds of one source file."""

import os
import shutil
import statistics
import time
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from client import serving
from processes import WAVELENS, cost_of, median_cost

_SMALL_BYTES = 20_000


class Seconds(NamedTuple):
    kernels: float
    first_lens: float
    first_check: float
    repeated_check: float


def with_many_builds(source: Path, count: int, folder: Path, runs: int) -> Seconds:
    """The builds that lie beside `source` are copied in turn, as an autotuner might have left them.

    `check` gets only the small ones. That keeps its first run short, and makes a tenth of it harder to meet.
    """
    originals = sorted(source.parent.glob("*/*.llir"))
    small = [each for each in originals if each.stat().st_size < _SMALL_BYTES]
    mixed, quick = (
        _copied(source, originals, count, folder / "all"),
        _copied(source, small, count, folder / "small"),
    )
    check: list[str | Path] = [WAVELENS, "check", quick, "--builds", quick.parent]
    with patch.dict(os.environ, XDG_CACHE_HOME=str(folder / "own")):
        return Seconds(
            median_cost([WAVELENS, "kernels", mixed.parent], runs).seconds,
            statistics.median(_first_lens(mixed, mixed.parent) for _ in range(runs)),
            cost_of(check).seconds,
            median_cost(check, runs).seconds,
        )


def _copied(source: Path, originals: list[Path], count: int, cache: Path) -> Path:
    """Gives the path of the source's copy, which lies among the builds."""
    for number in range(count):
        original, copy = originals[number % len(originals)], cache / f"{number:05}"
        copy.mkdir(parents=True)
        for file in original.parent.iterdir():
            shutil.copyfile(file, copy / file.name)
        # With equal texts, the result of one build could stand for the others.
        with (copy / original.name).open("a") as ir:
            ir.write(f"; build {number}\n")
    return Path(shutil.copy2(source, cache))


def _first_lens(source: Path, cache: Path) -> float:
    """From opening the file in a server that is running."""
    with serving(next(cache.glob("*/*.llir")), "gfx942") as client:
        client.tell("workspace/didChangeConfiguration", {"settings": {"wavelens": {"builds": [str(cache)]}}})
        document = {"uri": source.as_uri(), "languageId": "python", "version": 1, "text": source.read_text()}
        start = time.perf_counter()
        client.tell("textDocument/didOpen", {"textDocument": document})
        client.ask("textDocument/codeLens", {"textDocument": {"uri": document["uri"]}})
        return time.perf_counter() - start
