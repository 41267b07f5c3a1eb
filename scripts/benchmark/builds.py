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


class Seconds(NamedTuple):
    kernels: float
    first_lens: float
    first_check: float
    repeated_check: float


def with_many_builds(source: Path, count: int, folder: Path, runs: int) -> Seconds:
    """The builds that lie beside `source` are copied in turn, as an autotuner might have left them."""
    originals = sorted(each.parent for each in source.parent.glob("*/*.llir"))
    cache = folder / "builds"
    for number in range(count):
        copy = cache / f"{number:05}"
        copy.mkdir(parents=True)
        for file in originals[number % len(originals)].iterdir():
            shutil.copyfile(file, copy / file.name)
        # With equal texts, the result of one build could stand for the others.
        with next(copy.glob("*.llir")).open("a") as ir:
            ir.write(f"; build {number}\n")
    source = Path(shutil.copy2(source, cache))
    check: list[str | Path] = [WAVELENS, "check", source, "--builds", cache]
    with patch.dict(os.environ, XDG_CACHE_HOME=str(folder / "own")):
        return Seconds(
            median_cost([WAVELENS, "kernels", cache], runs).seconds,
            statistics.median(_first_lens(source, cache) for _ in range(runs)),
            cost_of(check).seconds,
            median_cost(check, runs).seconds,
        )


def _first_lens(source: Path, cache: Path) -> float:
    """From opening the file in a server that is running."""
    with serving(next(cache.glob("*/*.llir")), "gfx942") as client:
        client.tell("workspace/didChangeConfiguration", {"settings": {"wavelens": {"builds": [str(cache)]}}})
        document = {"uri": source.as_uri(), "languageId": "python", "version": 1, "text": source.read_text()}
        start = time.perf_counter()
        client.tell("textDocument/didOpen", {"textDocument": document})
        client.ask("textDocument/codeLens", {"textDocument": {"uri": document["uri"]}})
        return time.perf_counter() - start
