"""Names a set of GPUs in a few words."""

from collections.abc import Callable
from itertools import groupby

from wavelens.amdgpu.catalogue import lookup
from wavelens.amdgpu.immediates.decoded import listing
from wavelens.amdgpu.processors import Processor

_MAX_RANGES = 4


def describe_gpus(has: Callable[[Processor], bool | None]) -> str:
    """Such as `gfx908 to gfx90a and gfx1100 to gfx1201`. GPUs that the catalogue lacks are passed over."""
    everywhere = lookup("workitem.id.x")
    assert everywhere
    known = [gpu for gpu in everywhere.processors() if not gpu.is_generic]
    runs = [list(run) for is_had, run in groupby(known, has) if is_had]
    ranges = [text for run in runs for text in _describe_run(run, is_last=run[-1] is known[-1])]
    if len(ranges) > _MAX_RANGES:
        ranges[_MAX_RANGES - 1 :] = ["others"]
    return listing(ranges) if ranges else ""


def _describe_run(run: list[Processor], is_last: bool) -> list[str]:
    if len(run) <= 2:
        return [gpu.name for gpu in run]
    return [f"{run[0]} onwards" if is_last else f"{run[0]} to {run[-1]}"]
