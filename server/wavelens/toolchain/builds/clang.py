"""Compiles a HIP or OpenCL file with the user's hipcc or clang, into a build like those of Triton."""

import hashlib
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wavelens.amdgpu.processors import find_processor
from wavelens.engine.steps import Steps
from wavelens.ir.debug_info import Frame
from wavelens.syntax.names import spell_name
from wavelens.toolchain.builds.folders import keep
from wavelens.toolchain.errors import Remedy, ToolchainError
from wavelens.toolchain.files import read_ordinary_bytes
from wavelens.toolchain.includes import require_no_inclusion
from wavelens.toolchain.llc_options import LlcOptions
from wavelens.toolchain.process import Finished, started
from wavelens.toolchain.programs import find_program, programs_named
from wavelens.toolchain.source_text import MAX_SOURCE_BYTES
from wavelens.toolchain.sources import is_library

_GPU_FLAG = re.compile(r"(?:--offload-arch|-mcpu)=(.+)")
_ERROR = re.compile(r"^.*\berror: .*", re.MULTILINE | re.IGNORECASE)
# Without ROCm, clang says which flag lets it go on. A file that needs ROCm's headers then fails on those.
_WITHOUT_ROCM = re.compile(r"cannot find (?:ROCm|HIP) .* pass '(-nogpulib|-nogpuinc)'")
_SPECIAL_TO_A_SHELL = re.compile(r"""[^\w/\\:.,+=@ -]""")
_HEADER = re.compile(r"^\.++ (.+?)\r?$", re.MULTILINE)
_NODE_NUMBER = re.compile(r"\n!([0-9]++) = ")
_MAX_ERROR_LENGTH = 400


class ClangOptions(NamedTuple):
    """Like `LlcOptions`, these come only from the user: no file or workspace can reach them."""

    path: str | None = None
    flags: tuple[str, ...] = ()

    @property
    def mcpu(self) -> str | None:
        """The first GPU that the flags name."""
        return next((found[1] for found in map(_GPU_FLAG.fullmatch, self.flags) if found), None)


def compile_source(
    source: Path, gpu: str | None, options: ClangOptions, caps: LlcOptions, folder: Path | None = None
) -> Steps[Path]:
    """Gives the path of the IR. Relative paths in the flags start at `folder`. Raises ToolchainError."""
    processor = find_processor(gpu or "")
    if processor is None:
        raise ToolchainError(f"there is no GPU to compile {source.name} for", Remedy.CHOOSE_GPU)
    source, is_opencl = Path(os.path.realpath(source)), source.suffix.lower() == ".cl"
    target = (
        ["-x", "cl", "-cl-std=CL2.0", "--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}"]
        if is_opencl
        else ["-x", "hip", "--offload-device-only", f"--offload-arch={gpu}"]
    )
    flags = [*target, "-O3", *(each for each in options.flags if not _GPU_FLAG.fullmatch(each))]
    clang = _Clang(_program(options, is_opencl), source, caps, folder)
    finished = yield from clang.run([*flags, "-emit-llvm", "-H"])
    if without_rocm := _WITHOUT_ROCM.findall(finished.errors):
        flags += without_rocm
        finished = yield from clang.run([*flags, "-emit-llvm", "-H"])
    ir = clang.output_of(finished)
    require_no_inclusion(ir)
    ir += _nodes_for(_HEADER.findall(finished.errors), ir, folder or Path())
    assembly = clang.output_of((yield from clang.run(flags)))
    try:
        path = keep(source, f"{processor.name}/{source.stem}.llir", ir)
        keep(source, f"{processor.name}/{source.stem}.amdgcn", assembly)
    except OSError as error:
        raise ToolchainError(f"could not keep the build in {error.filename}: {error.strerror}") from None
    return path


def _nodes_for(headers: list[str], ir: str, folder: Path) -> str:
    """Debug information leaves out a header of macros, but an edit there outdates the build too."""
    nodes: list[str] = []
    first = max(map(int, _NODE_NUMBER.findall(ir)), default=0) + 1
    for path in dict.fromkeys(os.path.realpath(folder / each) for each in headers):
        with suppress(OSError):
            if not is_library(Frame("", path, 0, 0)):
                data = read_ordinary_bytes(Path(path), MAX_SOURCE_BYTES)
                checksum = hashlib.md5(data, usedforsecurity=False).hexdigest()
                fields = f'filename: {spell_name(path)}, directory: "", checksumkind: CSK_MD5'
                fields += f', checksum: "{checksum}"'
                nodes.append(f"!{first + len(nodes)} = !DIFile({fields})\n")
    return "".join(nodes)


def _program(options: ClangOptions, is_opencl: bool) -> str:
    if options.path:
        return find_program("clang", options.path, remedy=Remedy.NAME_CLANG)
    for name in ("amdclang", "clang") if is_opencl else ("hipcc", "amdclang", "clang"):
        with suppress(ToolchainError):
            return programs_named(name)[-1]
    raise ToolchainError("found no hipcc or clang on PATH or in ROCm's folder", Remedy.NAME_CLANG)


class _Clang:
    def __init__(self, program: str, source: Path, caps: LlcOptions, folder: Path | None) -> None:
        self._program, self._name = program, os.path.basename(program)
        self._source = source
        self._caps = caps
        self._folder = str(folder) if folder else None
        self._deadline = time.monotonic() + caps.timeout_seconds
        # hipcc hands its arguments to a shell.
        if self._name.startswith("hipcc") and (special := _SPECIAL_TO_A_SHELL.search(str(source))):
            raise ToolchainError(f"hipcc cannot be given a path with {special[0]!r} in it", Remedy.NAME_CLANG)

    def run(self, flags: Sequence[str]) -> Steps[Finished]:
        command = [self._program, *flags, "-g", "-fno-color-diagnostics", "-S", "-o", "-", str(self._source)]
        try:
            with started(command, "", self._caps.memory_megabytes * 2**20, self._folder) as running:
                return (yield from running.wait(self._deadline))
        except TimeoutError:
            problem = f"{self._name} was stopped after {self._caps.timeout_seconds:g} s"
            raise ToolchainError(problem, Remedy.MORE_TIME) from None
        except OSError as error:
            raise ToolchainError(f"could not run {self._program}: {error.strerror or error}") from None

    def output_of(self, finished: Finished) -> str:
        if finished.status == 0:
            return finished.output
        error = _ERROR.search(finished.errors)
        reason = (error[0] if error else finished.errors.strip())[:_MAX_ERROR_LENGTH]
        remedy = Remedy.GIVE_CLANG_FLAGS if "not found" in reason else None
        remedy = Remedy.MORE_MEMORY if "out of memory" in finished.errors else remedy
        raise ToolchainError(f"{self._name} failed: {reason or f'exit status {finished.status}'}", remedy)
