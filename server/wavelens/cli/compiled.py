"""How the commands reach sources, Triton's cache and llc.

The compiler's and the cache's modules are imported late, since most runs need neither.
"""

import os
from argparse import Namespace
from contextlib import closing
from typing import TYPE_CHECKING

from wavelens.cli.errors import UsageError
from wavelens.cli.files import current_folder, path_of
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.settings import Settings
from wavelens.engine.steps import finish
from wavelens.toolchain.llc_options import LlcOptions
from wavelens.toolchain.sources import Sources

if TYPE_CHECKING:
    from wavelens.toolchain.build import Build


def sources_of(path: str, settings: Settings) -> Sources:
    return Sources(path_of(path), list(filter(None, [current_folder()])), settings.source_map)


def program_path(given: str | None) -> str | None:
    """Absolute, unless it is only a name to look for."""
    path = os.path.expanduser(given) if given else None
    return os.path.abspath(path) if path and os.path.dirname(path) else path


def llc_options(options: Namespace) -> LlcOptions:
    path = program_path(options.llc)
    given = {"timeout_seconds": options.llc_timeout, "memory_megabytes": options.llc_memory}
    return LlcOptions(path, **{name: value for name, value in given.items() if value is not None})


def requested_llc(options: Namespace) -> LlcOptions | None:
    """None without `--compile`. A missing llc raises ToolchainError here, once for all the files."""
    if not options.compile:
        if options.llc:
            raise UsageError("--llc has no effect without --compile")
        return None
    from wavelens.toolchain.llc import Llc

    llc = llc_options(options)
    Llc(llc)
    return llc


def compiled(analyzer: Analyzer, llc: LlcOptions) -> "Build":
    from wavelens.toolchain.compiling import compile_document

    with closing(compile_document(analyzer, llc)) as steps:
        return finish(steps)


def may_be_in_cache(path: str) -> bool:
    return path.endswith(".llir")


def cached(analyzer: Analyzer, path: str, is_edited: bool = False) -> "Build | None":
    if not may_be_in_cache(path):
        return None
    from wavelens.toolchain.triton_cache import cached_build

    return finish(cached_build(analyzer, path_of(path), is_edited))


def build_for_check(
    analyzer: Analyzer, path: str, llc: LlcOptions | None, is_edited: bool = False
) -> "Build | None":
    return compiled(analyzer, llc) if llc else cached(analyzer, path, is_edited)
