"""Reads `NAME.json`, `NAME.ttgir` and `NAME.amdgcn`, which lie beside `NAME.llir` in Triton's cache."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from wavelens.amdgpu.processors import find_processor
from wavelens.amdgpu.target import Claim, Origin
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.settings import Settings
from wavelens.engine.steps import Steps
from wavelens.text.limits import MAX_FILE_BYTES
from wavelens.toolchain.assembly import read_assembly
from wavelens.toolchain.assembly_figures import functions_in, is_complete, processor_in
from wavelens.toolchain.build import Build
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.files import COPYING_SECONDS, read_neighbour
from wavelens.toolchain.functions import completed, functions_of
from wavelens.toolchain.source_join import joined_by_source
from wavelens.toolchain.triton_ir import names_in
from wavelens.toolchain.triton_metadata import Metadata, metadata_beside


def with_cached_launch(settings: Settings, path: Path | None) -> tuple[Settings, str | None]:
    """The settings with what the neighbours say of the kernel, and any fault in what names its target.

    After a fault the target may be wrong, so nothing may be fixed.
    """
    if path is None or path.suffix != ".llir":
        return replace(settings, cached_launch=None), None
    try:
        metadata = metadata_beside(path)
    except ToolchainError as error:
        return settings, str(error)
    claim: Claim | None
    if isinstance(metadata, Metadata):
        cpu, wave_size, lanes, lds_bytes, _ = metadata
        claim = Claim(Origin.CACHE, cpu, wave_size, workgroup_size=(lanes, 1, 1), launch_lds_bytes=lds_bytes)
    else:
        claim = _claim_of_assembly(path) if metadata is None else None
    # The names only make messages easier to read, so a fault in their file is not worth one.
    with suppress(ToolchainError):
        if claim and (text := read_neighbour(path, ".ttgir", MAX_FILE_BYTES)):
            claim = replace(claim, kernel_names=names_in(text))
    return replace(settings, cached_launch=claim), None


def cached_build(analyzer: Analyzer, path: Path | None, is_edited: bool = False) -> Steps[Build | None]:
    """The code in `NAME.amdgcn`; None if there is none for the file's GPU. Raises ToolchainError.

    `is_edited` says that the analyzer's text is no longer the file's.
    """
    text = read_neighbour(path, ".amdgcn", MAX_FILE_BYTES) if path and path.suffix == ".llir" else None
    if path is None or text is None:
        return None
    assembly = path.with_suffix(".amdgcn")
    if not is_complete(text, functions_in(text)):
        raise ToolchainError(f"{assembly}: not complete AMDGPU assembly, so it is ignored")
    functions = yield from functions_of(analyzer, analyzer.document.modules[0])
    launch = analyzer.settings.cached_launch
    built_for = processor_in(text) or (find_processor(launch.cpu) if launch and launch.cpu else None)
    if built_for and any(facts.target.processor != built_for for facts in functions.values()):
        return None
    codes = yield from read_assembly(text)
    is_stale = is_edited or _is_newer(path, assembly)
    for index, code in enumerate(codes):
        if facts := functions.get(code.name):
            joined, is_current = yield from joined_by_source(code, facts.function)
            codes[index] = completed(joined, facts)
        is_stale |= not (facts and is_current)
    return replace(Build.of(assembly.name, codes, functions), is_stale=is_stale)


def _claim_of_assembly(path: Path) -> Claim | None:
    """Triton's dump folder has no metadata. A fault in the assembly is reported when its code is wanted."""
    with suppress(ToolchainError):
        text = read_neighbour(path, ".amdgcn", MAX_FILE_BYTES) or ""
        for occupant in filter(None, (function.occupant for function in functions_in(text))):
            return Claim(Origin.CACHE, occupant.processor.name, occupant.wave_size)
    return None


def _is_newer(path: Path, assembly: Path) -> bool:
    try:
        return path.stat().st_mtime > assembly.stat().st_mtime + COPYING_SECONDS
    except OSError:
        return True
