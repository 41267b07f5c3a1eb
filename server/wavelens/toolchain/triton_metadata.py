"""Reads `NAME.json`, in which Triton records how a kernel was built and is launched."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from wavelens.amdgpu.workgroups import parse_workgroup_size
from wavelens.caches import bounded_cache
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.files import read_neighbour

Option = bool | int | str

_MAX_JSON_BYTES = 4_000_000
_LDS_LIMIT = 2**32
# The file also holds results and facts about the GPU, which no launch can set.
_NOT_AN_OPTION = re.compile(
    r"arch|backend_name|base_arch|hash|name|shared|triton_version|warp_size|.*_scratch_.*"
)


class Metadata(NamedTuple):
    cpu: str
    wave_size: int
    lanes: int
    """In a work-group."""
    lds_bytes: int
    options: dict[str, Option]


class OtherBackend(NamedTuple):
    name: str


def metadata_beside(path: Path) -> Metadata | OtherBackend | None:
    """None if there is no such file. Raises ToolchainError if it is malformed."""
    text = read_neighbour(path, ".json", _MAX_JSON_BYTES)
    try:
        return None if text is None else _read(json.loads(text))
    except (ValueError, RecursionError) as error:
        problem = f"{path.with_suffix('.json')}: not Triton's metadata, so it is ignored: {error}"
        raise ToolchainError(problem) from None


@bounded_cache(256)
def _is_option(name: str) -> bool:
    return not _NOT_AN_OPTION.fullmatch(name)


def _read(recorded: object) -> Metadata | OtherBackend:
    target = recorded.get("target") if isinstance(recorded, dict) else None
    if not isinstance(recorded, dict) or not isinstance(target, dict):
        raise ValueError("it has no `target`")
    if not isinstance(backend := target.get("backend"), str):
        raise ValueError("`target.backend` does not name a backend")
    if backend != "hip":
        return OtherBackend(backend)
    cpu, warps, shared = target.get("arch"), recorded.get("num_warps"), recorded.get("shared")
    wave_size = recorded.get("warp_size", target.get("warp_size"))
    if not isinstance(cpu, str):
        raise ValueError("`target.arch` does not name a GPU")
    if type(warps) is not int or type(shared) is not int or not 0 <= shared < _LDS_LIMIT:
        raise ValueError("`num_warps` and `shared` must be counts")
    if type(wave_size) is not int or wave_size not in (32, 64):
        raise ValueError(f"`warp_size` must be 32 or 64, not {wave_size!r}")
    lanes, _, _ = parse_workgroup_size(str(warps * wave_size))
    options = {
        name: value
        for name, value in recorded.items()
        if isinstance(value, Option) and value != "" and _is_option(name)
    }
    return Metadata(cpu, wave_size, lanes, shared, options)
