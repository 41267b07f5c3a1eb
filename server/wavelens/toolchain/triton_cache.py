"""Reads `NAME.json` and `NAME.amdgcn`, which lie beside `NAME.llir` in Triton's cache."""

import json
from dataclasses import replace
from pathlib import Path

from wavelens.amdgpu.processors import find_processor
from wavelens.amdgpu.target import Claim, Origin
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.settings import SettingError, Settings, read_wave_size, read_workgroup_size
from wavelens.engine.steps import Steps
from wavelens.text.limits import MAX_FILE_BYTES
from wavelens.toolchain.assembly import read_assembly
from wavelens.toolchain.build import Build
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.files import read_ordinary_file
from wavelens.toolchain.functions import completed, functions_of, spills_in
from wavelens.toolchain.source_join import joined_by_source

_MAX_JSON_BYTES = 4_000_000
# Copying a folder gives its files new times, in any order.
_COPYING_SECONDS = 1


def with_cached_launch(settings: Settings, path: Path | None) -> tuple[Settings, str | None]:
    """The settings with the launch that `NAME.json` describes, and a message if that file is malformed."""
    try:
        text = _read_neighbour(path, ".json", _MAX_JSON_BYTES)
        return replace(settings, cached_launch=None if text is None else _launch_in(json.loads(text))), None
    except ToolchainError as error:
        return settings, str(error)
    except (ValueError, RecursionError, SettingError) as error:
        assert path
        return settings, f"{path.with_suffix('.json')}: not Triton's metadata, so it is ignored: {error}"


def cached_build(analyzer: Analyzer, path: Path | None, is_edited: bool = False) -> Steps[Build | None]:
    """The code in `NAME.amdgcn`; None if there is none for the file's GPU. Raises ToolchainError.

    `is_edited` says that the analyzer's text is no longer the file's.
    """
    text = _read_neighbour(path, ".amdgcn", MAX_FILE_BYTES)
    if path is None or text is None:
        return None
    assembly = path.with_suffix(".amdgcn")
    codes = yield from read_assembly(text)
    if not codes or not all(code.instructions and code.resources.vgprs is not None for code in codes):
        raise ToolchainError(f"{assembly}: not complete AMDGPU assembly, so it is ignored")
    functions = yield from functions_of(analyzer, analyzer.document.modules[0])
    launch = analyzer.settings.cached_launch
    cached_gpu = find_processor(launch.cpu) if launch and launch.cpu else None
    if cached_gpu and any(facts.target.processor != cached_gpu for facts in functions.values()):
        return None
    is_stale = is_edited or _is_newer(path, assembly)
    for index, code in enumerate(codes):
        if facts := functions.get(code.name):
            joined, is_current = yield from joined_by_source(code, facts.function)
            codes[index] = completed(joined, facts)
        is_stale |= not (facts and is_current)
    return Build(assembly.name, tuple(codes), spills=spills_in(codes, functions), is_stale=is_stale)


def _read_neighbour(path: Path | None, suffix: str, max_bytes: int) -> str | None:
    if path is None or path.suffix != ".llir":
        return None
    try:
        return read_ordinary_file(path.with_suffix(suffix), max_bytes)
    except FileNotFoundError:
        return None
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise ToolchainError(f"{path.with_suffix(suffix)}: {reason}, so it is ignored") from None


def _is_newer(path: Path, assembly: Path) -> bool:
    try:
        return path.stat().st_mtime > assembly.stat().st_mtime + _COPYING_SECONDS
    except OSError:
        return True


def _launch_in(metadata: object) -> Claim | None:
    target = metadata.get("target") if isinstance(metadata, dict) else None
    if not isinstance(metadata, dict) or not isinstance(target, dict):
        raise ValueError("it has no `target`")
    if target.get("backend") != "hip":
        return None
    cpu, warps, shared = target.get("arch"), metadata.get("num_warps"), metadata.get("shared")
    if not isinstance(cpu, str):
        raise ValueError("`target.arch` does not name a GPU")
    if type(warps) is not int or type(shared) is not int or not 0 <= shared < 2**32:
        raise ValueError("`num_warps` and `shared` must be counts")
    wave_size = read_wave_size(metadata.get("warp_size", target.get("warp_size")))
    shape = read_workgroup_size(warps * wave_size)
    return Claim(Origin.CACHE, cpu, wave_size, workgroup_size=shape, launch_lds_bytes=shared)
