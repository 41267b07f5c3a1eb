"""How the commands find the builds of a source file, or make one."""

import os
import shlex
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from wavelens.amdgpu.processors import find_processor
from wavelens.cli.compiled import llc_options, program_path
from wavelens.cli.errors import UsageError, describe
from wavelens.cli.files import current_folder
from wavelens.engine.settings import Settings
from wavelens.engine.steps import finish
from wavelens.ide.source.absence import how_to_build, left_out
from wavelens.toolchain.builds.clang import ClangOptions, compile_source
from wavelens.toolchain.builds.of_source import BuildsOfSource, SourceBuild, default_places
from wavelens.toolchain.builds.search import BuildSearch
from wavelens.toolchain.builds.stored import Fault, StoredBuild, skipped_in_words
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.source_text import MAX_SOURCE_BYTES, SourceText
from wavelens.toolchain.sources import read_source_text


class BuiltSource(NamedTuple):
    path: str
    """As the user named it."""
    text: SourceText
    builds: list[SourceBuild]
    """Those that hold for the text, the newest first."""
    skipped: list[tuple[Path, Fault]]
    remarks: list[str]

    @property
    def messages(self) -> list[str]:
        return [f"{self.path}: {each}" for each in (*skipped_in_words(self.skipped), *self.remarks)]

    @property
    def why_unbuilt(self) -> str:
        reasons = "".join(f"{each}; " for each in (*skipped_in_words(self.skipped), *self.remarks))
        return f"{self.path}: no current build; {reasons}{how_to_build(Path(self.path))}"


def built_source(
    path: str, options: Namespace, settings: Settings, search: BuildSearch | None = None
) -> BuiltSource:
    """Raises UsageError if the file cannot be read or compiled."""
    text, source = _read(path), Path(path)
    if getattr(options, "compile", False) and not text.is_python:
        places = [_compiled(source, options, settings)]
    elif getattr(options, "clang", None) or getattr(options, "clang_flags", None):
        raise UsageError(
            "--clang and --clang-flags have no effect without --compile and a HIP or OpenCL file"
        )
    else:
        places = named_folders(options) or default_places(source, list(filter(None, [current_folder()])))
    survey = finish(BuildsOfSource(source, search).survey(text, places, settings.source_map))
    wanted = [each for each in survey.builds if is_for_chosen_gpu(each.stored, options)]
    shown = [each for each in wanted if each.is_shown]
    unfinished = [(each.stored.path, Fault.UNFINISHED) for each in shown if not each.stored.kernels]
    remarks = [*left_out(wanted, text), *filter(None, [survey.remark])]
    if survey.builds and not wanted:
        remarks.append(f"none of its builds is for {options.mcpu}")
    builds = [each for each in shown if each.stored.kernels]
    return BuiltSource(path, text, builds, survey.skipped + unfinished, remarks)


def named_folders(options: Namespace) -> list[Path]:
    for each in options.builds or ():
        if not os.path.exists(each):
            raise UsageError(f"--builds: {each}: no such folder")
    return [Path(each) for each in options.builds or ()]


def is_for_chosen_gpu(build: StoredBuild, options: Namespace) -> bool:
    """A build's GPU is a fact, so `--mcpu` chooses among builds."""
    return not (options.mcpu and build.mcpu) or find_processor(build.mcpu or "") == find_processor(
        options.mcpu
    )


def shown(path: Path) -> str:
    """Relative, if it is under the current folder."""
    folder = current_folder()
    return str(path.relative_to(folder) if folder and path.is_relative_to(folder) else path)


def _read(path: str) -> SourceText:
    try:
        if text := read_source_text(Path(path)):
            return text
        if os.path.isfile(path):
            with open(path, "rb"):
                pass
        size = os.path.getsize(path)
    except OSError as error:
        raise UsageError(describe(path, error)) from None
    if size > MAX_SOURCE_BYTES:
        raise UsageError(
            f"{path}: larger than {MAX_SOURCE_BYTES:,} bytes, which is the limit for a source file"
        )
    raise UsageError(f"{path}: not an ordinary source file in UTF-8")


def _compiled(source: Path, options: Namespace, settings: Settings) -> Path:
    try:
        clang = ClangOptions(program_path(options.clang), tuple(shlex.split(options.clang_flags or "")))
    except ValueError as error:
        raise UsageError(f"--clang-flags: {str(error).lower()}") from None
    mcpu = options.mcpu or clang.mcpu or settings.mcpu
    try:
        with closing(compile_source(source, mcpu, clang, llc_options(options))) as steps:
            return finish(steps)
    except ToolchainError as error:
        raise UsageError(f"{source}: not compiled: {error}") from None
